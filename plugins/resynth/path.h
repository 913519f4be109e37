// The signal path of one hop, from a window of input to an oscillator job, in stages.
// Offline, each stage has another hop in hand on another thread, so no state of a later stage may
// feed an earlier one.
#ifndef WARPFX_PLUGINS_RESYNTH_PATH_H
#define WARPFX_PLUGINS_RESYNTH_PATH_H

#include "plugins/resynth/analysis/analyser.h"
#include "plugins/resynth/layers.h"
#include "plugins/resynth/transform/hold.h"

/// A stream of frames, and the voices that are made of it.
typedef struct {
    const resynth_frame *frame; ///< The latest
    resynth_voice_set voices;
} resynth_branch;

typedef struct {
    resynth_analyser analyser;
    resynth_layers layers;
} resynth_workspace;

/// The voices as they were after one hop, for a stage that comes when they have moved on.
typedef struct {
    resynth_voice live[RESYNTH_VOICE_COUNT], held[RESYNTH_VOICE_COUNT];
} resynth_voice_copies;

// NOLINTNEXTLINE(*.Padding): what different threads write lies apart
typedef struct {
    resynth_sizes sizes;
    const resynth_period_loops *period;
    uint32_t max_oscillators;
    uint32_t steady_room;          ///< A job's oscillators, less those that transients can take
    resynth_hop *hops;             ///< One for each of the queue's places
    resynth_voice_copies *copies;  ///< The same, unless there is one thread
    resynth_workspace *workspaces; ///< One for each of its threads
    uint32_t places, threads;
    resynth_frame silence;

    // The listening stage's
    const resynth_solo *heard_solo;
    resynth_tone_finder tone_finder;

    const resynth_frame *previous; ///< The tracking stage's

    // The voices' stage's
    resynth_branch live, held; ///< For the input, and for freeze and blur
    const resynth_hop *hop;    ///< The latest
    resynth_hold hold;
} resynth_path;

/// The stages, for a queue.
gpu_step_hooks resynth_path_stages(resynth_path *self);

/// False if memory is short; release it all the same.
bool resynth_path_init(resynth_path *self, const resynth_sizes *longest, const gpu_queue *queue);
void resynth_path_release(resynth_path *self);

/// The most that a step can put in a job, at any setting.
uint32_t resynth_path_max_oscillators(const resynth_sizes *longest);

/// The sizes must be in place, and the queue clear.
void resynth_path_reset(resynth_path *self, const resynth_settings *settings);

/// What the display and the outputs say of the lead.
resynth_display_notes resynth_read_notes(const resynth_path *path);

#endif
