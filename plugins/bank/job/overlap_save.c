#include "plugins/bank/job/overlap_save.h"

#include <math.h>
#include <string.h>

// The first root is that of i. A root's children are those of itself and of its negative.
void overlap_save_plan_init(overlap_save_plan *plan, const overlap_save_loops *loops)
{
    double angles[COUNT_OF(plan->roots)];
    for (size_t node = 1; node < COUNT_OF(plan->roots); node++) {
        angles[node] = node == 1 ? M_PI / 4 : (angles[node / 2] + M_PI * (double)(node % 2)) / 2;
        plan->roots[node][0] = (float)cos(angles[node]);
        plan->roots[node][1] = (float)sin(angles[node]);
    }
    for (size_t node = 1; node < COUNT_OF(plan->products); node++) {
        plan->products[node][0] = (float)cos(1.5 * angles[node]);
        plan->products[node][1] = (float)sin(1.5 * angles[node]);
    }
    plan->loops = loops;
    loops->deal_roots(plan);
}

/// A block's cost is close to its size. So it is the least that does the rest of a run, or half
/// that if a quarter then does what is left.
static uint32_t size_for_rest(uint32_t samples, uint32_t overlap)
{
    uint32_t size = OVERLAP_SAVE_MAX_SIZE;
    while (size > OVERLAP_SAVE_MIN_SIZE && samples + overlap <= size / 2) {
        size /= 2;
    }
    const bool in_two = size / 4 >= OVERLAP_SAVE_MIN_SIZE && samples + 2 * overlap <= size / 4 * 3;
    return in_two ? size / 2 : size;
}

/// A whole block: `samples` if there are enough, or else a copy with zeros behind it.
static const float *block_of(overlap_save_plan *plan, size_t size, const float *samples,
                             size_t count)
{
    if (count == size) {
        return samples;
    }
    memcpy(plan->work, samples, count * sizeof(float));
    memset(plan->work + count, 0, (size - count) * sizeof(float));
    return plan->work;
}

// A symmetric filter's gain is the real part of the transform of twice its half taps.
void overlap_save_design(overlap_save *filter, overlap_save_plan *plan, const float *half_taps,
                         uint32_t count)
{
    filter->half_taps = count;
    for (size_t size = OVERLAP_SAVE_MAX_SIZE; size >= OVERLAP_SAVE_MIN_SIZE && size > 2 * count;
         size /= 2) {
        plan->loops->find_gains(plan, filter->gains + size / 2,
                                block_of(plan, size, half_taps, count), size);
    }
}

void overlap_save_run(const overlap_save *filter, overlap_save_plan *plan, const float *audio,
                      float *out, uint32_t samples)
{
    const uint32_t half_length = filter->half_taps;
    for (uint32_t done = 0; done < samples;) {
        const uint32_t size = size_for_rest(samples - done, 2 * half_length);
        const uint32_t count = MIN(samples - done, size - 2 * half_length);
        const float *block =
            block_of(plan, size, audio + done - half_length, count + 2 * half_length);
        plan->loops->filter(plan, filter->gains + size / 2, block, size);
        memcpy(out + done, plan->work + half_length, count * sizeof(float));
        done += count;
    }
}
