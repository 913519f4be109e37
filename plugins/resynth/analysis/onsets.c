// A tenth of the peaks of steady noise look sudden, but at a real onset whole bands do. So peaks
// count only where most of the amplitude around them agrees, as in Roebel, "A new approach to
// transient processing in the phase vocoder" (DAFx, 2003). The spectrum gives the onset's time
// roughly. The input's own energy then gives it to a few samples, and the same in every frame that
// sees it.
#include "plugins/resynth/analysis/onsets.h"

#include "common/util.h"

static const float MAJORITY = 0.6F;      // Of the amplitude around a peak
static const float QUIET_ENERGY = 0.01F; // Of the loudest block's; rises below it are noise
static const float LOUD_POWER = 0.01F;   // Of the whole,
static const float FEWEST_BINS = 0.08F;  // or of all bins, to be a transient

enum {
    VOTERS = 6,      // Peaks on either side
    WIDE_BINS = 14,  // Noise has few peaks so wide, and they need no vote
    HOP_BLOCKS = 32, // Energy is measured in so many blocks to a hop
    RISE_BLOCKS = 4,
    BLOCKS = 4 * HOP_BLOCKS + RISE_BLOCKS // The first hop is only the past of the three searched
};

static void take_vote(resynth_peaks *peaks)
{
    const size_t count = peaks->count;
    float votes[RESYNTH_PEAK_ROOM + 2 * VOTERS];
    memset(votes, 0, VOTERS * sizeof(float));
    for (size_t i = 0; i < count; i++) {
        const float side = peaks->flags[i] ? 1 - MAJORITY : -MAJORITY;
        votes[VOTERS + i] =
            side * sqrtf(peaks->power[i] * (float)(peaks->end[i] - peaks->first[i]));
    }
    memset(votes + VOTERS + count, 0, VOTERS * sizeof(float));
    for (size_t i = 0; i < count; i++) {
        float sum = 0;
        SIMD_UNROLL
        for (size_t j = 0; j <= 2 * VOTERS; j++) {
            sum += votes[i + j];
        }
        const int32_t stays = (int)(sum > 0) | (int)(peaks->end[i] - peaks->first[i] >= WIDE_BINS);
        peaks->flags[i] &= -stays;
    }
}

/// A few faint peaks ring too little to be worth the short window.
static void drop_stragglers(resynth_peaks *peaks, int32_t fewest_bins)
{
    int32_t bins = 0, loud = 0;
    const float weakest = LOUD_POWER * peaks->total_power;
    for (size_t i = 0; i < peaks->count; i++) {
        const int32_t is_transient = peaks->flags[i] & RESYNTH_TRANSIENT;
        bins += is_transient * (peaks->end[i] - peaks->first[i]);
        loud |= is_transient & (int)(peaks->power[i] > weakest);
    }
    for (size_t i = 0, count = loud || bins >= fewest_bins ? 0 : peaks->count; i < count; i++) {
        peaks->flags[i] &= ~(int)RESYNTH_TRANSIENT;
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
    const size_t frames = MAX(sizes->hop_frames / HOP_BLOCKS, 1);
    for (uint32_t c = 0; c < sizes->channels; c++) {
        const float *samples = input->samples[c] + sizes->window_frames / 2 + first_frame;
        for (size_t block = 0; block < BLOCKS; block++, samples += frames) {
            simd_quad squares = {0};
            size_t i = 0;
            for (; i + 4 <= frames; i += 4) {
                const simd_quad change = quad_load(samples + i) - quad_load(samples + i - 1);
                squares += change * change;
            }
            for (const float *last = samples - 1; i < frames; i++) {
                squares[0] += (samples[i] - last[i]) * (samples[i] - last[i]);
            }
            energies[block] += quad_sum(squares);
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
        // After silence there is no noise, and even a fade-in starts at once.
        const float floor = fabsf(before) > RESYNTH_SILENT_POWER ? QUIET_ENERGY * loudest : 0;
        const float rise = quad_sum(quad_load(energies + i)) /
                           (before / HOP_BLOCKS + floor + RESYNTH_SILENT_POWER);
        best = rise > steepest ? i : best;
        steepest = MAX(rise, steepest);
        before += energies[i] - energies[i - HOP_BLOCKS];
    }
    return best;
}

void resynth_find_onset(resynth_spectrum *spectrum, const resynth_input *input,
                        const resynth_sizes *sizes)
{
    take_vote(&spectrum->peaks);
    drop_stragglers(&spectrum->peaks, (int32_t)(FEWEST_BINS * (float)sizes->bins));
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
