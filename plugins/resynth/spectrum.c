#include "plugins/resynth/spectrum.h"

#include "common/util.h"
#include "gpu/dialect.h"

#include <stdlib.h>

bool resynth_spectrum_allocate(resynth_spectrum *self, uint32_t bins, uint32_t max_peaks)
{
    self->bins = alloc_zeroed(bins, sizeof *self->bins);
    self->peak_of_bin = alloc_zeroed(bins, sizeof *self->peak_of_bin);
    self->peaks = alloc_zeroed(max_peaks, sizeof *self->peaks);
    return self->bins && self->peak_of_bin && self->peaks;
}

void resynth_spectrum_free(resynth_spectrum *self)
{
    free(self->bins);
    free(self->peak_of_bin);
    free(self->peaks);
}

static uint32_t count_above(const resynth_spectrum *self, float power)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->peak_count; i++) {
        count += self->peaks[i].power >= power;
    }
    return count;
}

void resynth_spectrum_keep_strongest(resynth_spectrum *self, uint32_t limit)
{
    if (self->peak_count <= limit) {
        return;
    }
    // Positive floats sort as their bits do. This finds the highest threshold that `limit` reach.
    uint32_t threshold = 0;
    for (uint32_t bit = 1U << 30; bit >= 1U << 12; bit /= 2) {
        threshold |= count_above(self, float_from_bits(threshold | bit)) >= limit ? bit : 0;
    }
    uint32_t ties = limit - count_above(self, float_from_bits(threshold + (1U << 12)));
    for (resynth_peak *peak = self->peaks; peak < self->peaks + self->peak_count; peak++) {
        const uint32_t level = float_bits(peak->power) >> 12 << 12;
        const bool wins_tie = level == threshold && ties > 0;
        ties -= wins_tie;
        peak->is_dropped = peak->is_dropped || (level <= threshold && !wins_tie);
    }
}

uint32_t resynth_find_valleys(uint16_t *edges, const float *power, uint32_t bins)
{
    uint32_t count = 1;
    edges[0] = 0;
    for (uint32_t k = 1; k + 1 < bins; k++) {
        edges[count] = (uint16_t)k;
        count += (uint32_t)(power[k] < power[k - 1]) & (uint32_t)(power[k] <= power[k + 1]);
    }
    edges[count] = (uint16_t)bins;
    return count;
}
