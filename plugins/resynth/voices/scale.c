#include "plugins/resynth/voices/scale.h"

#include <assert.h>
#include <math.h>

static const float DEGREE_SEMITONES = 12.0F / 7; // The mean step of a scale of seven notes
static const float TIE_BREAK_SEMITONES = 0.01F;

int32_t resynth_scale_nearest(uint32_t scale, float pitch)
{
    assert(scale & 0xFFF);
    int32_t below = (int32_t)floorf(pitch), above = below + 1;
    while (!resynth_scale_has(scale, below)) {
        below--;
    }
    while (!resynth_scale_has(scale, above)) {
        above++;
    }
    return pitch - (float)below <= (float)above - pitch ? below : above;
}

int32_t resynth_scale_harmony(uint32_t scale, int32_t note, float interval)
{
    const float whole_degrees = roundf(interval / DEGREE_SEMITONES) * DEGREE_SEMITONES;
    const float tie_break = copysignf(TIE_BREAK_SEMITONES, whole_degrees - interval);
    return resynth_scale_nearest(scale, (float)note + interval + tie_break);
}
