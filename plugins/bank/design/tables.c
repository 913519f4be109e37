// The tables are walked twice: without memory, to lay them out and count, then to fill them.
#include "plugins/bank/design/tables.h"

#include "common/util.h"
#include "plugins/bank/design/bark.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

// Power in a band changes as fast as the band is wide. Looking this much more often misses nothing.
static const double READINGS_PER_HZ = 1.25;

/// Returns where they start.
static uint32_t reserve(bank_tables *tables, size_t floats)
{
    tables->floats += floats;
    return (uint32_t)(tables->floats - floats);
}

static bank_rows pack_rows(bank_tables *tables, const bank_timing *timing, const band_shape *shapes,
                           uint32_t first_band, uint32_t bands)
{
    uint32_t longest = 0;
    for (uint32_t i = 0; i < bands; i++) {
        const uint32_t half_taps = band_half_taps(timing, &shapes[first_band + i]);
        longest = MAX(longest, half_taps);
    }
    const bank_rows rows = {reserve(tables, round_up(longest, BANK_COLUMNS) * bands),
                            (uint32_t)round_up(longest, BANK_HALF_TAPS_UNIT), first_band, bands};
    for (uint32_t i = 0; i < bands && tables->constants; i++) {
        const size_t count = band_half_taps(timing, &shapes[first_band + i]);
        double taps[BANK_MAX_HALF_TAPS + BANK_COLUMNS];
        band_design(&tables->designer, timing, &shapes[first_band + i], taps);
        memset(taps + count, 0, BANK_COLUMNS * sizeof *taps);
        float *row = tables->constants + rows.taps_at + i * BANK_COLUMNS;
        for (size_t first = 0; first < count; first += BANK_COLUMNS) {
            for (size_t n = 0; n < BANK_COLUMNS; n++) {
                row[first * bands + n] = (float)taps[first + n];
            }
        }
    }
    return rows;
}

/// `column` is the band's real part in the first row of a detector's matrix.
static void write_complex(float *column, lowpass_designer *designer, const bank_timing *timing,
                          const band_shape *shape)
{
    double re[BANK_MAX_HALF_TAPS], im[BANK_MAX_HALF_TAPS];
    const size_t count = band_half_taps(timing, shape);
    band_design_complex(designer, timing, shape, re, im);
    re[0] /= 2; // It meets the middle sample twice
    for (size_t n = 0; n < count; n++) {
        column[n * BANK_DETECTOR_COLUMNS] = (float)re[n];
        column[n * BANK_DETECTOR_COLUMNS + BANK_DETECTOR_BANDS] = (float)im[n];
    }
}

static void add_detector(bank_tables *tables, detector_set *set, const bank_timing *timing,
                         const band_shape *shapes, bank_detector detector)
{
    double width_hz = 0;
    for (uint32_t i = 0; i < detector.bands; i++) {
        const uint32_t half_taps = (uint32_t)round_up(band_half_taps(timing, &shapes[i]), 2);
        detector.half_taps = MAX(detector.half_taps, half_taps);
        width_hz = fmax(width_hz, shapes[i].upper.cutoff_hz - shapes[i].lower.cutoff_hz);
    }
    const uint32_t period_frames = 1U << ilogb(timing->rate / (READINGS_PER_HZ * width_hz));
    detector.tick_samples = timing->tick_frames >> shapes[0].tier;
    detector.readings = CLAMP(timing->tick_frames / period_frames, 1, BANK_MAX_READINGS);
    detector.readings = MIN(detector.readings, detector.tick_samples);
    detector.taps_at =
        reserve(tables, round_up(detector.half_taps * BANK_DETECTOR_COLUMNS, BANK_COLUMNS));
    for (uint32_t i = 0; i < detector.bands && tables->constants; i++) {
        write_complex(tables->constants + detector.taps_at + i, &tables->designer, timing,
                      &shapes[i]);
    }
    set->tiers[set->count] = shapes[0].tier;
    set->period_frames[set->count] = period_frames;
    set->detectors[set->count++] = detector;
}

