// VST3's object model in C. An object has one count of references, and a facet for each interface.
// A host holds a pointer to a facet, and passes it to that interface's functions.
#ifndef WARPFX_INTERFACES_VST3_OBJECT_H
#define WARPFX_INTERFACES_VST3_OBJECT_H

// The headers use these names as C++ allows.
typedef struct v3_event_handler v3_event_handler;
typedef struct v3_timer_handler v3_timer_handler;
typedef struct v3_unit_info v3_unit_info;
typedef struct v3_program_list_info v3_program_list_info;
typedef struct v3_attribute_list v3_attribute_list;

#include <travesty/audio_processor.h>
#include <travesty/component.h>
#include <travesty/edit_controller.h>
#include <travesty/factory.h>
#include <travesty/host.h>
#include <travesty/unit.h>

#include <stdatomic.h>
#include <stddef.h>

enum {
    VST3_MAX_FACETS = 7
};

typedef struct vst3_object vst3_object;

typedef struct {
    const void *functions;
    const uint8_t *interface_id;
    vst3_object *object;
} vst3_facet;

/// The first member of what it belongs to.
struct vst3_object {
    vst3_facet facets[VST3_MAX_FACETS]; ///< The first also stands for FUnknown
    atomic_uint references;
    void (*free)(vst3_object *self);
};

/// Takes facets that are filled but for `object`. The caller has the one reference.
void vst3_object_init(vst3_object *self, void (*free_object)(vst3_object *self));

static inline void *vst3_owner(const void *facet)
{
    return ((const vst3_facet *)facet)->object;
}

// Any thread.
v3_result vst3_query(void *facet, const v3_tuid interface_id, void **found);
uint32_t vst3_ref(void *facet);
uint32_t vst3_unref(void *facet);

/// Starts each interface's functions.
#define VST3_BASE_FUNCTIONS .query_interface = vst3_query, .ref = vst3_ref, .unref = vst3_unref

/// Another interface of one of the host's objects, for vst3_host_unref(); NULL if there is none.
void *vst3_host_query(void *object, const v3_tuid interface_id);

/// `object` may be NULL.
void vst3_host_unref(void *object);

/// Between ASCII, as the port tables hold, and VST3's strings. Both cut what is too long.
void vst3_widen(v3_str_128 wide, const char *text);
void vst3_narrow(char *text, size_t capacity, const int16_t *wide);

#endif
