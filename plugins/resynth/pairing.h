// An adaptive hop: steady sound needs only every second frame.
//
// While the controls rest, hops go in pairs. If the first one's frame is steady, it sounds for
// both: its job holds it for a hop before it fades out, so the latency stays. The second hop then
// needs no analysis and no job. Pairs are fixed beforehand, so that threads can analyse all first
// hops at once.
#ifndef WARPFX_PLUGINS_RESYNTH_PAIRING_H
#define WARPFX_PLUGINS_RESYNTH_PAIRING_H

#include "plugins/resynth/analysis/noisiness.h"

typedef enum {
    RESYNTH_UNPAIRED,
    RESYNTH_FIRST_OF_PAIR,
    RESYNTH_SECOND_OF_PAIR
} resynth_pairing;

/// Whether a frame with these peaks sounds as well for two hops as for one.
bool resynth_is_steady(const resynth_peaks *peaks, const resynth_noisiness *noisiness,
                       const resynth_sizes *sizes);

#endif
