// A band's excess is its level in dB, less the mean of the levels within half an octave.
//
// A held note has a lasting excess just as a resonance has. Three things tell them apart:
//
//   - A resonance lifts all that passes, also the drums and the breath between the notes. So the
//     mean over time is weighted to the moments at which the spectrum around the band is smooth.
//   - It has skirts, and a partial has none. A morphological opening (Serra, "Image analysis and
//     mathematical morphology", 1982) keeps only the peaks that are three bands wide.
//   - It stands alone, and a partial among others. So the evidence must pass a bar that rises with
//     the neighbours' own excess, as in a detector of constant false-alarm rate.
#include "plugins/bank/dynamics/neighbours.h"

#include "common/dsp/fast_log.h"
#include "common/dsp/units.h"
#include "common/util.h"
#include "plugins/bank/scale.h"

static const float RECENT_MS = 22;
static const float LEAST_SHARE = 1e-10F; // Of all the power; no level counts as lower

// The lower a note, the more it is as wide as a resonance. The bar rises, and at last none counts.
static const double BASS_HZ = 650, BASS_BAR_DB_PER_OCTAVE = 0.43, LOWEST_HZ = 220;

// These were fitted together, to music with and without bells of +12 dB and Q 8 to 25.
static const float MEMORY_MS = 4000;
static const float ROUGH_DB = 4.8F;        // The RMS excess at which a moment counts an eighth
static const float MOST_RISE_DB = 4.8F;    // A moment counts as no further over the mean
static const float PRIOR_SECONDS = 0.002F; // Of a flat spectrum, with which the means begin
static const float OWN_WEIGHT = 0.125F, SIDE_WEIGHT = 0.26F; // Of the excess, beside the opened one
static const float BAR_DB = 2.8F, BAR_PER_SPREAD = 0.23F;
static const float DOUBT_DB = 0.4F; // So far over the bar, it is sure

// The mean of the levels hides part of a resonance's height, and so do the partials around it.
static const float HEIGHT_PER_OWN = 1.2F, HEIGHT_PER_OPENED = 1.5F, HEIGHT_PER_SPREAD = 2;
static const float HIGHEST_DB = 60;

// Wider bands cut more than the resonance, and from a sixth of an octave on see little of it.
static const float COARSE_HEIGHT_SHARE = 0.8F, COARSE_BAR_SHARE = 0.3F;

enum {
    MOST_REACH = 12, // Bands in half an octave
    ROW_FLOATS = BANK_BAND_SLOTS + 2 * MOST_REACH
};

void neighbours_reset(band_neighbours *self, uint32_t bands, uint32_t per_octave,
                      float step_seconds)
{
    *self = (band_neighbours){bands, MAX(per_octave / 2, 2), step_seconds};
    for (uint32_t band = 0; band < bands; band++) {
        const double hz = bank_centre_hz(per_octave, band);
        const double bass_db = BASS_BAR_DB_PER_OCTAVE * fmax(log2(BASS_HZ / hz), 0);
        self->bar_db[band] = hz < LOWEST_HZ ? INFINITY : BAR_DB + (float)bass_db;
    }
}

/// Copies the values into a row, and returns where. The outer bands stand in for the neighbours
/// that they lack.
static const float *pad(const band_neighbours *self, const float *values, float row[ROW_FLOATS])
{
    float *own = memcpy(row + MOST_REACH, values, self->bands * sizeof *values);
    for (size_t i = 0; i < MOST_REACH; i++) {
        row[i] = own[0]; // NOLINT(clang-analyzer-core.uninitialized.Assign): there are bands
        own[self->bands + i] = own[self->bands - 1];
    }
    return own;
}

/// The mean around each band, under a triangular window. It may work in place.
static void average(const band_neighbours *self, const float *values, float *means)
{
    float row[ROW_FLOATS];
    const float *own = pad(self, values, row);
    const ptrdiff_t bands = self->bands, reach = self->reach;
    for (ptrdiff_t band = 0; band < bands; band++) {
        means[band] = own[band] / (float)reach;
    }
    for (ptrdiff_t apart = 1; apart < reach; apart++) {
        const float weight = (float)(reach - apart) / (float)(reach * reach);
        for (ptrdiff_t band = 0; band < bands; band++) {
            means[band] += weight * (own[band - apart] + own[band + apart]);
        }
    }
}

/// Takes a step's powers. False in digital silence.
static bool find_excess(band_neighbours *self, const float *power, float *restrict excess_db)
{
    const size_t bands = self->bands;
    float sum = 0;
    for (size_t band = 0; band < bands; band++) {
        sum += power[band];
    }
    if (sum < BANK_NO_POWER) {
        return false;
    }
    const float part = one_pole_coefficient(self->step_seconds, RECENT_MS);
    for (size_t band = 0; band < bands; band++) {
        self->recent[band] = lerp(self->recent[band], power[band] + LEAST_SHARE * sum, part);
        excess_db[band] = fast_power_to_db(self->recent[band]);
    }
    float around_db[BANK_BAND_SLOTS];
    average(self, excess_db, around_db);
    for (size_t band = 0; band < bands; band++) {
        excess_db[band] -= around_db[band];
    }
    return true;
}

