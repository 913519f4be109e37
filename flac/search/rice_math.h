// Partitioned Golomb-Rice coding (Rice, "Some practical universal noiseless coding techniques",
// 1979). Candidates are compared by libFLAC's estimate from sums of |residual|, so that levels 0 to
// 8 choose as it does.
#ifndef WARPFX_FLAC_SEARCH_RICE_MATH_H
#define WARPFX_FLAC_SEARCH_RICE_MATH_H

#include "flac/search/residual_math.h"

/// More than any verbatim subframe has, and few enough to add up in 32 bits.
#define FLAC_HOPELESS_BITS 0x1p20F

/// Partitions must divide the block, and the first must be longer than the warm-up.
GPU_INLINE int32_t flac_finest_partition_order(const flac_job *job, flac_group group, int32_t order)
{
    int32_t finest = job->level.max_partition_order;
    while (finest > 0 &&
           ((1 << finest) > group.lanes || (group.length & ((1 << finest) - 1)) != 0 ||
            group.length >> finest <= order)) {
        finest--;
    }
    return finest;
}

GPU_INLINE void flac_sum_pairs(GPU_LOCAL float *__restrict sums,
                               const GPU_LOCAL float *__restrict pairs, int32_t count)
{
    for (int32_t i = 0; i < count; i++) {
        sums[i] = pairs[2 * i] + pairs[2 * i + 1];
    }
}

/// Sums the leaves up the tree.
GROUP_STEP void flac_sum_partitions(GPU_LOCAL flac_work *work, flac_group group)
{
    GPU_LOCAL float *sums = work->partitions.sums;
    GPU_UNROLL
    for (int32_t order = FLAC_MAX_PARTITION_ORDER - 1; order >= 0; order--) {
        if (group_leads(group) && 1 << order < group.lanes) {
            flac_sum_pairs(sums + (1 << order), sums + (2 << order), 1 << order);
        }
    }
}

/// Gives each partition the least parameter k with 2^k above its mean error. The difference of two
/// floats' bits holds the exponent of their ratio.
GROUP_STEP void flac_estimate_partitions(GPU_LOCAL flac_work *work, const flac_job *job,
                                         flac_group group)
{
    GPU_LOCAL flac_partitions *tree = &work->partitions;
    const int32_t warm_up = work->candidate.order;
    const int32_t nodes = 2 << flac_finest_partition_order(job, group, warm_up);
    const int32_t largest = flac_largest_rice(job->bits);
    GROUP_FOR_EACH (group, node, nodes) {
        const int32_t order = (int32_t)(float_bits((float)(node | 1)) >> 23) - 127;
        const float count = (float)group.length * fast_power_of_two(-order) -
                            (float)((node & (node - 1)) == 0 ? warm_up : 0);
        const float sum = tree->sums[node];
        const int32_t ratio_bits =
            (int32_t)float_bits(sum > 1 ? sum - 1 : 0.0F) - (int32_t)float_bits(count);
        const int32_t ideal = ratio_bits < 0 ? 0 : (ratio_bits >> 23) + 1;
        const int32_t parameter = ideal < largest ? ideal : largest;
        const float bits =
            ((float)parameter + 0.5F) * count + sum * fast_power_of_two(1 - parameter);
        tree->parameters[node] = parameter;
        tree->bits[node] = 4 + (int32_t)(bits < FLAC_HOPELESS_BITS ? bits : FLAC_HOPELESS_BITS);
    }
}

/// The partition order with the least estimate, which it stores in `bits`.
GPU_INLINE int32_t flac_cheapest_partition_order(const GPU_LOCAL flac_partitions *tree,
                                                 int32_t finest, int32_t *bits)
{
    int32_t cheapest = 0;
    *bits = tree->bits[1];
    GPU_UNROLL
    for (int32_t order = 1; order <= FLAC_MAX_PARTITION_ORDER; order++) {
        int32_t sum = 0;
        for (int32_t i = 0; i < 1 << order && order <= finest; i++) {
            sum += tree->bits[(1 << order) + i];
        }
        cheapest = order <= finest && sum <= *bits ? order : cheapest;
        *bits = cheapest == order ? sum : *bits;
    }
    return cheapest;
}

/// Makes the candidate the best subframe if its estimate is lower.
GROUP_STEP void flac_keep_if_cheaper(GPU_LOCAL flac_work *work, const flac_job *job,
                                     flac_group group)
{
    if (!group_leads(group)) {
        return;
    }
    const int32_t finest = flac_finest_partition_order(job, group, work->candidate.order);
    const GPU_LOCAL flac_partitions *tree = &work->partitions;
    int32_t bits = 0;
    const int32_t order = flac_cheapest_partition_order(tree, finest, &bits);
    bits += flac_subframe_head_bits(&work->candidate);
    GPU_LOCAL flac_subframe *best = &work->analysis.best;
    work->improved = work->candidate.type >= FLAC_FIXED && bits < best->size_bits;
    if (!work->improved) {
        return;
    }
    *best = work->candidate;
    best->size_bits = bits;
    best->partition_order = (uint8_t)order;
    for (int32_t i = 0; i < 1 << order; i++) {
        best->rice[i] = (uint8_t)tree->parameters[(1 << order) + i];
    }
    for (int32_t lane = 0; lane < group.lanes; lane++) {
        work->analysis.errors[lane] = tree->sums[group.lanes + lane];
    }
}

/// The same from the sum of the candidate's quotients, which gives its size all but exactly. The
/// first candidate only sets the mark.
GROUP_STEP void flac_keep_if_shorter(GPU_LOCAL flac_work *work, flac_group group, int32_t is_first)
{
    if (!group_leads(group)) {
        return;
    }
    GPU_LOCAL flac_subframe *candidate = &work->candidate;
    int32_t bits = flac_subframe_head_bits(candidate) - (candidate->rice[0] + 1) * candidate->order;
    for (int32_t i = 0; i < 1 << candidate->partition_order; i++) {
        bits += 4 + (candidate->rice[i] + 1) * (group.length >> candidate->partition_order);
    }
    const float quotients = work->partitions.sums[1];
    candidate->size_bits =
        bits + (int32_t)(quotients < FLAC_HOPELESS_BITS ? quotients : FLAC_HOPELESS_BITS);
    work->improved = candidate->type >= FLAC_FIXED &&
                     group.length >> candidate->partition_order > candidate->order &&
                     (is_first || candidate->size_bits < work->analysis.best.size_bits);
    if (work->improved) {
        work->analysis.best = *candidate;
    }
}

#endif
