// A peak's gain is the envelope's level where it goes over that where it was.
#include "plugins/resynth/formant/formant.h"

#include "common/dsp/fast_log.h"
#include "common/util.h"

static const float HIGHEST_CHANGE = 11; // 66 dB

/// The levels at these frequencies, each times `frames` bins.
static void look_up(float *restrict found, const float *restrict levels, const float *frequencies,
                    size_t count, float frames, uint32_t bins)
{
    for (size_t i = 0; i < count; i++) {
        const float place = frames * frequencies[i];
        found[i] = CLAMP(place, 0, (float)(bins - 2));
    }
    for (size_t i = 0; i < count; i++) {
        const int32_t k = (int32_t)found[i];
        found[i] = levels[k] + (found[i] - (float)k) * (levels[k + 1] - levels[k]);
    }
}

static void find_limits(float *restrict limits, const resynth_spectrum *spectrum)
{
    const resynth_peaks *peaks = &spectrum->peaks;
    for (size_t i = 0; i < peaks->count; i++) {
        const bool is_click =
            peaks->flags[i] & RESYNTH_TRANSIENT && peaks->residual[i] > RESYNTH_CLICK_RESIDUAL;
        limits[i] = is_click ? RESYNTH_CLICK_GAIN : INFINITY;
    }
}

void resynth_formants_init(resynth_formants *self)
{
    self->envelope.resonances.loops = SIMD_SELECT(resynth_model_cpu);
}

void resynth_formants_reset(resynth_formants *self)
{
    resynth_envelope_forget(&self->envelope);
}

void resynth_formants_follow(resynth_formants *self, const resynth_frame *frame,
                             const resynth_sizes *sizes)
{
    const resynth_spectrum *spectrum = &frame->spectrum;
    resynth_envelope_follow(&self->envelope, frame, sizes);
    find_limits(self->limits, spectrum);
    look_up(self->old_levels, self->envelope.levels, spectrum->peaks.frequency,
            spectrum->peaks.count, (float)sizes->window_frames, sizes->bins);
}

static float power_with(const float *gains, const resynth_peaks *peaks)
{
    simd_quad sum = {RESYNTH_SILENT_POWER};
    size_t i = 0;
    for (; i + 4 <= peaks->count; i += 4) {
        sum += quad_load(peaks->power + i) * quad_load(gains + i) * quad_load(gains + i);
    }
    for (; i < peaks->count; i++) {
        sum[0] += peaks->power[i] * gains[i] * gains[i];
    }
    return quad_sum(sum);
}

void resynth_formants_move(resynth_formants *restrict self, resynth_shift *restrict shift,
                           const resynth_context *context, float ratio)
{
    const resynth_peaks *peaks = &context->frame->spectrum.peaks;
    const float before = power_with(shift->gain, peaks);
    look_up(self->new_levels, self->envelope.levels, shift->frequency, peaks->count,
            (float)context->sizes->window_frames / ratio, context->sizes->bins);
    for (size_t i = 0; i < peaks->count; i++) {
        const float wanted = self->new_levels[i] - self->old_levels[i];
        const float change = CLAMP(wanted, -HIGHEST_CHANGE, HIGHEST_CHANGE);
        const float gain = fast_exp2(change);
        shift->gain[i] *= MIN(gain, self->limits[i]);
    }
    const float make_up = sqrtf(before / power_with(shift->gain, peaks));
    for (size_t i = 0; i < peaks->count; i++) {
        shift->gain[i] = MIN(shift->gain[i] * make_up, self->limits[i]);
    }
}
