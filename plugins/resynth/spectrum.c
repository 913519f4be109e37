#include "plugins/resynth/spectrum.h"

#include "common/util.h"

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
