#include "plugins/bank/curve/curve.h"

#include "plugins/bank/cascade/solver.h"

// The bells that follow the graphs lie evenly on the warped axis, about 12 to the octave.
static const double LOWEST_BELL_HZ = 18, HIGHEST_BELL_HZ = 20500;
static const double HIGHEST_BELL = 0.47; // Of the sample rate
static const double BELL_WIDTH = 1.75;
static const float TOLERANCE_DB = 0.01F;
static const float LOWEST_TARGET_DB = -120;
static const float MOST_BELL_DB = 48; // Bells that need more ring, and cancel only in theory

// Beyond these, rounding to floats could move a pole out of the unit circle.
static const float HIGHEST_TUNING = 500;
static const float LEAST_DAMPING = 1e-5F;

static const double MOST_DAMPING = 1000;
static const double MOST_PARTIAL_DB = 240; // Between two filters; a float holds 770

enum {
    OUTER_SECTIONS = 5,
    BELLS = 134, // With those, whole vectors
    MOST_STEPS = 12,
    BAND_SAMPLES = 4
};

_Static_assert(CURVE_MAX_FILTERS + BELLS + 2 * OUTER_SECTIONS < CASCADE_MAX_SECTIONS, "they fit");

/// By the formulas of the Audio EQ Cookbook.
static double damping_of(const curve_filter *filter, double root_gain, double rate)
{
    if (filter->slope_db > 0) {
        return sqrt(fmax((root_gain + 1 / root_gain) * (12 / (double)filter->slope_db - 1) + 2, 0));
    }
    if (filter->octaves > 0) {
        const double angle = 2 * atan(svf_warp((double)filter->hz, rate));
        return fmin(2 * sinh(M_LN2 / 2 * (double)filter->octaves * angle / sin(angle)),
                    MOST_DAMPING);
    }
    return 1 / (double)filter->q;
}

static svf_section shape_of(const curve_filter *filter, double rate)
{
    const double root_gain = pow(10, (double)filter->gain_db / 40);
    const double damping = damping_of(filter, root_gain, rate);
    double hz = (double)filter->hz;
    if (filter->type == CURVE_LOW_SHELF_BY_CORNER || filter->type == CURVE_HIGH_SHELF_BY_CORNER) {
        const double inverse_slope = (damping * damping - 2) / (root_gain + 1 / root_gain) + 1;
        const double to_middle = pow(10, fabs((double)filter->gain_db) / 80 * inverse_slope);
        hz = filter->type == CURVE_LOW_SHELF_BY_CORNER ? hz * to_middle : fmax(hz / to_middle, 0.1);
    }
    const float g = (float)svf_warp(hz, rate), d = (float)damping;
    switch (filter->type) {
    case CURVE_PEAK:
        return svf_bell(g, d, (float)root_gain);
    case CURVE_LOW_SHELF:
    case CURVE_LOW_SHELF_BY_CORNER:
        return svf_low_shelf(g, d, (float)root_gain);
    case CURVE_HIGH_SHELF:
    case CURVE_HIGH_SHELF_BY_CORNER:
        return svf_high_shelf(g, d, (float)root_gain);
    case CURVE_LOW_PASS:
        return (svf_section){g, d, .low = 1};
    case CURVE_HIGH_PASS:
        return (svf_section){g, d, .high = 1};
    case CURVE_BAND_PASS:
        return (svf_section){g, d, .band = d};
    case CURVE_NOTCH:
        return (svf_section){g, d, 1, 0, 1};
    default:
        return (svf_section){g, d, 1, -d, 1};
    }
}

/// The first sections: one for each filter, and one for the preamp.
static void add_filters(bank_curve *self, double rate)
{
    curve_design *design = &self->design;
    for (uint32_t i = 0; i < self->file.filter_count; i++) {
        svf_section section = shape_of(&self->file.filters[i], rate);
        section.tuning = fminf(section.tuning, HIGHEST_TUNING);
        section.damping = fmaxf(section.damping, LEAST_DAMPING * (1 + section.tuning));
        design->sections[design->section_count++] = section;
    }
    const float gain = powf(10, self->file.preamp_db / 20);
    design->sections[design->section_count++] = svf_scaled(svf_bell(1, 1, 1), gain);
}

/// What the file asks for. If a part of its filters sums to more than a float is safe with, that.
static double wanted_db(const bank_curve *self, double hz, double rate)
{
    const float warped = (float)svf_warp(hz, rate);
    double db = 0;
    for (uint32_t i = 0; i <= self->file.filter_count; i++) {
        db += 10 * log10((double)svf_power(self->design.sections[i], warped) + 1e-30);
        if (db > MOST_PARTIAL_DB) {
            return db;
        }
    }
    return db + curve_file_graphs_db(&self->file, hz);
}

/// The loudest place lies on a filter, on a point, or close to a point of the display.
static bool check_gain(const bank_curve *self, double rate, FILE *errors)
{
    const curve_file *file = &self->file;
    const uint32_t points = file->graph_count > 0 ? file->graph_ends[file->graph_count - 1] : 0;
    for (uint32_t i = 0; i <= file->filter_count + points + BANK_RESPONSE_POINTS; i++) {
        double hz = 0;
        if (i < file->filter_count) {
            hz = svf_unwarp((double)self->design.sections[i].tuning, rate);
        } else if (i < file->filter_count + points) {
            hz = (double)file->points[i - file->filter_count].hz;
        } else if (i > file->filter_count + points) {
            hz = bank_response_hz(i - 1 - file->filter_count - points);
        }
        const double db = wanted_db(self, hz, rate);
        if (db > CURVE_MOST_DB + 0.01) {
            fprintf(errors, "it boosts by %.0f dB at %.0f Hz, and the limit is %d dB", db, hz,
                    CURVE_MOST_DB);
            return false;
        }
    }
    return true;
}

