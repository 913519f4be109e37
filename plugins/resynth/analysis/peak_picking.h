// Peak picking: cuts a spectrum at its valleys. For *_simd.c files.
#ifndef WARPFX_PLUGINS_RESYNTH_ANALYSIS_PEAK_PICKING_H
#define WARPFX_PLUGINS_RESYNTH_ANALYSIS_PEAK_PICKING_H

#include "common/simd/vector.h"
#include "common/util.h"

/// Lists the bins where `power` has its extrema. Peak i starts at the valley extrema[2 i], has its
/// peak bin at extrema[2 i + 1], and ends at extrema[2 i + 2]. Returns the number of peaks, which
/// is at most bins / 2. `bins` is a multiple of 16, and one more power is read.
static inline uint32_t resynth_pick_peaks(uint16_t *extrema, const float *power, uint32_t bins)
{
    uint16_t *next = extrema;
    uint64_t was_rising = 1;
    *next++ = 0;
    for (uint32_t first = 0; first < bins; first += 64) {
        const uint32_t count = MIN(bins - first, 64);
        uint64_t rising = 0;
        for (uint32_t i = 0; i < count; i += SIMD_LANES) {
            const float *at = power + first + i;
            rising |= (uint64_t)simd_mask_bits(simd_load(at) <= simd_load(at + 1)) << i;
        }
        rising &= ~((uint64_t)(first + count == bins) << (count - 1)); // It falls at the end
        for (uint64_t turning = rising ^ (rising << 1 | was_rising); turning;
             turning &= turning - 1) {
            *next++ = (uint16_t)(first + (uint32_t)__builtin_ctzll(turning));
        }
        was_rising = rising >> 63;
    }
    *next = (uint16_t)bins;
    return (uint32_t)(next - extrema) / 2;
}

#endif
