// The engine's clock, and how each precision spends its latency:
//
//   latency = a step to gather input + a step for the job + the lookahead + the way back up
//
// Level k of the octave tree runs at rate / 2^k. Gains change once a tick, which is one sample of
// the lowest level: 531 to 1,060 ticks a second, whatever the sample rate.
#ifndef WARPFX_PLUGINS_BANK_TIMING_H
#define WARPFX_PLUGINS_BANK_TIMING_H

#include "plugins/bank/job.h"
#include "plugins/bank/ports.h"

typedef struct {
    double rate;
    uint32_t last_level; ///< Of the tree; only meters need go below `depth`
    uint32_t depth;      ///< The lowest level that holds bands
    uint32_t tick_frames, ticks, step_frames;
    double reach_seconds;      ///< The most that a band's filter may look ahead
    double least_beta;         ///< The Kaiser beta of a filter that wants more reach than that
    uint32_t lookahead_frames; ///< From the end of a job's audio to the newest input
    uint32_t rise_frames;      ///< The delay of the way back up
    uint32_t latency_frames;
} bank_timing;

bank_timing bank_timing_for(double rate, bank_precision precision);

static inline double bank_level_rate(const bank_timing *timing, uint32_t level)
{
    return timing->rate / (1U << level);
}

#endif
