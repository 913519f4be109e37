#include "interfaces/ladspa/state_file.h"

#include <limits.h>
#include <stdlib.h>

const port_info ladspa_state_file_port = {"file", "File at start", .flags = PORT_INTEGER,
                                          .maximum = 9};

void ladspa_state_file_load(const plugin_class *plugin, plugin_instance *instance, float number)
{
    char path[PATH_MAX] = "";
    const int file = (int)port_clean(&ladspa_state_file_port, number);
    if (file > 0) {
        const char *config = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
        const bool has_config = config && *config;
        const char *folder = has_config ? config : home;
        snprintf(path, sizeof path, "%s%s/warpfx/%s-%d.txt", folder ? folder : "",
                 has_config ? "" : "/.config", plugin->state->symbol, file);
    }
    const state_note note = state_store_load_file(instance_state(instance), path);
    if (note.failed) {
        fprintf(stderr, "warpfx: %s: %s\n", path, note.text);
    }
}
