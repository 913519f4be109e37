// The gains that give a cascade of bells a wanted response, as in Valimaki and Liski, "Accurate
// cascade graphic equalizer" (2017), but solved to the end by Newton's method.
//
// The bells lie on the warped axis of svf.h, so none is cramped near half the rate. A few more
// sections, ever wider, hold the outer gains beyond them, and the last at each end is a shelf.
// There is a point for each section, and at each point the sections' dB must sum to its target.
// With a = 10^(gain / 20), a section's squared gain is (u + a) / (u + 1 / a), where u, its
// "distance" to the point, doesn't depend on the gain.
//
// All but init and release is real-time safe. Arrays of gains and dB have SOLVER_MAX_POINTS.
#ifndef WARPFX_PLUGINS_BANK_CASCADE_SOLVER_H
#define WARPFX_PLUGINS_BANK_CASCADE_SOLVER_H

#include "common/dsp/fast_log.h"
#include "common/dsp/svf.h"
#include "common/simd/simd.h"

#include <stdbool.h>

enum {
    SOLVER_MAX_POINTS = 10 * SIMD_MAX_LANES
};

typedef struct {
    const double *centres; ///< The logarithm of svf_warp() for each bell, rising; at least two
    uint32_t count;
    uint32_t below, above; ///< How many more sections lie beyond them: 1 to 5
    double width;          ///< A bell's damping, over the spacing of its neighbours
} solver_layout;

typedef struct bell_solver bell_solver;

typedef struct {
    /// The cascade's dB at the points for which solver_measure_distances() has filled `distances`.
    void (*respond)(const bell_solver *self, float *db, const float *distances,
                    const float *gains_db);

    /// Inverts the Jacobian at these gains.
    void (*linearise)(bell_solver *self, const float *gains_db);

    /// Turns errors at the points into changes of the gains, by the last inverse.
    void (*solve)(const bell_solver *self, float *db);
} solver_loops;

SIMD_DECLARE(solver_loops, solver);

struct bell_solver {
    uint32_t count, stride; ///< Of sections; a matrix has a column of `stride` floats for each
    double points[SOLVER_MAX_POINTS]; ///< Like the layout's centres
    float tunings[SOLVER_MAX_POINTS], dampings[SOLVER_MAX_POINTS];
    float *distances, *inverse;
    const solver_loops *loops;
};

/// Takes a zeroed struct. False if memory is short; it must be released either way.
bool solver_init(bell_solver *self, const solver_layout *layout);
void solver_release(bell_solver *self);

/// Fills a matrix for as many other points as there are sections.
void solver_measure_distances(const bell_solver *self, float *distances, const double *points);

/// Writes how far each point is under its target, and returns the worst error.
float solver_errors(const bell_solver *self, float *errors_db, const float *targets_db,
                    const float *gains_db);

/// A step of Newton's method from these errors, which it overwrites, by the latest linearise().
void solver_improve(const bell_solver *self, float *gains_db, float *errors_db);

/// The sections with these gains; the last also carries a gain for all frequencies.
void solver_sections(const bell_solver *self, svf_section *sections, const float *gains_db,
                     float overall_db);

/// As svf.h takes it.
static inline float solver_root_gain(float db)
{
    return fast_exp2(db * (0.5F / DB_PER_DOUBLING));
}

#endif
