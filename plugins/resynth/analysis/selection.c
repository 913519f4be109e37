#include "plugins/resynth/analysis/selection.h"

#include "gpu/dialect.h"

static const float HYSTERESIS = 3; // A peak keeps its place until another has this times its power

enum {
    RANK_BITS = 19 // A float's sign, exponent and ten more bits
};

static uint32_t count_from(const int32_t *ranks, uint32_t count, int32_t lowest)
{
    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++) {
        found += ranks[i] >= lowest;
    }
    return found;
}

static void keep_strongest(resynth_selection *self, const resynth_peaks *peaks,
                           const resynth_selection *previous, uint32_t most)
{
    const uint32_t count = peaks->count;
    int32_t *ranks = self->is_kept; // Until they have been used
    for (uint32_t i = 0; i < count; i++) {
        const bool was_kept = previous->is_limited && previous->is_kept[peaks->predecessor[i]];
        // Positive floats sort as their bits do.
        ranks[i] = (int32_t)(float_bits(peaks->power[i] * (was_kept ? HYSTERESIS : 1)) >>
                             (32 - RANK_BITS));
    }

    int32_t cut = 0; // The highest rank that `most` peaks reach
    for (int32_t bit = 1 << (RANK_BITS - 1); bit > 0; bit /= 2) {
        cut |= count_from(ranks, count, cut | bit) >= most ? bit : 0;
    }
    uint32_t places_at_cut = most - count_from(ranks, count, cut + 1);
    for (uint32_t i = 0; i < count; i++) {
        const bool takes_place = ranks[i] == cut && places_at_cut > 0;
        places_at_cut -= takes_place;
        self->is_kept[i] =
            (ranks[i] > cut || takes_place) && peaks->power[i] >= RESYNTH_SILENT_POWER;
    }
}

void resynth_select_peaks(resynth_selection *restrict self, const resynth_peaks *restrict peaks,
                          const resynth_selection *previous, uint32_t most)
{
    const uint32_t count = peaks->count;
    self->is_limited = count > most;
    if (self->is_limited) {
        keep_strongest(self, peaks, previous, most);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        self->is_kept[i] = peaks->power[i] >= RESYNTH_SILENT_POWER;
    }
}
