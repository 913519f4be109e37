// A host paced at real time, as a sound card paces one: 128 frames at 48 kHz.
#ifndef WARPFX_TESTS_SUPPORT_LIVE_H
#define WARPFX_TESTS_SUPPORT_LIVE_H

#include "tests/support/rig.h"

enum {
    LIVE_RATE = 48000,
    LIVE_BLOCK = 128,
    LIVE_PERIOD_NS = 2666667
};

typedef struct {
    rig **plugins; ///< Dealt out among the threads in runs
    uint32_t plugin_count, thread_count;
    const audio *input; ///< Played in a loop, from another place for each plugin
    double warm_up_seconds, seconds;
    bool offline; ///< No pacing
} live_run;

/// A block's time is what one thread takes for all of its plugins.
typedef struct {
    double median_us, p999_us, worst_us;
    uint32_t blocks, late_blocks;
    double host_load;    ///< The time in run(), as a part of the audio's duration
    double session_load; ///< The CPU time of all other threads, likewise
    double gpu_share;    ///< The mean over plugins and blocks
    uint32_t switches;   ///< Of a plugin's active back end
} live_result;

live_result live_play(const live_run *run);

#endif
