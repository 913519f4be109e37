#include "tests/support/factory.h"

#include "tests/support/check.h"

#include <string.h>

const preset_list *factory_presets(const plugin_class *plugin)
{
    static preset_list presets;
    assert_true(presets_read(&presets, plugin) && presets.count < PRESETS_MAX_COUNT);
    memmove(presets.at + 1, presets.at, presets.count++ * sizeof(preset));
    presets.at[0] = (preset){.name = {"Defaults"}};
    for (uint32_t slot = 0; slot < plugin->control_count; slot++) {
        presets.at[0].values[slot] = plugin->controls[slot].initial;
    }
    return &presets;
}

void factory_apply(rig *host, const plugin_class *plugin, const preset *settings)
{
    const plugin_ports ports = plugin_list_ports(plugin);
    for (const plugin_port *port = ports.at; port < ports.at + ports.count; port++) {
        if (port_in_presets(port->info)) {
            *rig_control(host, port->info->symbol) = settings->values[port->slot];
        }
    }
}

rig *factory_rig_lv2(const char *label, double rate)
{
    short_text uri;
    snprintf(uri.text, sizeof uri.text, PLUGIN_URI_PREFIX "%s", label);
    return must(rig_new_lv2(uri.text, rate));
}
