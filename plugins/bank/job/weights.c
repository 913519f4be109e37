#include "plugins/bank/job/weights.h"

#include "common/util.h"

static float fade_at(uint32_t fade_ticks)
{
    return smoothstep((float)fade_ticks / GLIDE_TICKS);
}

/// The curve's newer row has this share, and its older one the rest.
static void use_curve(const curve_taps *curve, float fade, float share, bank_gains *gains)
{
    for (uint32_t row = 0; row < BANK_CARRIED_ROWS; row++) {
        gains->slider_weights[row] = (1 - fade) * (row == curve->newer ? share : 1 - share);
    }
    gains->dry *= fade;
}

static void write_gains(const weight_state *state, float fade, float newer_share,
                        const bank_glides *glides, bank_gains *gains)
{
    const bool vocoding = state->dynamics.settings.mode.vocoding;
    const float wet = fade * glides->wet;
    const float scale = vocoding ? wet * VOCODER_MOST_GAIN : wet;
    for (uint32_t i = 0; i < BANK_SLIDER_SLOTS; i++) {
        gains->dynamic_scale[i] = scale * glides->sliders[i];
    }
    for (uint32_t row = 0; row < BANK_SLIDER_ROWS; row++) {
        gains->slider_weights[row] = (1 - fade) * glides->wet * (glides_row_gain(glides, row) - 1);
    }
    gains->dynamic_offset = vocoding ? 0 : wet;
    gains->dry = glides->dry;
    if (state->curve) {
        use_curve(state->curve, fade, newer_share, gains);
    }
}

void weights_reset(weight_state *state, const bank_settings *settings, curve_taps *curve)
{
    state->curve = curve;
    state->dynamics = (dynamics_plan){settings->dynamics};
    state->fade_ticks[0] = state->fade_ticks[1] = settings->dynamics.mode.on ? GLIDE_TICKS : 0;
    write_gains(state, fade_at(state->fade_ticks[0]), 1, &settings->glides, &state->latest);
}

static bool fade_is(const weight_state *state, uint32_t ticks)
{
    return state->fade_ticks[0] == ticks && state->fade_ticks[1] == ticks;
}

/// Takes up other dynamics once those in use have faded out. Returns whether they should fade in.
static bool update_dynamics(weight_state *state, const bank_schedule *schedule,
                            uint32_t middle_tick)
{
    dynamics_settings *dynamics = &state->dynamics.settings;
    // Looking half a fade ahead centres the fade on the change.
    const dynamics_settings *wanted =
        &schedule_at(schedule, middle_tick + GLIDE_TICKS / 2 - 1)->dynamics;
    state->dynamics.starts = fade_is(state, 0) && !dynamics_same_mode(dynamics->mode, wanted->mode);
    if (state->dynamics.starts) {
        *dynamics = *wanted;
    }
    const dynamics_settings *now = &schedule_at(schedule, middle_tick)->dynamics;
    if (dynamics_same_mode(dynamics->mode, now->mode)) {
        dynamics->computer = now->computer;
    }
    return dynamics->mode.on && dynamics_same_mode(dynamics->mode, wanted->mode);
}

static bool update_curve(weight_state *state, const bank_schedule *schedule, uint32_t tick)
{
    const bank_glides glides = schedule_glides(schedule, tick);
    return curve_taps_update(state->curve, &glides);
}

void weights_build(weight_state *state, const bank_schedule *schedule, uint32_t tick, bank_job *job)
{
    const bool rising = update_dynamics(state, schedule, tick + job->ticks / 2);
    const bool curve_moves = state->curve && update_curve(state, schedule, tick + job->ticks);
    const bool resting = !curve_moves && !state->dynamics.starts &&
                         fade_is(state, rising ? GLIDE_TICKS : 0) &&
                         schedule_rests(schedule, tick - 1, job->ticks + 1);
    job->steady = resting && !state->dynamics.settings.mode.on;
    if (resting) {
        for (uint32_t knot = 0; knot < bank_own_knots(job); knot++) {
            job->gains[knot] = state->latest;
        }
        return;
    }
    uint32_t *fades = state->fade_ticks;
    for (uint32_t knot = 0; knot < bank_knots(job); knot++) {
        if (knot > 1) { // A job shares two knots with each neighbour
            fades[0] = fades[1];
            fades[1] = rising ? MIN(fades[0] + 1, GLIDE_TICKS) : MAX(fades[0], 1) - 1;
        }
        const bank_glides glides = schedule_glides(schedule, tick + knot - 1);
        const float share = curve_moves ? ((float)knot - 1) / (float)(job->ticks - 1) : 1;
        write_gains(state, fade_at(fades[knot > 0]), CLAMP(share, 0, 1), &glides,
                    &job->gains[knot]);
    }
    state->latest = job->gains[bank_knots(job) - 1];
}
