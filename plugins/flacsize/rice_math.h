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

/// Estimates one partition of `count` residuals.
GPU_INLINE void flac_estimate_partition(GPU_LOCAL flac_partitions *tree, int32_t node,
                                        int32_t count, int32_t largest_rice)
{
    const double sum = tree->sums[node];
    const double mean = (sum - 1) / count;
    const int32_t unbounded = flac_exponent(mean < 0.5 ? 0.5 : mean) + 1;
    const int32_t parameter = unbounded < largest_rice ? unbounded : largest_rice;
    tree->parameters[node] = parameter;
    tree->bits[node] = 4 + (parameter + 0.5) * count + sum * flac_power_of_two(1 - parameter);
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
    for (int32_t node = group.lanes - 1; node > 0; node--) {
        tree->sums[node] = tree->sums[2 * node] + tree->sums[2 * node + 1];
    }
}

GROUP_STEP void flac_estimate_partitions(GPU_LOCAL flac_work *work, const flac_job *job,
                                         flac_group group)
{
    const int32_t warm_up = work->candidate.order;
    const int32_t nodes = (2 << flac_finest_partition_order(job, group, warm_up)) - 1;
    const int32_t largest_rice = flac_largest_rice(job);
    GROUP_FOR_EACH (group, i, nodes) {
        const int32_t node = i + 1;
        const int32_t order = 31 - leading_zeros((uint32_t)node);
        const int32_t count = (group.length >> order) - (node == 1 << order ? warm_up : 0);
        flac_estimate_partition(&work->as.partitions, node, count, largest_rice);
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
        best->rice[i] = (uint8_t)tree->parameters[(1 << order) + i];
    }
    for (int32_t lane = 0; lane < group.lanes; lane++) {
        work->survey.errors[lane] = tree->errors[lane];
    }
}

/// The first step of the exact count, of which none does anything unless the best has a predictor.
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

/// Settles one partition's parameter, and returns the bits of its residuals.
GPU_INLINE double flac_count_partition(GPU_LOCAL flac_work *work, const flac_job *job,
                                       flac_group group, int32_t partition)
{
    GPU_LOCAL flac_subframe *best = &work->survey.best;
    const int32_t lanes = group.lanes >> best->partition_order;
    const int32_t count =
        (group.length >> best->partition_order) - (partition == 0 ? best->order : 0);
    const int32_t estimate = best->rice[partition];
    const int32_t reach = job->level.exact_rice;
    double least = 0x1p60;
    for (int32_t step = -reach; step <= reach; step++) {
        const int32_t parameter = estimate + step;
        double bits = (parameter + 1) * count;
        for (int32_t lane = partition * lanes; lane < (partition + 1) * lanes; lane++) {
            bits += work->as.lane_sums[1 + step][lane];
        }
        if (parameter >= 0 && parameter <= flac_largest_rice(job) && bits < least) {
            least = bits;
            best->rice[partition] = (uint8_t)parameter;
        }
    }
    return least;
}

/// Leaves each partition's bits in lane_factors.
GROUP_STEP void flac_count_partitions(GPU_LOCAL flac_work *work, const flac_job *job,
                                      flac_group group)
{
    const GPU_LOCAL flac_subframe *best = &work->survey.best;
    GROUP_FOR_EACH (group, partition, best->type < FLAC_FIXED ? 0 : 1 << best->partition_order) {
        work->lane_factors[partition] = flac_count_partition(work, job, group, partition);
    }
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
    double bits = flac_subframe_head_bits(best);
    int32_t parameter_bits = 4;
    for (int32_t i = 0; i < partitions; i++) {
        bits += work->lane_factors[i];
        parameter_bits = best->rice[i] > FLAC_MAX_SHORT_RICE ? 5 : parameter_bits;
    }
    bits += partitions * parameter_bits;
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
