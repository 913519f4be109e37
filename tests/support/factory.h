// The factory presets and the built LV2 bundle, for tests of every plugin.
#ifndef WARPFX_TESTS_SUPPORT_FACTORY_H
#define WARPFX_TESTS_SUPPORT_FACTORY_H

#include "presets/factory.h"
#include "tests/support/rig.h"

/// A plugin's defaults, as a preset named "Defaults", and then its presets. The list lasts until
/// the next call.
const preset_list *factory_presets(const plugin_class *plugin);

/// Sets every sound control of a rig that holds `plugin`.
void factory_apply(rig *host, const plugin_class *plugin, const preset *settings);

/// One of ours through the built bundle.
rig *factory_rig_lv2(const char *label, double rate);

#endif
