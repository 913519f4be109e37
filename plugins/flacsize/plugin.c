#include "plugins/flacsize/plugin.h"

#include "plugins/flacsize/display.h"
#include "plugins/flacsize/engine.h"
#include "plugins/flacsize/ports.h"

static const plugin_engine engine = {
    .create = flacsize_new,
    .destroy = flacsize_free,
    .reset = flacsize_reset,
    .configure = flacsize_configure,
    .process = flacsize_process,
    .report = flacsize_report,
    .display = flacsize_display,
    .display_bytes = sizeof(flacsize_display_data),
};

#define CONTROLS                                                                                   \
    .controls = flacsize_controls, .control_count = FLACSIZE_CONTROL_COUNT, .engine = &engine

static const char COMMENT[] = "What this audio takes as a FLAC file, to the byte, while it plays";

// clang-format off
const plugin_class flacsize_mono = {"flacsize_mono", "FLAC Size Mono", COMMENT, 5719648,
    PLUGIN_CATEGORY_ANALYSER, 1, CONTROLS};
const plugin_class flacsize_stereo = {"flacsize_stereo", "FLAC Size Stereo", COMMENT, 5719649,
    PLUGIN_CATEGORY_ANALYSER, 2, CONTROLS};
// clang-format on
