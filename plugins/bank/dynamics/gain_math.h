// A feed-forward compressor or expander for one band: a gain computer with a soft knee, then a
// branching one-pole envelope follower (Giannoulis, Massberg and Reiss, "Digital dynamic range
// compressor design", 2012). The CPU and the kernel share it. Each formula is continuous, so a
// difference in rounding between back ends stays as small as it began.
#ifndef WARPFX_PLUGINS_BANK_DYNAMICS_GAIN_MATH_H
#define WARPFX_PLUGINS_BANK_DYNAMICS_GAIN_MATH_H

#include "common/dsp/fast_log.h"
#include "plugins/bank/dynamics/format.h"

#define BANK_KNEE_DB 4.0F     // Wide enough that a band near the threshold doesn't flutter
#define BANK_MOST_POWER 1e30F // Far beyond any threshold, and finite

GPU_INLINE float bank_relative_power(const GPU_GLOBAL bank_reference *reference, size_t channel,
                                     size_t band, float power)
{
    const float relative = power * reference->scale[channel][band] + reference->offset[band];
    return relative > 0 ? (relative < BANK_MOST_POWER ? relative : BANK_MOST_POWER) : 0;
}

/// The static curve: how far a band with this power is turned down.
GPU_INLINE float bank_cut_db(const bank_gain_computer computer, int32_t band, float power)
{
    const float threshold_db = computer.threshold_db + computer.tilt_db * (float)band;
    const float beyond_db =
        computer.side * (fast_power_to_db(power + BANK_NO_POWER) - threshold_db);
    const float into_knee = beyond_db > -BANK_KNEE_DB / 2 ? beyond_db + BANK_KNEE_DB / 2 : 0;
    const float rounded_db = into_knee * into_knee * (0.5F / BANK_KNEE_DB);
    const float cut_db = computer.slope * (into_knee < BANK_KNEE_DB ? rounded_db : beyond_db);
    return cut_db < computer.range_db ? cut_db : computer.range_db;
}

/// The gain that a band heads for, from its power in its own channel and in the other. The link
/// blends cuts: in a blend of powers, the louder channel would rule from the first few percent on.
GPU_INLINE float bank_target_gain(const bank_gain_computer computer, int32_t band, float own,
                                  float other)
{
    const float linked_db = bank_cut_db(computer, band, other > own ? other : own);
    return fast_cut_to_gain(lerp(linked_db, bank_cut_db(computer, band, own), 1 - computer.link));
}

/// Moves an envelope on by a tick. The gain follows the follower, which rounds off its corners.
GPU_INLINE void bank_follow(const bank_gain_computer computer, float target, float *follower,
                            float *gain)
{
    *follower = lerp(*follower, target, target > *follower ? computer.rising : computer.falling);
    *gain = lerp(*gain, *follower, computer.smoothing);
}

#endif
