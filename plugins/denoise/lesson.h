// What Denoise hears while Learn is held, and the noise that it makes of it. All of it is real-time
// safe.
#ifndef WARPFX_PLUGINS_DENOISE_LESSON_H
#define WARPFX_PLUGINS_DENOISE_LESSON_H

#include "plugins/bank/scale.h"

#include <stdbool.h>

enum {
    LESSON_BLOCKS = 64
};

typedef struct {
    uint32_t steps; ///< That it has heard
    uint32_t margin_steps, block_steps;
    uint32_t blocks, open_steps;                  ///< The full blocks, and the steps of the next
    float block_power[LESSON_BLOCKS][BARK_BANDS]; ///< Means
    float power[BARK_BANDS];                      ///< Of the noise, once lesson_is_enough()
} noise_lesson;

void lesson_start(noise_lesson *self, float step_seconds);

/// Takes each band's mean power over a step.
void lesson_hear(noise_lesson *self, const float *power);

bool lesson_is_enough(const noise_lesson *self);

/// Writes the variance over time of each band's neighbourhood, as the suppressor averages it, in
/// squares of the noise's power. The lesson must be enough.
void lesson_find_variance(const noise_lesson *self, uint32_t bands, float *variance);

#endif
