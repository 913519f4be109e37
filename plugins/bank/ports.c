#include "plugins/bank/ports.h"

#include "plugins/bank/display.h"

static const char *const precisions[] = {"Short", "Normal", "Full", "Zero", NULL};
static const char *const split_precisions[] = {"Short", "Normal", NULL};
static const char *const resolutions[] = {"1/3 octave", "1/6 octave", "1/12 octave", "1/24 octave",
                                          NULL};
static const float bands_per_octave[] = {3, 6, 12, 24};
static const char *const dynamics[] = {"Off", "Gate", "Compress", NULL};
static const char *const channels[] = {"Both", "Mid", "Side", "Left", "Right", NULL};
static const char *const level_sources[] = {"Both", "Side-chain", NULL};
static const char *const references[] = {"Full scale",    "Loudness",  "Neighbours", "Noise floor",
                                         "Lasting peaks", "All bands", "Own past",   NULL};
static const char *const listens[] = {"Output", "Removed", NULL};
static const char *const vocoder_modes[] = {"Vocode", "Duck", NULL};

enum {
    FULL_LATENCY_FRAMES = PLUGIN_MAX_RATE / 1000 * 700,
    NORMAL_LATENCY_FRAMES = PLUGIN_MAX_RATE / 1000 * 180
};

#define PRECISION_COMMENT "Longer linear-phase filters tell bass bands apart, and add latency"

// clang-format off
#define PRECISION_CONTROLS(names, last, longest, first_choice)                                     \
    [BANK_PRECISION] = {"precision", "Precision",                                                  \
        (last) == BANK_ZERO ? PRECISION_COMMENT "; Zero has none, and is minimum phase"            \
                            : PRECISION_COMMENT,                                                   \
        .flags = PORT_SETS_LATENCY, .maximum = (last), .initial = (first_choice),                  \
        .choices = (names), .longest_at = (longest)},                                              \
    [BANK_RESOLVED] = {"resolved_hz", "Resolved from",                                             \
        "The lowest band that is fully apart from its neighbours",                                 \
        .kind = PORT_CONTROL_OUT, .unit = UNIT_HZ, .maximum = 20000}

#define DYNAMICS_CONTROLS(attack_ms, release_ms, least_release_ms)                                 \
    [BANK_RESOLUTION] = {"resolution", "Resolution",                                               \
        "Bands an octave, each with its own envelope", "Dynamics",                                 \
        .minimum = 3, .maximum = 24, .initial = 3,                                                 \
        .choices = resolutions, .choice_values = bands_per_octave},                                \
    [BANK_THRESHOLD] = {"threshold", "Threshold",                                                  \
        "The level in one band, at 1 kHz, where its gain starts to fall", "Dynamics",              \
        .unit = UNIT_DB, .minimum = -120, .maximum = 60, .initial = -30},                          \
    [BANK_RATIO] = {"ratio", "Ratio",                                                              \
        "How steeply the gain falls beyond the threshold", "Dynamics",                             \
        .flags = PORT_LOGARITHMIC, .minimum = 1, .maximum = 16, .initial = 4},                     \
    [BANK_RANGE] = {"range", "Range", "The most that a band is turned down", "Dynamics",           \
        .unit = UNIT_DB, .maximum = 96, .initial = 24},                                            \
    [BANK_ATTACK] = {"attack", "Attack", "How fast a band follows a rising level", "Dynamics",     \
        .unit = UNIT_MS, .flags = PORT_LOGARITHMIC,                                                \
        .minimum = 1, .maximum = 256, .initial = (attack_ms)},                                     \
    [BANK_RELEASE] = {"release", "Release", "How fast a band follows a falling level", "Dynamics", \
        .unit = UNIT_MS, .flags = PORT_LOGARITHMIC,                                                \
        .minimum = (least_release_ms), .maximum = 2560, .initial = (release_ms)},                  \
    [BANK_LINK] = {"link", "Stereo link", "How far both channels follow the louder one",           \
        "Dynamics", .unit = UNIT_PERCENT, .flags = PORT_STEREO_ONLY,                               \
        .maximum = 100, .initial = 100}

