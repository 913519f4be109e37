// The signal path of one hop, from a window of input to an oscillator job.
#ifndef WARPFX_PLUGINS_RESYNTH_PATH_H
#define WARPFX_PLUGINS_RESYNTH_PATH_H

#include "plugins/resynth/analysis/analyser.h"
#include "plugins/resynth/synthesis/emit.h"
#include "plugins/resynth/transform/hold.h"
#include "plugins/resynth/voices/unison.h"
#include "plugins/resynth/voices/voice_set.h"

/// A stream of frames, and the voices that are made of it.
typedef struct {
    resynth_frame frames[2];
    resynth_frame *frame, *previous; ///< They trade places each hop
    resynth_voice_set voices;
} resynth_branch;

typedef struct {
    resynth_branch live, held; ///< For the input, and for freeze and blur
    resynth_transients transients;
    resynth_sizes sizes;
    resynth_settings settings;
    resynth_input input;
    resynth_analyser analyser;
    resynth_hold hold;
    resynth_unison unison;
    const resynth_emit_loops *emit;

    uint32_t steady_room;  ///< A job's oscillators, less those that transients can take
    float *fade;           ///< A raised cosine of two hops
    float *unwindowed;     ///< The same, divided by the analysis window
    float resting_seconds; ///< How long the lead has left frequencies alone
    bool lead_is_input;    ///< The lead changes nothing, and the input stands in for it
    bool needs_frames;     ///< In the latest hop; an unchanged input needs no analysis
} resynth_path;

/// False if memory is short; release it all the same.
bool resynth_path_init(resynth_path *self, const resynth_sizes *longest);
void resynth_path_release(resynth_path *self);

/// The most that a step can put in a job, at any setting.
uint32_t resynth_path_max_oscillators(const resynth_sizes *longest);

/// The sizes and the settings must be in place, here and for each step.
void resynth_path_reset(resynth_path *self);

/// Needs a new hop of input. Writes the job's voices and layers, and returns the gain of the input
/// as the lead voice. While `is_watched`, the live frame is made even if no voice needs it.
float resynth_path_step(resynth_path *self, resynth_builder *builder, bool is_watched);

#endif
