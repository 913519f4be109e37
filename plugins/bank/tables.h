// Every filter that a plugin can need, packed as its job's constants. Instances at one rate share
// them, which saves their design time and keeps them in the cache.
#ifndef WARPFX_PLUGINS_BANK_TABLES_H
#define WARPFX_PLUGINS_BANK_TABLES_H

#include "plugins/bank/timing.h"

enum {
    TABLES_RESOLUTIONS = 4, ///< 3, 6, 12 and 24 bands an octave
    TABLES_MAX_PROBES = 40
};

/// Probes as the job has them, but for `audio_at`; from the lowest band up.
typedef struct {
    uint32_t count, bands;
    bank_probe probes[TABLES_MAX_PROBES];
    uint32_t levels[TABLES_MAX_PROBES];
} probe_set;

/// The bands of one resolution at one precision.
typedef struct {
    uint32_t per_octave, bands;
    float resolved_hz;

    /// A set of rows for each level. Octaves have a set each instead, all but the highest.
    uint32_t row_sets;
    bank_rows rows[BANK_MAX_FILTERS];
    uint32_t levels[BANK_MAX_FILTERS];

    probe_set detectors;
    uint32_t places_at; ///< Of each band among the sliders
} bank_layout;

typedef struct {
    float *constants;
    size_t floats;
    probe_set meters;

    /// The first resolution is the sliders'. A splitter has only that one, in octaves.
    bank_layout layouts[BANK_PRECISION_COUNT][TABLES_RESOLUTIONS];
} bank_tables;

/// NULL if memory is short. Both are thread-safe, and the second takes NULL.
const bank_tables *tables_acquire(double rate, bool splitter);
void tables_release(const bank_tables *tables);

#endif
