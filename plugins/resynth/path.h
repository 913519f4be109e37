// The signal path of one hop, from a window of input to an oscillator job, in stages.
// Offline, each stage has another hop in hand on another thread, so no state of a later stage may
// feed an earlier one.
#ifndef WARPFX_PLUGINS_RESYNTH_PATH_H
#define WARPFX_PLUGINS_RESYNTH_PATH_H

#include "plugins/resynth/branches.h"
#include "plugins/resynth/layers.h"
#include "plugins/resynth/listener.h"

/// For the stages that keep no state.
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
    uint32_t max_oscillators;
    uint32_t places, threads; ///< The queue's
    resynth_hop *hops;        ///< A ring of places + 1, since a frame may be read two hops later
    uint32_t newest;          ///< In the ring
    resynth_hop **placed;     ///< The hop at each place
    resynth_voice_copies *copies;  ///< One for each place, unless there is one thread
    resynth_workspace *workspaces; ///< One for each thread

    // The state of listen(), follow() and sound()
    resynth_listener listener;
    const resynth_frame *previous;
    resynth_branches branches;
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

/// Puts a hop at this place of the queue, for the intake to start.
resynth_hop *resynth_path_next_hop(resynth_path *self, uint32_t place);

#endif
