#include "plugins/resynth/analysis/spectrum.h"

#include "common/util.h"

#include <stdlib.h>

bool resynth_spectrum_init(resynth_spectrum *self, uint32_t bins)
{
    stereo_bin *memory = alloc_zeroed(bins + 2 * SIMD_MAX_LANES, sizeof *memory);
    self->bins = memory ? memory + SIMD_MAX_LANES : NULL;
    self->peak_of_bin = alloc_zeroed(bins + SIMD_MAX_LANES, sizeof *self->peak_of_bin);
    return self->bins && self->peak_of_bin;
}

void resynth_spectrum_release(resynth_spectrum *self)
{
    free(self->bins ? self->bins - SIMD_MAX_LANES : NULL);
    free(self->peak_of_bin);
}

bool resynth_spectrum_is_valid(const resynth_spectrum *self, const resynth_spectrum *previous,
                               const resynth_sizes *sizes)
{
    const resynth_peaks *peaks = &self->peaks;
    bool is_valid = peaks->count <= RESYNTH_MAX_PEAKS;
    int32_t end = 0;
    for (size_t i = 0; is_valid && i < peaks->count; i++) {
        is_valid = peaks->first[i] >= end && peaks->end[i] > peaks->first[i] &&
                   peaks->power[i] >= 0 && peaks->frequency[i] >= 0 &&
                   (previous->peaks.count == 0 || peaks->predecessor[i] < previous->peaks.count);
        end = peaks->end[i];
    }
    return is_valid && end <= (int32_t)sizes->bins;
}

void resynth_sum_powers(resynth_peaks *peaks)
{
    simd_quad top = {0}, total = {0};
    memset(peaks->power + peaks->count, 0, sizeof(simd_quad));
    for (size_t i = 0; i < peaks->count; i += 4) {
        const simd_quad power = quad_load(peaks->power + i);
        top = quad_select(power > top, power, top);
        total += power;
    }
    peaks->top_power = fmaxf(fmaxf(top[0], top[1]), fmaxf(top[2], top[3]));
    peaks->total_power = quad_sum(total);
}
