// IComponent. All of it runs on the thread of the host's windows.
#include "interfaces/vst3/buses.h"
#include "interfaces/vst3/chunk.h"

#include <string.h>

static v3_result initialize(void *facet, struct v3_funknown **context)
{
    vst3_plugin *self = vst3_owner(facet);
    struct v3_host_application **host = vst3_host_query(context, v3_host_application_iid);
    v3_str_128 wide = {0};
    if (host && (*host)->get_name(host, wide) == V3_OK) {
        char name[64];
        vst3_narrow(name, sizeof name, wide);
        self->is_in_ardour = strstr(name, "Ardour") || strstr(name, "Mixbus");
    }
    vst3_host_unref(host);
    return V3_OK;
}

static v3_result terminate(void *facet)
{
    vst3_plugin_set_handler(vst3_owner(facet), NULL);
    return V3_OK;
}

// NOLINTNEXTLINE(readability-non-const-parameter): VST3 sets the signature
static v3_result get_controller_class_id(void *facet, v3_tuid class_id)
{
    (void)facet, (void)class_id;
    return V3_FALSE;
}

static v3_result set_io_mode(void *facet, int32_t mode)
{
    (void)facet, (void)mode;
    return V3_NOT_IMPLEMENTED;
}

static int32_t get_bus_count(void *facet, int32_t media, int32_t direction)
{
    const vst3_plugin *self = vst3_owner(facet);
    if (media == V3_AUDIO) {
        return vst3_bus_count(self, direction);
    }
    return media == V3_EVENT && direction == V3_INPUT && self->plugin->engine->midi;
}

static bool has_bus(void *facet, int32_t media, int32_t direction, int32_t bus)
{
    return bus >= 0 && bus < get_bus_count(facet, media, direction);
}

/// A bus beyond the main one has the name of its ports' group.
static const char *bus_name(const vst3_plugin *self, int32_t direction, int32_t bus)
{
    const port_kind kind = direction == V3_INPUT ? PORT_AUDIO_IN : PORT_AUDIO_OUT;
    const uint32_t slot = (uint32_t)bus * self->plugin->channels;
    for (const plugin_port *port = self->ports.at; port < self->ports.at + self->ports.count;
         port++) {
        if (port->info->kind == kind && port->slot == slot && port->info->group) {
            return port->info->group;
        }
    }
    return direction == V3_INPUT ? "Main in" : "Main out";
}

static v3_result get_bus_info(void *facet, int32_t media, int32_t direction, int32_t bus,
                              struct v3_bus_info *info)
{
    const vst3_plugin *self = vst3_owner(facet);
    if (!has_bus(facet, media, direction, bus)) {
        return V3_INVALID_ARG;
    }
    *info = (struct v3_bus_info){
        .media_type = media,
        .direction = direction,
        .channel_count = media == V3_AUDIO ? (int32_t)self->plugin->channels : 16,
        .bus_type = bus == 0 ? V3_MAIN : V3_AUX,
        .flags = bus == 0 || direction == V3_OUTPUT ? V3_DEFAULT_ACTIVE : 0,
    };
    vst3_widen(info->bus_name, media == V3_AUDIO ? bus_name(self, direction, bus) : "MIDI in");
    return V3_OK;
}

static v3_result get_routing_info(void *facet, struct v3_routing_info *in,
                                  struct v3_routing_info *out)
{
    (void)facet, (void)in, (void)out;
    return V3_NOT_IMPLEMENTED;
}

/// The processor takes whichever buses have buffers.
static v3_result activate_bus(void *facet, int32_t media, int32_t direction, int32_t bus,
                              v3_bool active)
{
    (void)active;
    return has_bus(facet, media, direction, bus) ? V3_OK : V3_INVALID_ARG;
}

static v3_result set_active(void *facet, v3_bool active)
{
    const vst3_plugin *self = vst3_owner(facet);
    if (active) {
        instance_activate(self->instance);
    }
    return V3_OK;
}

static v3_result set_state(void *facet, struct v3_bstream **stream)
{
    vst3_plugin *self = vst3_owner(facet);
    if (!stream || !vst3_chunk_read(self, stream)) {
        return V3_FALSE;
    }
    vst3_plugin_notify_loading(self, 0);
    return V3_OK;
}

static v3_result get_state(void *facet, struct v3_bstream **stream)
{
    return stream && vst3_chunk_write(vst3_owner(facet), stream) ? V3_OK : V3_FALSE;
}

const struct v3_component vst3_component_functions = {
    VST3_BASE_FUNCTIONS,          .initialize = initialize,
    .terminate = terminate,       .get_controller_class_id = get_controller_class_id,
    .set_io_mode = set_io_mode,   .get_bus_count = get_bus_count,
    .get_bus_info = get_bus_info, .get_routing_info = get_routing_info,
    .activate_bus = activate_bus, .set_active = set_active,
    .set_state = set_state,       .get_state = get_state,
};
