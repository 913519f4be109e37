// IUnitInfo: the controls' groups as units, and the factory presets as the programs of the root.
#ifndef WARPFX_INTERFACES_VST3_UNITS_H
#define WARPFX_INTERFACES_VST3_UNITS_H

#include "interfaces/vst3/plugin.h"

/// The ID of a control's unit: 0 for the root, or else one more than its group's first control.
int32_t vst3_unit_of(const plugin_class *plugin, uint32_t control);

const char *vst3_program_name(const vst3_plugin *self, uint32_t program);

#endif
