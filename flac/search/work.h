// A group's memory while it searches one subframe.
#ifndef WARPFX_FLAC_SEARCH_WORK_H
#define WARPFX_FLAC_SEARCH_WORK_H

#include "flac/search/group.h"

/// More bits than any predictor is estimated to take.
#define FLAC_NO_ESTIMATE 0x1p60

enum {
    FLAC_LAGS = FLAC_MAX_ORDER + 1,
    FLAC_SHIFTS = FLAC_MAX_SHIFT + 1,
    FLAC_WINDOWS = 6,
    FLAC_LANE_SUMS = 13, ///< Sums that one pass keeps for each lane; all stay in registers
    FLAC_STRIP = 8       ///< Partial sums on the way across the lanes: the widest vector's doubles
};

/// A tree of Rice partitions, numbered as a heap: node 1 is the block, and the lanes are leaves.
typedef struct {
    float sums[2 * FLAC_LANES]; ///< Of |residual|
    int32_t bits[2 * FLAC_LANES];
    int32_t parameters[2 * FLAC_LANES];
} flac_partitions;

/// One way from a least-squares solution to whole coefficients.
typedef struct {
    int32_t shift;
    uint32_t flips; ///< Bit i rounds unknown i away from its nearest value
} flac_rounding;

/// What is known of the latest least squares, beside its factors in the matrix.
typedef struct {
    int32_t order;                  ///< 0 if there is no solution
    int32_t is_reduced;             ///< The unknowns weigh the basis, and not single taps
    double error;                   ///< Weighted, and before rounding
    double total_weight;            ///< Of all samples
    double shift_bits[FLAC_SHIFTS]; ///< Each shift's estimate, until it has had its trial
    double most_bits;               ///< A shift with a larger estimate gets no trial
    flac_rounding tried, kept;
} flac_solution;

#ifndef GPU_DEVICE_CODE
typedef struct {
    int32_t length, lanes; ///< Of the block that it is for; 0 at first
    float slope;
    lane_values strips[FLAC_LANES / SIMD_LANES][FLAC_MAX_ORDER + FLAC_MAX_ROWS];
} flac_kept_window;
#endif

typedef struct {
#ifndef GPU_DEVICE_CODE
    flac_kept_window windows[FLAC_WINDOWS];
#endif
    flac_signal signal;
    union { // in use one after the other
        double lane_sums[FLAC_LANE_SUMS][FLAC_LANES];
        struct {
            double matrix[FLAC_LAGS][FLAC_LAGS];
            uint32_t basis[FLAC_MAX_ORDER][FLAC_MAX_ORDER]; ///< Signed, but free to wrap around
        } solving;
    } as;
    flac_partitions partitions;
    double lane_weights[FLAC_LANES];   ///< In an autocorrelation
    double weight_steps[FLAC_LANES];   ///< From the lane before
    float lane_starts[FLAC_LANES + 2]; ///< Then the block's end
    double totals[FLAC_LAGS];          ///< Sums over all lanes
    flac_analysis analysis;
    flac_subframe candidate; ///< A predictor on trial; of type FLAC_VERBATIM if there is none
    flac_solution solution;
    int32_t improved; ///< The latest candidate became the best
} flac_work;

GPU_INLINE double flac_sum_strip(const double *x)
{
    return ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7]));
}

/// Adds up one value of each lane: the strips first, then the lanes of a strip.
GPU_INLINE double flac_sum_lanes(const GPU_LOCAL double *values, int32_t lanes)
{
    double sums[FLAC_STRIP] = {0};
    for (int32_t strip = 0; strip < lanes; strip += FLAC_STRIP) {
        GPU_UNROLL
        for (int32_t i = 0; i < FLAC_STRIP; i++) {
            sums[i] += values[strip + i];
        }
    }
    return flac_sum_strip(sums);
}

/// Adds up the first `count` lane sums into the totals, from `first_total` on.
GROUP_STEP void flac_total_lane_sums(GPU_LOCAL flac_work *work, flac_group group, int32_t count,
                                     int32_t first_total)
{
    GROUP_FOR_EACH (group, i, count) {
        work->totals[first_total + i] = flac_sum_lanes(work->as.lane_sums[i], group.lanes);
    }
}

#endif
