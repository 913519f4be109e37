// The suppressor of suppressor_math.h on the CPU, for *_simd.c files.
#ifndef WARPFX_PLUGINS_BANK_DYNAMICS_SUPPRESSOR_H
#define WARPFX_PLUGINS_BANK_DYNAMICS_SUPPRESSOR_H

#include "common/simd/vector.h"
#include "plugins/bank/dynamics/gain_math.h"
#include "plugins/bank/dynamics/suppressor_math.h"
#include "plugins/bank/job/format.h"

/// What the suppressor makes of one channel's powers in a tick. The outer bands stand in for the
/// neighbours that they lack.
typedef struct {
    _Alignas(SIMD_BYTES) float power[BANK_SUPPRESSOR_SLOTS];
    float padded_evidence[BANK_SUPPRESSOR_SLOTS + 2 * SIMD_LANES];
} suppressor_input;

/// It comes well before suppress_tick(), whose loads would otherwise wait for these stores.
static inline void hear_tick(suppressor_input *restrict to, const bank_job *job, const float *left,
                             const float *right)
{
    const size_t bands = job->bands, last = job->channels - 1;
    for (size_t band = 0; band < BANK_SUPPRESSOR_SLOTS; band++) {
        const float first = bank_relative_power(&job->reference, 0, band, left[band]);
        const float second = bank_relative_power(&job->reference, last, band, right[band]);
        to[0].power[band] = suppressor_power(first, second, job->suppressor.link[band]);
        to[1].power[band] = suppressor_power(second, first, job->suppressor.link[band]);
    }
    for (size_t channel = 0; channel <= last; channel++) {
        const float *power = to[channel].power;
        float *evidence = to[channel].padded_evidence + SIMD_LANES;
        for (size_t band = 0; band < BANK_SUPPRESSOR_SLOTS; band++) {
            evidence[band] = suppressor_evidence(power[band]);
        }
        simd_store(evidence - SIMD_LANES, simd_splat(evidence[0]));
        simd_store(evidence + BANK_SUPPRESSOR_SLOTS, simd_splat(0));
        simd_store(evidence + bands, simd_splat(evidence[bands - 1]));
    }
}

static inline void suppress_tick(const bank_job *job, uint32_t channel,
                                 const suppressor_input *heard, bank_envelopes *restrict envelopes)
{
    const bank_suppressor *suppressor = &job->suppressor;
    const bank_gain_computer computer = job->computer;
    bank_suppressor_state *state = &envelopes->suppressor[channel];
    for (size_t band = 0; band < BANK_SUPPRESSOR_SLOTS; band++) {
        const float target = suppressor_tick(
            suppressor, suppressor->certainty[channel][band], heard->power[band],
            heard->padded_evidence + SIMD_LANES + band, &state->clean[band], &state->nearby[band]);
        bank_follow(computer, target, &envelopes->follower[channel][band],
                    &envelopes->gain[channel][band]);
    }
}

#endif
