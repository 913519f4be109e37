// The settings of each recent tick. The engine works on audio that came in a while ago, and looks
// up the settings of that time, so a change acts at its own place on the timeline. Since it also
// knows what came next, a glide is centred on its jump. All of it is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_SCHEDULE_H
#define WARPFX_PLUGINS_BANK_SCHEDULE_H

#include "plugins/bank/settings.h"

enum {
    SCHEDULE_TICKS = 1024, ///< More than the longest latency
    GLIDE_TICKS = 16       ///< About 20 ms; half of it is less than the shortest lookahead
};

typedef struct {
    uint16_t version; ///< Of the settings
    uint16_t age;     ///< Ticks since the glides changed, up to GLIDE_TICKS
} schedule_entry;

typedef struct {
    struct {
        bank_settings settings;
        schedule_entry entry;
        bool is_new;
    } next;
    uint32_t lead_ticks;
    float weights[GLIDE_TICKS];
    schedule_entry past[SCHEDULE_TICKS];
    bank_settings versions[SCHEDULE_TICKS]; ///< A ring; only a tick with a change adds to it
} bank_schedule;

/// As if the settings had always been these. From now on, a change acts on the audio that came in
/// `lead_ticks` before it, which must leave half a glide of the lookahead.
void schedule_reset(bank_schedule *schedule, const bank_settings *settings, uint32_t lead_ticks);

/// The settings from the tick that is now being gathered on.
void schedule_change(bank_schedule *schedule, const bank_settings *settings);

/// Every tick must be recorded as it ends.
void schedule_record(bank_schedule *schedule, uint32_t tick);

/// Records each tick that ends within so many frames from `now` on.
static inline void schedule_pass(bank_schedule *schedule, const bank_timing *timing, uint32_t now,
                                 uint32_t frames)
{
    const uint32_t ended = ((now & (timing->tick_frames - 1)) + frames) >> timing->last_tier;
    for (uint32_t i = 0; i < ended; i++) {
        schedule_record(schedule, (now >> timing->last_tier) + i);
    }
}

/// The lead that makes changes act as the host means them.
static inline uint32_t schedule_lead_ticks(const bank_timing *timing, control_timing controls)
{
    const uint32_t lookahead_ticks = timing->lookahead_frames / timing->tick_frames;
    return controls == CONTROLS_AT_ONCE ? lookahead_ticks - GLIDE_TICKS / 2 : 0;
}

const bank_settings *schedule_at(const bank_schedule *schedule, uint32_t tick);

/// The gains for the knot at the start of a tick. They are exactly the settings' once a glide is
/// over.
bank_glides schedule_glides(const bank_schedule *schedule, uint32_t tick);

/// Whether they stay the same from the start of a tick to the end of so many.
bool schedule_rests(const bank_schedule *schedule, uint32_t tick, uint32_t ticks);

/// The share in a glide of the settings from so many ticks back.
static inline float schedule_glide_weight(uint32_t back)
{
    return (float)((1 - cos(2 * M_PI * (back + 1) / GLIDE_TICKS)) / GLIDE_TICKS);
}

/// Differences are summed, so that a gain at rest stays exact while others move.
static inline void schedule_add_difference(float *restrict sum, const float *value,
                                           const float *newest, size_t count, float weight)
{
    for (size_t i = 0; i < count; i++) {
        sum[i] += weight * (value[i] - newest[i]);
    }
}

#endif
