// Ardour's timing of automation. It reads a curve at the time of a plugin's output while it plays
// or exports, but like other hosts at the time of the input while it bounces or freezes a track.
// LV2 has no way to say either, so both are told from other things that only Ardour does.
#ifndef WARPFX_INTERFACES_LV2_ARDOUR_H
#define WARPFX_INTERFACES_LV2_ARDOUR_H

#include "common/plugin/instance.h"

#include <lv2/core/lv2.h>
#include <lv2/options/options.h>
#include <lv2/urid/urid.h>

typedef struct {
    LV2_URID block_length, integer; ///< Both 0 in any other host
} lv2_ardour;

/// Sets a new instance's timing, if the host is Ardour.
lv2_ardour lv2_ardour_greet(plugin_instance *instance, const LV2_Feature *const *features,
                            const LV2_URID_Map *map);

/// Sets it again when the host changes its options.
void lv2_ardour_hear(const lv2_ardour *self, plugin_instance *instance,
                     const LV2_Options_Option *options);

#endif
