// Each bin owns one sine. Its power in both channels and their correlation are running means of the
// input peaks that fall on it, and so is its frequency. Its phase runs freely.
#include "plugins/resynth/transform/sines.h"

#include "common/util.h"
#include "gpu/dialect.h"

/// The sine at a peak's frequency. A peak between two bins stays where it has been.
static int32_t sine_for(const resynth_sines *sines, int32_t nearest, float frequency, float frames)
{
    int32_t best = nearest;
    float most = sines->power[nearest];
    for (int32_t k = (int32_t)(frequency * frames), last = k + 1; k <= last; k++) {
        const bool is_near = fabsf(sines->frequency[k] - frequency) * frames < 0.5F;
        const float offered = (float)is_near * sines->power[k];
        best += (k - best) * (offered > most);
        most = MAX(offered, most);
    }
    return best;
}

/// A note is often misjudged as it starts and ends, so its peaks vote with their power.
static void vote(resynth_sines *sines, int32_t k, float multiple, float power)
{
    if (resynth_multiples_agree(multiple, sines->multiple[k])) {
        sines->majority[k] += power;
        sines->multiple[k] += (multiple - sines->multiple[k]) * (power / sines->majority[k]);
    } else {
        sines->multiple[k] = power > sines->majority[k] ? multiple : sines->multiple[k];
        sines->majority[k] = fabsf(sines->majority[k] - power);
    }
}

static void absorb(resynth_sines *sines, const resynth_frame *input, size_t i, float weight,
                   float frames)
{
    const resynth_peaks *peaks = &input->spectrum.peaks;
    const float frequency = peaks->frequency[i], power = weight * peaks->power[i];
    const int32_t nearest =
        CLAMP((int32_t)(frequency * frames + 0.5F), peaks->first[i], peaks->end[i] - 1);
    const stereo_bin x = input->spectrum.bins[nearest];
    const float left = x[0] * x[0] + x[1] * x[1], right = x[2] * x[2] + x[3] * x[3];
    if (left + right < RESYNTH_SILENT_POWER) {
        return;
    }
    const float scale = power / (left + right);
    const int32_t k = sine_for(sines, nearest, frequency, frames);
    sines->left[k] += scale * left;
    sines->right[k] += scale * right;
    sines->cross_re[k] += scale * (x[2] * x[0] + x[3] * x[1]);
    sines->cross_im[k] += scale * (x[3] * x[0] - x[2] * x[1]);
    sines->power[k] += power;
    sines->frequency[k] += (frequency - sines->frequency[k]) * (power / sines->power[k]);
    vote(sines, k, resynth_peak_multiple(&input->spectrum, &input->notes, i), power);
}

void resynth_sines_follow(resynth_sines *sines, const resynth_frame *input, float weight,
                          const resynth_sizes *sizes)
{
    for (size_t k = 0, bins = sizes->bins; k < bins; k++) {
        sines->left[k] *= 1 - weight;
        sines->right[k] *= 1 - weight;
        sines->cross_re[k] *= 1 - weight;
        sines->cross_im[k] *= 1 - weight;
        sines->majority[k] *= 1 - weight;
        sines->power[k] = sines->left[k] + sines->right[k];
    }
    for (size_t i = 0; i < input->spectrum.peaks.count; i++) {
        absorb(sines, input, i, weight, (float)sizes->window_frames);
    }
}

void resynth_sines_reset(resynth_sines *sines, uint32_t bins)
{
    for (uint32_t k = 0; k < bins + SIMD_MAX_LANES; k++) {
        sines->left[k] = sines->right[k] = sines->cross_re[k] = sines->cross_im[k] = 0;
        sines->power[k] = sines->frequency[k] = sines->multiple[k] = sines->majority[k] = 0;
        sines->phase[k] = resynth_scramble(k);
        sines->peak[k] = 0;
    }
}

/// Moves the sines on by a hop, and gives the bins amplitudes with their powers and their phase
/// between the channels. Returns the top power.
static float sound(float *restrict bins, resynth_sines *restrict sines, const resynth_sizes *sizes)
{
    int32_t top = 0; // Positive floats sort as their bits do, and integers reduce in vectors
    for (size_t k = 0; k < sizes->bins; k++) {
        const float re = sines->cross_re[k], im = sines->cross_im[k],
                    right = sqrtf(sines->right[k]);
        const float cross = sqrtf(re * re + im * im),
                    scale = right / MAX(cross, RESYNTH_SILENT_POWER);
        bins[4 * k] = sqrtf(sines->left[k]);
        bins[4 * k + 1] = 0;
        bins[4 * k + 2] = cross > RESYNTH_SILENT_POWER ? scale * re : right;
        bins[4 * k + 3] = cross > RESYNTH_SILENT_POWER ? scale * im : 0;
        sines->phase[k] += resynth_fixed(sines->frequency[k]) * sizes->hop_frames;
        top = MAX(top, (int32_t)float_bits(sines->power[k]));
    }
    return float_from_bits((uint32_t)top);
}

static void list_peaks(resynth_spectrum *spectrum, resynth_sines *sines, const resynth_sizes *sizes)
{
    resynth_peaks *peaks = &spectrum->peaks;
    int32_t count = 0;
    for (int32_t k = 0, bins = (int32_t)sizes->bins; k < bins; k++) {
        peaks->first[count] = k;
        peaks->predecessor[count] = (uint16_t)sines->peak[k];
        count += (int)(sines->power[k] > RESYNTH_SILENT_POWER) & (int)(count < RESYNTH_MAX_PEAKS);
        sines->peak[k] = MAX(count - 1, 0);
    }
    float total = 0;
    for (int32_t i = 0; i < count; i++) {
        const int32_t k = peaks->first[i];
        total += peaks->power[i] = sines->power[k];
        peaks->frequency[i] = sines->frequency[k];
        peaks->multiple[i] = sines->multiple[k];
        peaks->phase[i] = sines->phase[k];
    }
    const uint32_t bin_step = resynth_bin_step(sizes->window_frames);
    for (int32_t i = 0; i < count; i++) {
        peaks->step[i] = resynth_fixed(peaks->frequency[i]) - (uint32_t)peaks->first[i] * bin_step;
        peaks->end[i] = peaks->first[i] + 1;
        peaks->residual[i] = RESYNTH_CLEAN_RESIDUAL; // It may stand for noise as well
        peaks->flags[i] = 0;
    }
    peaks->count = (uint32_t)count;
    peaks->total_power = total;
}

/// A bin stands for the strongest sine within one bin of it.
static void map_bins(uint16_t *restrict peak_of_bin, const resynth_sines *sines, size_t bins)
{
    const float *power = sines->power;
    peak_of_bin[0] = (uint16_t)sines->peak[power[1] > power[0]];
    for (size_t k = 1; k < bins; k++) {
        const int32_t below = sines->peak[k - 1], own = sines->peak[k], above = sines->peak[k + 1];
        const int32_t lower = power[k - 1] > power[k] ? below : own;
        peak_of_bin[k] = (uint16_t)(power[k + 1] > MAX(power[k - 1], power[k]) ? above : lower);
    }
}

void resynth_sines_step(resynth_sines *sines, resynth_spectrum *spectrum,
                        const resynth_sizes *sizes)
{
    spectrum->peaks.top_power = sound((float *)spectrum->bins, sines, sizes);
    list_peaks(spectrum, sines, sizes);
    map_bins(spectrum->peak_of_bin, sines, sizes->bins);
}
