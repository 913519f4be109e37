// A spectrum's envelope: the curve of resonances that its partials sample.
#ifndef WARPFX_PLUGINS_RESYNTH_FORMANT_ENVELOPE_H
#define WARPFX_PLUGINS_RESYNTH_FORMANT_ENVELOPE_H

#include "common/dsp/scalar.h"
#include "common/util.h"
#include "plugins/resynth/analysis/frame.h"
#include "plugins/resynth/formant/tracker.h"

/// The most that an envelope may raise a click. More makes a pop where a sound is cut.
#define RESYNTH_CLICK_GAIN 2.0F

typedef struct {
    float levels[RESYNTH_MAX_BINS]; ///< For each bin, log2 of an amplitude
    float total_power;              ///< Of the spectrum that it last followed, or 0
    resynth_tracker resonances;

    resynth_points points;
    float bin_khz[RESYNTH_MAX_BINS], curve[RESYNTH_MAX_BINS + 4];
} resynth_envelope;

/// The next spectrum is the first.
static inline void resynth_envelope_forget(resynth_envelope *self)
{
    self->total_power = 0;
}

void resynth_envelope_follow(resynth_envelope *self, const resynth_frame *frame,
                             const resynth_sizes *sizes);

/// The level at a frequency.
static inline float resynth_envelope_at(const resynth_envelope *self, float frequency,
                                        const resynth_sizes *sizes)
{
    const float place = MIN(frequency * (float)sizes->window_frames, (float)(sizes->bins - 2));
    const uint32_t k = (uint32_t)place;
    return lerp(self->levels[k], self->levels[k + 1], place - (float)k);
}

#endif
