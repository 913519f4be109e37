#include "common/util.h"
#include "plugins/denoise/display.h"
#include "plugins/denoise/engine.h"
#include "plugins/denoise/ports.h"
#include "plugins/denoise/profile.h"

static const plugin_engine engine = {
    .create = denoise_new,
    .destroy = denoise_free,
    .reset = denoise_reset,
    .configure = denoise_configure,
    .process = denoise_process,
    .report = denoise_report,
    .display = denoise_display,
    .display_bytes = sizeof(denoise_display_data),
};

static const plugin_state profile = {
    .symbol = "profile",
    .name = "Noise profile",
    .comment = "The noise that was learnt",
    .version = 2,
    .value_bytes = sizeof(channel_profiles),
    .parse = profile_parse,
    .print = profile_print,
    .apply = denoise_apply,
    .capture = denoise_capture,
};

static const char COMMENT[] = "Removes hiss, hum and other steady noise, which it learns or finds";

#define PARTS                                                                                      \
    .controls = denoise_controls, .control_count = COUNT_OF(denoise_controls), .engine = &engine,  \
    .state = &profile

// clang-format off
const plugin_class denoise_mono = {"denoise_mono", "Denoise Mono", COMMENT, 5719650,
    PLUGIN_CATEGORY_SPECTRAL, 1, PARTS};
const plugin_class denoise_stereo = {"denoise_stereo", "Denoise Stereo", COMMENT, 5719651,
    PLUGIN_CATEGORY_SPECTRAL, 2, PARTS};
// clang-format on
