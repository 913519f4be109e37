// The way back up: a job's outputs, each at its own level, become a step of audio at the full rate.
// All but init and free is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_SYNTHESIS_H
#define WARPFX_PLUGINS_BANK_SYNTHESIS_H

#include "plugins/bank/octaves.h"
#include "plugins/bank/tables.h"

typedef struct {
    uint32_t channels, outputs;
    octave_tree trees[PLUGIN_MAX_OUTPUTS];
    float *steps[PLUGIN_MAX_OUTPUTS]; ///< What each output plays until the next job is collected
} bank_synthesis;

/// Takes a zeroed struct. False if memory is short; it must be freed either way.
bool synthesis_init(bank_synthesis *self, const bank_timing *longest, uint32_t channels,
                    uint32_t outputs);
void synthesis_free(bank_synthesis *self);

void synthesis_clear(bank_synthesis *self, const bank_timing *timing);

/// Sums each channel's levels into one output. The job's audio starts at frame `start`, and the
/// steps then start the timing's `rise_frames` earlier.
void synthesis_sum(bank_synthesis *self, const bank_timing *timing, const float *audio,
                   uint32_t start);

/// The same for the splitter: each of the job's filters keeps an output of its own.
void synthesis_keep_apart(bank_synthesis *self, const bank_timing *timing, const band_set *octaves,
                          const float *audio, uint32_t start);

#endif
