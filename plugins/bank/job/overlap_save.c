#include "plugins/bank/job/overlap_save.h"

#include <string.h>

bool overlap_save_plans_init(overlap_save_plans *plans)
{
    for (uint32_t i = 0; i < OVERLAP_SAVE_SIZES; i++) {
        if (!fft_init(&plans->at[i], OVERLAP_SAVE_MAX_SIZE >> i)) {
            return false;
        }
        fft_resize(&plans->at[i], OVERLAP_SAVE_MAX_SIZE >> i);
    }
    return true;
}

void overlap_save_plans_release(overlap_save_plans *plans)
{
    for (uint32_t i = 0; i < OVERLAP_SAVE_SIZES; i++) {
        fft_release(&plans->at[i]);
    }
}

/// A block's cost is close to its size. So it is the least that does the rest of a run, or half
/// that if a quarter then does what is left.
static const fft_plan *plan_for_rest(const overlap_save_plans *plans, uint32_t samples,
                                     uint32_t overlap)
{
    const fft_plan *plan = plans->at, *last = plans->at + OVERLAP_SAVE_SIZES - 1;
    while (plan < last && samples + overlap <= plan->frames / 2) {
        plan++;
    }
    const bool in_two = plan + 1 < last && samples + 2 * overlap <= plan->frames / 4 * 3;
    return in_two ? plan + 1 : plan;
}

/// A whole block: `samples` if there are enough, or else a copy in `room` with zeros behind it.
static const float *block_of(const fft_plan *plan, const float *samples, size_t count, float *room)
{
    if (count == plan->frames) {
        return samples;
    }
    memcpy(room, samples, count * sizeof(float));
    memset(room + count, 0, (plan->frames - count) * sizeof(float));
    return room;
}

// A symmetric filter's gain is the real part of the transform of twice its half taps.
void overlap_save_design(overlap_save *filter, const overlap_save_plans *plans,
                         const float *half_taps, uint32_t count)
{
    _Alignas(CACHE_LINE_BYTES) float room[OVERLAP_SAVE_MAX_SIZE];
    filter->half_taps = count;
    for (size_t i = 0; i < OVERLAP_SAVE_SIZES && plans->at[i].frames > 2 * count; i++) {
        const fft_plan *plan = &plans->at[i];
        plan->loops->forward(plan, plan->bins, block_of(plan, half_taps, count, room), 0, 2);
        fft_prepare_gains(plan, filter->gains + plan->frames, plan->bins.re);
    }
}

void overlap_save_run(const overlap_save *filter, const overlap_save_plans *plans,
                      const float *audio, float *out, uint32_t samples)
{
    _Alignas(CACHE_LINE_BYTES) float room[OVERLAP_SAVE_MAX_SIZE];
    const uint32_t half_length = filter->half_taps;
    for (uint32_t done = 0; done < samples;) {
        const fft_plan *plan = plan_for_rest(plans, samples - done, 2 * half_length);
        const uint32_t count = MIN(samples - done, plan->frames - 2 * half_length);
        const float *block =
            block_of(plan, audio + done - half_length, count + 2 * half_length, room);
        plan->loops->filter(plan, out + done, block, filter->gains + plan->frames, half_length,
                            count);
        done += count;
    }
}
