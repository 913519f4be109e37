// The phase vocoder of one voice: it gives each peak a new frequency, phase and gain.
#ifndef WARPFX_PLUGINS_RESYNTH_TRANSFORM_SHIFT_H
#define WARPFX_PLUGINS_RESYNTH_TRANSFORM_SHIFT_H

#include "plugins/resynth/context.h"

enum {
    RESYNTH_DETUNE_UNITS =
        1024 ///< From the centre to the outermost voice; whole units keep phases exact
};

/// Once the lead leaves frequencies alone, it takes this long to be in phase with the input.
#define RESYNTH_REST_SECONDS 0.8F

/// What one unit of detune adds to the step of this frequency.
static inline uint32_t resynth_detune_step(float frequency, const resynth_settings *settings)
{
    return resynth_fixed(frequency * (settings->detune / RESYNTH_DETUNE_UNITS));
}

/// Where a voice is to go in one frame.
typedef struct {
    _Alignas(64) float ratio[RESYNTH_PEAK_ROOM]; ///< Of each peak's new frequency to its own
    float kept_chirp; ///< From 1, which keeps slides and vibrato, to 0, which holds the pitch flat
    bool rests;       ///< All ratios are 1, and the phases are to return to the input's
} resynth_targets;

/// What a voice makes of each peak.
typedef struct {
    _Alignas(64) float frequency[RESYNTH_PEAK_ROOM]; ///< The new one
    float chirp[RESYNTH_PEAK_ROOM];                  ///< Added to the peak's
    float gain[RESYNTH_PEAK_ROOM];
    uint32_t phase[RESYNTH_PEAK_ROOM], step[RESYNTH_PEAK_ROOM]; ///< Added to those of its bins
    uint32_t detune_phase[RESYNTH_PEAK_ROOM], detune_step[RESYNTH_PEAK_ROOM]; ///< For each unit
    uint32_t count;
    bool is_sounding;  ///< If not, the rest means nothing
    bool was_sounding; ///< In the previous frame
} resynth_shift;

typedef struct {
    /// Moves on by a hop. A voice that was not sounding starts in phase with the input.
    void (*step)(resynth_shift *self, const resynth_targets *targets,
                 const resynth_context *context);
} resynth_shift_loops;

SIMD_DECLARE(resynth_shift_loops, resynth_shift_cpu);

#endif
