#include "plugins/resynth/analysis/analyser.h"

#include "common/util.h"
#include "plugins/resynth/analysis/onsets.h"

bool resynth_analyser_init(resynth_analyser *self, const resynth_sizes *longest)
{
    self->loops = SIMD_SELECT(resynth_analyser_cpu);
    self->leakage = SIMD_SELECT(resynth_leakage_cpu);
    return fft_init(&self->transform, longest->window_frames) &&
           fft_planes_init(&self->plain[0], longest->window_frames) &&
           fft_planes_init(&self->plain[1], longest->window_frames);
}

void resynth_analyser_release(resynth_analyser *self)
{

    fft_release(&self->transform);
    fft_planes_release(&self->plain[0]);
    fft_planes_release(&self->plain[1]);
}

void resynth_analyser_reset(resynth_analyser *self, const resynth_sizes *sizes)
{
    fft_resize(&self->transform, sizes->window_frames);
}

/// Time 0 is the window's centre, and a sine's bins add up to its amplitude. Beyond both ends lie
/// their mirror images.
static void transform_channel(resynth_analyser *self, const float *samples, uint32_t channel)
{
    const fft_planes plain = self->plain[channel];
    const uint32_t half = self->transform.frames / 2;
    self->transform.loops->forward(&self->transform, plain, samples, half, 1 / (float)half);
    for (ptrdiff_t k = 1; k <= RESYNTH_WINDOW_REACH; k++) {
        plain.re[-k] = plain.re[k];
        plain.im[-k] = -plain.im[k];
        plain.re[half + k] = plain.re[half - k];
        plain.im[half + k] = -plain.im[half - k];
    }
}

static uint16_t nearest_of_three(const resynth_peaks *peaks, uint16_t middle, float frequency)
{
    uint16_t best = middle;
    for (uint32_t i = MAX(middle, 1U) - 1; i < MIN(middle + 2U, peaks->count); i++) {
        if (fabsf(peaks->frequency[i] - frequency) < fabsf(peaks->frequency[best] - frequency)) {
            best = (uint16_t)i;
        }
    }
    return best;
}

void resynth_track_partials(resynth_peaks *peaks, const resynth_spectrum *previous,
                            const resynth_sizes *sizes)
{
    const float hop = (float)sizes->hop_frames, frames = (float)sizes->window_frames;
    const float last_bin = (float)(sizes->bins - 1);
    for (size_t i = 0; i < peaks->count; i++) {
        const float bin = (peaks->frequency[i] - hop * peaks->chirp[i]) * frames + 0.5F;
        peaks->predecessor[i] = (uint16_t)CLAMP(bin, 0, last_bin);
    }
    for (size_t i = 0; i < peaks->count; i++) {
        peaks->predecessor[i] = previous->peak_of_bin[peaks->predecessor[i]];
    }
    for (size_t i = 0; i < peaks->tones_end; i++) { // Tones can be closer than a bin
        if (peaks->flags[i] & RESYNTH_TONE) {
            peaks->predecessor[i] =
                nearest_of_three(&previous->peaks, peaks->predecessor[i], peaks->frequency[i]);
        }
    }
}

/// Takes the main lobes of the lowest peaks out of the bins. A click leaves more in such a peak.
static void take_infrasound(resynth_spectrum *spectrum, const resynth_sizes *sizes)
{
    resynth_peaks *peaks = &spectrum->peaks;
    const float frames = (float)sizes->window_frames, highest = RESYNTH_INFRASOUND_HZ / sizes->rate;
    const float radians = 2 * (float)M_PI * (float)sizes->hop_frames / frames;
    const int32_t end = (int32_t)(highest * frames + RESYNTH_MAIN_LOBE_BINS) + 1;
    stereo_bin value = {0}, slope = {0};
    for (size_t i = 0; i < peaks->count && peaks->frequency[i] < highest; i++) {
        peaks->power[i] = 0;
        peaks->flags[i] = 0;
        for (int32_t k = peaks->first[i]; k < peaks->end[i]; k++) {
            const stereo_bin taken = k < end ? spectrum->bins[k] : (stereo_bin){0};
            value += taken;
            slope += (float)k * radians * stereo_bin_times_i(taken);
            spectrum->bins[k] -= taken;
            peaks->power[i] += RESYNTH_POWER_SCALE * stereo_bin_power(spectrum->bins[k]);
        }
    }
    spectrum->infrasound = (resynth_infrasound){{value[0], value[2]}, {slope[0], slope[2]}};
}

void resynth_fit_peaks(resynth_analyser *self, resynth_spectrum *spectrum,
                       const float *const *samples, const resynth_sizes *sizes)
{
    for (uint32_t c = 0; c < sizes->channels; c++) {
        transform_channel(self, samples[c], c);
    }
    self->loops->filter(self, spectrum, sizes);
    self->loops->fit(self, spectrum, sizes);
}

void resynth_analyse(resynth_analyser *self, resynth_spectrum *spectrum, const resynth_input *input,
                     const resynth_sizes *sizes)
{
    memset(spectrum->peaks.step, 0, spectrum->peaks.tones_end * sizeof(uint32_t));
    spectrum->peaks.tones_end = 0;
    if (input->silent_frames == sizes->window_frames) {
        resynth_spectrum_clear(spectrum);
        return;
    }
    resynth_fit_peaks(self, spectrum, input->samples, sizes);
    self->leakage->adopt_side_lobes(&spectrum->peaks, sizes);
    take_infrasound(spectrum, sizes);
    resynth_sum_powers(&spectrum->peaks);
    resynth_find_onset(spectrum, input, sizes);
}
