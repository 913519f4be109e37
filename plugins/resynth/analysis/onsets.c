// A tenth of the peaks of steady noise look sudden, but at a real onset whole bands do. So peaks
// count only where most of their neighbours agree, as in Roebel, "A new approach to transient
// processing in the phase vocoder" (DAFx, 2003). The spectrum gives the onset's time roughly. The
// input's own energy then gives it to a few samples, and the same in every frame that sees it.
#include "plugins/resynth/analysis/onsets.h"

#include "common/util.h"

static const float MAJORITY = 0.7F;      // Of the bins around a peak
static const float QUIET_ENERGY = 0.01F; // Of the loudest block's; rises below it are noise

enum {
    VOTING_BINS = 32, // On either side
    HOP_BLOCKS = 32,  // Energy is measured in so many blocks to a hop
    RISE_BLOCKS = 4,
    BLOCKS = 4 * HOP_BLOCKS + RISE_BLOCKS // The first hop is only the past of the three searched
};

/// The sudden bins below this one, given those below each peak.
static int32_t sudden_below(const resynth_spectrum *spectrum, const uint16_t *sums, int32_t bin)
{
    const uint16_t i = spectrum->peak_of_bin[bin];
    return sums[i] + (spectrum->peaks.flags[i] ? bin - spectrum->peaks.first[i] : 0);
}

static void take_vote(resynth_spectrum *spectrum, int32_t bins)
{
    resynth_peaks *peaks = &spectrum->peaks;
    const size_t count = peaks->count;
    uint16_t sums[RESYNTH_PEAK_ROOM];
    resynth_marks loses;
    for (size_t i = 0; i < count; i++) {
        loses[i] = peaks->flags[i] != 0;
        sums[i] = (uint16_t)(loses[i] * (peaks->end[i] - peaks->first[i]));
    }
    for (size_t i = 0, sum = 0; i < count; i++) {
        const uint16_t own = sums[i];
        sums[i] = (uint16_t)sum;
        sum += own;
    }
    for (size_t i = 0; resynth_seek_mark(loses, &i, count); i++) {
        const int32_t low = MAX(peaks->first[i] - VOTING_BINS, 0);
        const int32_t high = MIN(peaks->end[i] + VOTING_BINS, bins - 1);
        const int32_t sudden =
            sudden_below(spectrum, sums, high) - sudden_below(spectrum, sums, low);
        loses[i] = (float)sudden < MAJORITY * (float)(high - low);
    }
    for (size_t i = 0; i < count; i++) {
        peaks->flags[i] = loses[i] ? 0 : peaks->flags[i];
    }
}

/// The mean start of the starting peaks, by their power. False if there are none.
static bool estimate_start(const resynth_peaks *peaks, float *start_frames)
{
    simd_quad total = {0}, sum = {0};
    for (size_t i = 0; i < peaks->count; i += 4) {
        const quad_bits flags = *(const quad_bits *)(peaks->flags + i);
        const simd_quad power = quad_select((flags & (int)RESYNTH_STARTING) != 0,
                                            quad_load(peaks->power + i), (simd_quad){0});
        total += power;
        sum += power * quad_load(peaks->start_frames + i);
    }
    *start_frames = quad_sum(sum) / (quad_sum(total) + RESYNTH_SILENT_POWER);
    return quad_sum(total) > RESYNTH_SILENT_POWER;
}

/// The energy of the input's first difference, which a held bass note hardly adds to.
static void measure_blocks(float energies[BLOCKS], const resynth_input *input, int32_t first_frame,
                           const resynth_sizes *sizes)
{
    const uint32_t frames = MAX(sizes->hop_frames / HOP_BLOCKS, 1);
    for (uint32_t c = 0; c < sizes->channels; c++) {
        const float *samples = input->samples[c] + sizes->window_frames / 2 + first_frame;
        float last = samples[-1];
        for (uint32_t block = 0; block < BLOCKS; block++, samples += frames) {
            for (uint32_t i = 0; i < frames; i++) {
                energies[block] += (samples[i] - last) * (samples[i] - last);
                last = samples[i];
            }
        }
    }
}

/// The block at which the energy rises most over that of the hop before.
static int32_t steepest_rise(const float energies[BLOCKS])
{
    float loudest = 0, before = 0, steepest = 0;
    for (int32_t i = 0; i < BLOCKS; i++) {
        loudest = MAX(loudest, energies[i]);
        before += i < HOP_BLOCKS ? energies[i] : 0;
    }
    int32_t best = HOP_BLOCKS;
    for (int32_t i = HOP_BLOCKS; i + RISE_BLOCKS <= BLOCKS; i++) {
        const float rise = quad_sum(quad_load(energies + i)) /
                           (before / HOP_BLOCKS + QUIET_ENERGY * loudest + RESYNTH_SILENT_POWER);
        best = rise > steepest ? i : best;
        steepest = MAX(rise, steepest);
        before += energies[i] - energies[i - HOP_BLOCKS];
    }
    return best;
}

void resynth_find_onset(resynth_spectrum *spectrum, const resynth_input *input,
                        const resynth_sizes *sizes)
{
    take_vote(spectrum, (int32_t)sizes->bins);
    spectrum->peaks.onset_frames = 0;
    float start_frames = 0;
    if (!estimate_start(&spectrum->peaks, &start_frames)) {
        return;
    }
    const int32_t block = (int32_t)MAX(sizes->hop_frames / HOP_BLOCKS, 1);
    const int32_t latest = (int32_t)sizes->window_frames / 2 / block - BLOCKS;
    const int32_t middle = (int32_t)MAX(start_frames, 0) / block;
    const int32_t first = MIN(middle - 5 * HOP_BLOCKS / 2, latest);
    float energies[BLOCKS] = {0};
    measure_blocks(energies, input, first * block, sizes);
    spectrum->peaks.onset_frames = (first + steepest_rise(energies)) * block;
}
