#include "tools/bank/band_list.h"

#include "plugins/bank/design/bands.h"
#include "plugins/bank/multirate/octave_tree.h"
#include "tools/report.h"

#include <stdlib.h>

float *band_list_add(band_list *list, fir_filter filter)
{
    float *taps = allocate_or_exit(filter.count, sizeof(float));
    filter.taps = list->taps[list->count] = taps;
    list->filters[list->count++] = filter;
    return taps;
}

/// `sign` is -1 for an odd filter.
static void add_centred(band_list *list, const double *half_taps, uint32_t half, double sign,
                        fir_filter filter)
{
    filter.count = 2 * half - 1;
    filter.advance = half - 1;
    float *centre = band_list_add(list, filter) + filter.advance;
    for (uint32_t n = 0; n < half; n++) {
        *(centre - n) = (float)(sign * half_taps[n]);
        centre[n] = (float)half_taps[n];
    }
}

void band_list_design(band_list *list, double rate, uint32_t per_octave, bool measuring)
{
    bank_timing timing = bands_unlimited(rate);
    timing.depth += TREE_BELOW_TICKS;
    list->complex_pairs = measuring;
    lowpass_designer designer = {0};
    for (uint32_t band = 0; band < bands_in_use(rate, per_octave); band++) {
        list->centres_hz[list->count] = bank_centre_hz(per_octave, band);
        double re[BANK_MAX_HALF_TAPS], im[BANK_MAX_HALF_TAPS];
        if (measuring) { // This stride still looks twice as often as any band is wide
            const band_shape shape = band_for_measuring(&timing, per_octave, band);
            const fir_filter filter = {.tier = shape.tier, .stride = per_octave * 4 / 3};
            const uint32_t half = band_half_taps(&timing, &shape);
            band_design_complex(&designer, &timing, &shape, re, im);
            add_centred(list, re, half, 1, filter);
            add_centred(list, im, half, -1, filter);
        } else {
            const band_shape shape = band_for_filtering(&timing, per_octave, band);
            const uint32_t half = band_half_taps(&timing, &shape);
            band_design(&designer, &timing, &shape, re);
            add_centred(list, re, half, 1, (fir_filter){.tier = shape.tier, .stride = 1});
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
