// The path's last stage that keeps state: it moves each voice on to a hop's frame. There are two
// sets of voices, one for the input and one for the sines that freeze and blur hold.
#ifndef WARPFX_PLUGINS_RESYNTH_BRANCHES_H
#define WARPFX_PLUGINS_RESYNTH_BRANCHES_H

#include "plugins/resynth/hop.h"
#include "plugins/resynth/transform/hold.h"

/// A stream of frames, and the voices that are made of it.
typedef struct {
    const resynth_frame *frame; ///< The latest
    resynth_voice_set voices;
} resynth_branch;

typedef struct {
    resynth_branch live, held;
    resynth_hold hold;
    const resynth_hop *hop;     ///< The latest that has had a frame
    resynth_frame *held_frames; ///< A ring
    uint32_t held_count, newest_held;
    uint32_t room; ///< In a job, for the bins of both
} resynth_branches;

/// A held frame stays until so many `places` later. False if memory is short; release it all the
/// same.
bool resynth_branches_init(resynth_branches *self, const resynth_sizes *longest, uint32_t places,
                           uint32_t max_oscillators);
void resynth_branches_release(resynth_branches *self);

/// The hop needs only its settings.
void resynth_branches_reset(resynth_branches *self, const resynth_hop *hop);

/// Writes the hop's held frame, voices, bypass and notes. The next step overwrites the voices.
void resynth_branches_step(resynth_branches *self, resynth_hop *hop, const resynth_sizes *sizes);

/// What the display and the outputs say of the lead.
resynth_display_notes resynth_read_notes(const resynth_branches *branches);

#endif
