// The frequency response for the window, computed from the very taps that filter the audio.
#ifndef WARPFX_PLUGINS_BANK_RESPONSE_H
#define WARPFX_PLUGINS_BANK_RESPONSE_H

#include "common/simd/simd.h"
#include "plugins/bank/display.h"
#include "plugins/bank/octaves.h"

/// Each point of the display, as the angle that it turns in one sample of some level.
typedef struct {
    float cosines[BANK_RESPONSE_POINTS], sines[BANK_RESPONSE_POINTS];
    uint32_t count; ///< The level carries this many of the points
} response_points;

typedef struct {
    /// Adds the response of a symmetric filter at each point to `gains`. Real-time safe.
    void (*add)(float *gains, const response_points *points, const float *half_taps,
                uint32_t count);
} response_loops;

SIMD_DECLARE(response_loops, response);

#endif
