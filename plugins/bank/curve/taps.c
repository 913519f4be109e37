#include "plugins/bank/curve/taps.h"

#include "plugins/bank/design/bands.h"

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

/// Adds the gain at each bin of a tier's weighted rows, times `gains`, to `sums`.
static void add_product(curve_taps *self, float *restrict sums, uint32_t tier, const float *weights,
                        const float *gains)
{
    float taps[CURVE_TRANSFORM_FRAMES] = {0};
    self->cpu->filters->add_rows(taps, self->cpu->constants, &self->sliders->rows[tier], weights);
    taps[0] /= 2; // A symmetric filter's gain is the real part of the bins of twice its half taps
    const fft_planes bins = self->plan.bins;
    self->plan.loops->forward(&self->plan, bins, taps, 0, 2.0F / CURVE_TRANSFORM_FRAMES);
    for (size_t bin = 0; bin <= CURVE_TRANSFORM_FRAMES / 2; bin++) {
        sums[bin] += bins.re[bin] * gains[bin];
    }
}

static void design_tier(curve_taps *self, uint32_t tier)
{
    const bank_rows *to = &self->rows.rows[tier];
    float gains[CURVE_TRANSFORM_FRAMES / 2 + 1] = {0}, half_taps[CURVE_TRANSFORM_FRAMES / 2];
    add_product(self, gains, tier, self->weights.of_curve, self->curve->tier_gains[tier]);
    if (self->resolution < TABLES_RESOLUTIONS) {
        add_product(self, gains, tier, self->weights.of_staircase, self->staircase[tier]);
    }
    const fft_planes bins = self->plan.bins;
    memcpy(bins.re, gains, sizeof gains);
    memset(bins.im, 0, sizeof gains);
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

void curve_taps_reset(curve_taps *self, const curve_design *curve, const band_set *sliders,
                      const bank_timing *timing)
{
    self->curve = curve;
    self->timing = *timing;
    self->resolution = TABLES_RESOLUTIONS;
    self->weights = (curve_weights){0};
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
}

void curve_taps_use_bands(curve_taps *self, uint32_t resolution)
{
    for (uint32_t tier = 0; tier < self->rows.filter_count && resolution != self->resolution;
         tier++) {
        if (self->rows.rows[tier].bands > 0) {
            const band_grid bins = {bank_tier_rate(&self->timing, tier) / CURVE_TRANSFORM_FRAMES,
                                    CURVE_TRANSFORM_FRAMES / 2 + 1, self->staircase[tier]};
            bands_respond(&self->timing, bank_per_octave(resolution),
                          self->curve->band_gains[resolution], &bins);
        }
    }
    self->resolution = resolution;
}

bool curve_taps_update(curve_taps *self, const curve_weights *weights)
{
    // NOLINTNEXTLINE(*-suspicious-memory-comparison,cert-*): no weight is NaN
    if (memcmp(&self->weights, weights, sizeof *weights) == 0) {
        return false;
    }
    self->weights = *weights;
    self->newer = (self->newer + 1) % BANK_CARRIED_ROWS;
    self->serial++;
    for (uint32_t tier = 0; tier < self->rows.filter_count; tier++) {
        if (self->rows.rows[tier].bands > 0) {
            design_tier(self, tier);
        }
    }
    return true;
}
