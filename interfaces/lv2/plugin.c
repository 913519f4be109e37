// The LV2 interface of every plugin in the bundle. It requires no feature of the host.
#include "interfaces/lv2/ardour.h"
#include "interfaces/lv2/feed.h"
#include "interfaces/lv2/inline_display.h"

#include <lv2/atom/util.h>
#include <lv2/core/lv2.h>
#include <lv2/core/lv2_util.h>
#include <lv2/time/time.h>
#include <lv2/urid/urid.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_PLUGINS = 32,
    MAX_URI_BYTES = 64
};

typedef struct {
    LV2_Descriptor descriptor;
    const plugin_class *plugin;
    char uri[MAX_URI_BYTES];
} lv2_entry;

typedef struct {
    plugin_instance *instance;
    const LV2_Atom_Sequence *events_in;
    LV2_Atom_Sequence *events_out;
    struct {
        LV2_URID object, number, position, speed;
    } uris; ///< All 0 if the host maps none
    lv2_ardour ardour;
    lv2_feed feed;
    lv2_inline *inline_display; ///< NULL if the host has none
} lv2_plugin;

static lv2_entry entries[MAX_PLUGINS];
static uint32_t entry_count;

static LV2_Handle instantiate(const LV2_Descriptor *descriptor, double rate,
                              const char *bundle_path, const LV2_Feature *const *features)
{
    const plugin_class *plugin = ((const lv2_entry *)descriptor)->plugin;
    lv2_plugin *self = calloc(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    self->instance = instance_new(plugin, rate);
    if (!self->instance) {
        free(self);
        return NULL;
    }
    const LV2_URID_Map *map = lv2_features_data(features, LV2_URID__map);
    if (map) {
        self->uris.object = map->map(map->handle, LV2_ATOM__Object);
        self->uris.number = map->map(map->handle, LV2_ATOM__Float);
        self->uris.position = map->map(map->handle, LV2_TIME__Position);
        self->uris.speed = map->map(map->handle, LV2_TIME__speed);
        self->feed = lv2_feed_make(plugin, rate, map);
        self->ardour = lv2_ardour_greet(self->instance, features, map);
    }
    const inline_feature *inline_host = lv2_features_data(features, INLINE_DISPLAY_QUEUE_DRAW);
    if (inline_host) {
        self->inline_display = lv2_inline_new(plugin, rate, bundle_path, inline_host);
    }
    return self;
}

// Audio thread.
static void connect_port(LV2_Handle handle, uint32_t index, void *data)
{
    lv2_plugin *self = handle;
    const plugin_ports *ports = instance_ports(self->instance);
    if (index >= ports->count) {
        return;
    }
    if (ports->at[index].info->kind == PORT_EVENTS_IN) {
        self->events_in = data;
    } else if (ports->at[index].info->kind == PORT_EVENTS_OUT) {
        self->events_out = data;
    } else {
        instance_connect(self->instance, index, data);
    }
}

static void activate(LV2_Handle handle)
{
    instance_activate(((lv2_plugin *)handle)->instance);
}

static void follow_transport(lv2_plugin *self, const LV2_Atom_Object *position)
{
    const LV2_Atom *speed = NULL;
    lv2_atom_object_get(position, self->uris.speed, &speed, 0);
    if (speed && speed->type == self->uris.number) {
        instance_set_transport(self->instance, ((const LV2_Atom_Float *)speed)->body == 0);
    }
}

static void read_events(lv2_plugin *self)
{
    LV2_ATOM_SEQUENCE_FOREACH (self->events_in, event) {
        const LV2_Atom_Object *object = (const LV2_Atom_Object *)&event->body;
        if (event->body.type == self->uris.object && object->body.otype == self->uris.position) {
            follow_transport(self, object);
        }
        lv2_feed_hear(&self->feed, &event->body);
    }
}

// Audio thread.
static void run(LV2_Handle handle, uint32_t frames)
{
    lv2_plugin *self = handle;
    if (self->events_in && self->uris.object) {
        read_events(self);
    }
    instance_run(self->instance, frames);
    if (self->events_out && self->uris.object) {
        lv2_feed_write(&self->feed, self->instance, frames, self->events_out);
    }
    if (self->inline_display) {
        lv2_inline_update(self->inline_display, self->instance, frames);
    }
}

static void cleanup(LV2_Handle handle)
{
    lv2_plugin *self = handle;
    lv2_inline_free(self->inline_display);
    instance_free(self->instance);
    free(self);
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

static uint32_t set_options(LV2_Handle handle, const LV2_Options_Option *options)
{
    lv2_plugin *self = handle;
    lv2_ardour_hear(&self->ardour, self->instance, options);
    return LV2_OPTIONS_SUCCESS;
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

static void describe_plugins(void)
{
    for (; entry_count < MAX_PLUGINS && plugin_bundle[entry_count]; entry_count++) {
        lv2_entry *entry = &entries[entry_count];
        entry->plugin = plugin_bundle[entry_count];
        snprintf(entry->uri, sizeof entry->uri, PLUGIN_URI_PREFIX "%s", entry->plugin->label);
        entry->descriptor = (LV2_Descriptor){
            entry->uri, instantiate, connect_port, activate, run, NULL, cleanup, extension_data,
        };
    }
}

LV2_SYMBOL_EXPORT const LV2_Descriptor *lv2_descriptor(uint32_t index)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_plugins);
    return index < entry_count ? &entries[index].descriptor : NULL;
}
