// The LV2 interface of every plugin in the bundle. It requires no feature of the host.
#include "common/util.h"
#include "interfaces/lv2/ardour.h"
#include "interfaces/lv2/inline_display.h"
#include "interfaces/lv2/loader.h"
#include "interfaces/lv2/state.h"

#include <lv2/atom/util.h>
#include <lv2/core/lv2.h>
#include <lv2/core/lv2_util.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_URI_BYTES = 64
};

typedef struct {
    LV2_Descriptor descriptor;
    const plugin_class *plugin;
    char uri[MAX_URI_BYTES];
} lv2_entry;

typedef struct {
    const plugin_class *plugin;
    plugin_instance *instance;
    const LV2_Atom_Sequence *events_in;
    LV2_Atom_Sequence *events_out;
    const float *freewheeling;
    lv2_uris uris; ///< All 0 if the host maps none
    lv2_ardour ardour;
    lv2_loader *loader;         ///< NULL if there is no state, or the host maps no URI
    lv2_inline *inline_display; ///< NULL if the host has none
} lv2_plugin;

static lv2_entry entries[PLUGIN_MAX_CLASSES];
static uint32_t entry_count;

// Any thread but the audio thread, as are instantiate and activate.
static void cleanup(LV2_Handle handle)
{
    lv2_plugin *self = handle;
    lv2_loader_free(self->loader);
    lv2_inline_free(self->inline_display);
    instance_free(self->instance);
    free(self);
}

