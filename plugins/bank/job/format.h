// The memory of the plugins' job, as the CPU and the kernels both see it. A job is one step:
//
//   measure   complex filters give the power in each band at each tick
//   follow    the gain computer and an envelope turn each band's power into its weight; in
//             Denoise, a noise suppressor takes the gain computer's place
//   filter    at each tier of the tree, the bands' taps are weighted and summed into one filter
//             for each "knot"; the audio follows a spline through the outputs of these filters
//
// That equals filtering every band apart and moving its weight along the spline, at a fraction of
// the work. A knot is an end of a tick, from the start of the tick before the step on.
// design/timing.h explains steps, ticks and tiers, and weights.h the weights. Fields named `_at`
// count floats: taps from the start of the constants, and audio from the end of the struct before
// it.
#ifndef WARPFX_PLUGINS_BANK_JOB_FORMAT_H
#define WARPFX_PLUGINS_BANK_JOB_FORMAT_H

#include "plugins/bank/dynamics/format.h"

#define BANK_NS_PER_MULTIPLY 0.012F ///< Roughly, on a core with wide vectors

enum {
    BANK_MAX_TICKS = 8,  ///< In a step
    BANK_TICK_KNOTS = 3, ///< Tick t depends on so many knots from knot t on
    BANK_MAX_KNOTS = BANK_MAX_TICKS + BANK_TICK_KNOTS - 1,
    BANK_SLIDER_SLOTS = 32,                   ///< The 31 sliders or meters, in whole vectors
    BANK_SLIDER_ROWS = 2 * BANK_SLIDER_SLOTS, ///< Each slider has two, for the halves of its band
    BANK_MAX_DETECTORS = 112,                 ///< Those of the dynamics and of the meters together
    BANK_MAX_FILTERS = 10, ///< One for each tier, or for each of the splitter's octaves

    BANK_COLUMNS = 16,       ///< Taps are stored as matrices of this width
    BANK_DETECTOR_BANDS = 3, ///< A tier holds an octave, and so a multiple of this
    BANK_DETECTOR_COLUMNS = 2 * BANK_DETECTOR_BANDS,
    BANK_MAX_READINGS = 8,

    /// "Half taps" are those of a symmetric filter from its centre on. They come in multiples of
    /// the unit.
    BANK_HALF_TAPS_UNIT = BANK_COLUMNS / 2,
    BANK_MAX_HALF_TAPS = 2048, ///< The top 24th of an octave at 384 kHz has nearly as many

    /// A job may carry slider rows of its own, as it does for a curve: so many in each filter.
    BANK_CARRIED_ROWS = 2,
    BANK_CARRIED_HALF_TAPS = 1024,

    BANK_THREADS = 256
};

/// Four floats that move in one instruction.
typedef struct __attribute__((aligned(16))) {
    float at[4];
} bank_quad;

/// A detector measures up to BANK_DETECTOR_BANDS neighbouring bands, with a complex filter for
/// each. A "reading" is one output of these filters, and a tick's power is the mean of its
/// readings' squares.
///
/// Row n of its matrix holds the bands' real parts, for the sum of the two samples at a distance of
/// n, and then their imaginary parts, for the difference.
typedef struct {
    uint32_t taps_at, half_taps; ///< An even number of rows
    uint32_t first_band, bands;  ///< In bank_powers
    uint32_t readings;           ///< In each tick; they are evenly spaced, the last on its end
    uint32_t tick_samples;
    uint32_t audio_at; ///< The step's first sample
} bank_detector;

/// The half taps of neighbouring bands. Each BANK_COLUMNS of them are a matrix with a row for each
/// band.
typedef struct {
    uint32_t taps_at, half_taps;
    uint32_t first_band, bands;
} bank_rows;

