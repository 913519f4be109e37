// The engine's clock, and how each precision spends its latency. With figures at 48 kHz:
//
//   tier          a signal at rate / 2^tier, in the octave tree of multirate/octave_tree.h
//   tick          one sample of the tree's last tier (64 frames); gains are set once a tick
//   step          the 4 or 8 ticks that make up one job
//   half length   the time from a symmetric filter's centre to its end, and so its delay
//
//   latency = a step to gather input + a step for the job + the lookahead + the interpolation
#ifndef WARPFX_PLUGINS_BANK_DESIGN_TIMING_H
#define WARPFX_PLUGINS_BANK_DESIGN_TIMING_H

#include "plugins/bank/job/format.h"
#include "plugins/bank/ports.h"

typedef struct {
    double rate;
    uint32_t last_tier;                       ///< Of the tree; only meters need go below `depth`
    uint32_t depth;                           ///< The lowest tier that holds bands
    uint32_t tick_frames, ticks, step_frames; ///< Powers of two; `ticks` make a step
    uint32_t span_steps;           ///< That a filter at rest may do at once; a power of two
    double half_seconds;           ///< The most that a band's filter may have
    double least_beta;             ///< The Kaiser beta of a filter that wants to be longer
    uint32_t lookahead_frames;     ///< From the end of a job's audio to the newest input
    uint32_t interpolation_frames; ///< The delay of the interpolation tree
    uint32_t latency_frames;
} bank_timing;

bank_timing bank_timing_for(double rate, bank_precision precision);

/// The first frame of the job that is built when the input has reached `now`.
static inline uint32_t bank_job_start(const bank_timing *timing, uint32_t now)
{
    return now - timing->lookahead_frames - timing->step_frames;
}

static inline double bank_tier_rate(const bank_timing *timing, uint32_t tier)
{
    return timing->rate / (1U << tier);
}

#endif
