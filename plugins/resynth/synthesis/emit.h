// Writes the voices' peaks into a job, as oscillators.
#ifndef WARPFX_PLUGINS_RESYNTH_SYNTHESIS_EMIT_H
#define WARPFX_PLUGINS_RESYNTH_SYNTHESIS_EMIT_H

#include "plugins/resynth/analysis/tones.h"
#include "plugins/resynth/analysis/transients.h"
#include "plugins/resynth/formant/remap.h"
#include "plugins/resynth/synthesis/job.h"
#include "plugins/resynth/transform/shift.h"

enum {
    /// A voice's tones take at most so many more than they have bins
    RESYNTH_TONE_OSCILLATORS = RESYNTH_MAX_TONES * (RESYNTH_WINDOW_BINS - 1)
};

/// Each appends an oscillator for each bin that sounds, and scribbles on up to SIMD_MAX_LANES more.
typedef struct {
    void (*peaks)(resynth_oscillators *to, const resynth_context *context,
                  const resynth_shift *shift, const resynth_voice_settings *settings);
    void (*transients)(resynth_oscillators *to, const resynth_transients *transients,
                       const resynth_shift *shift, const resynth_voice_settings *settings);
    void (*moves)(resynth_oscillators *to, const resynth_context *context,
                  const resynth_remap *remap, const resynth_voice_settings *settings);
} resynth_emit_loops;

SIMD_DECLARE(resynth_emit_loops, resynth_emit_cpu);

#endif
