// Least-squares amplitudes for sines of known frequency, whose lobes overlap: Depalle and Helie,
// "Extraction of spectral peak parameters using a short-time Fourier transform modeling and no
// sidelobe windows" (WASPAA, 1997). The equations are banded, and Gauss-Seidel sweeps solve them.
//
// Each tone's lobe is then taken out of the spectrum, and the tone becomes a peak of one bin, with
// a step that takes the bin to its frequency. It also takes what is left in the bins nearest to it.
#include "plugins/resynth/analysis/separation.h"

#include "common/util.h"

static const float UNEXPLAINED_POWER = 0.1F; // Of a peak's, at most

enum {
    SWEEPS = 3,
    REACH = RESYNTH_TONE_NEIGHBOURS,
    MOST_BINS = RESYNTH_TONE_POINTS / 4 + 2 * RESYNTH_TONE_BINS // That tones reach
};

/// Tones in one peak.
typedef struct {
    uint32_t peak, first, count;
} tone_group;

static void fit_amplitudes(stereo_bin *amplitudes, const resynth_tones *tones,
                           const stereo_bin *bins)
{
    stereo_bin projections[RESYNTH_MAX_TONES], scales[RESYNTH_MAX_TONES];
    for (size_t i = 0; i < tones->count; i++) {
        const resynth_tone *tone = &tones->at[i];
        projections[i] = amplitudes[i] = (stereo_bin){0};
        scales[i] = tone->channels / tone->overlaps[0];
        for (int32_t k = 0; k < RESYNTH_TONE_BINS; k++) {
            projections[i] += tone->lobe[k] * bins[tone->first + k];
        }
    }
    for (uint32_t sweep = 0; sweep < SWEEPS; sweep++) {
        for (size_t i = 0; i < tones->count; i++) {
            stereo_bin own = projections[i];
            for (size_t n = REACH; n > 0; n--) {
                if (i + n < tones->count) {
                    own -= tones->at[i + n].overlaps[n] * amplitudes[i + n];
                }
                if (i >= n) {
                    own -= tones->at[i].overlaps[n] * amplitudes[i - n];
                }
            }
            amplitudes[i] = own * scales[i];
        }
    }
}

/// Returns what it has taken.
static stereo_bin subtract(stereo_bin *bins, const resynth_tone *tone, stereo_bin amplitude)
{
    float sum = 0;
    for (int32_t k = 0; k < RESYNTH_TONE_BINS; k++) {
        bins[tone->first + k] -= tone->lobe[k] * amplitude;
        sum += tone->lobe[k];
    }
    return sum * amplitude;
}

static uint32_t peak_of(const resynth_spectrum *spectrum, const resynth_tone *tone)
{
    return spectrum->peak_of_bin[(size_t)(tone->bin + 0.5F)];
}

/// Lists the peaks that their tones explain, and better than the peak fit did, and returns how many
/// there are.
static uint32_t find_groups(tone_group *groups, const resynth_spectrum *spectrum,
                            const resynth_tones *tones, const stereo_bin *amplitudes,
                            const resynth_sizes *sizes)
{
    const resynth_peaks *peaks = &spectrum->peaks;
    // At Live the tones are older, and a glide has moved further since, so they must fit closer.
    const float recency = MIN(2 * (float)sizes->window_frames / (float)sizes->long_frames, 1);
    const int32_t end = tones->at[tones->count - 1].first + RESYNTH_TONE_BINS;
    stereo_bin room[MOST_BINS], *rest = room + RESYNTH_TONE_BINS;
    memcpy(room, spectrum->bins - RESYNTH_TONE_BINS,
           (size_t)(end + RESYNTH_TONE_BINS) * sizeof *room);
    for (size_t i = 0; i < tones->count; i++) {
        subtract(rest, &tones->at[i], amplitudes[i]);
    }
    uint32_t count = 0;
    for (tone_group group = {0}; (group.first += group.count) < tones->count;) {
        const resynth_tone *first = &tones->at[group.first];
        const uint32_t i = group.peak = peak_of(spectrum, first);
        group.count = 1;
        while (group.first + group.count < tones->count &&
               peak_of(spectrum, first + group.count) == i) {
            group.count++;
        }
        stereo_bin squares = {0};
        for (int32_t k = peaks->first[i]; k < peaks->end[i]; k++) {
            const stereo_bin left = k < end ? rest[k] : spectrum->bins[k];
            squares += left * left;
        }
        const float most =
            MIN(UNEXPLAINED_POWER * recency * recency, peaks->residual[i] * peaks->residual[i]);
        groups[count] = group;
        count += RESYNTH_POWER_SCALE * quad_sum(squares) < most * peaks->power[i] &&
                 !peaks->flags[i] && (int32_t)group.count <= peaks->end[i] - peaks->first[i];
    }
    return count;
}