/// The bands of each tier are counted off from the highest, which needs the most readings. The
/// set's `bands` must be set; `first_slot` is the first one's place in bank_powers.
static void group_detectors(bank_tables *tables, detector_set *set, const bank_timing *timing,
                            const band_shape *shapes, uint32_t first_slot)
{
    for (uint32_t first = 0, end = 0; first < set->bands;) {
        while (end < set->bands && shapes[end].tier == shapes[first].tier) {
            end++;
        }
        const bank_detector detector = {.first_band = first + first_slot,
                                        .bands = (end - first - 1) % BANK_DETECTOR_BANDS + 1};
        add_detector(tables, set, timing, shapes + first, detector);
        first += detector.bands;
    }
}

static void pack_detectors(bank_tables *tables, detector_set *set, const bank_timing *timing,
                           uint32_t per_octave, bool for_meters)
{
    *set = (detector_set){.bands = bands_in_use(timing->rate, per_octave)};
    band_shape shapes[BANK_MAX_BANDS] = {0};
    for (uint32_t band = 0; band < set->bands; band++) {
        shapes[band] = for_meters ? band_for_measuring(timing, per_octave, band)
                                  : band_for_detecting(timing, per_octave, band);
    }
    group_detectors(tables, set, timing, shapes, for_meters ? BANK_BAND_SLOTS : 0);
}

/// The highest octave needs no filter, since it is what the others leave.
static void pack_octaves(bank_tables *tables, band_set *set, const bank_timing *timing,
                         const band_shape *shapes)
{
    set->filter_count = set->bands - 1;
    for (uint32_t band = 0; band < set->filter_count; band++) {
        set->rows[band] = pack_rows(tables, timing, shapes, band, 1);
        set->tiers[band] = shapes[band].tier;
    }
}

static void pack_tiers(bank_tables *tables, band_set *set, const bank_timing *timing,
                       const band_shape *shapes)
{
    set->filter_count = timing->depth + 1;
    for (uint32_t tier = 0, end = set->bands; tier <= timing->depth; tier++) {
        uint32_t first = end;
        while (first > 0 && shapes[first - 1].tier == tier) {
            first--;
        }
        set->rows[tier] = pack_rows(tables, timing, shapes, first, end - first);
        set->tiers[tier] = tier;
        end = first;
    }
}

/// Every other tier's rows go to the tier above. Overlap-save costs little more for a filter of
/// twice the length, so at rest two octaves then cost as much as one.
static void pack_sliders(bank_tables *tables, band_set *set, const bank_timing *timing)
{
    set->per_octave = 3;
    set->bands = 2 * bands_in_use(timing->rate, 3);
    band_shape shapes[BANK_SLIDER_ROWS] = {0};
    for (uint32_t row = 0; row < set->bands; row++) {
        shapes[row] = band_for_slider_row(timing, row);
        shapes[row].is_raised = shapes[row].tier < timing->depth && shapes[row].tier % 2 == 1;
        shapes[row].tier -= shapes[row].is_raised;
    }
    pack_tiers(tables, set, timing, shapes);
}

static void pack_set(bank_tables *tables, band_set *set, const bank_timing *timing,
                     uint32_t per_octave)
{
    set->per_octave = per_octave;
    set->bands = bands_in_use(timing->rate, per_octave);
    set->resolved_hz = (float)bands_resolved_hz(timing, per_octave);
    band_shape shapes[BANK_MAX_BANDS] = {0};
    for (uint32_t band = 0; band < set->bands; band++) {
        shapes[band] = band_for_filtering(timing, per_octave, band);
    }
    if (per_octave == 1) {
        pack_octaves(tables, set, timing, shapes);
        return;
    }

    pack_tiers(tables, set, timing, shapes);
    pack_detectors(tables, &set->detectors, timing, per_octave, false);
    set->places_at = reserve(tables, round_up(set->bands, BANK_COLUMNS));
    for (uint32_t band = 0; band < set->bands && tables->constants; band++) {
        tables->constants[set->places_at + band] =
            (float)band_slider_place(timing, per_octave, band);
    }
}

