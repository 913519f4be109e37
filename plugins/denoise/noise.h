// The noise that Denoise removes from one channel: a learnt profile whose level follows the room,
// or the noise floor that Adaptive finds. All of it is real-time safe.
#ifndef WARPFX_PLUGINS_DENOISE_NOISE_H
#define WARPFX_PLUGINS_DENOISE_NOISE_H

#include "plugins/bank/dynamics/hearing.h"
#include "plugins/bank/dynamics/noise_floor.h"
#include "plugins/denoise/lesson.h"
#include "plugins/denoise/profile.h"

#define NOISE_AVERAGING_MS 70.0F ///< The time constant of the suppressor's `nearby`

typedef struct {
    noise_profile profile; ///< It outlasts a reset
    bool has_learnt;       ///< Since the host last took the profile

    uint32_t bands;
    float step_seconds;
    float widths_hz[BARK_BANDS];       ///< Of the detectors
    float learnt[BARK_BANDS];          ///< What they read of the profile
    float steady_variance[BARK_BANDS]; ///< Of the suppressor's `nearby`, in steady noise alone
    float drift;                       ///< The noise's present power, over the profile's
    float recent[BARK_BANDS];          ///< The mean power of the last moments
    bank_hearing hearing;
    noise_floor floor;
    noise_lesson lesson;
} noise_estimate;

/// Ends a lesson, and then forgets all but the profile.
void noise_reset(noise_estimate *self, const bank_timing *timing);

/// The profile takes the place of all that has been learnt, or is being learnt.
void noise_restore(noise_estimate *self, const noise_profile *profile);

/// Takes each band's mean power over a step, and whether the newest input is digital silence. When
/// learning ends, what it heard becomes the profile, unless that was too short.
void noise_update(noise_estimate *self, const float *power, bool is_silent, bool is_learning);

/// Writes each band's noise power; false if that is not known, and then there is next to none.
/// Adaptive takes the share of its floor that first_word.h gives.
bool noise_read(const noise_estimate *self, bool is_adaptive, float floor_share, float *power);

/// Writes one over the deviation of the suppressor's `nearby` in that noise alone.
void noise_read_certainty(const noise_estimate *self, bool is_adaptive, float *certainty);

#endif
