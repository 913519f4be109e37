// The lanes hold points. The inverse is kept in product form: Gauss-Jordan elimination leaves in
// each column what its step does to a vector. Each bell is highest at its own point, so no pivot
// is sought.
#include "plugins/bank/cascade/solver.h"

#include "common/dsp/fast_log.h"
#include "common/simd/vector.h"
#include "common/util.h"

/// Writes a and 1 / a for each section. Returns their count, in whole vectors.
static size_t find_gains(const bell_solver *self, float *restrict up, float *restrict down,
                         const float *gains_db)
{
    const size_t count = round_up(self->count, SIMD_LANES);
    for (size_t i = 0; i < count; i++) {
        up[i] = fast_exp2(gains_db[i] * (1 / DB_PER_DOUBLING));
        down[i] = 1 / up[i];
    }
    return count;
}

static void respond(const bell_solver *self, float *db, const float *distances,
                    const float *gains_db)
{
    float up[SOLVER_MAX_POINTS], down[SOLVER_MAX_POINTS];
    const size_t points = find_gains(self, up, down, gains_db);
    for (size_t point = 0; point < points; point += SIMD_LANES) {
        simd_f32 power = simd_splat(1);
        for (size_t i = 0; i < self->count; i++) {
            const simd_f32 distance = simd_load(distances + i * self->stride + point);
            power *= (distance + up[i]) / (distance + down[i]);
        }
        simd_store(db + point, power);
    }
    for (size_t point = 0; point < points; point++) {
        db[point] = fast_power_to_db(db[point]);
    }
}

SIMD_INLINE void eliminate(float *vector, const float *step, size_t pivot, size_t points)
{
    const simd_f32 factor = simd_splat(-vector[pivot]);
    for (size_t point = 0; point < points; point += SIMD_LANES) {
        simd_store(vector + point,
                   simd_mul_add(factor, simd_load(step + point), simd_load(vector + point)));
    }
}

static void linearise(bell_solver *self, const float *gains_db)
{
    float up[SOLVER_MAX_POINTS] = {0}, down[SOLVER_MAX_POINTS] = {0};
    const size_t points = find_gains(self, up, down, gains_db);
    const size_t count = self->count, stride = self->stride;
    float *matrix = self->inverse;
    for (size_t i = 0; i < count; i++) {
        for (size_t at = i * stride; at < i * stride + points; at += SIMD_LANES) {
            const simd_f32 u = simd_load(self->distances + at);
            simd_store(matrix + at,
                       (u * ((up[i] + down[i]) / 2) + 1) / ((u + up[i]) * (u + down[i])));
        }
    }
    for (size_t pivot = 0; pivot < count; pivot++) {
        float *step = matrix + pivot * stride;
        const float scale = 1 / step[pivot];
        for (size_t point = 0; point < points; point += SIMD_LANES) {
            simd_store(step + point, simd_load(step + point) * scale);
        }
        step[pivot] = 1 - scale;
        for (size_t i = pivot + 1; i < count; i++) {
            eliminate(matrix + i * stride, step, pivot, points);
        }
    }
}

static void solve(const bell_solver *self, float *db)
{
    const size_t count = self->count, stride = self->stride;
    const float *matrix = self->inverse;
    for (size_t pivot = 0; pivot < count; pivot++) {
        eliminate(db, matrix + pivot * stride, pivot, round_up(count, SIMD_LANES));
    }
}

const solver_loops SIMD_NAME(solver) = {respond, linearise, solve};
