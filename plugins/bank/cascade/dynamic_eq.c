// Newton's method would cost too much at every tick. The chord method keeps one Jacobian, and a
// fixed number of its steps is a continuous function of the gains, which therefore never jump.
// Even that is too much for 120 or 240 bells, which only allow for their two neighbours.
#include "plugins/bank/cascade/dynamic_eq.h"

#include "plugins/bank/design/bands.h"
#include "plugins/bank/dynamics/gain_math.h"

static const double BELL_WIDTH = 1.2;

// The least cut is a gain for all frequencies, and the bells make the rest, up to this depth.
// Deeper bells are so wide that an open band between them needs a boost that rings.
static const float DEEPEST_DB = 24;

// The middle of the inverse of the bells' interaction matrix. The sum holds a wide cut true.
static const float OWN_SHARE = 1.1F, NEIGHBOURS_SHARE = -0.29F;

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
    self->rate = rate;
    for (size_t channel = 0; channel < BANK_CHANNELS; channel++) {
        cascade_init(&self->cascades[channel]);
    }
    return solver_init_for(&self->solvers[0], rate, 3) &&
           solver_init_for(&self->solvers[1], rate, DYNAMIC_EQ_FINEST);
}

void dynamic_eq_release(dynamic_eq *self)
{
    for (size_t i = 0; i < DYNAMIC_EQ_SOLVED; i++) {
        solver_release(&self->solvers[i]);
    }
}

/// `cuts_db` start OUTER_SECTIONS before the first band. Returns the count of the sections.
static uint32_t solve(const bell_solver *solver, svf_section *sections, const float *cuts_db,
                      float overall_db)
{
    float gains_db[SOLVER_MAX_POINTS] = {0}, errors_db[SOLVER_MAX_POINTS] = {0};
    memcpy(errors_db, cuts_db, solver->count * sizeof *cuts_db);
    for (uint32_t step = 0; step < CHORD_STEPS; step++) {
        if (step > 0) {
            solver_errors(solver, errors_db, cuts_db, gains_db);
        }
        solver->loops->solve(solver, errors_db);
        for (uint32_t i = 0; i < solver->count; i++) {
            gains_db[i] += errors_db[i];
        }
    }
    solver_sections(solver, sections, gains_db, overall_db);
    return solver->count;
}

/// The same without a solver.
static uint32_t estimate(const dynamic_eq *self, svf_section *sections, const float *cuts_db,
                         float overall_db)
{
    const float *own_db = cuts_db + OUTER_SECTIONS;
    for (ptrdiff_t band = 0; band < (ptrdiff_t)self->bands; band++) {
        const float db =
            OWN_SHARE * own_db[band] + NEIGHBOURS_SHARE * (own_db[band - 1] + own_db[band + 1]);
        sections[band] = svf_bell(self->tunings[band], self->dampings[band], solver_root_gain(db));
    }
    sections[0] = svf_scaled(sections[0], solver_root_gain(2 * overall_db));
    return self->bands;
}

static uint32_t design(const dynamic_eq *self, svf_section *sections, const float *gains,
                       float depth)
{
    const uint32_t count = self->bands + 2 * OUTER_SECTIONS;
    float cuts_db[CASCADE_MAX_SECTIONS] = {0}, overall_db = -INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        const float gain =
            gains[CLAMP(i, OUTER_SECTIONS, self->bands + OUTER_SECTIONS - 1) - OUTER_SECTIONS];
        cuts_db[i] = depth * fast_power_to_db(gain * gain + BANK_NO_POWER);
    }
    for (uint32_t i = 0; i < count; i++) {
        overall_db = MAX(overall_db, cuts_db[i]);
    }
    for (uint32_t i = 0; i < count; i++) {
        cuts_db[i] = MAX(cuts_db[i] - overall_db, -DEEPEST_DB);
    }
    return self->solver ? solve(self->solver, sections, cuts_db, overall_db)
                        : estimate(self, sections, cuts_db, overall_db);
}

static void place_bells(dynamic_eq *self, uint32_t per_octave)
{
    for (uint32_t band = 0; band < self->bands; band++) {
        self->tunings[band] = (float)svf_warp(bank_centre_hz(per_octave, band), self->rate);
    }
    for (uint32_t band = 0; band < self->bands; band++) {
        const uint32_t above = MAX(band, 1);
        self->dampings[band] =
            (float)BELL_WIDTH * logf(self->tunings[above] / self->tunings[above - 1]);
    }
}

void dynamic_eq_reset(dynamic_eq *self, uint32_t resolution, const float *gains, float depth)
{
    self->bands = bands_in_use(self->rate, bank_per_octave(resolution));
    self->solver = resolution < DYNAMIC_EQ_SOLVED ? &self->solvers[resolution] : NULL;
    if (!self->solver) {
        place_bells(self, bank_per_octave(resolution));
    }
    svf_section sections[CASCADE_MAX_SECTIONS];
    const uint32_t count = design(self, sections, gains, depth);
    for (size_t channel = 0; channel < BANK_CHANNELS; channel++) {
        cascade_reset(&self->cascades[channel], sections, count);
    }
}

void dynamic_eq_tick(dynamic_eq *self, uint32_t channels, const bank_envelopes *envelopes,
                     float depth)
{
    svf_section sections[CASCADE_MAX_SECTIONS];
    const size_t bytes = self->bands * sizeof(float);
    for (uint32_t channel = 0; channel < channels; channel++) {
        if (channel == 0 || memcmp(envelopes->gain[0], envelopes->gain[channel], bytes) != 0) {
            design(self, sections, envelopes->gain[channel], depth);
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
