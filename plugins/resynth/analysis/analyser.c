// A short-time Fourier transform, and peak tracking after McAulay and Quatieri, "Speech
// analysis/synthesis based on a sinusoidal representation" (IEEE Trans. ASSP, 1986).
#include "plugins/resynth/analysis/analyser.h"

#include "common/util.h"
#include "plugins/resynth/analysis/onsets.h"
#include "plugins/resynth/synthesis/oscillator_math.h"

// Of the lowest quarter of the band
static const float FAINT_POWER = 1e-7F;
static const float FAINT_ULTRASONIC_POWER = 1e-3F;

bool resynth_analyser_init(resynth_analyser *self, const resynth_sizes *longest)
{
    self->loops = SIMD_SELECT(resynth_analyser_cpu);
    self->leakage = SIMD_SELECT(resynth_leakage_cpu);
    const bool ok = fft_init(&self->transform, longest->window_frames);
    self->plain[0] = self->transform.bins;
    return ok && fft_planes_init(&self->plain[1], longest->window_frames);
}

void resynth_analyser_release(resynth_analyser *self)
{
    fft_release(&self->transform);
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
    if (previous->peaks.count == 0) {
        memset(peaks->predecessor, 0, peaks->count * sizeof *peaks->predecessor);
        return;
    }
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

/// What the lowest `count` bins sound like so many hops from the centre, without the window.
static resynth_infrasound infrasound_at(const stereo_bin *bins, int32_t count, uint32_t hops,
                                        const resynth_sizes *sizes)
{
    const float radians = 2 * (float)M_PI * (float)sizes->hop_frames / (float)sizes->window_frames;
    const uint32_t turn = hops * sizes->hop_frames * resynth_bin_step(sizes->window_frames);
    const float window = RESYNTH_WINDOW_0 + RESYNTH_WINDOW_1 * resynth_cos(turn) +
                         RESYNTH_WINDOW_2 * resynth_cos(2 * turn);
    const float fall = radians * (RESYNTH_WINDOW_1 * resynth_sin(turn) +
                                  2 * RESYNTH_WINDOW_2 * resynth_sin(2 * turn));
    stereo_bin value = {0}, slope = {0};
    for (int32_t k = 0; k < count; k++) {
        const stereo_bin turned = (resynth_cos((uint32_t)k * turn) * bins[k] +
                                   resynth_sin((uint32_t)k * turn) * stereo_bin_times_i(bins[k])) /
                                  window;
        value += turned;
        slope += (float)k * radians * stereo_bin_times_i(turned) + fall / window * turned;
    }
    return (resynth_infrasound){{value[0], value[2]}, {slope[0], slope[2]}};
}

/// Takes the main lobes of the lowest peaks out of the bins. A click leaves more in such a peak.
static void take_infrasound(resynth_spectrum *spectrum, const resynth_sizes *sizes)
{
    resynth_peaks *peaks = &spectrum->peaks;
    const float frames = (float)sizes->window_frames, highest = RESYNTH_INFRASOUND_HZ / sizes->rate;
    const int32_t end = (int32_t)(highest * frames + RESYNTH_MAIN_LOBE_BINS) + 1;
    int32_t taken = 0;
    peaks->valley_power[0] = 0; // Infrasound in a valley would count as noise
    for (size_t i = 0; i < peaks->count && peaks->frequency[i] < highest; i++) {
        taken = MIN(peaks->end[i], end);
        peaks->power[i] = 0;
        peaks->valley_power[i + 1] = 0;
        peaks->flags[i] = 0;
        for (int32_t k = MAX(peaks->first[i], end); k < peaks->end[i]; k++) {
            peaks->power[i] += RESYNTH_POWER_SCALE * stereo_bin_power(spectrum->bins[k]);
        }
    }
    for (uint32_t hops = 0; hops < COUNT_OF(spectrum->infrasound); hops++) {
        spectrum->infrasound[hops] = infrasound_at(spectrum->bins, taken, hops, sizes);
    }
    memset(spectrum->bins, 0, (size_t)taken * sizeof *spectrum->bins);
}

/// A low sine's side lobes alternate in sign, and are cut off at 0 Hz. This adds the sum of the
/// rest.
static void close_side_lobes(resynth_spectrum *spectrum, const resynth_sizes *sizes)
{
    if (spectrum->peaks.frequency[0] * (float)sizes->window_frames > RESYNTH_MAIN_LOBE_BINS + 1) {
        spectrum->bins[0] -= spectrum->bins[1] * (stereo_bin){0, 0.25F, 0, 0.25F};
    }
}

static float power_of_16(const float *power)
{
    return quad_sum((quad_load(power) + quad_load(power + 4)) +
                    (quad_load(power + 8) + quad_load(power + 12)));
}

/// Lowers `bins` towards `fewest` until it would leave out this much power.
static uint32_t trim(const float *power, uint32_t bins, uint32_t fewest, float most)
{
    for (float top = 0; bins > fewest && (top += power_of_16(power + bins - 16)) < most;) {
        bins -= 16;
    }
    return bins;
}

/// Leaves out a top end that is too faint to be heard.
static uint32_t audible_bins(const float *power, resynth_band band)
{
    float total = 0;
    for (uint32_t k = 0; k < band.heard / 4 && band.distinct < band.heard; k += 16) {
        total += power_of_16(power + k);
    }
    const uint32_t sonic = band.heard - band.ultrasonic;
    const bool is_faint = trim(power, band.heard, sonic, FAINT_ULTRASONIC_POWER * total) == sonic;
    return trim(power, is_faint ? sonic : band.heard, band.distinct, FAINT_POWER * total);
}

void resynth_fit_peaks(resynth_analyser *self, resynth_spectrum *spectrum,
                       const float *const *samples, resynth_band band, const resynth_sizes *sizes)
{
    for (uint32_t c = 0; c < sizes->channels; c++) {
        transform_channel(self, samples[c], c);
    }
    resynth_sizes part = *sizes;
    part.bins = band.heard;
    self->loops->filter(self, spectrum, &part);
    part.bins = audible_bins(self->power, band);
    self->loops->fit(self, spectrum, &part);
    memset(spectrum->bins + part.bins, 0, (sizes->bins - part.bins) * sizeof(stereo_bin));
    const uint16_t last = (uint16_t)(spectrum->peaks.count - 1);
    for (size_t k = part.bins, end = sizes->bins; k < end; k++) {
        spectrum->peak_of_bin[k] = last;
    }
}

void resynth_analyse(resynth_analyser *self, resynth_spectrum *spectrum, const resynth_input *input,
                     resynth_band band, const resynth_sizes *sizes)
{
    memset(spectrum->peaks.step, 0, spectrum->peaks.tones_end * sizeof(uint32_t));
    spectrum->peaks.tones_end = 0;
    if (resynth_input_is_silent(input, sizes)) {
        resynth_spectrum_clear(spectrum);
        return;
    }
    resynth_fit_peaks(self, spectrum, input->samples, band, sizes);
    self->leakage->adopt_side_lobes(&spectrum->peaks, sizes);
    close_side_lobes(spectrum, sizes);
    take_infrasound(spectrum, sizes);
    resynth_sum_powers(&spectrum->peaks);
    resynth_find_onset(spectrum, input, sizes);
}
