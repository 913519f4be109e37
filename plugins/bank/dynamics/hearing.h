// Whether what the detectors now measure is real sound. They run behind the input, and blur its
// edges, so near digital silence they read a level that no recording has. It is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_DYNAMICS_HEARING_H
#define WARPFX_PLUGINS_BANK_DYNAMICS_HEARING_H

#include "common/util.h"
#include "plugins/bank/design/timing.h"

typedef struct {
    uint32_t settling_steps; ///< From a sound's entry until the detectors are filled with it
    uint32_t lasting_steps;
    uint32_t age_steps; ///< Since the first sound, up to `settling_steps`
    uint32_t run_steps; ///< Since the last silence, up to `lasting_steps`
    bool has_lasted;    ///< Some sound has gone on for a second
} bank_hearing;

static inline bank_hearing hearing_start(const bank_timing *timing)
{
    const double filling_seconds = 0.04; // Most of a detector's weight lies this near its centre
    const double steps_per_second = timing->rate / timing->step_frames;
    const uint32_t settling = 2 + timing->lookahead_frames / timing->step_frames +
                              (uint32_t)(filling_seconds * steps_per_second);
    return (bank_hearing){settling, settling + (uint32_t)steps_per_second};
}

/// Call it for each step that enters.
static inline void hearing_step(bank_hearing *self, bool is_silent)
{
    self->run_steps = is_silent ? 0 : MIN(self->run_steps + 1, self->lasting_steps);
    self->has_lasted |= self->run_steps == self->lasting_steps;
    self->age_steps +=
        (self->age_steps > 0 || !is_silent) && self->age_steps < self->settling_steps;
}

static inline bool hearing_has_begun(const bank_hearing *self)
{
    return self->age_steps == self->settling_steps;
}

static inline bool hearing_is_clear_of_silence(const bank_hearing *self)
{
    return self->run_steps >= self->settling_steps;
}

/// A gap that was cut into a recording says nothing about its noise. Where all sounds are short,
/// the silence between them is the noise floor.
static inline bool hearing_shows_the_floor(const bank_hearing *self)
{
    return hearing_has_begun(self) && (hearing_is_clear_of_silence(self) || !self->has_lasted);
}

#endif
