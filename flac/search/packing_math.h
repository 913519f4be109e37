// A device's last stage: the true residual of a subframe, and its Rice codes, as the writer
// (flac/bitstream/writer_simd.c) would make them. Each thread counts the bits of its lane, and then
// writes them at the sum of the counts before it. Where the writer would depart from the plan, the
// subframe is left to it.
#ifndef WARPFX_FLAC_SEARCH_PACKING_MATH_H
#define WARPFX_FLAC_SEARCH_PACKING_MATH_H

#include "flac/search/group.h"

enum {
    FLAC_PACKED_WORDS = FLAC_PACKED_BLOCK * FLAC_PACKED_BITS / 32,
    FLAC_LONGEST_QUOTIENT = 1 << 16 ///< A lane's sum of these can't overflow
};

typedef struct {
    flac_subframe subframe;
    int32_t samples[FLAC_PACKED_BLOCK / 64 * 65]; ///< Then, after the warm-up, zigzag residuals
    uint32_t words[FLAC_PACKED_WORDS];
    uint32_t quotients[FLAC_LANES];
    int32_t starts[FLAC_LANES + 1]; ///< Of each lane's bits
    uint32_t is_left;               ///< To the writer
} flac_packing;

/// The gaps spread the lanes over the memory's banks.
GPU_INLINE int32_t flac_packing_slot(int32_t position)
{
    return position + (position >> 6);
}

// NOLINTBEGIN(clang-analyzer-core.*): it can't see what the group's other threads have set

GROUP_STEP int32_t flac_zigzag_at(GPU_LOCAL flac_packing *work, int32_t position)
{
    const GPU_LOCAL flac_subframe *subframe = &work->subframe;
    int64_t sum = 0;
    for (int32_t k = 0; k < subframe->order; k++) {
        sum +=
            (int64_t)subframe->coefficients[k] * work->samples[flac_packing_slot(position - 1 - k)];
    }
    const int64_t residual = work->samples[flac_packing_slot(position)] - (sum >> subframe->shift);
    const uint64_t zigzag = (uint64_t)residual << 1 ^ (uint64_t)(residual >> 63);
    if (zigzag >> 31 != 0) {
        gpu_atomic_or(&work->is_left, 1U);
    }
    return (int32_t)(zigzag & 0x7FFFFFFF);
}

/// In place, from the end.
GPU_INLINE void flac_find_zigzags(GPU_LOCAL flac_packing *work, flac_group group)
{
    for (int32_t first = (group.length - 1) / FLAC_LANES * FLAC_LANES; first >= 0;
         first -= FLAC_LANES) {
        const int32_t position = first + group.thread;
        const int32_t is_predicted = position >= work->subframe.order && position < group.length;
        const int32_t zigzag = is_predicted ? flac_zigzag_at(work, position) : 0;
        group_sync();
        if (is_predicted) {
            work->samples[flac_packing_slot(position)] = zigzag;
        }
    }
}

/// The first of a lane's samples that has a code; the block's length after the last lane.
GPU_INLINE int32_t flac_first_coded(const GPU_LOCAL flac_packing *work, flac_group group,
                                    int32_t lane)
{
    const int32_t start = flac_lane_start(group, lane);
    return start > work->subframe.order ? start : work->subframe.order;
}

GPU_INLINE int32_t flac_partition_lanes(const GPU_LOCAL flac_packing *work, flac_group group)
{
    return group.lanes >> work->subframe.partition_order;
}

GROUP_STEP void flac_count_quotients(GPU_LOCAL flac_packing *work, flac_group group)
{
    GROUP_FOR_EACH (group, lane, group.lanes) {
        const int32_t parameter = work->subframe.rice[lane / flac_partition_lanes(work, group)];
        const int32_t end = flac_first_coded(work, group, lane + 1);
        uint32_t sum = 0, seen = 0;
        for (int32_t i = flac_first_coded(work, group, lane); i < end; i++) {
            const uint32_t quotient = (uint32_t)work->samples[flac_packing_slot(i)] >> parameter;
            sum += quotient;
            seen |= quotient;
        }
        work->quotients[lane] = sum;
        gpu_atomic_or(&work->is_left, seen / FLAC_LONGEST_QUOTIENT);
    }
    GROUP_FOR_EACH (group, word, FLAC_PACKED_WORDS) {
        work->words[word] = 0;
    }
}

/// Gives the subframe its true size and its parameters' width, or 0 for that if it is left.
GROUP_STEP void flac_place_lanes(GPU_LOCAL flac_packing *work, flac_group group, int32_t room_words)
{
    if (!group_leads(group)) {
        return;
    }
    GPU_LOCAL flac_subframe *subframe = &work->subframe;
    const int32_t lanes = flac_partition_lanes(work, group);
    int32_t parameter_bits = 4, bits = 0, is_left = work->is_left != 0;
    for (int32_t i = 0; i < 1 << subframe->partition_order; i++) {
        parameter_bits = subframe->rice[i] > FLAC_MAX_SHORT_RICE ? 5 : parameter_bits;
    }
    for (int32_t first = 0; first < group.lanes && !is_left; first += lanes) {
        const int32_t parameter = subframe->rice[first / lanes];
        uint32_t quotients = 0, count = 0;
        bits += parameter_bits;
        for (int32_t lane = first; lane < first + lanes; lane++) {
            const int32_t codes =
                flac_first_coded(work, group, lane + 1) - flac_first_coded(work, group, lane);
            work->starts[lane] = bits;
            bits += (int32_t)work->quotients[lane] + codes * (parameter + 1);
            quotients += work->quotients[lane];
            count += (uint32_t)codes;
        }
        is_left = flac_parameter_misfits(parameter, quotients, count);
    }
    work->starts[group.lanes] = bits;
    subframe->size_bits = flac_subframe_head_bits(subframe) + bits;
    is_left |= bits > 32 * room_words || subframe->size_bits >= flac_verbatim_bits(subframe);
    subframe->parameter_bits = (uint8_t)(is_left ? 0 : parameter_bits);
}

/// Sets up to 31 bits that end before bit `end`. A word's top bit comes first.
GPU_INLINE void flac_set_bits(GPU_LOCAL flac_packing *work, int32_t end, uint32_t value)
{
    const uint64_t aligned = (uint64_t)value << (-end & 31);
    gpu_atomic_or(&work->words[(end - 1) >> 5], (uint32_t)aligned);
    if (aligned >> 32 != 0) {
        gpu_atomic_or(&work->words[((end - 1) >> 5) - 1], (uint32_t)(aligned >> 32));
    }
}

GROUP_STEP void flac_write_lanes(GPU_LOCAL flac_packing *work, flac_group group)
{
    GROUP_FOR_EACH (group, lane, work->subframe.parameter_bits > 0 ? group.lanes : 0) {
        const int32_t lanes = flac_partition_lanes(work, group);
        const int32_t parameter = work->subframe.rice[lane / lanes];
        const int32_t end = flac_first_coded(work, group, lane + 1);
        const uint32_t stop = 1U << parameter;
        int32_t bit = work->starts[lane];
        if (lane % lanes == 0) {
            flac_set_bits(work, bit, (uint32_t)parameter);
        }
        for (int32_t i = flac_first_coded(work, group, lane); i < end; i++) {
            const uint32_t zigzag = (uint32_t)work->samples[flac_packing_slot(i)];
            bit += (int32_t)(zigzag >> parameter) + parameter + 1;
            flac_set_bits(work, bit, (zigzag & (stop - 1)) | stop);
        }
    }
}

// NOLINTEND(clang-analyzer-core.*)

#endif
