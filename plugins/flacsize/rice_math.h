// The Rice partitions of a residual. Candidates are compared by libFLAC's estimate from sums of
// |residual|, so that levels 0 to 8 choose as it does; the winner's bits are then counted exactly.
#ifndef WARPFX_PLUGINS_FLACSIZE_RICE_MATH_H
#define WARPFX_PLUGINS_FLACSIZE_RICE_MATH_H

#include "plugins/flacsize/residual_math.h"

/// libFLAC keeps to the short parameters up to 16 bits, as the streamable subset once had to.
GPU_INLINE int32_t flac_largest_rice(const flac_job *job)
{
    return job->bits > 16 ? FLAC_MAX_LONG_RICE : FLAC_MAX_SHORT_RICE;
}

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

GPU_INLINE void flac_sum_pairs(GPU_LOCAL double *__restrict sums,
                               const GPU_LOCAL double *__restrict pairs, int32_t count)
{
    for (int32_t i = 0; i < count; i++) {
        sums[i] = pairs[2 * i] + pairs[2 * i + 1];
    }
}

/// Sums partitions.errors up the tree.
GROUP_STEP void flac_sum_partitions(GPU_LOCAL flac_work *work, flac_group group)
{
    if (!group_leads(group)) {
        return;
    }
    GPU_LOCAL flac_partitions *tree = &work->as.partitions;
    for (int32_t lane = 0; lane < group.lanes; lane++) {
        tree->sums[group.lanes + lane] = tree->errors[lane];
    }
    for (int32_t first = group.lanes / 2; first > 0; first /= 2) {
        flac_sum_pairs(tree->sums + first, tree->sums + 2 * first, first);
    }
    tree->sums[0] = 0;
}

/// Gives each partition the least parameter k with 2^k above its mean error.
GROUP_STEP void flac_estimate_partitions(GPU_LOCAL flac_work *work, const flac_job *job,
                                         flac_group group)
{
    GPU_LOCAL flac_partitions *tree = &work->as.partitions;
    const int32_t warm_up = work->candidate.order;
    const int32_t nodes = 2 << flac_finest_partition_order(job, group, warm_up);
    const lane_values largest_step = lanes_splat(1 << flac_largest_rice(job));
    GROUP_FOR_LANES (group, node, nodes) {
        const lane_values number = lanes_max(lanes_count_from(node), lanes_splat(1));
        const lane_values partitions = lanes_leading_bit(number);
        const lane_values count =
            (double)group.length * lanes_invert_power(partitions) -
            lanes_keep_if_below(lanes_splat(warm_up), number, partitions + 1.0);
        const lane_values sum = lanes_load(tree->sums + node);
        const lane_values mean = lanes_max((sum - 1.0) / count, lanes_splat(0.5));
        const lane_values step = lanes_min(2.0 * lanes_leading_bit(mean), largest_step);
        lanes_store(tree->steps + node, step);
        lanes_store(tree->bits + node, 4.0 + (lanes_log2_of_power(step) + 0.5) * count +
                                           2.0 * sum * lanes_invert_power(step));
    }
}

/// The partition order with the least estimate, which it stores in `bits`.
GPU_INLINE int32_t flac_cheapest_partition_order(const GPU_LOCAL flac_partitions *tree,
                                                 int32_t finest, double *bits)
{
    int32_t cheapest = 0;
    *bits = tree->bits[1];
    for (int32_t order = 1; order <= finest; order++) {
        const int32_t partitions = 1 << order;
        double sum = 0;
        if (partitions >= FLAC_STRIP) {
            sum = flac_sum_lanes(tree->bits + partitions, partitions);
        }
        for (int32_t i = 0; partitions < FLAC_STRIP && i < partitions; i++) {
            sum += tree->bits[partitions + i];
        }
        if (sum <= *bits) {
            *bits = sum;
            cheapest = order;
        }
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
    const GPU_LOCAL flac_partitions *tree = &work->as.partitions;
    double bits = 0;
    const int32_t order = flac_cheapest_partition_order(tree, finest, &bits);
    bits += flac_subframe_head_bits(&work->candidate);
    GPU_LOCAL flac_subframe *best = &work->survey.best;
    work->improved = work->candidate.type >= FLAC_FIXED && bits < best->size_bits;
    if (!work->improved) {
        return;
    }
    *best = work->candidate;
    best->size_bits = (int32_t)bits;
    best->partition_order = (uint8_t)order;
    for (int32_t i = 0; i < 1 << order; i++) {
        best->rice[i] = (uint8_t)flac_exponent(tree->steps[(1 << order) + i]);
    }
    for (int32_t lane = 0; lane < group.lanes; lane++) {
        work->survey.errors[lane] = tree->errors[lane];
    }
}

/// The first step of the exact count. Neither does anything unless the best has a predictor.
GROUP_STEP void flac_sum_quotients(GPU_LOCAL flac_work *work, flac_group group)
{
    const GPU_LOCAL flac_subframe *best = &work->survey.best;
    if (best->type < FLAC_FIXED) {
        return;
    }
    const int32_t lane_order = 31 - leading_zeros((uint32_t)group.lanes);
    GROUP_FOR_EACH (group, lane, group.lanes) {
        work->lane_factors[lane] =
            flac_power_of_two(-best->rice[lane >> (lane_order - best->partition_order)]);
    }
    flac_sum_residual(work, group, best, FLAC_SUM_QUOTIENTS);
}

GPU_INLINE void flac_make_verbatim(GPU_LOCAL flac_subframe *subframe)
{
    subframe->type = FLAC_VERBATIM;
    subframe->order = 0;
    subframe->size_bits =
        flac_subframe_head_bits(subframe) + subframe->length * subframe->sample_bits;
}

/// Replaces the best subframe's estimate with its true size.
GROUP_STEP void flac_settle_size(GPU_LOCAL flac_work *work, flac_group group)
{
    GPU_LOCAL flac_subframe *best = &work->survey.best;
    if (!group_leads(group) || best->type < FLAC_FIXED) {
        return;
    }
    const int32_t partitions = 1 << best->partition_order;
    int32_t parameter_sum = 0;
    int32_t parameter_bits = 4;
    for (int32_t i = 0; i < partitions; i++) {
        parameter_sum += best->rice[i] + 1;
        parameter_bits = best->rice[i] > FLAC_MAX_SHORT_RICE ? 5 : parameter_bits;
    }
    const int32_t known_bits = flac_subframe_head_bits(best) + partitions * parameter_bits +
                               parameter_sum * (group.length >> best->partition_order) -
                               (best->rice[0] + 1) * best->order;
    const double bits =
        known_bits + flac_sum_lanes(work->as.lane_sums[FLAC_QUOTIENTS], group.lanes);
    int32_t too_wide = 0; // a residual must fit into 32 bits, and not be their least value
    for (int32_t lane = 0; lane < group.lanes; lane++) {
        too_wide |= work->as.lane_sums[FLAC_LARGEST_CODE][lane] > 0x1p32 - 1;
    }
    best->parameter_bits = (uint8_t)parameter_bits;
    if (too_wide || bits > best->length * best->sample_bits) {
        flac_make_verbatim(best);
    } else {
        best->size_bits = (int32_t)bits;
    }
}

#endif
