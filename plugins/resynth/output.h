// The output side: it overlap-adds the jobs' results, and plays them hop by hop.
//
//   wet = jobs + the input where it stands in for the lead + the lead's infrasound
//   out = gain * (chorus(wet) + dry * input)
#ifndef WARPFX_PLUGINS_RESYNTH_OUTPUT_H
#define WARPFX_PLUGINS_RESYNTH_OUTPUT_H

#include "common/plugin/plugin.h"
#include "plugins/resynth/hop.h"
#include "plugins/resynth/voices/chorus.h"

/// All that the output side knows of a hop's settings.
typedef struct {
    resynth_bypass bypass;
    float dry, output;
    resynth_chorus_settings chorus;
} resynth_gains;

typedef struct {
    float *wet[PLUGIN_MAX_CHANNELS]; ///< The hop that plays, and what is known of the next two
    resynth_gains from, to;          ///< At the start of the hop that plays, and at its end
    const float *fade;               ///< From 0 to 1 over a hop
    resynth_chorus chorus;
} resynth_output;

/// Frames of a host's block that lie in one hop.
typedef struct {
    const plugin_block *block;
    uint32_t in_block, in_hop; ///< Where they start
    uint32_t frames;
} resynth_piece;

/// It borrows the fade. False if memory is short; release it all the same.
bool resynth_output_init(resynth_output *self, const float *fade, const resynth_sizes *longest);
void resynth_output_release(resynth_output *self);

void resynth_output_reset(resynth_output *self, const resynth_settings *settings, bool is_aligned,
                          const resynth_sizes *sizes);

/// Moves on by a hop, and adds the result of its job, which is NULL if it had none.
void resynth_output_add(resynth_output *self, const resynth_hop *hop, const float *result,
                        const resynth_sizes *sizes);

void resynth_output_play(resynth_output *self, resynth_piece piece, const resynth_sizes *sizes);

#endif
