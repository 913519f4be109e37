// Every filter that a plugin can need, packed as its job's constants. Instances at one rate share
// them, which saves their design time and keeps them in the cache.
#ifndef WARPFX_PLUGINS_BANK_DESIGN_TABLES_H
#define WARPFX_PLUGINS_BANK_DESIGN_TABLES_H

#include "common/dsp/lowpass.h"
#include "plugins/bank/design/timing.h"

enum {
    TABLES_RESOLUTIONS = 4, ///< 3, 6, 12 and 24 bands an octave
    TABLES_MAX_DETECTORS = BANK_BAND_SLOTS / BANK_DETECTOR_BANDS + BANK_MAX_FILTERS
};

/// Detectors as the job has them, but for `audio_at`; from the lowest band up.
typedef struct {
    uint32_t count, bands;
    uint32_t lead_frames; ///< How far they read ahead of the filters; whole samples of each tier
    bank_detector detectors[TABLES_MAX_DETECTORS];
    uint32_t tiers[TABLES_MAX_DETECTORS];

    /// Readings this far apart miss nothing; a power of two.
    uint32_t period_frames[TABLES_MAX_DETECTORS];
} detector_set;

/// The bands of one resolution at one precision.
typedef struct {
    uint32_t per_octave, bands;
    float resolved_hz;

    /// The rows for each of a job's filters, and its tier. There is a filter for each tier; the
    /// splitter has one for each octave but the highest.
    uint32_t filter_count;
    bank_rows rows[BANK_MAX_FILTERS];
    uint32_t tiers[BANK_MAX_FILTERS];

    detector_set detectors; ///< They measure these bands for the dynamics
    uint32_t places_at;     ///< Of each band among the sliders
} band_set;

typedef struct {
    float *constants;
    size_t floats;
    lowpass_designer designer;
    detector_set meters;

    /// The dynamic bands. A splitter has only the first resolution, in octaves.
    band_set sets[BANK_LINEAR_PRECISIONS][TABLES_RESOLUTIONS];

    /// The thirds again, each in two rows. A splitter has none.
    band_set sliders[BANK_LINEAR_PRECISIONS];
} bank_tables;

typedef enum {
    TABLES_SLIDERS,
    TABLES_SPLITTER,
    TABLES_BARK ///< Denoise's. It has no meters, its first sets are empty, and its second the
                ///< bands.
} tables_kind;

/// NULL if memory is short. Both are thread-safe, and the second takes NULL.
const bank_tables *tables_acquire(double rate, tables_kind kind);
void tables_release(const bank_tables *tables);

#endif
