// A part is the main voice or one harmony. It decides where each peak goes, with what phase and how
// loud.
#ifndef WARPFX_PLUGINS_RESYNTH_PART_H
#define WARPFX_PLUGINS_RESYNTH_PART_H

#include "plugins/resynth/settings.h"
#include "plugins/resynth/spectrum.h"

enum {
    RESYNTH_DETUNE_UNITS = 1024 ///< From the centre to the outermost voice
};

/// Once the main voice leaves frequencies alone, it takes this long to be in phase with the input.
#define RESYNTH_REST_SECONDS 0.8F

/// What a part makes of one peak.
typedef struct {
    uint32_t phase, step;               ///< Added to those of its bins
    uint32_t detune_phase, detune_step; ///< What one unit of a unison voice's detune adds to them
    float frequency;                    ///< The new one
    float glide;                        ///< Added to the peak's
    float gain;

    float multiple;   ///< Of its note's fundamental
    float retuning;   ///< The ratio that snap and stretch add
    int16_t semitone; ///< The note of the scale that it snaps to, counted from the key
    uint16_t trust;   ///< For so many hops it keeps these, should it seem to be another multiple
} resynth_track;

typedef struct {
    resynth_track *tracks, *earlier; ///< One for each peak of this frame, and of the last
    bool is_sounding;                ///< If not, the tracks mean nothing
    bool was_sounding;               ///< The same for the earlier ones
} resynth_part;

/// Everything that the parts share in one frame.
typedef struct {
    const resynth_spectrum *spectrum;
    const resynth_settings *settings;
    const resynth_layout *layout;
} resynth_scene;

/// False if memory is short; free it all the same.
bool resynth_part_allocate(resynth_part *self, uint32_t max_peaks);
void resynth_part_free(resynth_part *self);

/// A part that was not sounding starts in phase with the input.
void resynth_part_step(resynth_part *self, const resynth_scene *scene, uint32_t number);

#endif
