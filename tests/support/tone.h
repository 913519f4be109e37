// What a clip holds at one frequency.
#ifndef WARPFX_TESTS_SUPPORT_TONE_H
#define WARPFX_TESTS_SUPPORT_TONE_H

#include "tests/support/audio.h"

/// The gain of the filter whose impulse response is in a channel.
double tone_response_db(const audio *impulse_response, uint32_t channel, double hz);

typedef struct {
    double level_db; ///< A full-scale sine reads 0
    double rest_db;  ///< All that is not the sine, on the same scale
} tone_fit;

/// The steady sine that fits a channel best.
tone_fit tone_measure(const audio *clip, uint32_t channel, double hz);

/// The level of all that lies more than `distance_hz` from `hz`, on the same scale. It takes the
/// first `frames` of a channel, a power of two.
double tone_far_level_db(const audio *clip, uint32_t channel, uint32_t frames, double hz,
                         double distance_hz);

#endif