/// Every band follows the first slider, and there are no rows for the sliders themselves.
static void pack_bark(bank_tables *tables, double rate, bank_precision precision)
{
    const bank_timing timing = bark_timing_for(rate, precision);
    band_set *sliders = &tables->sets[precision][0], *set = &tables->sets[precision][1];
    band_shape filtering[BARK_BANDS] = {0}, detecting[BARK_BANDS] = {0};
    set->bands = bark_bands_in_use(rate);
    for (uint32_t band = 0; band < set->bands; band++) {
        filtering[band] = bark_for_filtering(&timing, band);
        detecting[band] = bark_for_detecting(&timing, band);
    }
    sliders->per_octave = 3;
    pack_tiers(tables, sliders, &timing, filtering);
    pack_tiers(tables, set, &timing, filtering);
    set->detectors = (detector_set){.bands = set->bands, .lead_frames = bark_lead_frames(&timing)};
    group_detectors(tables, &set->detectors, &timing, detecting, 0);
    set->places_at = reserve(tables, round_up(set->bands, BANK_COLUMNS));
}

static void pack(bank_tables *tables, double rate, tables_kind kind)
{
    tables->floats = 0;
    if (kind == TABLES_BARK) {
        pack_bark(tables, rate, BANK_SHORT);
        pack_bark(tables, rate, BANK_NORMAL);
        return;
    }
    const bool splitter = kind == TABLES_SPLITTER;
    const bank_timing unlimited = bands_unlimited(rate);
    pack_detectors(tables, &tables->meters, &unlimited, 3, true);
    for (bank_precision precision = 0; precision < BANK_LINEAR_PRECISIONS; precision++) {
        const bank_timing timing = bank_timing_for(rate, precision);
        for (uint32_t i = 0; i < (splitter ? 1 : TABLES_RESOLUTIONS); i++) {
            pack_set(tables, &tables->sets[precision][i], &timing,
                     splitter ? 1 : bank_per_octave(i));
        }
        if (!splitter) {
            pack_sliders(tables, &tables->sliders[precision], &timing);
        }
    }
}

typedef struct shared_tables {
    bank_tables tables;
    double rate;
    tables_kind kind;
    unsigned users;
    LIST_ENTRY(shared_tables) link;
} shared_tables;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, shared_tables) in_use = LIST_HEAD_INITIALIZER(in_use);

static shared_tables *design(double rate, tables_kind kind)
{
    shared_tables *made = alloc_zeroed(1, sizeof *made);
    if (!made) {
        return NULL;
    }
    pack(&made->tables, rate, kind);
    made->tables.constants = alloc_zeroed(made->tables.floats, sizeof(float));
    if (!made->tables.constants) {
        free(made);
        return NULL;
    }
    pack(&made->tables, rate, kind);
    made->rate = rate;
    made->kind = kind;
    LIST_INSERT_HEAD(&in_use, made, link);
    return made;
}

const bank_tables *tables_acquire(double rate, tables_kind kind)
{
    pthread_mutex_lock(&lock);
    shared_tables *found = LIST_FIRST(&in_use);
    while (found && (found->rate != rate || found->kind != kind)) {
        found = LIST_NEXT(found, link);
    }
    found = found ? found : design(rate, kind);
    if (found) {
        found->users++;
    }
    pthread_mutex_unlock(&lock);
    return found ? &found->tables : NULL;
}

void tables_release(const bank_tables *tables)
{
    pthread_mutex_lock(&lock);
    shared_tables *found = LIST_FIRST(&in_use);
    while (found && &found->tables != tables) {
        found = LIST_NEXT(found, link);
    }
    if (found && --found->users == 0) {
        LIST_REMOVE(found, link);
        free(found->tables.constants);
        free(found);
    }
    pthread_mutex_unlock(&lock);
}
