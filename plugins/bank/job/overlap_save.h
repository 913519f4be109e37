// Fast convolution by overlap-save (Stockham, "High-speed convolution and correlation", 1966), for
// a symmetric filter whose taps stay the same. All but init and release is real-time safe, and a
// filter needs the alignment of alloc_zeroed().
#ifndef WARPFX_PLUGINS_BANK_JOB_OVERLAP_SAVE_H
#define WARPFX_PLUGINS_BANK_JOB_OVERLAP_SAVE_H

#include "common/dsp/fft.h"
#include "common/util.h"

enum {
    OVERLAP_SAVE_SIZES = 4,
    OVERLAP_SAVE_MAX_SIZE = 2048
};

/// A plan for each size, from the largest down.
typedef struct {
    fft_plan at[OVERLAP_SAVE_SIZES];
} overlap_save_plans;

typedef struct {
    /// From fft_prepare_gains(). Those of each size start at that index.
    _Alignas(CACHE_LINE_BYTES) float gains[2 * OVERLAP_SAVE_MAX_SIZE];
    uint32_t half_taps;
} overlap_save;

/// Takes a zeroed struct. False if memory is short; it must be released either way.
bool overlap_save_plans_init(overlap_save_plans *plans);
void overlap_save_plans_release(overlap_save_plans *plans);

/// Takes `count` taps from the centre on, the first of them halved. The count is even, and less
/// than half the largest size.
void overlap_save_design(overlap_save *filter, const overlap_save_plans *plans,
                         const float *half_taps, uint32_t count);

/// Filters an even number of samples. The audio reaches as many further as there are half taps, to
/// both sides.
void overlap_save_run(const overlap_save *filter, const overlap_save_plans *plans,
                      const float *audio, float *out, uint32_t samples);

#endif
