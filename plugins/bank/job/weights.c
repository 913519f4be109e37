#include "plugins/bank/job/weights.h"

#include "common/util.h"

static float fade_at(uint32_t fade_ticks)
{
    return smoothstep((float)fade_ticks / GLIDE_TICKS);
}

static void write_gains(const weight_state *state, float fade, const bank_glides *glides,
                        bank_gains *gains)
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
    gains->dry = state->has_curve ? fade * glides->dry : glides->dry;
}

/// Slopes that have gone need one more job, in which their residual goes too.
static void plan_residual(weight_state *state, const bank_glides *glides)
{
    const bool is_dynamic = state->dynamics.settings.mode.on;
    bool has_slopes = false;
    for (size_t i = 0; i < BANK_SLIDER_SLOTS && is_dynamic; i++) {
        has_slopes |= glides->tilts[i] != 0;
    }
    const bool is_needed =
        state->has_curve || has_slopes || (is_dynamic && state->residual.has_slopes);
    state->residual =
        (residual_plan){is_needed, has_slopes, fade_at(state->fade_ticks[1]), *glides};
}

void weights_reset(weight_state *state, const bank_settings *settings, bool has_curve)
{
    *state = (weight_state){.dynamics = {settings->dynamics}, .has_curve = has_curve};
    state->fade_ticks[0] = state->fade_ticks[1] = settings->dynamics.mode.on ? GLIDE_TICKS : 0;
    plan_residual(state, &settings->glides);
    write_gains(state, state->residual.fade, &settings->glides, &state->latest);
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

void weights_build(weight_state *state, const bank_schedule *schedule, uint32_t tick, bank_job *job)
{
    const bool rising = update_dynamics(state, schedule, tick + job->ticks / 2);
    const bool resting = !state->dynamics.starts && fade_is(state, rising ? GLIDE_TICKS : 0) &&
                         schedule_rests(schedule, tick - 1, job->ticks + 1);
    job->steady = resting && !state->dynamics.settings.mode.on;
    if (resting) {
        state->residual.is_needed = state->has_curve || state->residual.has_slopes;
        for (uint32_t knot = 0; knot < bank_own_knots(job); knot++) {
            job->gains[knot] = state->latest;
        }
        return;
    }
    uint32_t *ticks = state->fade_ticks;
    float fades[BANK_MAX_KNOTS] = {fade_at(ticks[0]), fade_at(ticks[1])};
    for (uint32_t knot = 2; knot < bank_knots(job); knot++) { // It shares two with each neighbour
        ticks[0] = ticks[1];
        ticks[1] = rising ? MIN(ticks[0] + 1, GLIDE_TICKS) : MAX(ticks[0], 1) - 1;
        fades[knot] = fade_at(ticks[1]);
    }
    bank_glides glides = {0};
    for (uint32_t knot = 0; knot < bank_knots(job); knot++) {
        glides = schedule_glides(schedule, tick + knot - 1);
        const float fade = // A curve's rows hold the fade, and move in a straight line
            state->has_curve ? lerp(fades[1], fade_at(ticks[1]), weights_ramp(job, knot))
                             : fades[knot];
        write_gains(state, fade, &glides, &job->gains[knot]);
    }
    plan_residual(state, &glides);
    state->latest = job->gains[bank_knots(job) - 1];
}