/// The weighted sum of the bands at one tier. Either set of rows may be empty.
typedef struct {
    bank_rows slider_rows;  ///< Halves of thirds, or one of the splitter's octaves
    bank_rows dynamic_rows; ///< The bands that have envelopes
    uint32_t has_dry;       ///< Whether the input itself is added here
    uint32_t half_taps;     ///< The longer of the two, and at least BANK_HALF_TAPS_UNIT
    uint32_t tick_samples;  ///< More than a tick has, if a steady job works several steps ahead
    uint32_t audio_at;      ///< The step's first sample
    uint32_t output_at;
    uint32_t number; ///< In its band set; a job may lack some
} bank_filter;

/// What the controls ask for at a knot.
typedef struct {
    float slider_weights[BANK_SLIDER_ROWS];

    /// A dynamic band's weight is its gain * scale - offset. There is a scale for each slider, and
    /// the band takes the one at its place among them.
    float dynamic_scale[BANK_SLIDER_SLOTS], dynamic_offset;
    float dry;
} bank_gains;

/// A job's input; its audio follows, channel after channel.
typedef struct {
    /// The CPU loads these three as vectors. The audio then starts on a cache line too.
    __attribute__((aligned(64))) bank_reference reference;
    bank_envelopes envelopes;
    bank_suppressor suppressor;

    uint32_t channels, ticks;
    uint32_t input_stride, output_stride; ///< From one channel's audio to the next
    uint32_t detector_count, filter_count;
    uint32_t first_meter, end_meter; ///< The thirds that are measured
    uint32_t bands;                  ///< How many are dynamic
    uint32_t places_at;              ///< Of each dynamic band among the sliders, in the constants
    uint32_t steady;                 ///< No band is dynamic, and no weight changes within the step
    uint32_t suppresses;             ///< The suppressor sets the envelopes' targets

    /// What follows the audio, counted from the job's start. Each is 0 if the job lacks it.
    uint32_t slider_taps_at; ///< The slider rows lie here, and not in the constants
    uint32_t band_gains_at;  ///< A further gain for each dynamic band
    uint32_t end_at;
    uint32_t taps_serial; ///< Changes whenever those rows do

    bank_gain_computer computer;
    bank_gains gains[BANK_MAX_KNOTS]; ///< A steady job has only the first
    bank_filter filters[BANK_MAX_FILTERS];
    bank_detector detectors[BANK_MAX_DETECTORS];
} bank_job;

GPU_INLINE uint32_t bank_knots(const GPU_GLOBAL bank_job *job)
{
    return job->ticks + BANK_TICK_KNOTS - 1;
}

/// Those that have gains of their own.
GPU_INLINE uint32_t bank_own_knots(const GPU_GLOBAL bank_job *job)
{
    return job->steady ? 1 : bank_knots(job);
}

GPU_INLINE const GPU_GLOBAL bank_gains *bank_gains_at(const GPU_GLOBAL bank_job *job, uint32_t knot)
{
    return &job->gains[job->steady ? 0 : knot];
}

GPU_INLINE const GPU_GLOBAL float *bank_slider_taps(const GPU_GLOBAL bank_job *job,
                                                    const GPU_GLOBAL float *constants)
{
    return job->slider_taps_at > 0 ? (const GPU_GLOBAL float *)job + job->slider_taps_at
                                   : constants;
}

GPU_INLINE float bank_band_gain(const GPU_GLOBAL bank_job *job, uint32_t band)
{
    return job->band_gains_at > 0 ? ((const GPU_GLOBAL float *)job)[job->band_gains_at + band] : 1;
}

/// A job's output; each filter's audio follows, channel after channel.
typedef struct {
    float meter_power[BANK_SLIDER_SLOTS]; ///< The mean over the step and the channels
    bank_mean_power mean_power;           ///< Of the dynamic bands
    bank_envelopes envelopes;
} bank_result;

/// What the detectors find: the dynamic bands, and from BANK_BAND_SLOTS on the meters.
typedef struct {
    float at[BANK_CHANNELS][BANK_MAX_TICKS][BANK_BAND_SLOTS + BANK_SLIDER_SLOTS];

    /// The suppressor's gains, on a device.
    float targets[BANK_CHANNELS][BANK_MAX_TICKS][BANK_SUPPRESSOR_SLOTS];
} bank_powers;

#endif