/// Writes a group's peaks from `place` on, over its own peak if that is among them.
static void write_peaks(resynth_spectrum *spectrum, tone_group group, uint32_t place,
                        const resynth_tone *tones, const stereo_bin *values,
                        const resynth_sizes *sizes)
{
    resynth_peaks *peaks = &spectrum->peaks;
    const int32_t end = peaks->end[group.peak];
    int32_t k = peaks->first[group.peak];
    for (uint32_t n = 0; n < group.count; n++) {
        const int32_t first = k, later = (int32_t)(group.count - 1 - n), i = (int32_t)(place + n);
        const int32_t midway = later ? (int32_t)((tones[n].bin + tones[n + 1].bin) / 2) + 1 : end;
        stereo_bin value = values[n];
        for (const int32_t last = CLAMP(midway, first + 1, end - later); k < last; k++) {
            value += spectrum->bins[k];
            spectrum->bins[k] = (stereo_bin){0};
            spectrum->peak_of_bin[k] = (uint16_t)i;
        }
        const int32_t own = CLAMP((int32_t)(tones[n].bin + 0.5F), first, k - 1);
        spectrum->bins[own] = value;
        peaks->frequency[i] = tones[n].bin / (float)sizes->window_frames;
        peaks->step[i] = resynth_fixed(peaks->frequency[i]) -
                         (uint32_t)own * resynth_bin_step(sizes->window_frames);
        peaks->power[i] = stereo_bin_power(value);
        peaks->residual[i] = 0;
        peaks->chirp[i] = peaks->slope[i] = peaks->start_frames[i] = peaks->valley_power[i] = 0;
        peaks->first[i] = own;
        peaks->end[i] = own + 1;
        peaks->flags[i] = RESYNTH_TONE;
    }
}

/// Moves the peaks from `first` to `end` up by so many places.
static void move_up(resynth_spectrum *spectrum, uint32_t first, uint32_t end, uint32_t places)
{
    resynth_peaks *peaks = &spectrum->peaks;
    if (places == 0 || first == end) {
        return;
    }
    uint16_t *peak_of_bin = spectrum->peak_of_bin;
    for (int32_t k = peaks->first[first], end_bin = peaks->end[end - 1]; k < end_bin; k++) {
        peak_of_bin[k] += (uint16_t)places;
    }
    void *const words[] = {peaks->frequency, peaks->chirp,        peaks->power,        peaks->slope,
                           peaks->residual,  peaks->start_frames, peaks->valley_power, peaks->first,
                           peaks->end,       peaks->flags};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        uint32_t *array = words[i];
        memmove(array + first + places, array + first, (end - first) * sizeof *array);
    }
}

void resynth_separate(resynth_spectrum *spectrum, const resynth_tones *tones,
                      const resynth_sizes *sizes)
{
    resynth_peaks *peaks = &spectrum->peaks;
    if (tones->count == 0 || peaks->count + tones->count > RESYNTH_MAX_PEAKS) {
        return;
    }
    stereo_bin amplitudes[RESYNTH_MAX_TONES];
    tone_group groups[RESYNTH_MAX_TONES];
    fit_amplitudes(amplitudes, tones, spectrum->bins);
    const uint32_t count = find_groups(groups, spectrum, tones, amplitudes, sizes);
    uint32_t added = 0, end = peaks->count;
    for (const tone_group *group = groups; group < groups + count; group++) {
        added += group->count - 1;
        for (size_t i = group->first; i < group->first + group->count; i++) {
            amplitudes[i] = subtract(spectrum->bins, &tones->at[i], amplitudes[i]);
        }
    }
    peaks->count += added;
    peaks->tones_end = count ? groups[count - 1].peak + 1 + added : 0;
    for (uint32_t g = count; g-- > 0; end = groups[g].peak) {
        const tone_group group = groups[g];
        move_up(spectrum, group.peak + 1, end, added);
        added -= group.count - 1;
        write_peaks(spectrum, group, group.peak + added, tones->at + group.first,
                    amplitudes + group.first, sizes);
    }
    resynth_sum_powers(peaks);
}
