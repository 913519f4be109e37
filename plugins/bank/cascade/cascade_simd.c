// A cascade as a pipeline across the lanes. Each lane holds a run of neighbouring sections, one in
// each vector, and works on the sample before that of the lane below. In a pass, every sample goes
// through its lane's sections and then moves up a lane. The pipeline fills and drains within each
// call, with its idle lanes masked, so it adds no delay.
#include "plugins/bank/cascade/cascade.h"

#include "common/dsp/fast_log.h"
#include "common/simd/shuffle.h"
#include "plugins/bank/dynamics/gain_math.h"
#include "plugins/bank/job/weight_math.h"

#define ROTATED(lane, by) (((lane) + SIMD_LANES - (by)) % SIMD_LANES)

static uint32_t arrange(float *terms, const svf_section *sections, uint32_t count)
{
    static const svf_section wire = {1, 1, 1, 1, 1};
    const uint32_t vectors = (count + SIMD_LANES - 1) / SIMD_LANES;
    for (uint32_t lane = 0, i = 0; lane < SIMD_LANES; lane++) {
        for (uint32_t vector = 0; vector < vectors; vector++, i++) {
            const svf_terms own = svf_terms_of(i < count ? sections[i] : wire);
            for (size_t term = 0; term < SVF_TERMS; term++) {
                terms[(vector * SVF_TERMS + term) * SIMD_LANES + lane] = own.at[term];
            }
        }
    }
    return vectors * SVF_TERMS * SIMD_LANES;
}

/// How a pass is compiled. All three must be constants.
typedef struct {
    size_t channels;
    bool is_moving, is_masked;
} pass_kind;

/// Takes each lane's sample in `x` through that lane's sections. `frames` are their places in the
/// audio.
SIMD_INLINE void pass(svf_cascade *self, const tick_audio *audio, simd_f32 *x, simd_f32 frames,
                      pass_kind kind)
{
    const simd_i32 is_live = (frames >= 0) & (frames < (float)audio->frames);
    const simd_f32 part = (frames + (float)audio->into_tick) / (float)audio->tick_frames;
    const simd_f32 earlier = BANK_SPLINE_SHARE(1 - part), later = BANK_SPLINE_SHARE(part);
    const size_t end = self->term_count;
    for (size_t first = 0, state = 0; first < end; state += 2 * SIMD_LANES) {
        simd_f32 c[SVF_TERMS];
        SIMD_UNROLL
        for (size_t term = 0; term < SVF_TERMS; term++, first += SIMD_LANES) {
            c[term] = simd_load(self->terms + first);
            if (kind.is_moving) {
                c[term] += simd_mul_add(earlier, simd_load(self->to_earlier + first),
                                        later * simd_load(self->to_later + first));
            }
        }
        SIMD_UNROLL
        for (size_t channel = 0; channel < kind.channels; channel++) {
            float *states = self->states[channel] + state;
            const simd_f32 a = simd_load_once(states), b = simd_load_once(states + SIMD_LANES);
            const simd_f32 next_a =
                a + simd_mul_add(c[SVF_DRIVE], x[channel] - b, -(c[SVF_LOSS] * a));
            const simd_f32 next_b = simd_mul_add(c[SVF_TUNING], a + next_a, b);
            const simd_f32 rest = simd_mul_add(c[SVF_FROM_A], a, c[SVF_FROM_B] * b);
            x[channel] = simd_mul_add(c[SVF_FROM_INPUT], x[channel], rest);
            simd_store(states, kind.is_masked ? simd_blend(is_live, next_a, a) : next_a);
            simd_store(states + SIMD_LANES,
                       kind.is_masked ? simd_blend(is_live, next_b, b) : next_b);
        }
    }
}

SIMD_INLINE void run_pipeline(svf_cascade *self, const tick_audio *own, size_t channels,
                              bool is_moving)
{
    const tick_audio audio = *own;
    const simd_f32 zero = simd_splat(0);
    simd_f32 x[BANK_CHANNELS] = {zero, zero}, frames = -simd_lane_numbers();
    for (size_t i = 0; i < audio.frames + SIMD_LANES - 1; i++, frames += 1) {
        SIMD_UNROLL
        for (size_t channel = 0; channel < channels; channel++) {
            x[channel][0] = audio.in[channel][MIN(i, audio.frames - 1)];
        }
        if (i >= SIMD_LANES - 1 && i < audio.frames) {
            pass(self, &audio, x, frames, (pass_kind){channels, is_moving, false});
        } else {
            pass(self, &audio, x, frames, (pass_kind){channels, is_moving, true});
        }
        SIMD_UNROLL
        for (size_t channel = 0; channel < channels; channel++) {
            x[channel] = SIMD_SHUFFLE(x[channel], x[channel], ROTATED, 1);
            if (i >= SIMD_LANES - 1) {
                audio.out[channel][i - (SIMD_LANES - 1)] = x[channel][0];
            }
        }
    }
}

static void run(svf_cascade *self, const tick_audio *audio)
{
    const bool is_moving = self->moving_ticks > 0;
    if (audio->channels == 1 && is_moving) {
        run_pipeline(self, audio, 1, true);
    } else if (audio->channels == 1) {
        run_pipeline(self, audio, 1, false);
    } else if (is_moving) {
        run_pipeline(self, audio, 2, true);
    } else {
        run_pipeline(self, audio, 2, false);
    }
}

static void add_response(float *restrict db, const float *restrict warped, uint32_t points,
                         const svf_section *sections, uint32_t count)
{
    for (size_t i = 0; i < count; i++) {
        const svf_section section = sections[i];
        for (size_t point = 0; point < points; point++) {
            db[point] += fast_power_to_db(svf_power(section, warped[point]) + BANK_NO_POWER);
        }
    }
}

const cascade_loops SIMD_NAME(cascade) = {arrange, run, add_response};