static LV2_Handle instantiate(const LV2_Descriptor *descriptor, double rate,
                              const char *bundle_path, const LV2_Feature *const *features)
{
    const plugin_class *plugin = ((const lv2_entry *)descriptor)->plugin;
    lv2_plugin *self = calloc(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    const LV2_URID_Map *map = lv2_features_data(features, LV2_URID__map);
    const bool needs_loader = map && plugin->state;
    self->plugin = plugin;
    self->instance = instance_new(plugin, rate);
    if (self->instance && needs_loader) {
        self->loader = lv2_loader_new(instance_state(self->instance));
    }
    if (!self->instance || (needs_loader && !self->loader)) {
        cleanup(self);
        return NULL;
    }
    if (map) {
        self->uris = lv2_uris_map(map);
        lv2_ardour_init(&self->ardour, features, map);
    }
    const inline_feature *inline_host = lv2_features_data(features, INLINE_DISPLAY_QUEUE_DRAW);
    if (inline_host) {
        self->inline_display = lv2_inline_new(plugin, rate, bundle_path, inline_host);
    }
    return self;
}

static void activate(LV2_Handle handle)
{
    instance_activate(((lv2_plugin *)handle)->instance);
}

// Audio thread.
static void connect_port(LV2_Handle handle, uint32_t index, void *data)
{
    lv2_plugin *self = handle;
    const plugin_ports *ports = instance_ports(self->instance);
    if (index >= ports->count) {
        return;
    }
    const port_kind kind = ports->at[index].info->kind;
    if (kind == PORT_EVENTS_IN) {
        self->events_in = data;
    } else if (kind == PORT_EVENTS_OUT) {
        self->events_out = data;
    } else if (kind == PORT_FREEWHEEL) {
        self->freewheeling = data;
    } else {
        instance_connect(self->instance, index, data);
    }
}

static bool is_freewheeling(const lv2_plugin *self)
{
    return self->freewheeling && *self->freewheeling > 0;
}

static void follow_transport(lv2_plugin *self, const LV2_Atom_Object *position)
{
    const LV2_Atom *speed = NULL;
    lv2_atom_object_get(position, self->uris.time_speed, &speed, 0);
    if (speed && speed->type == self->uris.atom_float) {
        instance_set_transport(self->instance, ((const LV2_Atom_Float *)speed)->body == 0);
    }
    lv2_ardour_hear_position(&self->ardour, is_freewheeling(self));
}

static void set_property(lv2_plugin *self, const LV2_Atom_Object *message)
{
    const lv2_uris *uris = &self->uris;
    const LV2_Atom *key = NULL, *value = NULL;
    lv2_atom_object_get(message, uris->patch_property, &key, uris->patch_value, &value, 0);
    if (self->loader && self->plugin->state->loads_files && key && key->type == uris->atom_urid &&
        ((const LV2_Atom_URID *)key)->body == uris->state_file && value &&
        value->type == uris->atom_path) {
        lv2_loader_request(self->loader, LV2_ATOM_BODY_CONST(value), value->size);
    }
}

/// These count for the whole block, wherever in it they stand.
static void read_messages(lv2_plugin *self)
{
    const lv2_uris *uris = &self->uris;
    LV2_ATOM_SEQUENCE_FOREACH (self->events_in, event) {
        const LV2_Atom *atom = &event->body;
        const LV2_Atom_Object *object = (const LV2_Atom_Object *)atom;
        const LV2_URID otype = atom->type == uris->atom_object ? object->body.otype : 0;
        if (otype == uris->time_position) {
            follow_transport(self, object);
        } else if (otype == uris->patch_set) {
            set_property(self, object);
        } else if (atom->type == uris->window_watch &&
                   lv2_atom_total_size(atom) >= sizeof(watch_atom)) {
            instance_watch(self->instance, &((const watch_atom *)atom)->request);
        } else if (atom->type == uris->window_recall && self->loader &&
                   lv2_atom_total_size(atom) >= sizeof(recall_atom)) {
            lv2_loader_recall(self->loader, ((const recall_atom *)atom)->revision);
        }
    }
}

static void play_midi(lv2_plugin *self, uint32_t frames)
{
    LV2_ATOM_SEQUENCE_FOREACH (self->events_in, event) {
        if (event->body.type == self->uris.midi_event) {
            instance_run_to(self->instance, (uint32_t)CLAMP(event->time.frames, 0, frames));
            instance_midi(self->instance, LV2_ATOM_BODY_CONST(&event->body), event->body.size);
        }
    }
}

/// The body of a new event at the end of the sequence, or NULL if there is no room.
static void *append_event(LV2_Atom_Sequence *events, size_t capacity_bytes, LV2_URID type,
                          size_t body_bytes)
{
    const uint32_t event_bytes = lv2_atom_pad_size((uint32_t)(sizeof(LV2_Atom_Event) + body_bytes));
    if (lv2_atom_total_size(&events->atom) + event_bytes > capacity_bytes) {
        return NULL;
    }
    LV2_Atom_Event *event = lv2_atom_sequence_end(&events->body, events->atom.size);
    *event = (LV2_Atom_Event){.body = {(uint32_t)body_bytes, type}};
    events->atom.size += event_bytes;
    return event + 1;
}

/// A host without a URID map gets a null atom.
static void write_messages(lv2_plugin *self)
{
    const lv2_uris *uris = &self->uris;
    LV2_Atom_Sequence *events = self->events_out;
    const size_t capacity_bytes = events->atom.size;
    if (!uris->atom_sequence) {
        events->atom = (LV2_Atom){0, 0};
        return;
    }
    *events = (LV2_Atom_Sequence){.atom = {sizeof events->body, uris->atom_sequence}};
    if (instance_frame_is_due(self->instance)) {
        display_frame *frame = append_event(events, capacity_bytes, uris->window_frame,
                                            display_frame_bytes(self->plugin));
        if (frame) {
            instance_take_frame(self->instance, frame);
        }
    }
    state_store *state = instance_state(self->instance);
    if (state && state_store_take_change(state)) {
        lv2_loader_collect(self->loader);
        LV2_Atom_Object_Body *notice =
            append_event(events, capacity_bytes, uris->atom_object, sizeof *notice);
        if (notice) {
            *notice = (LV2_Atom_Object_Body){.otype = uris->state_changed};
        }
    }
}

// Audio thread.
static void run(LV2_Handle handle, uint32_t frames)
{
    lv2_plugin *self = handle;
    const bool has_events = self->events_in && self->uris.atom_sequence;
    if (has_events) {
        read_messages(self);
    }
    instance_set_offline(self->instance, is_freewheeling(self));
    instance_set_timing(self->instance, lv2_ardour_timing(&self->ardour));
    if (has_events && self->plugin->engine->midi) {
        play_midi(self, frames);
    }
    instance_run(self->instance, frames);
    if (self->events_out) {
        write_messages(self);
    }
    if (self->inline_display) {
        lv2_inline_update(self->inline_display, self->instance, frames);
    }
}

// The thread of the host's windows.
static const inline_image *render(void *handle, uint32_t width, uint32_t max_height)
{
    lv2_inline *display = ((lv2_plugin *)handle)->inline_display;
    return display ? lv2_inline_render(display, width, max_height) : NULL;
}

// Neither of these two runs beside any other call.
static uint32_t get_options(LV2_Handle handle, LV2_Options_Option *options)
{
    (void)handle;
    return options->key ? LV2_OPTIONS_ERR_BAD_KEY : LV2_OPTIONS_SUCCESS;
}

// Ardour sends one option at a time, and older versions end the list with no mark.
static uint32_t set_options(LV2_Handle handle, const LV2_Options_Option *options)
{
    lv2_ardour_hear_option(&((lv2_plugin *)handle)->ardour, options);
    return LV2_OPTIONS_SUCCESS;
}

// Any thread but the audio thread, also while that one runs, as is restore.
static LV2_State_Status save(LV2_Handle handle, LV2_State_Store_Function put, LV2_State_Handle host,
                             uint32_t flags, const LV2_Feature *const *features)
{
    (void)flags, (void)features;
    const lv2_plugin *self = handle;
    state_store *state = instance_state(self->instance);
    return self->uris.atom_string ? lv2_state_save(state, &self->uris, put, host)
                                  : LV2_STATE_ERR_NO_FEATURE;
}

static LV2_State_Status restore(LV2_Handle handle, LV2_State_Retrieve_Function get,
                                LV2_State_Handle host, uint32_t flags,
                                const LV2_Feature *const *features)
{
    (void)flags, (void)features;
    const lv2_plugin *self = handle;
    state_store *state = instance_state(self->instance);
    return self->uris.atom_string ? lv2_state_restore(state, &self->uris, get, host)
                                  : LV2_STATE_ERR_NO_FEATURE;
}

static const void *extension_data(const char *uri)
{
    static const inline_interface inline_display = {render};
    static const LV2_Options_Interface options = {get_options, set_options};
    if (strcmp(uri, LV2_OPTIONS__interface) == 0) {
        return &options;
    }
    return strcmp(uri, INLINE_DISPLAY_INTERFACE) == 0 ? &inline_display : NULL;
}

static const void *extension_data_with_state(const char *uri)
{
    static const LV2_State_Interface state = {save, restore};
    return strcmp(uri, LV2_STATE__interface) == 0 ? &state : extension_data(uri);
}

static void describe_plugins(void)
{
    for (; plugin_bundle[entry_count]; entry_count++) {
        lv2_entry *entry = &entries[entry_count];
        entry->plugin = plugin_bundle[entry_count];
        snprintf(entry->uri, sizeof entry->uri, PLUGIN_URI_PREFIX "%s", entry->plugin->label);
        entry->descriptor = (LV2_Descriptor){
            .URI = entry->uri,
            .instantiate = instantiate,
            .connect_port = connect_port,
            .activate = activate,
            .run = run,
            .cleanup = cleanup,
            .extension_data = entry->plugin->state ? extension_data_with_state : extension_data,
        };
    }
}

LV2_SYMBOL_EXPORT const LV2_Descriptor *lv2_descriptor(uint32_t index)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_plugins);
    return index < entry_count ? &entries[index].descriptor : NULL;
}
