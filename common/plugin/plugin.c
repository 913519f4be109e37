#include "common/plugin/plugin.h"

#include "common/util.h"

#include <string.h>

const char *const control_timing_names[] = {"Auto", "At once", "With the audio", NULL};

static const port_info mono_ports[] = {
    {"in", "In", .kind = PORT_AUDIO_IN},
    {"out", "Out", .kind = PORT_AUDIO_OUT},
};

static const port_info stereo_ports[] = {
    {"in_l", "In left", .kind = PORT_AUDIO_IN},
    {"in_r", "In right", .kind = PORT_AUDIO_IN},
    {"out_l", "Out left", .kind = PORT_AUDIO_OUT},
    {"out_r", "Out right", .kind = PORT_AUDIO_OUT},
};

static const port_info event_ports[] = {
    {"events_in", "Events in", .kind = PORT_EVENTS_IN},
    {"events_out", "Events out", .kind = PORT_EVENTS_OUT},
};

static void append_signals(plugin_ports *ports, const port_info *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        plugin_port *port = &ports->at[ports->count++];
        port->info = &rows[i];
        if (rows[i].kind == PORT_AUDIO_IN) {
            port->slot = ports->audio_inputs++;
        } else if (rows[i].kind == PORT_AUDIO_OUT) {
            port->slot = ports->audio_outputs++;
        }
    }
}

bool plugin_has_control(const plugin_class *plugin, uint32_t slot)
{
    return plugin->channels == 2 || !(plugin->controls[slot].flags & PORT_STEREO_ONLY);
}

plugin_ports plugin_list_ports(const plugin_class *plugin)
{
    const bool stereo = plugin->channels == 2;
    plugin_ports ports = {0};
    append_signals(&ports, stereo ? stereo_ports : mono_ports, (size_t)2 * plugin->channels);
    append_signals(&ports, plugin->extra_audio, plugin->extra_audio_count);
    append_signals(&ports, event_ports, COUNT_OF(event_ports));
    for (uint32_t slot = 0; slot < plugin->control_count; slot++) {
        if (plugin_has_control(plugin, slot)) {
            ports.at[ports.count++] = (plugin_port){&plugin->controls[slot], slot};
        }
    }
    return ports;
}

int plugin_find_port(const plugin_ports *ports, const char *symbol)
{
    for (uint32_t i = 0; i < ports->count; i++) {
        if (strcmp(ports->at[i].info->symbol, symbol) == 0) {
            return (int)i;
        }
    }
    return -1;
}
