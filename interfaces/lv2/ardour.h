// Ardour's timing of automation. On a track it reads a curve at the time of a plugin's output, as
// a knob does. In a bounce, a freeze and a Region FX it reads it at the time of the input. LV2 has
// no way to say so, and both are told from other things that Ardour does.
#ifndef WARPFX_INTERFACES_LV2_ARDOUR_H
#define WARPFX_INTERFACES_LV2_ARDOUR_H

#include "common/plugin/plugin.h"

#include <lv2/core/lv2.h>
#include <lv2/options/options.h>
#include <lv2/urid/urid.h>

/// All zeros in any other host.
typedef struct {
    LV2_URID block_length, integer;
    bool plays_long_blocks; ///< The session's own blocks are as long as those of a bounce
    bool is_bouncing;
    bool has_played_live, has_played_offline;
} lv2_ardour;

void lv2_ardour_init(lv2_ardour *self, const LV2_Feature *const *features, const LV2_URID_Map *map);

/// The host has changed this option.
void lv2_ardour_hear_option(lv2_ardour *self, const LV2_Options_Option *option);

/// The host has sent its transport's position.
void lv2_ardour_hear_position(lv2_ardour *self, bool freewheeling);

/// What Auto means now.
control_timing lv2_ardour_timing(const lv2_ardour *self);

#endif
