#include "plugins/bank/cascade/equaliser.h"

#include "plugins/bank/design/bands.h"

#include <stdlib.h>

static const double BELL_WIDTH = 1.85; // Narrower bells ripple, and wider ones overshoot

// Near half the rate the warped axis pulls sliders apart. From this spacing on, two bells lie
// between them.
static const double WIDE_SPACING = 0.6;

// Once every point is this close to its target, the overshoot is trimmed or the design is done.
static const float TRIMMING_TOLERANCE_DB = 0.1F;
static const float TOLERANCE_DB = 0.003F;

// The Jacobian is most of a step's cost, and under this error it has all but stopped changing.
static const float SAME_JACOBIAN_DB = 1;

// In a tick. Large gains of neighbouring bells cancel, but only once the bells have rung in. Moved
// faster, those in the bass give a loud thump.
static const float SLEW_DB = 1;

// Overshoot peaks this far from a slider to the next point. Targets move so far for each dB of it.
static const double CHECKED_PART = 0.32;
static const float NEAR_TRIM = 0.6F;
static const float FAR_TRIM = 0.8F;

enum {
    SECTIONS_BELOW = 4, // With those above, 72 sections: whole vectors
    SECTIONS_ABOVE = 5,
    TRIMS = 1,
    MOST_STEPS = 16 // Twice what any sliders take
};

static double warped_place(double third, double rate)
{
    return log(svf_warp(bank_centre_hz(3, 0) * pow(10, third / 10), rate));
}

/// Writes the bells' centres and places, and returns their count.
static uint32_t place_bells(double *centres, float *places, uint32_t thirds, double rate)
{
    uint32_t count = 0;
    for (uint32_t third = 0; third + 1 < thirds; third++) {
        const double spacing = warped_place(third + 1, rate) - warped_place(third, rate);
        const uint32_t bells = spacing < WIDE_SPACING ? 2 : 3;
        for (uint32_t i = 0; i < bells; i++, count++) {
            places[count] = (float)third + (float)i / (float)bells;
            centres[count] = warped_place((double)places[count], rate);
        }
    }
    centres[count] = warped_place(thirds - 1, rate);
    for (uint32_t i = 0; i <= SECTIONS_ABOVE; i++) {
        places[count + i] = (float)(thirds - 1);
    }
    return count + 1;
}

static bool is_on_slider(const zero_equaliser *self, uint32_t point)
{
    return self->places[point] == floorf(self->places[point]);
}

bool equaliser_init(zero_equaliser *self, double rate)
{
    cascade_init(&self->cascade);
    self->thirds = bands_in_use(rate, 3);
    double points[SOLVER_MAX_POINTS] = {0};
    const uint32_t bells = place_bells(points, self->places + SECTIONS_BELOW, self->thirds, rate);
    const solver_layout layout = {points, bells, SECTIONS_BELOW, SECTIONS_ABOVE, BELL_WIDTH};
    bell_solver *solver = &self->solver;
    if (!solver_init(solver, &layout)) {
        return false;
    }
    self->distances_between = alloc_zeroed(solver->count, solver->stride * sizeof(float));
    if (!self->distances_between) {
        return false;
    }
    for (uint32_t i = 0; i + 1 < solver->count; i++) {
        const double part = is_on_slider(self, i) ? CHECKED_PART : 1 - CHECKED_PART;
        points[i] = solver->points[i] + part * (solver->points[i + 1] - solver->points[i]);
    }
    solver_measure_distances(solver, self->distances_between, points);
    return true;
}

void equaliser_release(zero_equaliser *self)
{
    solver_release(&self->solver);
    free(self->distances_between);
}

/// The monotone cubic Hermite curve through the sliders.
static float curve_db(const float *sliders_db, uint32_t count, float place)
{
    const uint32_t below = (uint32_t)place, above = MIN(below + 1, count - 1);
    const float x = place - (float)below;
    const float bend = lerp(bank_slider_slope(sliders_db, count, below),
                            -bank_slider_slope(sliders_db, count, above), x);
    return lerp(sliders_db[below], sliders_db[above], smoothstep(x)) + x * (1 - x) * bend;
}

static void begin_design(zero_equaliser *self)
{
    equaliser_design *design = &self->design;
    *design = (equaliser_design){self->wanted, .steps_left = MOST_STEPS, .trims_left = TRIMS};
    const float *sliders_db = design->settings.sliders_db;
    for (uint32_t third = 0; third < self->thirds; third++) {
        design->mean_db += sliders_db[third];
    }
    design->mean_db /= (float)self->thirds;
    for (uint32_t i = 0; i < self->solver.count; i++) {
        design->targets_db[i] =
            curve_db(sliders_db, self->thirds, self->places[i]) - design->mean_db;
    }
}

