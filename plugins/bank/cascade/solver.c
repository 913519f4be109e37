#include "plugins/bank/cascade/solver.h"

#include "common/util.h"

#include <assert.h>
#include <stdlib.h>

// The steps to the sections beyond the outer bells, in those bells' spacing. Above the highest,
// they are held to the limits, so that no pole comes too close to half the rate for a float.
static const double OUTER_STEPS[] = {1.2, 2, 3.5, 6, 8};
static const double WIDEST_STEP = 0.4;
static const double HIGHEST_TUNING = 400;

static const double SHELF_POINT_BEYOND = 2; // Where a shelf has all but reached its gain
static const float LARGEST_CHANGE_DB = 24;  // In one step; further, the Jacobian is no guide

static void place_points(bell_solver *self, const solver_layout *layout)
{
    double *first = self->points + layout->below, *last = first + layout->count - 1;
    memcpy(first, layout->centres, layout->count * sizeof *first);
    for (ptrdiff_t i = 0; i < layout->below; i++) {
        first[-i - 1] = first[-i] - OUTER_STEPS[i] * (first[1] - first[0]);
    }
    const double room = fmin(WIDEST_STEP, (log(HIGHEST_TUNING) - *last) / layout->above);
    for (ptrdiff_t i = 0; i < layout->above; i++) {
        last[i + 1] = last[i] + fmin(OUTER_STEPS[i] * (last[0] - last[-1]), room);
    }
}

static void place_sections(bell_solver *self, double width)
{
    double *points = self->points;
    const uint32_t last = self->count - 1;
    for (uint32_t i = 1; i < last; i++) {
        self->tunings[i] = (float)exp(points[i]);
        self->dampings[i] = (float)(width * (points[i + 1] - points[i - 1]) / 2);
    }
    self->tunings[0] = (float)exp((points[0] + points[1]) / 2);
    self->tunings[last] = (float)exp((points[last - 1] + points[last]) / 2);
    self->dampings[0] = self->dampings[last] = (float)M_SQRT2;
    points[0] -= SHELF_POINT_BEYOND;
    points[last] += SHELF_POINT_BEYOND;
}

bool solver_init(bell_solver *self, const solver_layout *layout)
{
    self->loops = SIMD_SELECT(solver);
    self->count = layout->below + layout->count + layout->above;
    self->stride = (uint32_t)round_up(self->count, SIMD_MAX_LANES);
    assert(self->count <= SOLVER_MAX_POINTS && layout->count >= 2);
    self->distances = alloc_zeroed(self->count, self->stride * sizeof(float));
    self->inverse = alloc_zeroed(self->count, self->stride * sizeof(float));
    if (!self->distances || !self->inverse) {
        return false;
    }
    place_points(self, layout);
    place_sections(self, layout->width);
    solver_measure_distances(self, self->distances, self->points);
    return true;
}

void solver_release(bell_solver *self)
{
    free(self->distances);
    free(self->inverse);
}

void solver_measure_distances(const bell_solver *self, float *distances, const double *points)
{
    const double far = 1e18; // A section does nothing from here on, and a float holds its square
    for (uint32_t point = 0; point < self->stride; point++) {
        const double warped = point < self->count ? exp(points[point]) : 1;
        for (uint32_t i = 0; i < self->count; i++) {
            const double x = warped / (double)self->tunings[i];
            double root = (x - 1 / x) / (double)self->dampings[i];
            if (i == 0 || i == self->count - 1) {
                root = i == 0 ? x * x : 1 / (x * x);
            }
            distances[i * self->stride + point] =
                (float)(point < self->count ? MIN(root * root, far) : far);
        }
    }
}

float solver_errors(const bell_solver *self, float *errors_db, const float *targets_db,
                    const float *gains_db)
{
    self->loops->respond(self, errors_db, self->distances, gains_db);
    float worst_db = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        errors_db[i] = targets_db[i] - errors_db[i];
        worst_db = MAX(worst_db, fabsf(errors_db[i]));
    }
    return worst_db;
}

void solver_improve(const bell_solver *self, float *gains_db, float *errors_db)
{
    self->loops->solve(self, errors_db);
    for (uint32_t i = 0; i < self->count; i++) {
        gains_db[i] += CLAMP(errors_db[i], -LARGEST_CHANGE_DB, LARGEST_CHANGE_DB);
    }
}

void solver_sections(const bell_solver *self, svf_section *sections, const float *gains_db,
                     float overall_db)
{
    const uint32_t last = self->count - 1;
    sections[0] = svf_low_shelf(self->tunings[0], self->dampings[0], solver_root_gain(gains_db[0]));
    for (uint32_t i = 1; i < last; i++) {
        sections[i] = svf_bell(self->tunings[i], self->dampings[i], solver_root_gain(gains_db[i]));
    }
    const svf_section shelf =
        svf_high_shelf(self->tunings[last], self->dampings[last], solver_root_gain(gains_db[last]));
    sections[last] = svf_scaled(shelf, solver_root_gain(2 * overall_db));
}
