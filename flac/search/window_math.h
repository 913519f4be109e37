// libFLAC's subdivided Tukey windows: the whole block, each half and each third. Their flanks are a
// polynomial that is as close to the raised cosine as a float can be.
#ifndef WARPFX_FLAC_SEARCH_WINDOW_MATH_H
#define WARPFX_FLAC_SEARCH_WINDOW_MATH_H

#include "flac/search/residual_math.h"

enum {
    FLAC_NO_WINDOW = FLAC_WINDOWS ///< Only for lanes of equal length
};

/// 0 at `reach` from its centre and beyond, and 1 from 1 / `slope` further in.
typedef struct {
    int32_t number;
    float centre;
    float reach;
    float slope;
} flac_window;

GPU_INLINE flac_window flac_window_at(const flac_job *job, flac_group group, int32_t number)
{
    const int32_t parts = number == 0 || number == FLAC_NO_WINDOW ? 1 : number < 3 ? 2 : 3;
    const int32_t part = parts == 1 ? 0 : number - (parts == 2 ? 1 : 3);
    const int32_t first = part * group.length / parts;
    const int32_t length = parts == 1 ? group.length : group.length / parts / 2 * 2;
    const int32_t taper = group.length / (4 * job->level.window_parts) - 1;
    flac_window window;
    window.number = number;
    window.reach = 0.5F * (float)(length - 1);
    window.centre = (float)first + window.reach;
    window.slope = (float)(1.0 / (taper > 1 ? taper : 1)); // OpenCL divides only doubles exactly
    return window;
}

/// Whether a sample of the lanes in hand lies inside.
GPU_INLINE int32_t flac_window_reaches(flac_window window, flac_group group, int32_t lane)
{
    return (float)flac_lane_start(group, lane + GROUP_LANES_IN_HAND) >
               window.centre - window.reach &&
           (float)flac_lane_start(group, lane) <= window.centre + window.reach;
}

/// (1 + sin(pi s)) / 2 for |s| <= 1 / 2: a cubic that ends at exactly 0 and 1, and a least-squares
/// fit of what that misses.
GPU_INLINE lane_values flac_flank(lane_values s)
{
    const lane_values square = s * s;
    const lane_values inside = 0.25F - square;
    const lane_values fit = 1.1327404F + square * (square * 0.038391751F - 0.27971465F);
    return 0.5F + s * (1.5F - 2.0F * square + inside * inside * fit);
}

/// Also 0 past a lane's end.
GPU_INLINE lane_values flac_window_height(const GPU_LOCAL flac_work *work, flac_window window,
                                          int32_t lane, int32_t row)
{
    const lane_values position = lanes_load(work->lane_starts + lane) + (float)row;
    const lane_values rise = (window.reach - lanes_abs(position - window.centre)) * window.slope;
    const lane_values s = lanes_min(lanes_max(rise, lanes_splat(0)), lanes_splat(1)) - 0.5F;
    return lanes_keep_if_below(flac_flank(s), position, lanes_load(work->lane_starts + lane + 1));
}

#ifdef GPU_DEVICE_CODE

#define flac_keep_window(work, group, window)
#define flac_window_row flac_window_height

#else

/// The CPU keeps each window's heights, since the next block will mostly have the same length.
static inline void flac_keep_window(flac_work *work, flac_group group, flac_window window)
{
    flac_kept_window *kept = &work->windows[window.number];
    if (window.number == FLAC_NO_WINDOW ||
        (kept->length == group.length && kept->lanes == group.lanes &&
         kept->slope == window.slope)) {
        return;
    }
    kept->length = group.length;
    kept->lanes = group.lanes;
    kept->slope = window.slope;
    GROUP_FOR_LANES (group, lane) {
        for (int32_t row = -FLAC_MAX_ORDER; row < group.rows; row++) {
            kept->strips[lane / SIMD_LANES][FLAC_MAX_ORDER + row] =
                flac_window_height(work, window, lane, row);
        }
    }
}

static inline lane_values flac_window_row(const flac_work *work, flac_window window, int32_t lane,
                                          int32_t row)
{
    return work->windows[window.number].strips[(uint32_t)lane / SIMD_LANES][FLAC_MAX_ORDER + row];
}

#endif

#endif