static void move_target(zero_equaliser *self, float *errors_db, uint32_t point, float db)
{
    if (!is_on_slider(self, point)) {
        self->design.targets_db[point] += db;
        errors_db[point] += db;
    }
}

/// The response overshoots two neighbouring sliders where it comes over one of them too steeply.
/// So the target on that side of the slider is moved back, and the one on its other side forward.
static void trim_overshoot(zero_equaliser *self, float *errors_db)
{
    const equaliser_design *design = &self->design;
    float between_db[SOLVER_MAX_POINTS];
    self->solver.loops->respond(&self->solver, between_db, self->distances_between,
                                design->gains_db);
    for (uint32_t i = SECTIONS_BELOW; i + 1 + SECTIONS_ABOVE < self->solver.count; i++) {
        const float *ends_db = design->settings.sliders_db + (uint32_t)self->places[i];
        const float db = between_db[i] + design->mean_db;
        const float excess_db =
            db - CLAMP(db, MIN(ends_db[0], ends_db[1]), MAX(ends_db[0], ends_db[1]));
        move_target(self, errors_db, i - 1, FAR_TRIM * excess_db);
        move_target(self, errors_db, i, -NEAR_TRIM * excess_db);
        move_target(self, errors_db, i + 1, -NEAR_TRIM * excess_db);
        move_target(self, errors_db, i + 2, FAR_TRIM * excess_db);
    }
}

/// Returns whether the design is done. Its gains then end with the overall one.
static bool continue_design(zero_equaliser *self)
{
    equaliser_design *design = &self->design;
    float errors_db[SOLVER_MAX_POINTS];
    const float worst_db =
        solver_errors(&self->solver, errors_db, design->targets_db, design->gains_db);
    const bool is_first = design->steps_left-- == MOST_STEPS;
    if (worst_db == 0 || (worst_db < TOLERANCE_DB && design->trims_left == 0)) {
        design->steps_left = 0;
    } else {
        if (worst_db < TRIMMING_TOLERANCE_DB && design->trims_left > 0) {
            design->trims_left--;
            trim_overshoot(self, errors_db);
        }
        if (is_first || worst_db > SAME_JACOBIAN_DB) {
            self->solver.loops->linearise(&self->solver, design->gains_db);
        }
        solver_improve(&self->solver, design->gains_db, errors_db);
    }
    design->gains_db[self->solver.count] = design->mean_db + design->settings.gain_db;
    return design->steps_left == 0;
}

static bool is_outdated(const zero_equaliser *self)
{
    // NOLINTNEXTLINE(*-suspicious-memory-comparison,cert-*): at worst, -0 is designed again
    return memcmp(&self->design.settings, &self->wanted, sizeof self->wanted) != 0;
}

void equaliser_reset(zero_equaliser *self)
{
    if (is_outdated(self)) {
        begin_design(self);
    }
    while (self->design.steps_left > 0) {
        continue_design(self);
    }
    const uint32_t count = self->solver.count;
    const float *gains_db = self->design.gains_db;
    svf_section sections[SOLVER_MAX_POINTS];
    solver_sections(&self->solver, sections, gains_db, gains_db[count]);
    cascade_reset(&self->cascade, sections, count);
    memcpy(self->designed_db, gains_db, sizeof self->designed_db);
    glide_reset(&self->glide, gains_db, count + 1);
}

/// Aims the glide further along the straight line to the latest design.
static void approach_design(zero_equaliser *self)
{
    const float *from_db = self->glide.wanted;
    float farthest_db = 0, aim_db[GLIDE_MAX_VALUES];
    for (uint32_t i = 0; i < self->solver.count; i++) {
        farthest_db = MAX(farthest_db, fabsf(self->designed_db[i] - from_db[i]));
    }
    const float part_left = 1 - SLEW_DB / MAX(farthest_db, SLEW_DB);
    for (uint32_t i = 0; i < self->glide.count; i++) {
        aim_db[i] = lerp(self->designed_db[i], from_db[i], part_left);
    }
    glide_aim(&self->glide, aim_db);
}

void equaliser_tick(zero_equaliser *self)
{
    if (self->design.steps_left == 0 && is_outdated(self)) {
        begin_design(self);
    }
    if (self->design.steps_left > 0 && continue_design(self)) {
        memcpy(self->designed_db, self->design.gains_db, sizeof self->designed_db);
    }
    approach_design(self);
    float gains_db[GLIDE_MAX_VALUES];
    svf_section sections[GLIDE_MAX_VALUES];
    const bool moves = glide_tick(&self->glide, gains_db);
    if (moves) {
        solver_sections(&self->solver, sections, gains_db, gains_db[self->solver.count]);
    }
    cascade_tick(&self->cascade, moves ? sections : NULL);
}

bool equaliser_rests(const zero_equaliser *self)
{
    return self->design.steps_left == 0 && self->glide.ticks_left == 0 &&
           self->cascade.moving_ticks == 0 && !is_outdated(self);
}
