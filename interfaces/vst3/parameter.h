// A control as a VST3 parameter, whose values run from 0 to 1. `enabled` is turned round, as
// Bypass. All of this is real-time safe.
#ifndef WARPFX_INTERFACES_VST3_PARAMETER_H
#define WARPFX_INTERFACES_VST3_PARAMETER_H

#include "common/plugin/plugin.h"

/// Whether this variant of the plugin has a control with this ID.
bool vst3_parameter_is_control(const plugin_class *plugin, uint32_t id);

/// How many values a control has beyond its first; 0 if it is continuous.
uint32_t vst3_parameter_steps(const port_info *port);

/// Which of `steps` + 1 values a normalised one means.
uint32_t vst3_parameter_step(uint32_t steps, double normalised);

float vst3_parameter_plain(const plugin_class *plugin, uint32_t control, double normalised);
double vst3_parameter_normalised(const plugin_class *plugin, uint32_t control, float value);

#endif
