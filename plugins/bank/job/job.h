// The job of format.h for a queue, and its stages for the CPU. Those are real-time safe.
#ifndef WARPFX_PLUGINS_BANK_JOB_JOB_H
#define WARPFX_PLUGINS_BANK_JOB_JOB_H

#include "common/simd/simd.h"
#include "gpu/queue.h"
#include "plugins/bank/design/tables.h"
#include "plugins/bank/job/overlap_save.h"
#include "plugins/bank/multirate/octave_tree.h"

typedef struct bank_cpu bank_cpu;

typedef struct {
    /// Fills the scratch's `powers`.
    void (*measure)(bank_cpu *cpu, const bank_job *job);
} bank_detector_loops;

typedef struct {
    /// Leaves the gains in the scratch's `weights`, and fills the result's meters and envelopes.
    void (*follow)(bank_cpu *cpu, const bank_job *job, bank_result *result);

    /// Turns those gains into weights.
    void (*weigh)(bank_cpu *cpu, const bank_job *job);

    /// Moves the envelopes on as the job would if all its powers were 0.
    void (*follow_silence)(const bank_job *job, bank_envelopes *envelopes);

    /// Moves the followers and gains on by one tick, from each channel's power in each band.
    void (*follow_tick)(const bank_gain_computer *computer, const bank_reference *reference,
                        uint32_t channels, uint32_t bands, const float *const powers[BANK_CHANNELS],
                        bank_envelopes *envelopes);
} bank_envelope_loops;

typedef struct {
    /// Writes the audio that follows the result.
    void (*filter)(bank_cpu *cpu, const bank_job *job, bank_result *result);

    /// Adds the rows, each times its band's weight, to `half_taps`, in whole BANK_COLUMNS.
    void (*add_rows)(float *half_taps, const float *constants, const bank_rows *rows,
                     const float *weights);
} bank_filter_loops;

SIMD_DECLARE(bank_detector_loops, bank_detectors);
SIMD_DECLARE(bank_envelope_loops, bank_envelope);
SIMD_DECLARE(bank_filter_loops, bank_filters);

/// A filter's response and what it was made from, kept for as long as no weight changes.
typedef struct {
    overlap_save response;
    float half_taps[OVERLAP_SAVE_MAX_SIZE / 2]; ///< The sliders' rows are shorter at every rate
    bank_rows slider_rows, dynamic_rows;
    uint32_t taps_serial;
    float slider_weights[BANK_SLIDER_ROWS], dynamic_weights[BANK_BAND_SLOTS], dry;
} steady_filter;

/// A detector's audio as polyphase components: a row for each sample of a tick, with the channels
/// interleaved. What a tap meets at one place in every tick and channel then lies side by side.
typedef struct {
    /// Padded by less than a step, and by what a whole vector reads beyond the last row.
    float rows[BANK_CHANNELS * 2 * (TREE_MAX_FRAMES + BANK_MAX_HALF_TAPS) + SIMD_MAX_LANES];

    /// Where each sample lies in the rows, from `half_length` before the first tick to as far
    /// behind it.
    uint32_t places[TREE_MAX_FRAMES / BANK_MAX_TICKS + 2 * BANK_MAX_HALF_TAPS];
    uint32_t audio_at, half_length;
    bool is_folded; ///< The CPU's `folded` holds this audio
} polyphase_audio;

enum {
    BANK_MOST_FOLDED = 512 ///< Half taps; at 48 kHz, no detector of the dynamics has more
};

/// What each row of a detector's matrix meets at the ends of a stereo step's ticks: the sum of its
/// two samples, and their difference. Many detectors share that.
typedef struct {
    _Alignas(CACHE_LINE_BYTES) float at[BANK_MOST_FOLDED][2][BANK_CHANNELS * BANK_MAX_TICKS];
} folded_audio;

/// What a job's stages hand on.
typedef struct {
    bank_powers powers;
    float weights[BANK_CHANNELS][BANK_MAX_KNOTS][BANK_BAND_SLOTS]; ///< Of the dynamic bands
} bank_scratch;

/// The queue's context: the CPU's tables and workspace. It needs the alignment of alloc_zeroed().
struct bank_cpu {
    steady_filter steady[BANK_CHANNELS][BANK_MAX_FILTERS];
    overlap_save_plan plan;
    bank_scratch own_scratch;
    union { // No stage needs both
        folded_audio folded;
        float half_taps[BANK_MAX_KNOTS][BANK_MAX_HALF_TAPS + BANK_COLUMNS]; ///< Of one filter
    };
    /// Its audio, forward and backward.
    float both_ways[2][TREE_MAX_FRAMES + BANK_MAX_HALF_TAPS + BANK_COLUMNS];
    polyphase_audio polyphase;
    bank_scratch *scratch; ///< That of the job in hand
    const float *constants;
    const bank_detector_loops *detectors;
    const bank_envelope_loops *envelopes;
    const bank_filter_loops *filters;
};

/// Takes a zeroed struct, and the constants of some tables.
void bank_cpu_init(bank_cpu *cpu, const float *constants);

/// Describes a queue for any job on the tables that `cpu` was given. Call it outside run().
gpu_queue_spec bank_queue_spec(bank_cpu *cpu, const bank_tables *tables, const bank_timing *timing,
                               uint32_t channels);

/// Does a job at once, with a bank_cpu as its context.
void bank_job_run(void *context, const void *input, void *output);

/// What a queue needs to know of a finished job.
gpu_job_size bank_job_size(const bank_job *job);

static inline const float *bank_job_audio(const bank_job *job, uint32_t channel)
{
    return (const float *)(job + 1) + (size_t)channel * job->input_stride;
}

#endif