#define TILT_CONTROL(comment)                                                                      \
    [BANK_TILT] = {"tilt", "Tilt", comment, "Dynamics",                                            \
        .unit = UNIT_DB_PER_OCTAVE, .minimum = -12, .maximum = 12}

#define RELATIVE_TO_CONTROL                                                                        \
    {"relative_to", "Relative to",                                                                 \
        "What a threshold of 0 dB means; all but Full scale work alike at any level", "Dynamics",  \
        .flags = PORT_OPTIONAL, .maximum = BANK_OWN_PAST, .choices = references}

#define SLIDER(third, id, hz, label)                                                               \
    [BANK_FIRST_SLIDER + (third)] = {"band_" #id, label, "The gain at " label, "Bands",            \
        .unit = UNIT_DB, .minimum = -24, .maximum = 24},

#define LEVEL(third, id, hz, label)                                                                \
    [BANK_FIRST_LEVEL + (third)] = {"level_" #id, "Level " label,                                  \
        "The input around " label "; a full-scale sine reads 0", "Levels",                         \
        .kind = PORT_CONTROL_OUT, .unit = UNIT_DB,                                                 \
        .minimum = BANK_SILENCE_DB, .maximum = BANK_LOUDEST_DB, .initial = BANK_SILENCE_DB},

const port_info bank_controls[BANK_CONTROL_COUNT] = {
    PLUGIN_STANDARD_CONTROLS(FULL_LATENCY_FRAMES),
    PRECISION_CONTROLS(precisions, BANK_ZERO, BANK_FULL, BANK_NORMAL),
    DYNAMICS_CONTROLS(16, 160, 10),
    [BANK_MODE] = {"dynamics", "Dynamics",
        "Gate turns down bands under the threshold, Compress those over it", "Dynamics",
        .maximum = BANK_DYNAMICS_COMPRESS, .choices = dynamics},
    TILT_CONTROL("How the threshold rises with frequency"),
    [BANK_GAIN] = {"gain", "Gain", "Added to every slider, as to make up for compression",
        .unit = UNIT_DB, .minimum = -24, .maximum = 24},
    [BANK_METERS] = {"meters", "Meters", "Off saves the work of measuring the levels",
        .flags = PORT_TOGGLE | PORT_NOT_IN_PRESETS, .maximum = 1, .initial = 1},
    BANK_EACH_THIRD(SLIDER)
    BANK_EACH_THIRD(LEVEL)
    [BANK_CONTROL_TIMING] = PLUGIN_TIMING_CONTROL,
    [BANK_FREEWHEELING] = PLUGIN_FREEWHEEL_PORT,
    [BANK_CHANNELS_USED] = {"channels", "Channels",
        "The signal that the bank measures and changes; the other one passes untouched",
        .flags = PORT_SETS_LATENCY | PORT_STEREO_ONLY | PORT_OPTIONAL,
        .maximum = BANK_RIGHT, .choices = channels},
    [BANK_RELATIVE_TO] = RELATIVE_TO_CONTROL,
    [BANK_LISTEN] = {"listen", "Listen", "Removed plays what is taken out of the input",
        .flags = PORT_NOT_IN_PRESETS | PORT_OPTIONAL, .maximum = 1, .choices = listens},
};

