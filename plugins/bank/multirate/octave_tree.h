// Multistage decimation and interpolation by half-band filters (Bellanger, Daguet and Lepagnol,
// "Interpolation, extrapolation, and reduction of computation speed in digital filters", 1974).
//
// The octave tree holds a signal in tiers: at its own rate, at half of it, at a quarter, and so on.
// Each filter passes the lowest third of the lower rate, and keeps aliases of it under -128 dB.
// Sample n of tier k belongs to frame n * 2^k, so the tiers are aligned in time, and differ only in
// how far they have got. All but init and release is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_MULTIRATE_OCTAVE_TREE_H
#define WARPFX_PLUGINS_BANK_MULTIRATE_OCTAVE_TREE_H

#include "common/dsp/ring.h"
#include "plugins/bank/multirate/halfband.h"

#include <stdbool.h>

#define TREE_USABLE 0.335 ///< The part of a tier's rate that the tree carries

enum {
    TREE_BELOW_TICKS = 3, ///< Plugins stop at the tick rate; 20 Hz fits this much lower still
    TREE_MAX_TIERS = 10 + TREE_BELOW_TICKS,
    TREE_MAX_FRAMES = 4096, ///< In one call

    /// Every tier but the first is this many of its samples behind the input.
    TREE_LAG = 2 * HALFBAND_PAIRS - 2
};

typedef struct {
    ring tiers[TREE_MAX_TIERS];
    uint32_t last_tier, margin;
    const halfband_loops *loops;
} octave_tree;

/// Each tier keeps the last `frames` frames and `margin` of its own samples more. False if memory
/// is short; the tree must be released either way.
bool tree_init(octave_tree *tree, uint32_t last_tier, uint32_t frames, uint32_t margin);
void tree_release(octave_tree *tree);

/// Silences it. From now on it keeps only so many frames, at most those of tree_init(), and so
/// needs less of the cache.
void tree_reset(octave_tree *tree, uint32_t frames);

void tree_write_silence(octave_tree *tree, uint32_t tier, uint32_t position, uint32_t count);

/// Tier 0 has gained `frames` from frame `start` on; brings the others up to date. Both numbers
/// are whole samples of the last tier.
void tree_decimate(octave_tree *tree, uint32_t start, uint32_t frames);

/// The same, where the filters would meet nothing but zeros.
void tree_decimate_silence(octave_tree *tree, uint32_t start, uint32_t frames);

/// Tiers 0 to `depth` have each gained `frames` from frame `start` on. Writes `frames` of their
/// sum to `out`, from tree_interpolation_frames() before `start` on.
void tree_interpolate(octave_tree *tree, uint32_t depth, uint32_t start, uint32_t frames,
                      float *out);

/// The same for a signal that lies at tier `depth` alone.
void tree_interpolate_alone(octave_tree *tree, uint32_t depth, uint32_t start, uint32_t frames,
                            float *out);

/// The delay of interpolating from a tier.
static inline uint32_t tree_interpolation_frames(uint32_t depth)
{
    return 2 * HALFBAND_PAIRS * ((1U << depth) - 1);
}

#endif
