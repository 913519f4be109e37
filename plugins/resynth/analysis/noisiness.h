// How much a sound is like steady noise, such as rain. The valleys between the peaks of Gaussian
// noise hold 3% of the power, and those of music under 1.6%.
#ifndef WARPFX_PLUGINS_RESYNTH_ANALYSIS_NOISINESS_H
#define WARPFX_PLUGINS_RESYNTH_ANALYSIS_NOISINESS_H

#include "common/util.h"
#include "plugins/resynth/analysis/spectrum.h"

typedef struct {
    float valley_power, total_power; ///< Running sums
    float amount;                    ///< From 0 to 1
} resynth_noisiness;

static inline resynth_noisiness resynth_find_noisiness(const resynth_peaks *peaks,
                                                       const resynth_noisiness *previous,
                                                       const resynth_sizes *sizes)
{
    const float seconds = 0.4F, of_music = 0.019F, of_noise = 0.024F;
    const float kept = peaks->count > 0 ? resynth_hop_decay(sizes, seconds) : 0;
    simd_quad valleys = {0};
    for (size_t i = 0; i + 4 <= peaks->count; i += 4) {
        valleys += quad_load(peaks->valley_power + i);
    }
    resynth_noisiness self = {kept * previous->valley_power + quad_sum(valleys),
                              kept * previous->total_power + peaks->total_power};
    const float share = self.valley_power / (self.total_power + RESYNTH_SILENT_POWER);
    self.amount = CLAMP((share - of_music) / (of_noise - of_music), 0, 1);
    return self;
}

#endif
