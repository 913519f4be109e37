#include "interfaces/lv2/ardour.h"

#include "interfaces/ardour.h"

#include <lv2/atom/atom.h>
#include <lv2/buf-size/buf-size.h>
#include <lv2/core/lv2_util.h>

static const char ARDOURS_OWN_FEATURE[] = "http://ardour.org/lv2/bankpatch#notify";

void lv2_ardour_init(lv2_ardour *self, const LV2_Feature *const *features, const LV2_URID_Map *map)
{
    *self = (lv2_ardour){0};
    if (!lv2_features_data(features, ARDOURS_OWN_FEATURE)) {
        return;
    }
    self->block_length = map->map(map->handle, LV2_BUF_SIZE__nominalBlockLength);
    self->integer = map->map(map->handle, LV2_ATOM__Int);
    const LV2_Options_Option *option = lv2_features_data(features, LV2_OPTIONS__options);
    for (; option && option->key; option++) {
        lv2_ardour_hear_option(self, option);
    }
    self->plays_long_blocks = self->is_bouncing;
    self->is_bouncing = false;
}

void lv2_ardour_hear_option(lv2_ardour *self, const LV2_Options_Option *option)
{
    if (option->key && option->key == self->block_length && option->type == self->integer) {
        const bool is_long = *(const int32_t *)option->value == ARDOUR_BOUNCE_FRAMES;
        self->plays_long_blocks &= is_long;
        self->is_bouncing = is_long && !self->plays_long_blocks;
    }
}

void lv2_ardour_hear_position(lv2_ardour *self, bool freewheeling)
{
    self->has_played_live |= !freewheeling;
    self->has_played_offline |= freewheeling;
}

// A Region FX freewheels from its first position on. A track's plugin does so only in an export,
// and has run live before that.
control_timing lv2_ardour_timing(const lv2_ardour *self)
{
    const bool is_region_fx =
        self->block_length && self->has_played_offline && !self->has_played_live;
    return self->is_bouncing || is_region_fx ? CONTROLS_WITH_AUDIO : CONTROLS_AT_ONCE;
}
