// The search is written once, for a group of threads that works on one signal in one block. This
// file says what a group is on each kind of processor.
//
// The block is cut into up to 64 lanes, each a run of consecutive samples; row r is the r-th sample
// of every lane. On a device each lane has a thread. On the CPU the group is one thread, and takes
// a vector of lanes at a time. Either way a sum runs down each lane and then across the lanes, in
// the same order, so it has the same bits.
//
// A GROUP_STEP is work that every thread calls, and whose results all see after a group_sync().
// No step has one of those: search_math.h puts them between the steps.
//
// Samples and errors are floats, since the search only compares: the writer finds the true
// residual. What leads to a predictor's coefficients is "wide", in doubles.
#ifndef WARPFX_FLAC_SEARCH_GROUP_H
#define WARPFX_FLAC_SEARCH_GROUP_H

#include "flac/search/layout.h"

enum {
    FLAC_LEAST_LANES = 16, ///< The floats of the widest vector
    FLAC_MAX_ROWS = FLAC_MAX_BLOCK / FLAC_LANES
};

/// A thread's view of its group and of the block.
typedef struct {
    int32_t thread;
    int32_t length;
    int32_t lanes;
    int32_t rows; ///< Of the longest lanes; the others are one short
} flac_group;

/// Lanes are no shorter than a predictor, where the block allows. Only reweighting gains by having
/// them that short.
GPU_INLINE flac_group flac_group_for(const flac_job *job, int32_t thread, int32_t length)
{
    const int32_t least_rows =
        job->level.reweightings > 0 ? job->level.max_order : FLAC_DEVICE_ORDER;
    flac_group group;
    group.thread = thread;
    group.length = length;
    group.lanes = FLAC_LEAST_LANES;
    while (group.lanes < FLAC_LANES && length >= 2 * group.lanes * least_rows) {
        group.lanes *= 2;
    }
    group.rows = (length + group.lanes - 1) / group.lanes;
    return group;
}

GPU_INLINE int32_t flac_lane_order(flac_group group)
{
    return 31 - leading_zeros((uint32_t)group.lanes);
}

/// Every boundary between Rice partitions is the start of a lane.
GPU_INLINE int32_t flac_lane_start(flac_group group, int32_t lane)
{
    return (lane * group.length) >> flac_lane_order(group);
}

#ifdef GPU_DEVICE_CODE

/// One value for each lane that a thread has in hand.
typedef float lane_values;
typedef double wide_values;

#define GROUP_STEP GPU_OUTLINE
#define GROUP_THREAD(group) (group).thread
#define GROUP_THREADS FLAC_LANES
#define GROUP_LANES_IN_HAND 1
#define GROUP_WIDE_IN_HAND 1
#define GROUP_ROWS_IN_HAND 1 ///< Few enough for registers, or else all
#define group_sync gpu_barrier
#define group_keep_in_memory(array)

#define lanes_splat(x) ((float)(x))
#define lanes_load(from) (*(from))
#define lanes_store(to, x) (*(to) = (x))
#define lanes_abs fabsf
#define lanes_min fminf
#define lanes_max fmaxf
#define lanes_keep_if_below(x, a, b) ((a) < (b) ? (x) : 0.0F)
#define lanes_widen(x, part) ((double)(x))

#define wide_splat(x) ((double)(x))
#define wide_first(x) (x)
#define wide_load lanes_load
#define wide_store lanes_store
#define wide_abs fabs
#define wide_max fmax
#define wide_mul_add fma

/// A gap after every 64 samples spreads a row's samples over the memory's banks.
typedef struct {
    float slots[(FLAC_MAX_ORDER + FLAC_MAX_BLOCK) / 64 * 65 + 64];
} flac_signal;

GPU_INLINE int32_t flac_signal_slot(int32_t position)
{
    return position + FLAC_MAX_ORDER + ((position + FLAC_MAX_ORDER) >> 6);
}

GPU_INLINE float flac_sample(const GPU_LOCAL flac_signal *signal, flac_group group, int32_t lane,
                             int32_t row)
{
    return signal->slots[flac_signal_slot(flac_lane_start(group, lane) + row)];
}

#define flac_row flac_sample

#else

#include "common/simd/vector.h"

typedef simd_f32 lane_values;
typedef simd_f64 wide_values;

#define GROUP_STEP __attribute__((unused, noinline)) static
#define GROUP_THREAD(group) ((void)(group), 0)
#define GROUP_THREADS 1
#define GROUP_LANES_IN_HAND SIMD_LANES
#define GROUP_WIDE_IN_HAND SIMD_LANES_F64
#define GROUP_ROWS_IN_HAND FLAC_MAX_ROWS
#define group_sync() ((void)0)

/// Stops GCC from holding an array in registers, and spilling the sums that need them.
#define group_keep_in_memory(array) __asm__("" : : "r"(array) : "memory")

#define lanes_splat(x) simd_splat((float)(x))
#define lanes_load simd_load
#define lanes_store simd_store
#define lanes_abs simd_abs
#define lanes_min simd_min
#define lanes_max simd_max
#define lanes_keep_if_below(x, a, b) ((simd_f32)((simd_i32)(x) & ((a) < (b))))
#define lanes_widen simd_widen

#define wide_splat(x) simd_splat_f64((double)(x))
#define wide_first(x) (x)[0]
#define wide_load simd_load_f64
#define wide_store simd_store_f64
#define wide_abs simd_abs_f64
#define wide_max simd_max_f64
#define wide_mul_add simd_mul_add_f64

/// Negative rows reach back into the lane before, and are zero before the block.
typedef struct {
    _Alignas(SIMD_BYTES) float rows[FLAC_MAX_ORDER + FLAC_MAX_ROWS + 1]
                                   [FLAC_LANES]; // a load may overrun
} flac_signal;

#define flac_sample(signal, group, lane, row)                                                      \
    ((void)(group), (signal)->rows[FLAC_MAX_ORDER + (row)][lane])
#define flac_row(signal, group, lane, row)                                                         \
    ((void)(group), simd_load((signal)->rows[FLAC_MAX_ORDER + (row)] + (lane)))

#endif

/// How many wide_values hold the lanes in hand.
#define GROUP_WIDE_PARTS (GROUP_LANES_IN_HAND / GROUP_WIDE_IN_HAND)

// NOLINTBEGIN(bugprone-macro-parentheses): the second argument is a name to declare

/// Shares out items among the threads, `in_hand` at a time; `item` is the first of those.
#define GROUP_FOR_SOME(group, item, count, in_hand)                                                \
    for (int32_t item = GROUP_THREAD(group); item < (count); item += GROUP_THREADS * (in_hand))

// NOLINTEND(bugprone-macro-parentheses)

#define GROUP_FOR_EACH(group, item, count) GROUP_FOR_SOME (group, item, count, 1)
#define GROUP_FOR_LANES(group, lane)                                                               \
    GROUP_FOR_SOME (group, lane, (group).lanes, GROUP_LANES_IN_HAND)

/// Whether this is the thread that makes the decisions.
#define group_leads(group) (GROUP_THREAD(group) == 0)

#endif
