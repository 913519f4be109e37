// Shifts a solo voice and keeps its formants, by making each new harmonic from the nearest old one.
#ifndef WARPFX_PLUGINS_RESYNTH_FORMANT_REMAP_H
#define WARPFX_PLUGINS_RESYNTH_FORMANT_REMAP_H

#include "plugins/resynth/formant/envelope.h"
#include "plugins/resynth/transform/shift.h"

enum {
    RESYNTH_MAX_NEW_HARMONICS = 512,
    RESYNTH_NOISE_BANDS = 64, ///< In the whole spectrum
    RESYNTH_MAX_MOVES =
        RESYNTH_MAX_NEW_HARMONICS + RESYNTH_NOISE_BANDS + 2 * RESYNTH_MAX_ACCOMPANYING
};

/// A band of bins on its way to a new place.
typedef struct {
    int32_t first, end;
    uint32_t phase, step; ///< Added to those of its bins
    uint32_t detune_phase, detune_step;
    float chirp, gain;
} resynth_move;

/// One voice.
typedef struct {
    resynth_move moves[RESYNTH_MAX_MOVES];
    uint32_t count; ///< If it is not 0, these sound in place of the voice's shift

    uint16_t sources[RESYNTH_MAX_NEW_HARMONICS];  ///< The input's harmonic for each new one
    float corrections[RESYNTH_MAX_NEW_HARMONICS]; ///< Of their levels, by the formant model
    uint32_t source_count;                        ///< 0 unless the previous frame was voiced
    uint32_t phase, detune_phase;                 ///< Of the new fundamental
    float ratio;                                  ///< Of that to the old one, in the previous frame
    uint32_t noise_detune_phase;
} resynth_remap;

static inline void resynth_remap_reset(resynth_remap *self)
{
    self->count = self->source_count = self->detune_phase = self->noise_detune_phase = 0;
}

typedef struct {
    const resynth_envelope *envelope;
    const resynth_targets *targets;
    const resynth_shift *shift; ///< The same voice's, which has sounded until now if this has not
    float formant_ratio;
    uint32_t voice;
    uint32_t most_bins; ///< For all moves together
} resynth_remap_request;

/// Moves on by a hop. Returns false, and leaves no moves, if the frame does not suit this method.
bool resynth_remap_step(resynth_remap *self, const resynth_remap_request *request,
                        const resynth_context *context);

#endif