static float db_to_ratio(float db)
{
    return fast_cut_to_gain(2 * (HIGHEST_DB - CLAMP(db, -HIGHEST_DB, HIGHEST_DB))) /
           fast_cut_to_gain(2 * HIGHEST_DB);
}

void neighbours_compare(band_neighbours *self, const float *power, float *restrict ratios)
{
    float excess_db[BANK_BAND_SLOTS];
    if (!find_excess(self, power, excess_db)) {
        memset(ratios, 0, self->bands * sizeof *ratios);
        return;
    }
    const float without_own = (float)self->reach / (float)(self->reach - 1); // It was in the mean
    for (size_t band = 0; band < self->bands; band++) {
        ratios[band] = db_to_ratio(without_own * excess_db[band]);
    }
}

/// At any other resolution, a resonance too may fill only one band.
static bool is_finest(const band_neighbours *self)
{
    return self->reach == MOST_REACH;
}

static void open_peaks(const band_neighbours *self, const float *values, float *restrict opened)
{
    if (!is_finest(self)) {
        memcpy(opened, values, self->bands * sizeof *values);
        return;
    }
    float row[ROW_FLOATS];
    const float *own = pad(self, values, row);
    for (ptrdiff_t band = 0; band < (ptrdiff_t)self->bands; band++) {
        const float below = MIN(own[band - 2], own[band - 1]);
        const float across = MIN(own[band - 1], own[band + 1]);
        const float above = MIN(own[band + 1], own[band + 2]);
        const float widest = MAX(MAX(below, above), across);
        opened[band] = MIN(own[band], widest);
    }
}

static void remember(band_neighbours *self, const float *excess_db)
{
    const size_t bands = self->bands;
    float opened_db[BANK_BAND_SLOTS], roughness[BANK_BAND_SLOTS];
    open_peaks(self, excess_db, opened_db);
    for (size_t band = 0; band < bands; band++) {
        roughness[band] = 1 + excess_db[band] * excess_db[band] / (ROUGH_DB * ROUGH_DB);
    }
    average(self, roughness, roughness);
    const float kept = 1 - one_pole_coefficient(self->step_seconds, MEMORY_MS);
    for (size_t band = 0; band < bands; band++) {
        const float rough = roughness[band], added = self->step_seconds / (rough * rough * rough);
        self->seconds[band] = self->seconds[band] * kept + added;
        const float part = added / (self->seconds[band] + PRIOR_SECONDS);
        self->lasting_db[band] +=
            part * MIN(excess_db[band] - self->lasting_db[band], MOST_RISE_DB);
        self->opened_db[band] += part * MIN(opened_db[band] - self->opened_db[band], MOST_RISE_DB);
    }
}

void neighbours_compare_over_time(band_neighbours *self, const float *power, float *restrict ratios)
{
    float excess_db[BANK_BAND_SLOTS];
    if (!find_excess(self, power, excess_db)) {
        return;
    }
    remember(self, excess_db);

    float spread_db[BANK_BAND_SLOTS], around_db[BANK_BAND_SLOTS], row[ROW_FLOATS];
    const float *own_db = pad(self, self->lasting_db, row);
    for (size_t band = 0; band < self->bands; band++) {
        spread_db[band] = fabsf(own_db[band]);
    }
    average(self, spread_db, spread_db);
    average(self, self->opened_db, around_db);
    const float height_share = is_finest(self) ? 1 : COARSE_HEIGHT_SHARE;
    const float bar_share = self->reach < MOST_REACH / 2 ? COARSE_BAR_SHARE : 1;
    for (ptrdiff_t band = 0; band < (ptrdiff_t)self->bands; band++) {
        const float opened_db = self->opened_db[band] - around_db[band];
        const float evidence_db = opened_db + OWN_WEIGHT * own_db[band] +
                                  SIDE_WEIGHT * (own_db[band - 1] + own_db[band + 1]);
        const float bar_db = self->bar_db[band] + BAR_PER_SPREAD * spread_db[band];
        const float sureness = (evidence_db - bar_share * bar_db) / DOUBT_DB;
        const float height_db = HEIGHT_PER_OWN * own_db[band] + HEIGHT_PER_OPENED * opened_db +
                                HEIGHT_PER_SPREAD * spread_db[band];
        ratios[band] = db_to_ratio(CLAMP(sureness, 0, 1) * height_share * height_db);
    }
}
