#include "plugins/resynth/limit.h"

#include "common/util.h"
#include "gpu/dialect.h"

#include <stdlib.h>

static const float LOYALTY = 3; // A peak keeps its place until another has this times its power

enum {
    RANK_BITS = 19 // A float's sign, exponent and ten more bits
};

bool resynth_limit_allocate(resynth_limit *self, uint32_t max_peaks)
{
    self->was_dropped = alloc_zeroed(max_peaks, sizeof *self->was_dropped);
    self->ranks = alloc_zeroed(max_peaks, sizeof *self->ranks);
    return self->was_dropped && self->ranks;
}

void resynth_limit_free(resynth_limit *self)
{
    free(self->was_dropped);
    free(self->ranks);
}

static uint32_t count_from(const int32_t *ranks, uint32_t count, int32_t lowest)
{
    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++) {
        found += ranks[i] >= lowest;
    }
    return found;
}

void resynth_limit_apply(resynth_limit *self, resynth_spectrum *spectrum, uint32_t most)
{
    const uint32_t count = spectrum->peak_count;
    const bool remembers = self->is_limiting;
    self->is_limiting = count > most;
    if (!self->is_limiting) {
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        const resynth_peak *peak = &spectrum->peaks[i];
        const bool was_kept = remembers && !self->was_dropped[peak->ancestor];
        // Positive floats sort as their bits do.
        self->ranks[i] =
            (int32_t)(float_bits(peak->power * (was_kept ? LOYALTY : 1)) >> (32 - RANK_BITS));
    }

    int32_t cut = 0; // The highest rank that `most` peaks reach
    for (int32_t bit = 1 << (RANK_BITS - 1); bit > 0; bit /= 2) {
        cut |= count_from(self->ranks, count, cut | bit) >= most ? bit : 0;
    }
    uint32_t places_at_cut = most - count_from(self->ranks, count, cut + 1);
    for (uint32_t i = 0; i < count; i++) {
        const bool takes_place = self->ranks[i] == cut && places_at_cut > 0;
        places_at_cut -= takes_place;
        self->was_dropped[i] = self->ranks[i] <= cut && !takes_place;
        spectrum->peaks[i].is_dropped |= self->was_dropped[i];
    }
}
