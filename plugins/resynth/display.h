// What Resynth's window shows: the strongest partials that come in and go out, and the notes.
#ifndef WARPFX_PLUGINS_RESYNTH_DISPLAY_H
#define WARPFX_PLUGINS_RESYNTH_DISPLAY_H

#include "plugins/resynth/ports.h"

enum {
    RESYNTH_DISPLAY_PARTIALS = 96,
    RESYNTH_DISPLAY_FLOOR_DB = -100 ///< No partial is weaker
};

typedef struct {
    float hz;
    float level_db; ///< A full-scale sine in every channel reads 0
} resynth_display_partial;

typedef struct {
    float count;
    resynth_display_partial at[RESYNTH_DISPLAY_PARTIALS]; ///< The strongest first
} resynth_display_partials;

/// Fractional MIDI numbers, or 0 for none.
typedef struct {
    float sung_note;   ///< With `pitch` added
    float target_note; ///< The note of the scale, or the MIDI key that tunes
    float lead_note;   ///< What the lead voice makes of it
    float harmony_notes[RESYNTH_HARMONIES + RESYNTH_KEY_VOICES];
} resynth_display_notes;

typedef struct {
    resynth_display_notes notes;
    resynth_display_partials in;
    resynth_display_partials out; ///< Of the lead voice and the harmonies, before unison and mix
} resynth_display_data;

#endif
