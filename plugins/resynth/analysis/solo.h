// Whether the input is one dry voice, and if so its harmonics at the centre of the window.
#ifndef WARPFX_PLUGINS_RESYNTH_ANALYSIS_SOLO_H
#define WARPFX_PLUGINS_RESYNTH_ANALYSIS_SOLO_H

#include "plugins/resynth/analysis/accompaniment.h"
#include "plugins/resynth/analysis/period.h"

enum {
    RESYNTH_MAX_BANDS = 384 ///< The lowest voice has so many under 24 kHz
};

typedef enum {
    RESYNTH_NOT_SOLO,
    RESYNTH_UNVOICED, ///< A consonant or a breath
    RESYNTH_VOICED
} resynth_voicing;

typedef struct {
    resynth_voicing voicing;
    float usual_period;             ///< In sample frames; 0 until it has been voiced
    float voice_power, total_power; ///< Running sums: what sounds like one voice, and all
    resynth_accompaniment accompaniment;

    // The rest holds only if it is voiced.
    float fundamental;
    uint32_t pulse_phase; ///< The fundamental's, counted from the latest glottal pulse
    float advance;        ///< Its turns since the previous frame, or 0 if that was not voiced
    uint32_t harmonics;
    int32_t edges[RESYNTH_MAX_BANDS + 1]; ///< Harmonic n has the bins from edge n - 1 to edge n
    float power[RESYNTH_MAX_BANDS + 1];   ///< Of harmonic n
} resynth_solo;

static inline void resynth_solo_clear(resynth_solo *self)
{
    self->voicing = RESYNTH_NOT_SOLO;
    self->usual_period = self->voice_power = self->total_power = 0;
    self->accompaniment = (resynth_accompaniment){0};
}

/// The spectrum must have peaks.
void resynth_find_solo(resynth_solo *self, const resynth_spectrum *spectrum, resynth_period period,
                       const resynth_solo *previous, const resynth_sizes *sizes);

#endif
