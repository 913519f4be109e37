#include "plugins/bank/design/timing.h"

#include "plugins/bank/multirate/octave_tree.h"

static const double FASTEST_TICK_HZ = 1060; // Gives 750 at 48 kHz, and 689 at 44.1

static const struct {
    double latency_seconds;
    uint32_t ticks;
    uint32_t tiers_unused; // Each tier saves work, and costs the filters some of their length
    double least_beta;     // Keeps sliders 36 dB apart within 0.5 dB, or at Full within 0.1
} PRECISIONS[] = {
    [BANK_SHORT] = {0.045, BANK_MAX_TICKS / 2, 3, 7.6},
    [BANK_NORMAL] = {0.180, BANK_MAX_TICKS, 2, 7.6},
    [BANK_FULL] = {0.690, BANK_MAX_TICKS, 0, 8.4}, // What it takes to tell 20 Hz from 25
    [BANK_ZERO] = {.ticks = BANK_MAX_TICKS},       // Only the meters work in steps
};

bank_timing bank_timing_for(double rate, bank_precision precision)
{
    bank_timing timing = {.rate = rate,
                          .ticks = PRECISIONS[precision].ticks,
                          .least_beta = PRECISIONS[precision].least_beta};
    while (bank_tier_rate(&timing, timing.last_tier) > FASTEST_TICK_HZ) {
        timing.last_tier++;
    }
    timing.tick_frames = 1U << timing.last_tier;
    timing.step_frames = timing.ticks * timing.tick_frames;
    if (precision == BANK_ZERO) {
        return timing;
    }
    timing.depth = timing.last_tier - PRECISIONS[precision].tiers_unused;
    timing.span_steps = MIN(timing.ticks, TREE_MAX_FRAMES / timing.step_frames);
    timing.interpolation_frames = tree_interpolation_frames(timing.depth);

    // The filters get what the steps and the tree leave of the latency, in samples of `depth`.
    const uint32_t fixed_frames = 2 * timing.step_frames + timing.interpolation_frames;
    const uint32_t allowed_frames = (uint32_t)(PRECISIONS[precision].latency_seconds * rate);
    const uint32_t spare = ((allowed_frames - fixed_frames) >> timing.depth) - TREE_LAG;
    const uint32_t half_length = spare - spare % BANK_HALF_TAPS_UNIT;
    timing.half_seconds = half_length / bank_tier_rate(&timing, timing.depth);
    timing.lookahead_frames = (TREE_LAG + half_length) << timing.depth;
    timing.latency_frames = fixed_frames + timing.lookahead_frames;
    return timing;
}
