// Writes a part's peaks into the job, as oscillators.
#ifndef WARPFX_PLUGINS_RESYNTH_EMIT_H
#define WARPFX_PLUGINS_RESYNTH_EMIT_H

#include "plugins/resynth/attacks.h"
#include "plugins/resynth/oscillator_math.h"
#include "plugins/resynth/part.h"

/// Both return the end of what they wrote, which is at most an oscillator for each bin.
resynth_oscillator *resynth_emit_peaks(resynth_oscillator *to, const resynth_scene *scene,
                                       const resynth_part *part, uint32_t number);
resynth_oscillator *resynth_emit_attacks(resynth_oscillator *to, const resynth_attacks *attacks,
                                         const resynth_scene *scene, const resynth_part *part,
                                         uint32_t number);

#endif
