// One row of a plugin's port table. The adapters, the Turtle, the manual, the command's help and
// the windows all read these rows.
#ifndef WARPFX_COMMON_PLUGIN_PORT_H
#define WARPFX_COMMON_PLUGIN_PORT_H

#include <stdbool.h>

typedef enum {
    PORT_CONTROL_IN,
    PORT_CONTROL_OUT,
    PORT_AUDIO_IN,
    PORT_AUDIO_OUT,
    PORT_FREEWHEEL, ///< LV2 only, in the control table: the host renders offline
    PORT_EVENTS_IN, ///< LV2 only: MIDI, the transport, files to load, the window's messages
    PORT_EVENTS_OUT ///< LV2 only: what the window displays
} port_kind;

typedef enum {
    UNIT_NONE,
    UNIT_DB,
    UNIT_DB_PER_OCTAVE,
    UNIT_HZ,
    UNIT_MS,
    UNIT_SECONDS,
    UNIT_FRAMES,
    UNIT_SEMITONES,
    UNIT_CENTS,
    UNIT_PERCENT,
    UNIT_BITS,
    UNIT_MEGABYTES,
    UNIT_KBPS
} port_unit;

enum {
    PORT_INTEGER = 1 << 0,
    PORT_TOGGLE = 1 << 1,
    PORT_TRIGGER = 1 << 2, ///< A button: a toggle that the host lets go again
    PORT_LOGARITHMIC = 1 << 3,
    PORT_SETS_LATENCY = 1 << 4, ///< Of audio or of controls: a change restarts the engine
    PORT_STEREO_ONLY = 1 << 5,  ///< A mono plugin lacks the port, and reads its default
    PORT_NOT_IN_PRESETS = 1 << 6,
    PORT_SIDE_CHAIN = 1 << 7,
    PORT_OPTIONAL = 1 << 8 ///< LV2 asks this of each port that a released plugin gains
};

typedef struct {
    const char *symbol;
    const char *name;
    const char *comment;
    const char *group; ///< Its heading in a window or a VST3 host, or NULL
    port_kind kind;
    port_unit unit;
    unsigned flags;
    float minimum, maximum, initial;
    const char *const *choices; ///< Names of an enumeration's values and then NULL; or NULL
    const float *choice_values; ///< Their values; NULL if they count up from the minimum
    float longest_at; ///< With PORT_SETS_LATENCY: the value that makes the latency longest
} port_info;

bool port_is_for_lv2_only(const port_info *port);

/// A toggle or a trigger.
bool port_is_switch(const port_info *port);

/// Whether to tell hosts that it is a switch. GStreamer starts every switch at off, so one that
/// starts on is described as a choice of 0 and 1.
bool port_is_announced_as_switch(const port_info *port);

/// Neither a switch nor an enumeration.
bool port_is_number(const port_info *port);

/// How many values an enumeration has; 0 for any other port.
unsigned port_choice_count(const port_info *port);

float port_choice_value(const port_info *port, unsigned choice);

/// The choice of an enumeration that is nearest to `value`.
unsigned port_nearest_choice(const port_info *port, float value);

/// The legal value nearest to whatever a host sent; the default for NaN. Real-time safe.
float port_clean(const port_info *port, float value);

/// The value a `fraction` of the way between two others, on the port's own scale.
float port_between(const port_info *port, float from, float to, float fraction);

/// Whether the port is a sound control, which every preset sets.
bool port_in_presets(const port_info *port);

/// "dB", "Hz" and so on; "" for UNIT_NONE.
const char *port_unit_symbol(port_unit unit);

#endif
