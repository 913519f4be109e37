// Notes, as the roll and the keyboard draw them. They count as in MIDI, where 69 is A at 440 Hz.
#ifndef WARPFX_PLUGINS_RESYNTH_UI_NOTES_H
#define WARPFX_PLUGINS_RESYNTH_UI_NOTES_H

#include <math.h>
#include <stdbool.h>

enum {
    NOTES_IN_OCTAVE = 12
};

static inline double note_of_hz(double hz)
{
    return 69 + NOTES_IN_OCTAVE * log2(hz / 440);
}

static inline bool note_is_black(int note)
{
    return 0x54A >> note % NOTES_IN_OCTAVE & 1;
}

#endif