const port_info vocoder_controls[VOCODER_CONTROL_COUNT] = {
    PLUGIN_STANDARD_CONTROLS(FULL_LATENCY_FRAMES),
    PRECISION_CONTROLS(precisions, BANK_ZERO, BANK_FULL, BANK_ZERO),
    DYNAMICS_CONTROLS(1, 5, 5),
    [BANK_MODE] = {"mode", "Mode",
        "Vocode gives the input the side-chain's spectrum; Duck turns down the bands where the "
        "side-chain is over the threshold", "Dynamics",
        .maximum = VOCODER_MODE_DUCK, .choices = vocoder_modes},
    TILT_CONTROL("Vocode: brightens the sound. Duck: how the threshold rises with frequency"),
    [VOCODER_FORMANT] = {"formant_shift", "Formant shift", "Moves the side-chain's spectrum",
        .unit = UNIT_SEMITONES, .minimum = -12, .maximum = 12},
    [VOCODER_GAIN] = {"gain", "Gain", "Vocode: the level of the vocoded sound",
        .unit = UNIT_DB, .minimum = -24, .maximum = 24},
    [VOCODER_MIX] = {"mix", "Mix", "The effect's share of the output",
        .unit = UNIT_PERCENT, .maximum = 100, .initial = 100},
    [VOCODER_CONTROL_TIMING] = PLUGIN_TIMING_CONTROL,
    [VOCODER_FREEWHEELING] = PLUGIN_FREEWHEEL_PORT,
    [VOCODER_LEVEL_FROM] = {"level_from", "Level from",
        "Vocode: Side-chain makes the output as loud as the voice, whatever the input's level",
        .flags = PORT_OPTIONAL, .maximum = 1, .choices = level_sources},
    [VOCODER_UNVOICED] = {"unvoiced", "Unvoiced",
        "Vocode: adds the voice's own sound above 3 kHz, for consonants that a dull input lacks",
        .unit = UNIT_PERCENT, .flags = PORT_OPTIONAL, .maximum = 100},
    [VOCODER_RELATIVE_TO] = RELATIVE_TO_CONTROL,
};

#define SIDE_CHAIN(side, name)                                                                     \
    {"side_" #side, "Side-chain " name, "The voice, or the track to make room for", "Side-chain",  \
        .kind = PORT_AUDIO_IN, .flags = PORT_SIDE_CHAIN}

const port_info vocoder_side_chain[2] = {SIDE_CHAIN(l, "left"), SIDE_CHAIN(r, "right")};

// The main outputs carry the octave at 31.5 Hz.
#define EACH_UPPER_OCTAVE(X)                                                                       \
    X(0, 63, "63 Hz") X(1, 125, "125 Hz") X(2, 250, "250 Hz") X(3, 500, "500 Hz")                  \
    X(4, 1000, "1 kHz") X(5, 2000, "2 kHz") X(6, 4000, "4 kHz") X(7, 8000, "8 kHz")                \
    X(8, 16000, "16 kHz")

#define MERGE(number, id, label)                                                                   \
    [SPLIT_FIRST_MERGE + (number)] = {"merge_" #id, "Merge " label " down",                        \
        "Sends the octave at " label " to the same output as the octave below", "Merge",           \
        .flags = PORT_TOGGLE, .maximum = 1},

#define OUTPUT(symbol, name, label)                                                                \
    {symbol, name, "The octave at " label, label, .kind = PORT_AUDIO_OUT},
#define MONO_OUTPUT(number, id, label) OUTPUT("out_" #id, "Out " label, label)
#define STEREO_OUTPUTS(number, id, label)                                                          \
    OUTPUT("out_" #id "_l", "Out " label " left", label)                                           \
    OUTPUT("out_" #id "_r", "Out " label " right", label)

const port_info split_controls[SPLIT_CONTROL_COUNT] = {
    PLUGIN_STANDARD_CONTROLS(NORMAL_LATENCY_FRAMES),
    PRECISION_CONTROLS(split_precisions, BANK_NORMAL, BANK_NORMAL, BANK_NORMAL),
    EACH_UPPER_OCTAVE(MERGE)
    [SPLIT_CONTROL_TIMING] = PLUGIN_TIMING_CONTROL,
    [SPLIT_FREEWHEELING] = PLUGIN_FREEWHEEL_PORT,
};

const port_info split_mono_outputs[BANK_OCTAVES - 1] = {EACH_UPPER_OCTAVE(MONO_OUTPUT)};
const port_info split_stereo_outputs[2 * (BANK_OCTAVES - 1)] = {EACH_UPPER_OCTAVE(STEREO_OUTPUTS)};
// clang-format on
