#include "interfaces/lv2/ardour.h"

#include <lv2/atom/atom.h>
#include <lv2/buf-size/buf-size.h>
#include <lv2/core/lv2_util.h>

static const char ARDOURS_OWN_FEATURE[] = "http://ardour.org/lv2/bankpatch#notify";
static const int32_t BOUNCE_FRAMES = 8192; // Announced before a bounce, and taken back after it

lv2_ardour lv2_ardour_greet(plugin_instance *instance, const LV2_Feature *const *features,
                            const LV2_URID_Map *map)
{
    if (!lv2_features_data(features, ARDOURS_OWN_FEATURE)) {
        return (lv2_ardour){0};
    }
    instance_set_timing(instance, CONTROLS_WITH_OUTPUT);
    return (lv2_ardour){map->map(map->handle, LV2_BUF_SIZE__nominalBlockLength),
                        map->map(map->handle, LV2_ATOM__Int)};
}

// Ardour sends one option at a time, and older versions end the list with no mark.
void lv2_ardour_hear(const lv2_ardour *self, plugin_instance *instance,
                     const LV2_Options_Option *options)
{
    if (options->key && options->key == self->block_length && options->type == self->integer) {
        const bool bouncing = *(const int32_t *)options->value == BOUNCE_FRAMES;
        instance_set_timing(instance, bouncing ? CONTROLS_WITH_INPUT : CONTROLS_WITH_OUTPUT);
    }
}
