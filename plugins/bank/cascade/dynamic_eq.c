// Newton's method would cost too much at every tick. The chord method keeps one Jacobian, and a
// fixed number of its steps is a continuous function of the gains, which therefore never jump.
#include "plugins/bank/cascade/dynamic_eq.h"

#include "plugins/bank/design/bands.h"
#include "plugins/bank/dynamics/gain_math.h"

static const double BELL_WIDTH = 1.2;

// The least cut is a gain for all frequencies, and the bells make the rest, up to this depth.
// Deeper bells are so wide that an open band between them needs a boost that rings.
static const float DEEPEST_DB = 24;

enum {
    OUTER_SECTIONS = 2, // At each end
    CHORD_STEPS = 3
};

static bool solver_init_for(bell_solver *solver, double rate, uint32_t per_octave)
{
    double centres[SOLVER_MAX_POINTS];
    const uint32_t bands = bands_in_use(rate, per_octave);
    for (uint32_t band = 0; band < bands; band++) {
        centres[band] = log(svf_warp(bank_centre_hz(per_octave, band), rate));
    }
    const solver_layout layout = {centres, bands, OUTER_SECTIONS, OUTER_SECTIONS, BELL_WIDTH};
    if (!solver_init(solver, &layout)) {
        return false;
    }
    float typical_db[SOLVER_MAX_POINTS];
    for (size_t i = 0; i < SOLVER_MAX_POINTS; i++) {
        typical_db[i] = DEEPEST_DB / 2;
    }
    solver->loops->linearise(solver, typical_db);
    return true;
}

bool dynamic_eq_init(dynamic_eq *self, double rate)
{
    for (size_t channel = 0; channel < BANK_CHANNELS; channel++) {
        cascade_init(&self->cascades[channel]);
    }
    return solver_init_for(&self->solvers[0], rate, 3) &&
           solver_init_for(&self->solvers[1], rate, DYNAMIC_EQ_FINEST);
}

void dynamic_eq_release(dynamic_eq *self)
{
    for (size_t i = 0; i < DYNAMIC_EQ_RESOLUTIONS; i++) {
        solver_release(&self->solvers[i]);
    }
}

static void design(const bell_solver *solver, svf_section *sections, const float *gains,
                   float depth)
{
    const uint32_t bands = solver->count - 2 * OUTER_SECTIONS;
    float targets_db[SOLVER_MAX_POINTS], overall_db = -INFINITY;
    for (uint32_t i = 0; i < solver->count; i++) {
        const float gain =
            gains[CLAMP(i, OUTER_SECTIONS, bands + OUTER_SECTIONS - 1) - OUTER_SECTIONS];
        targets_db[i] = depth * fast_power_to_db(gain * gain + BANK_NO_POWER);
        overall_db = MAX(overall_db, targets_db[i]);
    }
    float gains_db[SOLVER_MAX_POINTS] = {0}, errors_db[SOLVER_MAX_POINTS] = {0};
    for (uint32_t i = 0; i < solver->count; i++) {
        errors_db[i] = targets_db[i] = MAX(targets_db[i] - overall_db, -DEEPEST_DB);
    }
    for (uint32_t step = 0; step < CHORD_STEPS; step++) {
        if (step > 0) {
            solver_errors(solver, errors_db, targets_db, gains_db);
        }
        solver->loops->solve(solver, errors_db);
        for (uint32_t i = 0; i < solver->count; i++) {
            gains_db[i] += errors_db[i];
        }
    }
    solver_sections(solver, sections, gains_db, overall_db);
}

void dynamic_eq_reset(dynamic_eq *self, uint32_t resolution, const bank_envelopes *envelopes,
                      float depth)
{
    svf_section sections[SOLVER_MAX_POINTS];
    self->solver = &self->solvers[resolution];
    for (size_t channel = 0; channel < BANK_CHANNELS; channel++) {
        design(self->solver, sections, envelopes->gain[channel], depth);
        cascade_reset(&self->cascades[channel], sections, self->solver->count);
    }
}

void dynamic_eq_tick(dynamic_eq *self, uint32_t channels, const bank_envelopes *envelopes,
                     float depth)
{
    svf_section sections[SOLVER_MAX_POINTS];
    const size_t bytes = (self->solver->count - 2 * OUTER_SECTIONS) * sizeof(float);
    for (uint32_t channel = 0; channel < channels; channel++) {
        if (channel == 0 || memcmp(envelopes->gain[0], envelopes->gain[channel], bytes) != 0) {
            design(self->solver, sections, envelopes->gain[channel], depth);
        }
        cascade_tick(&self->cascades[channel], sections);
    }
}

void dynamic_eq_run(dynamic_eq *self, const tick_audio *audio)
{
    tick_audio own = *audio;
    own.channels = 1;
    for (uint32_t channel = 0; channel < audio->channels; channel++) {
        own.in[0] = audio->in[channel];
        own.out[0] = audio->out[channel];
        cascade_run(&self->cascades[channel], &own);
    }
}
