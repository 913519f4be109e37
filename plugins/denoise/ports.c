#include "plugins/denoise/ports.h"

#include "plugins/bank/ports.h"

static const char *const modes[] = {"Learnt", "Adaptive", NULL};
static const char *const listens[] = {"Output", "Removed", NULL};
static const char *const precisions[] = {"Short", "Normal", NULL};

enum {
    LONGEST_LATENCY_FRAMES = PLUGIN_MAX_RATE / 1000 * 110
};

// clang-format off
const port_info denoise_controls[DENOISE_CONTROL_COUNT] = {
    PLUGIN_STANDARD_CONTROLS(LONGEST_LATENCY_FRAMES),
    [DENOISE_REDUCTION] = {"reduction", "Reduction", "How far the noise is turned down",
        .unit = UNIT_DB, .maximum = 40, .initial = 20},
    [DENOISE_LEARN] = {"learn", "Learn",
        "Hold it on over a second or more of noise alone; the audio passes unchanged meanwhile",
        .flags = PORT_TOGGLE | PORT_NOT_IN_PRESETS, .maximum = 1},
    [DENOISE_MODE] = {"mode", "Mode",
        "Learnt removes the noise that it has learnt. Adaptive finds it by itself, in speech only",
        .maximum = DENOISE_ADAPTIVE, .choices = modes},
    [DENOISE_LISTEN] = {"listen", "Listen", "Removed plays what is taken out of the input",
        .flags = PORT_NOT_IN_PRESETS, .maximum = 1, .choices = listens},
    [DENOISE_PRECISION] = {"precision", "Precision",
        "Short suits a call; Normal tells hum from a voice better",
        .flags = PORT_SETS_LATENCY, .maximum = BANK_NORMAL, .initial = BANK_NORMAL,
        .choices = precisions, .longest_at = BANK_NORMAL},
    [DENOISE_NOISE] = {"noise_db", "Noise",
        "The level of the noise that is being removed; the lowest value means that none is known",
        .kind = PORT_CONTROL_OUT, .unit = UNIT_DB, .minimum = DENOISE_SILENCE_DB,
        .maximum = DENOISE_LOUDEST_DB, .initial = DENOISE_SILENCE_DB},
    [DENOISE_CONTROL_TIMING] = PLUGIN_TIMING_CONTROL,
    [DENOISE_FREEWHEELING] = PLUGIN_FREEWHEEL_PORT,
};
// clang-format on
