// Lays out a job: which detectors and filters it runs, and the stretches of the octave trees that
// they read. All of it is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_JOB_BUILDER_H
#define WARPFX_PLUGINS_BANK_JOB_BUILDER_H

#include "plugins/bank/design/tables.h"
#include "plugins/bank/multirate/octave_tree.h"

enum {
    /// The floats that may follow a job's audio.
    BUILDER_MOST_CARRIED = BANK_COLUMNS + BANK_BAND_SLOTS +
                           BANK_MAX_FILTERS * BANK_CARRIED_ROWS * BANK_CARRIED_HALF_TAPS
};

typedef struct {
    const bank_timing *timing;
    uint32_t now;          ///< The frame that the trees have reached
    uint32_t steady_steps; ///< How many jobs just before this one were steady

    /// A tree for each channel. Detectors listen to the side-chain, which may be the main input.
    const octave_tree *main, *side_chain;

    const band_set *sliders;
    const band_set *dynamic;    ///< NULL while dynamics are off
    const detector_set *meters; ///< NULL while they are off
    bool suppresses;            ///< The dynamics are Denoise's

    bool has_residual;       ///< The slider rows will get more weight, so all are needed
    bool carries_rows;       ///< The job has room for them; builder_carry_rows() fills it
    const float *band_gains; ///< For the job to carry, or NULL
} builder_request;

/// Fills the rest of a job that has its ticks, channels and gains.
void builder_fill(const builder_request *request, bank_job *job);

/// Copies the slider rows, which lie in `taps`, into a job that has room for them. The serial is
/// not 0.
void builder_carry_rows(bank_job *job, const band_set *sliders, const float *taps, uint32_t serial);

/// As builder_fill(), for a job that needn't run, since all its audio is 0: only its bands and
/// meters.
void builder_fill_silent(const builder_request *request, bank_job *job);

/// The most floats of audio that a channel has in the input and in the output of any job.
void builder_largest(const bank_tables *tables, double rate, uint32_t *input, uint32_t *output);

#endif
