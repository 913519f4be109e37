// The gains of each job. While dynamics are on, their bands carry the sliders as well:
//
//   out = dry * in + (1 - fade) * sum of (slider - 1) * third
//                  + fade * wet * sum of (slider * gain - 1) * band
//
// so flat sliders leave the input exactly as it is. A vocoder's bands stand alone, with no "- 1".
// All of it is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_GAINS_H
#define WARPFX_PLUGINS_BANK_GAINS_H

#include "plugins/bank/schedule.h"

/// What one job hands to the next.
typedef struct {
    bank_dynamics dynamics; ///< In use, which may lag behind the settings
    uint32_t fade_ticks;
    bank_law law;
    bank_envelopes envelopes;
    bank_gains latest;
} gain_state;

void gains_reset(gain_state *state, const bank_settings *settings);

/// Writes the gains, the law and the envelopes of the job that starts at `tick`, whose `ticks` must
/// be set. Returns whether any fixed gain is other than 0.
bool gains_plan(gain_state *state, const bank_schedule *schedule, uint32_t tick, bank_job *job);

#endif
