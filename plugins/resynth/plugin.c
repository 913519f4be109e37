#include "plugins/resynth/plugin.h"

#include "plugins/resynth/display.h"
#include "plugins/resynth/engine.h"

#include <math.h>

/// A blur is the time for 60 dB.
static double tail_seconds(const float *controls)
{
    return controls[RESYNTH_FREEZE] > 0 ? (double)INFINITY : 1.5 * (double)controls[RESYNTH_BLUR];
}

static const plugin_engine engine = {
    .create = resynth_new,
    .destroy = resynth_free,
    .reset = resynth_reset,
    .configure = resynth_configure,
    .midi = resynth_midi,
    .process = resynth_process,
    .report = resynth_report,
    .display = resynth_display,
    .display_bytes = sizeof(resynth_display_data),
    .tail_seconds = tail_seconds,
};

#define RESYNTH_CLASS(variant, title, id, channel_count)                                           \
    {                                                                                              \
        .label = "resynth_" variant, .name = "Resynth " title,                                     \
        .comment = "Pitch, harmony, formant, unison and freeze, on an oscillator bank",            \
        .ladspa_id = (id), .category = PLUGIN_CATEGORY_PITCH, .channels = (channel_count),         \
        .controls = resynth_controls, .control_count = RESYNTH_CONTROL_COUNT, .engine = &engine,   \
    }

const plugin_class resynth_mono = RESYNTH_CLASS("mono", "Mono", 5719641, 1);
const plugin_class resynth_stereo = RESYNTH_CLASS("stereo", "Stereo", 5719642, 2);
