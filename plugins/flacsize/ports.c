#include "plugins/flacsize/ports.h"

#include "plugins/flacsize/display.h"

static const char *const dithers[] = {"Off", "Triangular", NULL};
static const char *const measures[] = {"Hold", "On", NULL};
static const char *const stereo_modes[] = {"Left, right", "Left, side", "Side, right", "Mid, side",
                                           NULL};

// Hosts draw outputs as bars between their limits, and some clamp to them. These hold a day of
// incompressible stereo at the highest rate.
#define MOST_KBPS 18500
#define MOST_SECONDS 86400
#define MOST_MB 200000

// clang-format off
const port_info flacsize_controls[FLACSIZE_CONTROL_COUNT] = {
    PLUGIN_STANDARD_CONTROLS(1), // there is no latency, but Carla objects to an empty range
    [FLACSIZE_BITS] = {"bits", "Bit depth", "Of the file; a change starts the count again", "File",
        .unit = UNIT_BITS, .flags = PORT_INTEGER,
        .minimum = 8, .maximum = FLACSIZE_MAX_BITS, .initial = 16},
    [FLACSIZE_LEVEL] = {"level", "Level",
        "0 to 8 as in flac, and 9 for the smallest file; Ardour exports at 5", "File",
        .flags = PORT_INTEGER, .maximum = 9, .initial = 5},
    [FLACSIZE_DITHER] = {"dither", "Dither",
        "Added before rounding, to the measured copy only", "File",
        .maximum = 1, .choices = dithers},
    [FLACSIZE_MEASURE] = {"measure", "Measure", "Hold shows the size of the finished file",
        .flags = PORT_NOT_IN_PRESETS, .maximum = 1, .initial = 1, .choices = measures},
    [FLACSIZE_RESET] = {"reset", "Reset", "Starts the count again",
        .flags = PORT_TOGGLE | PORT_TRIGGER | PORT_NOT_IN_PRESETS, .maximum = 1},

    [FLACSIZE_SIZE_MB] = {"size_mb", "Size",
        "The frames, the marker and STREAMINFO, in millions of bytes", "Readings",
        .kind = PORT_CONTROL_OUT, .unit = UNIT_MEGABYTES, .maximum = MOST_MB},
    [FLACSIZE_SIZE_DIGITS] = {"size_digits", "Size, last digits",
        "The last six digits of the size in bytes, which a long count rounds off in size_mb",
        "Readings", .kind = PORT_CONTROL_OUT, .flags = PORT_INTEGER, .maximum = 999999},
    [FLACSIZE_SECONDS] = {"seconds", "Length", "The audio that the size is for", "Readings",
        .kind = PORT_CONTROL_OUT, .unit = UNIT_SECONDS, .maximum = MOST_SECONDS},
    [FLACSIZE_KBPS] = {"kbps", "Average bit rate", "Over the whole count", "Readings",
        .kind = PORT_CONTROL_OUT, .unit = UNIT_KBPS, .maximum = MOST_KBPS},
    [FLACSIZE_MOMENTARY_KBPS] = {"momentary_kbps", "Momentary bit rate",
        "Over about the last 0.4 seconds", "Readings",
        .kind = PORT_CONTROL_OUT, .unit = UNIT_KBPS, .maximum = MOST_KBPS},
    [FLACSIZE_RATIO] = {"ratio", "Ratio to PCM",
        "The frames' size as a share of the uncompressed audio", "Readings",
        .kind = PORT_CONTROL_OUT, .unit = UNIT_PERCENT, .maximum = 110},
    [FLACSIZE_HOUR_MB] = {"hour_mb", "Size of an hour", "At the average bit rate", "Readings",
        .kind = PORT_CONTROL_OUT, .unit = UNIT_MEGABYTES, .maximum = MOST_KBPS * 0.45F},
    [FLACSIZE_USED_BITS] = {"used_bits", "Used bits",
        "The depth without the low bits that are always zero", "Readings",
        .kind = PORT_CONTROL_OUT, .unit = UNIT_BITS, .flags = PORT_INTEGER,
        .maximum = FLACSIZE_MAX_BITS},
    [FLACSIZE_CLIPPED] = {"clipped", "Clipped samples",
        "Samples of either channel that lie beyond the depth's range", "Readings",
        .kind = PORT_CONTROL_OUT, .flags = PORT_INTEGER, .maximum = 1 << 24},
    [FLACSIZE_STEREO_MODE] = {"stereo_mode", "Stereo mode",
        "The two signals that the latest frame codes", "Readings",
        .kind = PORT_CONTROL_OUT, .flags = PORT_STEREO_ONLY, .maximum = 3, .choices = stereo_modes},
    [FLACSIZE_ORDER] = {"order", "Predictor order", "The highest in the latest frame", "Readings",
        .kind = PORT_CONTROL_OUT, .flags = PORT_INTEGER, .maximum = 32},
    [FLACSIZE_FREEWHEELING] = PLUGIN_FREEWHEEL_PORT,
};
// clang-format on
