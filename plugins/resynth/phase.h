// Phases count 2^-32 turns, and steps 2^-32 turns a frame. As integers they wrap exactly, so a
// phase can be summed for ever.
#ifndef WARPFX_PLUGINS_RESYNTH_PHASE_H
#define WARPFX_PLUGINS_RESYNTH_PHASE_H

#include "gpu/dialect.h"

#include <math.h>

#define RESYNTH_QUARTER_TURN 0x40000000U

/// Turns as a phase, or a frequency in turns a frame as a step.
static inline uint32_t resynth_fixed(float turns)
{
    const float fixed = (turns - ROUND_FLOAT(turns)) * 0x1p32F;
    return (uint32_t)(int32_t)(fixed < 0x1p31F ? fixed : -0x1p31F);
}

/// That of a complex number. Any library's doubles round to the same floats.
static inline uint32_t resynth_phase_of(float re, float im)
{
    return resynth_fixed((float)(atan2((double)im, (double)re) / (2 * M_PI)));
}

/// The step between the bins of a transform.
static inline uint32_t resynth_bin_step(uint32_t frames)
{
    return 0x80000000U / (frames / 2);
}

/// A phase that looks random, and is the same in every run.
static inline uint32_t resynth_scramble(uint32_t x)
{
    x = (x ^ x >> 16) * 0x7FEB352DU;
    x = (x ^ x >> 15) * 0x846CA68BU;
    return x ^ x >> 16;
}

/// A phase or a step in turns, from -0.5 to 0.5.
static inline float resynth_turns(uint32_t fixed)
{
    return (float)(int32_t)fixed * 0x1p-32F;
}

#endif
