#include "plugins/resynth/ports.h"

#include "common/util.h"

#define SCALE_NAME(name, notes) name,
#define SCALE_NOTES(name, notes) notes,

static const char *const scales[] = {RESYNTH_EACH_SCALE(SCALE_NAME) NULL};
static const char *const keys[] = {"C", "C#", "D", "D#", "E", "F", "F#",
                                   "G", "G#", "A", "A#", "B", NULL};
static const char *const windows[] = {"Live", "Normal", "Fine", NULL};
static const char *const midi_uses[] = {"Off", "Tune", "Harmonise", NULL};

enum {
    LAST_SCALE = COUNT_OF(scales) - 2,
    FINE_LATENCY_FRAMES = PLUGIN_MAX_RATE / 1000 * 96
};

// clang-format off
#define HARMONY_SLOT(number, control)                                                              \
    [RESYNTH_FIRST_HARMONY + ((number) - 1) * RESYNTH_HARMONY_STRIDE + RESYNTH_HARMONY_##control]

#define HARMONY(number, semitones)                                                                 \
    HARMONY_SLOT(number, INTERVAL) = {"harmony_" #number "_interval",                              \
        "Harmony " #number " interval", "Its distance from the main voice", "Harmony",             \
        .unit = UNIT_SEMITONES, .minimum = -24, .maximum = 24, .initial = (semitones)},            \
    HARMONY_SLOT(number, LEVEL) = {"harmony_" #number "_level",                                    \
        "Harmony " #number " level", "Its level beside the main voice; the lowest is off",         \
        "Harmony", .unit = UNIT_DB,                                                                \
        .minimum = RESYNTH_MUTED_DB, .maximum = 6, .initial = RESYNTH_MUTED_DB},                   \
    HARMONY_SLOT(number, PAN) = {"harmony_" #number "_pan",                                        \
        "Harmony " #number " pan", "Its place, from left to right", "Harmony",                     \
        .unit = UNIT_PERCENT, .flags = PORT_STEREO_ONLY, .minimum = -100, .maximum = 100}

#define NOTE(semitones, symbol, name)                                                              \
    [RESYNTH_FIRST_NOTE + (semitones)] = {"note_" symbol, "Note " name,                            \
        "The custom scale has " name, "Custom scale",                                              \
        .flags = PORT_TOGGLE | PORT_OPTIONAL, .maximum = 1, .initial = 1}

const port_info resynth_controls[RESYNTH_CONTROL_COUNT] = {
    PLUGIN_STANDARD_CONTROLS(FINE_LATENCY_FRAMES),

    [RESYNTH_PITCH] = {"pitch", "Pitch", "Transposes the sound", "Pitch",
        .unit = UNIT_SEMITONES, .minimum = -24, .maximum = 24},
    [RESYNTH_FREQUENCY_SHIFT] = {"frequency_shift", "Frequency shift",
        "Moves every partial by the same number of hertz", "Pitch",
        .unit = UNIT_HZ, .minimum = -1000, .maximum = 1000},
    [RESYNTH_STRETCH] = {"stretch", "Stretch",
        "Widens or narrows the intervals between a note's partials; its fundamental stays", "Pitch",
        .unit = UNIT_PERCENT, .minimum = -50, .maximum = 50},

    [RESYNTH_FORMANT] = {"formant", "Keep formants",
        "Leaves a voice's or an instrument's resonances where they are while its pitch moves",
        "Formant", .flags = PORT_TOGGLE, .maximum = 1},
    [RESYNTH_FORMANT_SHIFT] = {"formant_shift", "Formant shift",
        "Moves the resonances, and not the pitch", "Formant",
        .unit = UNIT_SEMITONES, .minimum = -12, .maximum = 12},

    HARMONY(1, 12),
    HARMONY(2, -12),
    HARMONY(3, 0),

    [RESYNTH_VOICES] = {"voices", "Voices", "Detuned copies of the main voice and of each harmony",
        "Unison", .flags = PORT_INTEGER, .minimum = 1, .maximum = RESYNTH_MAX_UNISON,
        .initial = 1},
    [RESYNTH_DETUNE] = {"detune", "Detune", "How far the outermost voices are from the centre",
        "Unison", .unit = UNIT_CENTS, .maximum = 100, .initial = 25},
    [RESYNTH_SPREAD] = {"spread", "Spread", "How wide the voices are panned", "Unison",
        .unit = UNIT_PERCENT, .flags = PORT_STEREO_ONLY, .maximum = 100, .initial = 50},

    [RESYNTH_SNAP] = {"snap", "Snap", "How far each note moves to the nearest one of the scale",
        "Snap", .unit = UNIT_PERCENT, .maximum = 100},
    [RESYNTH_KEY] = {"key", "Key", "The first note of the scale", "Snap",
        .maximum = 11, .choices = keys},
    [RESYNTH_SCALE] = {"scale", "Scale", "The notes to snap to", "Snap",
        .maximum = LAST_SCALE, .choices = scales},
    [RESYNTH_TUNING] = {"tuning", "Tuning", "The frequency of the scale's A", "Snap",
        .unit = UNIT_HZ, .minimum = 415, .maximum = 466, .initial = 440},

    [RESYNTH_FREEZE] = {"freeze", "Freeze",
        "Holds the present sound, or in silence the next one", "Texture",
        .flags = PORT_TOGGLE, .maximum = 1},
    [RESYNTH_BLUR] = {"blur", "Blur", "The time that a partial takes to fade by 60 dB", "Texture",
        .unit = UNIT_SECONDS, .maximum = 16},
    [RESYNTH_PARTIALS] = {"partials", "Partials",
        "How many of the strongest partials stay; the highest value keeps all", "Texture",
        .flags = PORT_INTEGER | PORT_LOGARITHMIC,
        .minimum = 1, .maximum = RESYNTH_ALL_PARTIALS, .initial = RESYNTH_ALL_PARTIALS},
    [RESYNTH_MAX_FREQUENCY] = {"max_frequency", "Highest frequency",
        "Mutes the partials that end up above it; the highest value mutes none", "Texture",
        .unit = UNIT_HZ, .flags = PORT_LOGARITHMIC,
        .minimum = 100, .maximum = RESYNTH_NO_LIMIT_HZ, .initial = RESYNTH_NO_LIMIT_HZ},

    [RESYNTH_WINDOW] = {"window", "Window",
        "A longer window tells close and low notes apart, and adds latency",
        .flags = PORT_SETS_LATENCY, .maximum = RESYNTH_FINE, .initial = RESYNTH_NORMAL,
        .choices = windows, .longest_at = RESYNTH_FINE},
    [RESYNTH_MIX] = {"mix", "Mix", "The effect's share of the output",
        .unit = UNIT_PERCENT, .maximum = 100, .initial = 100},
    [RESYNTH_GAIN] = {"gain", "Gain", "The level of the output",
        .unit = UNIT_DB, .minimum = -24, .maximum = 24},
    [RESYNTH_CONTROL_TIMING] = PLUGIN_TIMING_CONTROL,
    [RESYNTH_FREEWHEELING] = PLUGIN_FREEWHEEL_PORT,

    [RESYNTH_RETUNE] = {"retune", "Retune",
        "How slowly the correction follows; from 60 ms it leaves vibrato and scoops", "Snap",
        .unit = UNIT_MS, .flags = PORT_OPTIONAL, .maximum = 400},
    NOTE(0, "c", "C"), NOTE(1, "c_sharp", "C#"), NOTE(2, "d", "D"), NOTE(3, "d_sharp", "D#"),
    NOTE(4, "e", "E"), NOTE(5, "f", "F"), NOTE(6, "f_sharp", "F#"), NOTE(7, "g", "G"),
    NOTE(8, "g_sharp", "G#"), NOTE(9, "a", "A"), NOTE(10, "a_sharp", "A#"), NOTE(11, "b", "B"),
    [RESYNTH_LEAD_LEVEL] = {"lead_level", "Lead level",
        "The main voice's level beside the harmonies; the lowest is off", "Harmony",
        .unit = UNIT_DB, .flags = PORT_OPTIONAL, .minimum = RESYNTH_MUTED_DB, .maximum = 6},
    [RESYNTH_TUNE_LEAD] = {"tune_lead", "Tune lead",
        "Off leaves the main voice as it was sung, and tunes only the harmonies", "Snap",
        .flags = PORT_TOGGLE | PORT_OPTIONAL, .maximum = 1, .initial = 1},
    [RESYNTH_MIDI] = {"midi", "MIDI",
        "Held keys pull the main voice to their note, or each sing a harmony", "Harmony",
        .flags = PORT_OPTIONAL, .maximum = RESYNTH_MIDI_HARMONISE, .choices = midi_uses},
    [RESYNTH_HUMANISE] = {"humanise", "Humanise",
        "Makes each voice a little late, and lets its pitch wander within the detune", "Unison",
        .unit = UNIT_PERCENT, .flags = PORT_OPTIONAL, .maximum = 100},
    [RESYNTH_ALIGN_DRY] = {"align_dry", "Align dry",
        "Off passes the unchanged sound at once and reports no latency, as a pedal does",
        .flags = PORT_TOGGLE | PORT_SETS_LATENCY | PORT_OPTIONAL, .maximum = 1, .initial = 1,
        .longest_at = 1},
    [RESYNTH_NOTE] = {"note", "Note",
        "The MIDI number of the note that the singer is taken to mean; 0 if there is none", "Snap",
        .kind = PORT_CONTROL_OUT, .flags = PORT_INTEGER | PORT_OPTIONAL, .maximum = 127},
    [RESYNTH_CENTS] = {"cents", "Cents", "How far above that note the singer is", "Snap",
        .kind = PORT_CONTROL_OUT, .unit = UNIT_CENTS, .flags = PORT_OPTIONAL,
        .minimum = -600, .maximum = 600},
};
// clang-format on

uint32_t resynth_scale_of(const float *controls)
{
    static const uint32_t notes_of_scales[] = {RESYNTH_EACH_SCALE(SCALE_NOTES)};
    const uint32_t from_key = notes_of_scales[(uint32_t)controls[RESYNTH_SCALE]]
                              << (uint32_t)controls[RESYNTH_KEY];
    uint32_t custom = 0;
    for (uint32_t i = 0; i < 12; i++) {
        custom |= (uint32_t)(controls[RESYNTH_FIRST_NOTE + i] > 0) << i;
    }
    return from_key ? (from_key | from_key >> 12) & 0xFFF : custom;
}