static bool solve(bell_solver *solver, float *gains_db, const float *targets_db)
{
    memset(gains_db, 0, SOLVER_MAX_POINTS * sizeof *gains_db);
    float errors_db[SOLVER_MAX_POINTS];
    for (uint32_t step = 0; step < MOST_STEPS; step++) {
        if (solver_errors(solver, errors_db, targets_db, gains_db) < TOLERANCE_DB) {
            return true;
        }
        solver->loops->linearise(solver, gains_db);
        solver_improve(solver, gains_db, errors_db);
        for (uint32_t i = 0; i < solver->count; i++) {
            if (!(fabsf(gains_db[i]) < MOST_BELL_DB)) {
                return false;
            }
        }
    }
    return false;
}

static void blur(float *values, uint32_t count)
{
    float before = values[0];
    for (uint32_t i = 0; i < count; i++) {
        const float own = values[i];
        values[i] = (before + 2 * own + values[MIN(i + 1, count - 1)]) / 4;
        before = own;
    }
}

/// A graph that is too steep for the bells is blurred until they can follow it.
static void follow_graphs(bank_curve *self, bell_solver *solver, double rate)
{
    float targets_db[SOLVER_MAX_POINTS] = {0}, gains_db[SOLVER_MAX_POINTS], mean_db = 0;
    for (uint32_t i = 0; i < solver->count; i++) {
        const double db =
            curve_file_graphs_db(&self->file, svf_unwarp(exp(solver->points[i]), rate));
        targets_db[i] = CLAMP((float)db, LOWEST_TARGET_DB, -LOWEST_TARGET_DB);
        mean_db += targets_db[i] / (float)solver->count;
    }
    for (uint32_t i = 0; i < solver->count; i++) {
        targets_db[i] -= mean_db;
    }
    for (uint32_t passes = 1; !solve(solver, gains_db, targets_db); passes *= 2) {
        for (uint32_t pass = 0; pass < passes; pass++) {
            blur(targets_db, solver->count);
        }
    }
    curve_design *design = &self->design;
    solver_sections(solver, design->sections + design->section_count, gains_db, mean_db);
    design->section_count += solver->count;
}

static bool add_graphs(bank_curve *self, double rate)
{
    const double lowest = log(svf_warp(LOWEST_BELL_HZ, rate));
    const double highest = log(svf_warp(fmin(HIGHEST_BELL_HZ, HIGHEST_BELL * rate), rate));
    double centres[BELLS];
    for (uint32_t i = 0; i < BELLS; i++) {
        centres[i] = lowest + (highest - lowest) * i / (BELLS - 1);
    }
    bell_solver solver = {0};
    const bool has_memory = solver_init(
        &solver, &(solver_layout){centres, BELLS, OUTER_SECTIONS, OUTER_SECTIONS, BELL_WIDTH});
    if (has_memory) {
        follow_graphs(self, &solver, rate);
    }
    solver_release(&solver);
    return has_memory;
}

static float wanted_gain(const bank_curve *self, double hz, double rate)
{
    return (float)pow(10, fmin(wanted_db(self, hz, rate), CURVE_MOST_DB) / 20);
}

static void sample_tiers(bank_curve *self, double rate)
{
    const bank_timing timing = bank_timing_for(rate, BANK_FULL);
    for (uint32_t tier = 0; tier <= timing.depth; tier++) {
        for (uint32_t bin = 0; bin <= CURVE_TRANSFORM_FRAMES / 2; bin++) {
            self->design.tier_gains[tier][bin] = wanted_gain(
                self, bin * bank_tier_rate(&timing, tier) / CURVE_TRANSFORM_FRAMES, rate);
        }
    }
}

static void sample_bands(bank_curve *self, double rate)
{
    for (uint32_t resolution = 0; resolution < TABLES_RESOLUTIONS; resolution++) {
        const uint32_t per_octave = bank_per_octave(resolution);
        for (uint32_t band = 0; band < bank_band_count(per_octave); band++) {
            for (uint32_t i = 0; i < BAND_SAMPLES; i++) {
                const double octaves = bank_centre_octaves(per_octave, band) +
                                       ((i + 0.5) / BAND_SAMPLES - 0.5) / per_octave;
                self->design.band_gains[resolution][band] +=
                    wanted_gain(self, bank_octaves_to_hz(octaves), rate) / BAND_SAMPLES;
            }
        }
    }
    for (uint32_t i = 0; i < BANK_RESPONSE_POINTS; i++) {
        self->design.display_db[i] =
            (float)fmax(wanted_db(self, bank_response_hz(i), rate), BANK_SILENCE_DB);
    }
}

bool curve_parse(void *curve, const state_source *text, double rate, FILE *errors)
{
    bank_curve *self = curve;
    if (!curve_file_parse(&self->file, text, errors)) {
        return false;
    }
    add_filters(self, rate);
    if (!check_gain(self, rate, errors)) {
        return false;
    }
    sample_bands(self, rate);
    sample_tiers(self, rate);
    if (self->file.graph_count > 0 && !add_graphs(self, rate)) {
        fputs("out of memory", errors);
        return false;
    }
    return true;
}

void curve_print(const void *curve, FILE *text)
{
    const bank_curve *self = curve;
    curve_file_print(&self->file, text);
}
