// The lanes hold points. The inverse is kept in product form: Gauss-Jordan elimination leaves in
// each column what its step does to a vector. Each bell is highest at its own point, so no pivot
// is sought.
#include "plugins/bank/cascade/solver.h"

#include "common/dsp/fast_log.h"
#include "common/simd/vector.h"
#include "common/util.h"

enum {
    PIVOTS_AT_ONCE = 4
};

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

/// Applies the steps of `count` pivots, a constant, in one pass over the vector.
SIMD_INLINE void eliminate(const bell_solver *self, float *vector, size_t first, size_t count)
{
    const size_t stride = self->stride, points = round_up(self->count, SIMD_LANES);
    const float *steps = self->inverse + first * stride;
    float factors[PIVOTS_AT_ONCE];
    SIMD_UNROLL
    for (size_t i = 0; i < count; i++) {
        factors[i] = -vector[first + i];
        SIMD_UNROLL
        for (size_t earlier = 0; earlier < i; earlier++) {
            factors[i] -= factors[earlier] * steps[earlier * stride + first + i];
        }
    }
    for (size_t point = 0; point < points; point += SIMD_LANES) {
        simd_f32 sum = simd_load(vector + point);
        SIMD_UNROLL
        for (size_t i = 0; i < count; i++) {
            sum = simd_mul_add(simd_splat(factors[i]), simd_load(steps + i * stride + point), sum);
        }
        simd_store(vector + point, sum);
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
        const size_t first = pivot - pivot % PIVOTS_AT_ONCE, end = first + PIVOTS_AT_ONCE;
        for (size_t i = pivot + 1; i < MIN(end, count); i++) {
            eliminate(self, matrix + i * stride, pivot, 1);
        }
        for (size_t i = end; i < count && pivot + 1 == end; i++) {
            eliminate(self, matrix + i * stride, first, PIVOTS_AT_ONCE);
        }
    }
}

static void solve(const bell_solver *self, float *db)
{
    size_t pivot = 0;
    for (; pivot + PIVOTS_AT_ONCE <= self->count; pivot += PIVOTS_AT_ONCE) {
        eliminate(self, db, pivot, PIVOTS_AT_ONCE);
    }
    for (; pivot < self->count; pivot++) {
        eliminate(self, db, pivot, 1);
    }
}

const solver_loops SIMD_NAME(solver) = {respond, linearise, solve};
