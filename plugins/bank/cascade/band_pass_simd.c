// The lanes hold bands.
#include "plugins/bank/cascade/band_pass.h"

#include "common/simd/vector.h"
#include "plugins/bank/job/weight_math.h"

/// Twice a stage's band-pass and low-pass outputs, and its high-pass times twice the tuning.
typedef struct {
    simd_f32 high, band, low;
} outputs;

/// One sample through both stages of a vector of bands.
SIMD_INLINE outputs filter(const band_pass_filters *filters,
                           float states[BAND_PASS_STAGES][2][BANK_BAND_SLOTS], size_t band,
                           simd_f32 x)
{
    outputs y = {.band = x};
    SIMD_UNROLL
    for (size_t i = 0; i < BAND_PASS_STAGES; i++) {
        const band_pass_stage *stage = &filters->stages[i];
        const simd_f32 a = simd_load_once(states[i][0] + band);
        const simd_f32 b = simd_load_once(states[i][1] + band);
        y.high = simd_mul_add(simd_load(stage->drive + band), y.band - b,
                              -(simd_load(stage->loss + band) * a));
        const simd_f32 next_a = a + y.high;
        y.band = a + next_a;
        const simd_f32 next_b = simd_mul_add(simd_load(stage->tuning + band), y.band, b);
        y.low = b + next_b;
        simd_store(states[i][0] + band, next_a);
        simd_store(states[i][1] + band, next_b);
    }
    return y;
}

static void detect(const band_pass_filters *filters, band_pass_states *states,
                   const tick_audio *audio, band_values *sums)
{
    const size_t bands = filters->bands, channels = audio->channels, frames = audio->frames;
    for (size_t frame = 0; frame < frames; frame++) {
        for (size_t channel = 0; channel < channels; channel++) {
            const simd_f32 x = simd_splat(audio->in[channel][frame]);
            for (size_t band = 0; band < bands; band += SIMD_LANES) {
                const outputs y = filter(filters, states->at[channel], band, x);
                float *sum = sums->at[channel] + band;
                const simd_f32 high = y.high * simd_load(filters->inverse_tuning + band);
                simd_store(
                    sum, simd_mul_add(-high, y.low, simd_mul_add(y.band, y.band, simd_load(sum))));
            }
        }
    }
}

static void mix(const band_pass_filters *filters, band_pass_states *states, const tick_audio *audio,
                const band_values *const knots[BANK_TICK_KNOTS])
{
    const size_t bands = filters->bands, channels = audio->channels, frames = audio->frames;
    const band_values *const weights[] = {knots[0], knots[1], knots[2]};
    const float per_frame = 1 / (float)audio->tick_frames;
    for (uint32_t frame = 0; frame < frames; frame++) {
        const float part = (float)(audio->into_tick + frame) * per_frame;
        for (size_t channel = 0; channel < channels; channel++) {
            const simd_f32 x = simd_splat(audio->in[channel][frame]);
            simd_f32 sums[BANK_TICK_KNOTS] = {0};
            for (size_t band = 0; band < bands; band += SIMD_LANES) {
                const simd_f32 y = filter(filters, states->at[channel], band, x).band;
                SIMD_UNROLL
                for (size_t k = 0; k < BANK_TICK_KNOTS; k++) {
                    sums[k] = simd_mul_add(y, simd_load(weights[k]->at[channel] + band), sums[k]);
                }
            }
            audio->out[channel][frame] =
                simd_sum(sums[1] + BANK_SPLINE_SHARE(1 - part) * (sums[0] - sums[1]) +
                         BANK_SPLINE_SHARE(part) * (sums[2] - sums[1]));
        }
    }
}

const band_pass_loops SIMD_NAME(band_pass) = {detect, mix};
