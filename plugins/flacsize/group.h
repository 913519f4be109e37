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
// Samples are doubles. These hold a prediction from any 33-bit samples exactly, so one loop
// serves every depth.
#ifndef WARPFX_PLUGINS_FLACSIZE_GROUP_H
#define WARPFX_PLUGINS_FLACSIZE_GROUP_H

#include "plugins/flacsize/layout.h"

enum {
    FLAC_STRIP = 8, ///< The lanes of the widest vector; a block has a whole number of strips
    FLAC_MAX_ROWS = FLAC_MAX_BLOCK / FLAC_LANES
};

/// A thread's view of its group and of the block.
typedef struct {
    int32_t thread;
    int32_t length;
    int32_t lanes;
    int32_t rows; ///< Of the longest lanes; the others are one short
} flac_group;

GPU_INLINE flac_group flac_group_for(int32_t thread, int32_t length)
{
    flac_group group;
    group.thread = thread;
    group.length = length;
    group.lanes = FLAC_STRIP;
    while (group.lanes < FLAC_LANES && length >= 2 * group.lanes * FLAC_MAX_ORDER) {
        group.lanes *= 2; // lanes stay as long as a predictor, where the block allows
    }
    group.rows = (length + group.lanes - 1) / group.lanes;
    return group;
}

/// Every boundary between Rice partitions is the start of a lane.
GPU_INLINE int32_t flac_lane_start(flac_group group, int32_t lane)
{
    return (lane * group.length) >> (31 - leading_zeros((uint32_t)group.lanes));
}

#ifdef GPU_DEVICE_CODE

/// One value for each lane that a thread has in hand.
typedef double lane_values;

#define GROUP_STEP GPU_OUTLINE
#define GROUP_THREAD(group) (group).thread
#define GROUP_THREADS FLAC_LANES
#define GROUP_LANES_IN_HAND 1
#define GROUP_ROWS_IN_HAND 1 ///< Few enough for registers, or else all
#define group_sync gpu_barrier
#define group_keep_in_memory(array)

#define lanes_splat(x) ((double)(x))
#define lanes_count_from(first) ((double)(first))
#define lanes_first(x) (x)
#define lanes_to_bits(x) ((int64_t)double_bits(x))
#define lanes_from_bits double_from_bits
#define lanes_load(from) (*(from))
#define lanes_store(to, x) (*(to) = (x))
#define lanes_abs fabs
#define lanes_min(a, b) ((a) < (b) ? (a) : (b))
#define lanes_max(a, b) ((a) > (b) ? (a) : (b))
#define lanes_mul_add fma
#define lanes_keep_if_below(x, a, b) ((a) < (b) ? (x) : 0.0)

enum {
    FLAC_SIGNAL_SLOTS = (FLAC_MAX_ORDER + FLAC_MAX_BLOCK) / 64 * 65 + 64
};

/// Doubles would not fit into a group's memory, so a sample is 2 * upper + odd.
typedef struct {
    int32_t upper[FLAC_SIGNAL_SLOTS];
    uint8_t odd[FLAC_SIGNAL_SLOTS];
    double scale; ///< Drops the wasted bits
} flac_signal;

/// A gap after every 64 samples puts a row's samples into different memory banks.
GPU_INLINE int32_t flac_signal_slot(int32_t position)
{
    return position + FLAC_MAX_ORDER + ((position + FLAC_MAX_ORDER) >> 6);
}

GPU_INLINE double flac_sample(const GPU_LOCAL flac_signal *signal, flac_group group, int32_t lane,
                              int32_t row)
{
    const int32_t slot = flac_signal_slot(flac_lane_start(group, lane) + row);
    return fma((double)signal->upper[slot], 2.0, signal->odd[slot] ? 1.0 : 0.0) * signal->scale;
}

#define flac_row flac_sample

#else

#include "common/simd/vector.h"

typedef simd_f64 lane_values;

#define GROUP_STEP __attribute__((unused, noinline)) static
#define GROUP_THREAD(group) ((void)(group), 0)
#define GROUP_THREADS 1
#define GROUP_LANES_IN_HAND SIMD_LANES_F64
#define GROUP_ROWS_IN_HAND FLAC_MAX_ROWS
#define group_sync() ((void)0)

/// Stops GCC from holding an array in registers, and spilling the sums that need them.
#define group_keep_in_memory(array) __asm__("" : : "r"(array) : "memory")

#define lanes_splat(x) simd_splat_f64((double)(x))
#define lanes_count_from(first)                                                                    \
    (simd_load_f64((const double[]){0, 1, 2, 3, 4, 5, 6, 7}) + (double)(first))
#define lanes_first(x) (x)[0]
#define lanes_to_bits(x) ((simd_i64)(x))
#define lanes_from_bits(x) ((simd_f64)(x))
#define lanes_load simd_load_f64
#define lanes_store simd_store_f64
#define lanes_abs simd_abs_f64
#define lanes_min simd_min_f64
#define lanes_max simd_max_f64
#define lanes_mul_add simd_mul_add_f64
#define lanes_keep_if_below(x, a, b) ((simd_f64)((simd_i64)(x) & ((a) < (b))))

/// Each strip starts with the rows that precede its lanes.
typedef struct {
    _Alignas(64) double strips[FLAC_LANES / FLAC_STRIP][FLAC_MAX_ORDER + FLAC_MAX_ROWS][FLAC_STRIP];
} flac_signal;

/// Negative rows reach back into the lane before, and are zero before the block.
GPU_INLINE const double *flac_sample_address(const flac_signal *signal, flac_group group,
                                             int32_t lane, int32_t row)
{
    (void)group;
    const uint32_t index = (uint32_t)lane;
    return &signal->strips[index / FLAC_STRIP][FLAC_MAX_ORDER + row][index % FLAC_STRIP];
}

#define flac_sample(...) (*flac_sample_address(__VA_ARGS__))
#define flac_row(...) simd_load_f64(flac_sample_address(__VA_ARGS__))

#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the second argument is a name to declare

/// Shares out items among the threads.
#define GROUP_FOR_EACH(group, item, count)                                                         \
    for (int32_t item = GROUP_THREAD(group); item < (count); item += GROUP_THREADS)

/// The same for lanes, or other items that vectors work on: `lane` is the first of those in hand.
#define GROUP_FOR_LANES(group, lane, count)                                                        \
    for (int32_t lane = GROUP_THREAD(group); lane < (count);                                       \
         lane += GROUP_THREADS * GROUP_LANES_IN_HAND)

// NOLINTEND(bugprone-macro-parentheses)

/// Whether this is the thread that makes the decisions.
#define group_leads(group) (GROUP_THREAD(group) == 0)

/// The largest power of two up to x, for x > 0.
GPU_INLINE lane_values lanes_leading_bit(lane_values x)
{
    return lanes_from_bits(lanes_to_bits(x) & (int64_t)0x7FF << 52);
}

/// 1 / x, for a power of two.
GPU_INLINE lane_values lanes_invert_power(lane_values x)
{
    return lanes_from_bits(((int64_t)(2 * 1023) << 52) - lanes_to_bits(x));
}

/// Puts the exponent into the low bits of 2^52.
GPU_INLINE lane_values lanes_log2_of_power(lane_values x)
{
    return lanes_from_bits(lanes_to_bits(x) >> 52 | (int64_t)(1023 + 52) << 52) - (0x1p52 + 1023);
}

/// Rounds to the nearest whole number, below 2^51.
#define ROUND_EXACTLY(x) ((x) + 0x1.8p52 - 0x1.8p52)

#endif
