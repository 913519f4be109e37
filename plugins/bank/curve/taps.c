#include "plugins/bank/curve/taps.h"

#include <assert.h>

enum {
    WANTED_HALF_TAPS = 384, // Three times the sliders' own, which resolves a 30th of an octave
    TAPERED_PART = 8        // The last eighth of them fades out, which keeps aliases down
};

bool curve_taps_init(curve_taps *self, const bank_cpu *cpu)
{
    self->cpu = cpu;
    if (!fft_init(&self->plan, CURVE_TRANSFORM_FRAMES)) {
        return false;
    }
    fft_resize(&self->plan, CURVE_TRANSFORM_FRAMES);
    return true;
}

void curve_taps_release(curve_taps *self)
{
    fft_release(&self->plan);
}

static void design_tier(curve_taps *self, uint32_t tier, const float *gains)
{
    const bank_rows *from = &self->sliders->rows[tier], *to = &self->rows.rows[tier];
    float taps[CURVE_TRANSFORM_FRAMES] = {0}, half_taps[CURVE_TRANSFORM_FRAMES / 2];
    self->cpu->filters->add_rows(taps, self->cpu->constants, from, gains);
    taps[0] /= 2; // A symmetric filter's gain is the real part of the bins of twice its half taps
    const fft_planes bins = self->plan.bins;
    self->plan.loops->forward(&self->plan, bins, taps, 0, 2.0F / CURVE_TRANSFORM_FRAMES);
    for (size_t bin = 0; bin <= CURVE_TRANSFORM_FRAMES / 2; bin++) {
        bins.re[bin] *= self->curve->tier_gains[tier][bin];
        bins.im[bin] = 0;
    }
    self->plan.loops->inverse(&self->plan, half_taps, bins, 0, to->half_taps);
    const uint32_t tapered = to->half_taps / TAPERED_PART;
    for (uint32_t i = 0; i < tapered; i++) {
        half_taps[to->half_taps - 1 - i] *= smoothstep((float)(i + 1) / (float)(tapered + 1));
    }
    float *row = self->taps + to->taps_at + self->newer * BANK_COLUMNS;
    for (size_t n = 0; n < round_up(to->half_taps, BANK_COLUMNS); n++) {
        row[n / BANK_COLUMNS * BANK_COLUMNS * BANK_CARRIED_ROWS + n % BANK_COLUMNS] =
            n < to->half_taps ? half_taps[n] : 0;
    }
}

static void design(curve_taps *self, const bank_glides *glides)
{
    self->newer = (self->newer + 1) % BANK_CARRIED_ROWS;
    self->serial++;
    self->glides = *glides;
    float gains[BANK_SLIDER_ROWS];
    for (uint32_t row = 0; row < BANK_SLIDER_ROWS; row++) {
        gains[row] = glides->wet * glides_row_gain(glides, row);
    }
    for (uint32_t tier = 0; tier < self->rows.filter_count; tier++) {
        if (self->rows.rows[tier].bands > 0) {
            design_tier(self, tier, gains);
        }
    }
}

void curve_taps_reset(curve_taps *self, const curve_design *curve, const band_set *sliders,
                      const bank_timing *timing, const bank_glides *glides)
{
    self->curve = curve;
    self->sliders = sliders;
    self->rows = *sliders;
    uint32_t floats = 0;
    for (uint32_t tier = 0; tier < sliders->filter_count; tier++) {
        const uint32_t room = (timing->lookahead_frames >> tier) - TREE_LAG;
        const uint32_t own = sliders->rows[tier].half_taps;
        const uint32_t half_taps =
            MAX(own, MIN(room - room % BANK_HALF_TAPS_UNIT, WANTED_HALF_TAPS));
        if (sliders->rows[tier].bands > 0) {
            self->rows.rows[tier] = (bank_rows){floats, half_taps, 0, BANK_CARRIED_ROWS};
            floats += (uint32_t)round_up(half_taps, BANK_COLUMNS) * BANK_CARRIED_ROWS;
        }
    }
    assert(floats <= COUNT_OF(self->taps));
    design(self, glides);
}

bool curve_taps_update(curve_taps *self, const bank_glides *glides)
{
    // NOLINTNEXTLINE(*-suspicious-memory-comparison,cert-*): no gain is NaN
    const bool differs = memcmp(&self->glides, glides, sizeof *glides) != 0;
    if (differs) {
        design(self, glides);
    }
    return differs;
}
