#include "plugins/bank/cascade/band_pass.h"

#include "plugins/bank/design/bands.h"

#include <complex.h>

/// The low-pass prototype's pole p becomes the roots of s^2 - p width s + centre^2.
static void design_band(band_pass_filters *self, uint32_t band, double from, double to)
{
    const double complex half = M_SQRT1_2 * ((double complex)I - 1) * (to - from) / 2;
    const double complex root = csqrt(half * half - from * to);
    double scale = 1;
    for (size_t i = 0; i < BAND_PASS_STAGES; i++) {
        const double complex pole = i == 0 ? half + root : half - root;
        const double tuning = cabs(pole), damping = -2 * creal(pole) / tuning;
        const svf_terms terms = svf_terms_of((svf_section){(float)tuning, (float)damping});
        self->stages[i].tuning[band] = terms.at[SVF_TUNING];
        self->stages[i].drive[band] = terms.at[SVF_DRIVE];
        self->stages[i].loss[band] = terms.at[SVF_LOSS];
        self->inverse_tuning[band] = (float)(1 / tuning);
        scale *= (to - from) / tuning / 2; // A raw output is a + a', twice the band-pass
    }
    self->scale[band] = (float)scale;
}

void band_pass_design(band_pass_filters *self, double rate, uint32_t per_octave,
                      double least_width_hz)
{
    memset(self, 0, sizeof *self);
    self->bands = bands_in_use(rate, per_octave);
    const double edge_ratio = bank_octaves_to_hz(0.5 / per_octave) / bank_octaves_to_hz(0);
    for (uint32_t band = 0; band < self->bands; band++) {
        const double centre_hz = bank_centre_hz(per_octave, band);
        const double own_hz = centre_hz * (edge_ratio - 1 / edge_ratio);
        const double width_hz = fmax(own_hz, least_width_hz);
        self->own_share[band] = (float)(own_hz / width_hz);
        const double to_hz = width_hz / 2 + hypot(width_hz / 2, centre_hz);
        design_band(self, band, svf_warp(to_hz - width_hz, rate), svf_warp(to_hz, rate));
    }
}
