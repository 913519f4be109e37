// Fast convolution by overlap-save (Stockham, "High-speed convolution and correlation", 1966), for
// a symmetric filter whose taps stay the same. All of it is real-time safe, and the structs need
// the alignment of alloc_zeroed().
#ifndef WARPFX_PLUGINS_BANK_JOB_OVERLAP_SAVE_H
#define WARPFX_PLUGINS_BANK_JOB_OVERLAP_SAVE_H

#include "common/simd/simd.h"
#include "common/util.h"

/// Of a block; sizes are powers of two.
enum {
    OVERLAP_SAVE_MIN_SIZE = 2 * SIMD_MAX_LANES * SIMD_MAX_LANES,
    OVERLAP_SAVE_MAX_SIZE = 2048
};

typedef struct overlap_save_plan overlap_save_plan;

typedef struct {
    /// Fills the plan's `lane_roots` from its `roots`.
    void (*deal_roots)(overlap_save_plan *plan);

    /// Writes size / 2 gains for filter(), from a block of half taps.
    void (*find_gains)(overlap_save_plan *plan, float *gains, const float *block, size_t size);

    /// Leaves the result in the plan's `work`; its ends have wrapped around.
    void (*filter)(overlap_save_plan *plan, const float *gains, const float *block, size_t size);
} overlap_save_loops;

SIMD_DECLARE(overlap_save_loops, overlap_save);

/// For every size. One thread uses it at a time.
struct overlap_save_plan {
    _Alignas(CACHE_LINE_BYTES) float work[OVERLAP_SAVE_MAX_SIZE];
    float lane_roots[2 * OVERLAP_SAVE_MAX_SIZE];  ///< Those of the last levels, as vectors
    float roots[OVERLAP_SAVE_MAX_SIZE / 2][2];    ///< Complex; a heap from 1 on
    float products[OVERLAP_SAVE_MAX_SIZE / 4][2]; ///< Of each with its first child
    const overlap_save_loops *loops;
};

typedef struct {
    _Alignas(
        CACHE_LINE_BYTES) float gains[OVERLAP_SAVE_MAX_SIZE]; ///< Each size's, from its half on
    uint32_t half_taps;
} overlap_save;

void overlap_save_plan_init(overlap_save_plan *plan, const overlap_save_loops *loops);

/// Takes `count` taps from the centre on, the first of them halved. They are fewer than half the
/// largest size.
void overlap_save_design(overlap_save *filter, overlap_save_plan *plan, const float *half_taps,
                         uint32_t count);

/// The audio reaches as many samples further as there are half taps, to both sides.
void overlap_save_run(const overlap_save *filter, overlap_save_plan *plan, const float *audio,
                      float *out, uint32_t samples);

#endif
