#include "tools/bank/band_list.h"

#include "plugins/bank/bands.h"
#include "plugins/bank/octaves.h"
#include "tools/report.h"

#include <stdlib.h>

float *band_list_add(band_list *list, fir_filter filter)
{
    float *taps = allocate_or_exit(filter.count, sizeof(float));
    filter.taps = list->taps[list->count] = taps;
    list->filters[list->count++] = filter;
    return taps;
}

void band_list_design(band_list *list, double rate, uint32_t per_octave, bool measuring)
{
    bank_timing timing = bands_unlimited(rate);
    timing.depth += OCTAVES_BELOW_TICKS;
    for (uint32_t band = 0; band < bands_in_use(rate, per_octave); band++) {
        const band_shape shape =
            (measuring ? band_for_measuring : band_for_filtering)(&timing, per_octave, band);
        const uint32_t half = band_half_taps(&timing, &shape);
        double designed[BANK_MAX_HALF_TAPS];
        band_design(&timing, &shape, designed, half);

        list->centres_hz[list->count] = bank_centre_hz(per_octave, band);
        float *taps =
            band_list_add(list, (fir_filter){NULL, 2 * half - 1, half - 1, shape.level, 1});
        for (uint32_t n = 0; n < half; n++) {
            taps[half - 1 - n] = taps[half - 1 + n] = (float)designed[n];
        }
    }
}

void band_list_free(band_list *list)
{
    for (uint32_t i = 0; i < list->count; i++) {
        free(list->taps[i]);
    }
    free(list);
}
