// An instance's controls, between the host's ports and the engine. All are indexed like the control
// table, and all functions are real-time safe.
#ifndef WARPFX_COMMON_PLUGIN_CONTROLS_H
#define WARPFX_COMMON_PLUGIN_CONTROLS_H

#include "common/plugin/plugin.h"

typedef struct {
    const port_info *table;
    float *host[PLUGIN_MAX_CONTROLS];  ///< NULL where a port is not connected
    float sent[PLUGIN_MAX_CONTROLS];   ///< As the host last sent them
    float values[PLUGIN_MAX_CONTROLS]; ///< As the engine has them
    uint8_t input_slots[PLUGIN_MAX_CONTROLS], output_slots[PLUGIN_MAX_CONTROLS];
    uint32_t input_count, output_count;
    const float *timing; ///< In `values`; NULL if the plugin has no such port
} control_set;

typedef struct {
    bool of_sound;   ///< `values` has changed
    bool of_latency; ///< Such a control keeps its value until controls_take_all()
} control_changes;

/// Gives a zeroed set the plugin's defaults.
void controls_init(control_set *self, const plugin_class *plugin);

control_changes controls_read(control_set *self);

/// Takes all that was read, for an engine that starts afresh.
void controls_take_all(control_set *self);

/// Gives the host the outputs.
void controls_write(const control_set *self);

#endif
