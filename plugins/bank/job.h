// One step of the bank, as a job in three stages:
//
//   measure   complex filters give the power in each band at each tick
//   follow    the gain law and an envelope turn each band's power into its gain
//   filter    at each level, the bands' filters are weighted by their gains and summed into one
//             filter for each tick; the audio fades from each of these to the next
//
// That equals filtering every band apart and ramping its gain, at a fraction of the work. Fields
// named `_at` count floats: from the start of the constants for tables, from the end of the input's
// or the output's struct for audio.
#ifndef WARPFX_PLUGINS_BANK_JOB_H
#define WARPFX_PLUGINS_BANK_JOB_H

#include "gpu/dialect.h"

#define BANK_NS_PER_MULTIPLY 0.012F ///< Roughly, on a core with wide vectors

enum {
    BANK_CHANNELS = 2,
    BANK_MAX_TICKS = 8, ///< In a step; gains are given at both ends of each
    BANK_SLIDER_SLOTS = 32,
    BANK_BAND_SLOTS = 240,
    BANK_MAX_PROBES = 56,
    BANK_MAX_FILTERS = 10,

    BANK_COLUMNS = 16, ///< Taps are stored as matrices of this width
    BANK_PROBE_BANDS = BANK_COLUMNS / 2,
    BANK_MAX_LOOKS = 8,
    BANK_HALF_TAPS_UNIT = BANK_COLUMNS / 2,
    BANK_MAX_HALF_TAPS = 2048, ///< The top 24th of an octave at 384 kHz has nearly as many

    BANK_THREADS = 256
};

/// Up to BANK_PROBE_BANDS complex filters, applied `looks` times in each tick. Their matrix has a
/// row for each tap: the real parts, then the imaginary parts.
typedef struct {
    uint32_t taps_at, taps;
    uint32_t first_band, bands; ///< The meters' bands start at BANK_BAND_SLOTS
    uint32_t looks, hop;
    uint32_t audio_at; ///< The first look's first sample
} bank_probe;

/// Symmetric filters of neighbouring bands, from their centres on. Each BANK_COLUMNS taps are a
/// matrix with a row for each band.
typedef struct {
    uint32_t taps_at, half_taps; ///< A multiple of BANK_HALF_TAPS_UNIT
    uint32_t first_band, bands;
} bank_rows;

/// One level's sum of bands.
typedef struct {
    bank_rows fixed;   ///< Weighted by the job's `fixed` gains
    bank_rows dynamic; ///< Weighted by their envelopes
    uint32_t has_dry;
    uint32_t half_taps; ///< The longer of the two, and at least BANK_HALF_TAPS_UNIT
    uint32_t tick_samples;
    uint32_t audio_at; ///< `half_taps` before the step's first sample
    uint32_t output_at;
} bank_filter;

/// How a band's power becomes its gain; bank_math.h has the formulas.
typedef struct {
    float threshold_db, tilt_db; ///< At band 0, and the rise from band to band
    float side;                  ///< 1 if gain falls above the threshold, -1 if below
    float slope, range_db;
    float rising, falling, rounding; ///< The part of the way that a gain goes in a tick
    float link;

    /// Band b follows the power at b - shift - shift_fraction.
    int32_t shift;
    float shift_fraction;
} bank_law;

typedef struct {
    float follower[BANK_CHANNELS][BANK_BAND_SLOTS];
    float gain[BANK_CHANNELS][BANK_BAND_SLOTS];
} bank_envelopes;

/// The gains at one end of a tick. A dynamic band's weight is its gain * scale - offset, with the
/// scale taken at its place among the sliders.
typedef struct {
    float fixed[BANK_SLIDER_SLOTS], scale[BANK_SLIDER_SLOTS];
    float offset, dry;
} bank_gains;

/// A job's input; its audio follows.
typedef struct {
    uint32_t channels, ticks;
    uint32_t input_stride, output_stride; ///< From one channel's audio to the next
    uint32_t probe_count, filter_count;
    uint32_t meters;    ///< How many thirds are measured
    uint32_t bands;     ///< How many are dynamic
    uint32_t places_at; ///< Of each dynamic band among the sliders, in the constants
    uint32_t steady;    ///< No band is dynamic, and no gain changes within the step
    bank_law law;
    bank_gains gains[BANK_MAX_TICKS + 1];
    bank_filter filters[BANK_MAX_FILTERS];
    bank_probe probes[BANK_MAX_PROBES];
    bank_envelopes envelopes;
} bank_job;

/// A job's output; its audio follows.
typedef struct {
    float meter_power[BANK_SLIDER_SLOTS]; ///< The mean over the step and the channels
    bank_envelopes envelopes;
} bank_result;

typedef struct {
    float power[BANK_CHANNELS][BANK_MAX_TICKS][BANK_BAND_SLOTS + BANK_SLIDER_SLOTS];
    float weights[BANK_CHANNELS][BANK_MAX_TICKS + 1][BANK_BAND_SLOTS];
} bank_scratch;

#endif
