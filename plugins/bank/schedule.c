// A glide is the mean of GLIDE_TICKS ticks' settings under a Hann window. That lies half a tick
// ahead, which makes up for the delay of the job's spline.
#include "plugins/bank/schedule.h"

#include "common/util.h"

#include <string.h>

void schedule_reset(bank_schedule *schedule, const bank_settings *settings, uint32_t lead_ticks)
{
    schedule->lead_ticks = lead_ticks;
    schedule->versions[0] = schedule->next.settings = *settings;
    schedule->next.entry = (schedule_entry){0, GLIDE_TICKS};
    schedule->next.is_new = false;
    for (uint32_t i = 0; i < SCHEDULE_TICKS; i++) {
        schedule->past[i] = schedule->next.entry;
    }
    for (uint32_t i = 0; i < GLIDE_TICKS; i++) {
        schedule->weights[i] = schedule_glide_weight(i);
    }
}

void schedule_change(bank_schedule *schedule, const bank_settings *settings)
{
    // NOLINTNEXTLINE(*-suspicious-memory-comparison,cert-*): no gain is -0 or NaN
    if (memcmp(&schedule->next.settings.glides, &settings->glides, sizeof settings->glides) != 0) {
        schedule->next.entry.age = 0;
    }
    schedule->next.settings = *settings;
    schedule->next.is_new = true;
}

void schedule_record(bank_schedule *schedule, uint32_t tick)
{
    schedule_entry *entry = &schedule->next.entry;
    if (schedule->next.is_new) {
        entry->version = (entry->version + 1U) % SCHEDULE_TICKS;
        schedule->versions[entry->version] = schedule->next.settings;
        schedule->next.is_new = false;
    }
    schedule->past[(tick - schedule->lead_ticks) % SCHEDULE_TICKS] = *entry;
    entry->age = (uint16_t)MIN(entry->age + 1, GLIDE_TICKS);
}

const bank_settings *schedule_at(const bank_schedule *schedule, uint32_t tick)
{
    return &schedule->versions[schedule->past[tick % SCHEDULE_TICKS].version];
}

/// The last of the ticks that make up the glides at the start of `tick`.
static uint32_t last_in_glide(uint32_t tick)
{
    return tick + GLIDE_TICKS / 2 - 1;
}

bool schedule_rests(const bank_schedule *schedule, uint32_t tick, uint32_t ticks)
{
    return schedule->past[last_in_glide(tick) % SCHEDULE_TICKS].age == GLIDE_TICKS &&
           schedule->past[last_in_glide(tick + ticks) % SCHEDULE_TICKS].age == GLIDE_TICKS;
}

bank_glides schedule_glides(const bank_schedule *schedule, uint32_t tick)
{
    const uint32_t last_tick = last_in_glide(tick);
    const schedule_entry *last = &schedule->past[last_tick % SCHEDULE_TICKS];
    const bank_glides *newest = &schedule_at(schedule, last_tick)->glides;
    bank_glides sum = *newest;
    for (uint32_t back = last->age + 1U; back < GLIDE_TICKS; back++) {
        const bank_glides *older = &schedule_at(schedule, last_tick - back)->glides;
        const float weight = schedule->weights[back];
        schedule_add_difference(sum.sliders, older->sliders, newest->sliders, BANK_SLIDER_SLOTS,
                                weight);
        schedule_add_difference(sum.tilts, older->tilts, newest->tilts, BANK_SLIDER_SLOTS, weight);
        schedule_add_difference(sum.merges, older->merges, newest->merges, BANK_OCTAVES, weight);
        schedule_add_difference(sum.vocoder.at, older->vocoder.at, newest->vocoder.at,
                                VOCODER_GAINS, weight);
        schedule_add_difference(&sum.dry, &older->dry, &newest->dry, 1, weight);
        schedule_add_difference(&sum.wet, &older->wet, &newest->wet, 1, weight);
    }
    return sum;
}
