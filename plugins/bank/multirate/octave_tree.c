#include "plugins/bank/multirate/octave_tree.h"

#include <stdlib.h>

enum {
    HALF_LENGTH = 2 * HALFBAND_PAIRS, // Of a half-band filter, in samples of the faster tier
    OVERRUN = 4 * SIMD_MAX_LANES,     // What the loops may touch past their last sample
    SEGMENT = TREE_MAX_FRAMES + 2 * HALF_LENGTH + OVERRUN
};

static const float ZEROS[SEGMENT];

static uint32_t tier_length(const octave_tree *tree, uint32_t tier, uint32_t frames)
{
    return ring_length_for((frames >> tier) + tree->margin + 3 * HALF_LENGTH);
}

bool tree_init(octave_tree *tree, uint32_t last_tier, uint32_t frames, uint32_t margin)
{
    *tree = (octave_tree){.last_tier = last_tier, .margin = margin, .loops = SIMD_SELECT(halfband)};
    for (uint32_t k = 0; k <= last_tier; k++) {
        const uint32_t length = tier_length(tree, k, frames);
        tree->tiers[k] = (ring){alloc_zeroed(length, sizeof(float)), length};
        if (!tree->tiers[k].samples) {
            return false;
        }
    }
    return true;
}

void tree_release(octave_tree *tree)
{
    for (uint32_t k = 0; k <= tree->last_tier; k++) {
        free(tree->tiers[k].samples);
    }
}

void tree_reset(octave_tree *tree, uint32_t frames)
{
    for (uint32_t k = 0; k <= tree->last_tier; k++) {
        tree->tiers[k].length = tier_length(tree, k, frames);
        memset(tree->tiers[k].samples, 0, tree->tiers[k].length * sizeof(float));
    }
}

void tree_write_silence(octave_tree *tree, uint32_t tier, uint32_t position, uint32_t count)
{
    ring_write(&tree->tiers[tier], position, ZEROS, count);
}

static bool lies_in_one_piece(const ring *tier, uint32_t position, uint32_t count)
{
    return ring_run(tier, position, count + OVERRUN) == count + OVERRUN;
}

/// `count` samples in one piece and room to overrun: in the ring if it can, or else in `copy`.
static float *segment_of(const ring *tier, uint32_t position, uint32_t count, float *copy)
{
    if (lies_in_one_piece(tier, position, count)) {
        return ring_at(tier, position);
    }
    ring_read(tier, position, copy, count);
    memset(copy + count, 0, OVERRUN * sizeof(float));
    return copy;
}

void tree_decimate(octave_tree *tree, uint32_t start, uint32_t frames)
{
    _Alignas(CACHE_LINE_BYTES) float copy[SEGMENT], decimated[SEGMENT / 2];
    for (uint32_t k = 1; k <= tree->last_tier; k++) {
        const uint32_t first = (start >> k) - TREE_LAG, count = frames >> k;
        const float *above = segment_of(&tree->tiers[k - 1], 2 * first - (HALF_LENGTH - 1),
                                        2 * (count + HALF_LENGTH), copy);
        const bool in_place = lies_in_one_piece(&tree->tiers[k], first, count);
        tree->loops->decimate(in_place ? ring_at(&tree->tiers[k], first) : decimated, above, count);
        if (!in_place) {
            ring_write(&tree->tiers[k], first, decimated, count);
        }
    }
}

void tree_decimate_silence(octave_tree *tree, uint32_t start, uint32_t frames)
{
    for (uint32_t k = 1; k <= tree->last_tier; k++) {
        tree_write_silence(tree, k, (start >> k) - TREE_LAG, frames >> k);
    }
}

/// Each tier is doubled in rate and goes to the one above, `adding` to what that holds or in its
/// place. Every doubling delays, so each tier is worked on further back than the one below.
static void interpolate(octave_tree *tree, uint32_t depth, uint32_t start, uint32_t frames,
                        float *out, bool adding)
{
    _Alignas(CACHE_LINE_BYTES) float copies[2][SEGMENT], sum[SEGMENT];
    for (uint32_t k = depth; k > 0; k--) {
        const uint32_t count = frames >> k;
        const uint32_t first = (start >> k) - tree_interpolation_frames(depth - k) - HALFBAND_PAIRS;
        const float *below = segment_of(&tree->tiers[k], first - (HALFBAND_PAIRS - 1),
                                        count + HALF_LENGTH - 1, copies[0]);
        const float *onto =
            adding ? segment_of(&tree->tiers[k - 1], 2 * first, 2 * count, copies[1]) : ZEROS;
        const ring *above = &tree->tiers[k - 1];
        const bool in_place = // Whole vectors don't overrun what later steps have left there
            count % SIMD_MAX_LANES == 0 && lies_in_one_piece(above, 2 * first, 2 * count);
        float *to = k == 1 ? out : in_place ? ring_at(above, 2 * first) : sum;
        if (all_zero(below, (count + HALF_LENGTH - 1) * sizeof *below)) { // Its sliders are flat
            memmove(to, onto, 2 * count * sizeof(float));
        } else {
            tree->loops->add_interpolated(to, onto, below, count);
        }
        if (to == sum) {
            ring_write(above, 2 * first, sum, 2 * count);
        }
    }
    if (depth == 0) {
        ring_read(&tree->tiers[0], start, out, frames);
    }
}

void tree_interpolate(octave_tree *tree, uint32_t depth, uint32_t start, uint32_t frames,
                      float *out)
{
    interpolate(tree, depth, start, frames, out, true);
}

void tree_interpolate_alone(octave_tree *tree, uint32_t depth, uint32_t start, uint32_t frames,
                            float *out)
{
    interpolate(tree, depth, start, frames, out, false);
}
