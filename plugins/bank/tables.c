// The tables are walked twice: without memory, to lay them out and count, then to fill them.
#include "plugins/bank/tables.h"

#include "common/util.h"
#include "plugins/bank/bands.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

// Power in a band changes as fast as the band is wide. Looking this much more often misses nothing.
static const double LOOKS_PER_HZ = 1.25;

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
        double taps[BANK_MAX_HALF_TAPS];
        band_design(timing, &shapes[first_band + i], taps, longest);
        float *row = tables->constants + rows.taps_at + i * BANK_COLUMNS;
        for (size_t n = 0; n < longest; n++) {
            row[n / BANK_COLUMNS * bands * BANK_COLUMNS + n % BANK_COLUMNS] = (float)taps[n];
        }
    }
    return rows;
}

/// `centre` is the band's real part in the middle row of a probe's matrix.
static void write_complex(float *centre, const bank_timing *timing, const band_shape *shape)
{
    double re[BANK_MAX_HALF_TAPS], im[BANK_MAX_HALF_TAPS];
    const ptrdiff_t count = band_design_complex(timing, shape, re, im);
    for (ptrdiff_t n = 0; n < count; n++) {
        float *after = centre + n * BANK_COLUMNS, *before = centre - n * BANK_COLUMNS;
        after[0] = before[0] = (float)re[n];
        after[BANK_PROBE_BANDS] = (float)im[n];
        before[BANK_PROBE_BANDS] = (float)-im[n];
    }
}

/// The first of the shapes is the longest, and the last the widest.
static bank_probe pack_probe(bank_tables *tables, const bank_timing *timing,
                             const band_shape *shapes, uint32_t bands)
{
    const uint32_t half_taps = band_half_taps(timing, &shapes[0]);
    bank_probe probe = {.taps = 2 * half_taps - 1, .bands = bands, .looks = 1};
    probe.taps_at = reserve(tables, (size_t)probe.taps * BANK_COLUMNS);
    probe.hop = timing->tick_frames >> shapes[0].level;
    const double width_hz = shapes[bands - 1].upper.cutoff_hz - shapes[bands - 1].lower.cutoff_hz;
    const double wanted = LOOKS_PER_HZ * width_hz * timing->tick_frames / timing->rate;
    while (probe.looks < wanted && probe.looks < BANK_MAX_LOOKS && probe.hop > 1) {
        probe.looks *= 2;
        probe.hop /= 2;
    }
    for (uint32_t i = 0; i < bands && tables->constants; i++) {
        write_complex(tables->constants + probe.taps_at + (half_taps - 1) * BANK_COLUMNS + i,
                      timing, &shapes[i]);
    }
    return probe;
}

/// A probe ends when it is full, or where the next band lies at another level.
static void pack_probes(bank_tables *tables, probe_set *set, const bank_timing *timing,
                        uint32_t per_octave, uint32_t first_slot)
{
    *set = (probe_set){.bands = bands_in_use(timing->rate, per_octave)};
    band_shape shapes[BANK_MAX_BANDS] = {0};
    for (uint32_t band = 0, first = 0; band <= set->bands; band++) {
        if (band < set->bands) {
            shapes[band] = band_for_measuring(timing, per_octave, band);
        }
        if (band == set->bands || band - first == BANK_PROBE_BANDS ||
            shapes[band].level != shapes[first].level) {
            set->probes[set->count] = pack_probe(tables, timing, shapes + first, band - first);
            set->probes[set->count].first_band = first_slot + first;
            set->levels[set->count++] = shapes[first].level;
            first = band;
        }
    }
}

/// The highest octave needs no filter, since it is what the others leave.
static void pack_octaves(bank_tables *tables, band_set *set, const bank_timing *timing,
                         const band_shape *shapes)
{
    set->filter_count = set->bands - 1;
    for (uint32_t band = 0; band < set->filter_count; band++) {
        set->rows[band] = pack_rows(tables, timing, shapes, band, 1);
        set->levels[band] = shapes[band].level;
    }
}

static void pack_levels(bank_tables *tables, band_set *set, const bank_timing *timing,
                        const band_shape *shapes)
{
    set->filter_count = timing->depth + 1;
    for (uint32_t level = 0, end = set->bands; level <= timing->depth; level++) {
        uint32_t first = end;
        while (first > 0 && shapes[first - 1].level == level) {
            first--;
        }
        set->rows[level] = pack_rows(tables, timing, shapes, first, end - first);
        set->levels[level] = level;
        end = first;
    }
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

    pack_levels(tables, set, timing, shapes);
    pack_probes(tables, &set->detectors, timing, per_octave, 0);
    set->places_at = reserve(tables, round_up(set->bands, BANK_COLUMNS));
    for (uint32_t band = 0; band < set->bands && tables->constants; band++) {
        tables->constants[set->places_at + band] =
            (float)band_slider_place(timing, per_octave, band);
    }
}

static void pack(bank_tables *tables, double rate, bool splitter)
{
    tables->floats = 0;
    const bank_timing unlimited = bands_unlimited(rate);
    pack_probes(tables, &tables->meters, &unlimited, 3, BANK_BAND_SLOTS);
    for (bank_precision precision = 0; precision < BANK_PRECISION_COUNT; precision++) {
        const bank_timing timing = bank_timing_for(rate, precision);
        for (uint32_t i = 0; i < (splitter ? 1 : TABLES_RESOLUTIONS); i++) {
            pack_set(tables, &tables->sets[precision][i], &timing, splitter ? 1 : 3U << i);
        }
    }
}

typedef struct shared_tables {
    bank_tables tables;
    double rate;
    bool splitter;
    unsigned users;
    LIST_ENTRY(shared_tables) link;
} shared_tables;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, shared_tables) in_use = LIST_HEAD_INITIALIZER(in_use);

static shared_tables *design(double rate, bool splitter)
{
    shared_tables *made = alloc_zeroed(1, sizeof *made);
    if (!made) {
        return NULL;
    }
    pack(&made->tables, rate, splitter);
    made->tables.constants = alloc_zeroed(made->tables.floats, sizeof(float));
    if (!made->tables.constants) {
        free(made);
        return NULL;
    }
    pack(&made->tables, rate, splitter);
    made->rate = rate;
    made->splitter = splitter;
    LIST_INSERT_HEAD(&in_use, made, link);
    return made;
}

const bank_tables *tables_acquire(double rate, bool splitter)
{
    pthread_mutex_lock(&lock);
    shared_tables *found = LIST_FIRST(&in_use);
    while (found && (found->rate != rate || found->splitter != splitter)) {
        found = LIST_NEXT(found, link);
    }
    found = found ? found : design(rate, splitter);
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
