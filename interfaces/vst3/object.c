#include "interfaces/vst3/object.h"

void vst3_object_init(vst3_object *self, void (*free_object)(vst3_object *self))
{
    for (size_t i = 0; i < VST3_MAX_FACETS; i++) {
        self->facets[i].object = self;
    }
    atomic_init(&self->references, 1);
    self->free = free_object;
}

static vst3_facet *find_facet(vst3_object *self, const v3_tuid interface_id)
{
    for (vst3_facet *facet = self->facets; facet < self->facets + VST3_MAX_FACETS; facet++) {
        if (facet->functions && v3_tuid_match(interface_id, facet->interface_id)) {
            return facet;
        }
    }
    return v3_tuid_match(interface_id, v3_funknown_iid) ? self->facets : NULL;
}

v3_result vst3_query(void *facet, const v3_tuid interface_id, void **found)
{
    *found = find_facet(vst3_owner(facet), interface_id);
    if (!*found) {
        return V3_NO_INTERFACE;
    }
    vst3_ref(facet);
    return V3_OK;
}

uint32_t vst3_ref(void *facet)
{
    vst3_object *self = vst3_owner(facet);
    return atomic_fetch_add(&self->references, 1) + 1;
}

uint32_t vst3_unref(void *facet)
{
    vst3_object *self = vst3_owner(facet);
    const uint32_t left = atomic_fetch_sub(&self->references, 1) - 1;
    if (left == 0) {
        self->free(self);
    }
    return left;
}

void *vst3_host_query(void *object, const v3_tuid interface_id)
{
    struct v3_funknown **unknown = object;
    void *found = NULL;
    return unknown && (*unknown)->query_interface(object, interface_id, &found) == V3_OK ? found
                                                                                         : NULL;
}

void vst3_host_unref(void *object)
{
    if (object) {
        (*(struct v3_funknown **)object)->unref(object);
    }
}

void vst3_widen(v3_str_128 wide, const char *text)
{
    size_t length = 0;
    for (; *text && length + 1 < sizeof(v3_str_128) / sizeof *wide; text++) {
        wide[length++] = (unsigned char)*text;
    }
    wide[length] = 0;
}

void vst3_narrow(char *text, size_t capacity, const int16_t *wide)
{
    size_t length = 0;
    for (; wide[length] && length + 1 < capacity; length++) {
        text[length] = (char)((uint16_t)wide[length] < 0x80 ? wide[length] : '?');
    }
    text[length] = '\0';
}
