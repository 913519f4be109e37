// The interpolation tree: a job's outputs, each at its own tier, become a step of audio at the full
// rate. All but init and release is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_MULTIRATE_INTERPOLATION_H
#define WARPFX_PLUGINS_BANK_MULTIRATE_INTERPOLATION_H

#include "plugins/bank/design/tables.h"
#include "plugins/bank/multirate/octave_tree.h"

typedef struct {
    uint32_t channels, outputs, step_frames;
    octave_tree trees[PLUGIN_MAX_OUTPUTS];
    float *steps[PLUGIN_MAX_OUTPUTS]; ///< What each output plays until the next job is collected
} bank_interpolation;

/// Takes a zeroed struct. False if memory is short; it must be released either way.
bool interpolation_init(bank_interpolation *self, const bank_timing *longest, uint32_t channels,
                        uint32_t outputs);
void interpolation_release(bank_interpolation *self);

void interpolation_reset(bank_interpolation *self, const bank_timing *timing);

/// Takes the outputs of a job that starts at frame `start`, and whose filters are of these bands.
void interpolation_take(bank_interpolation *self, const band_set *bands, const bank_job *job,
                        const bank_result *result, uint32_t start);

/// Sums each channel's tiers into one output, for that job's step. What is played then starts the
/// timing's `interpolation_frames` earlier.
void interpolation_sum(bank_interpolation *self, const bank_timing *timing, uint32_t start);

/// The same for the splitter: each filter keeps an output of its own.
void interpolation_keep_apart(bank_interpolation *self, const bank_timing *timing,
                              const band_set *octaves, uint32_t start);

/// Copies frames of the finished step to each output, from its frame `first` on.
static inline void interpolation_read(const bank_interpolation *self, uint32_t into_step,
                                      float *const *out, uint32_t first, uint32_t frames)
{
    for (uint32_t i = 0; i < self->outputs; i++) {
        memcpy(out[i] + first, self->steps[i] + into_step, frames * sizeof(float));
    }
}

#endif
