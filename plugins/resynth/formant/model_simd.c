// Analysis by synthesis: Bell and others, "Reduction of speech spectra by analysis-by-synthesis
// techniques" (JASA, 1961).
//
// The formant model is fitted to the levels of harmonics by Gauss-Newton steps. The fit is weighed
// against what voices are usually like, so harmonics that are few or uneven give usual bandwidths,
// and clean ones give exact bandwidths. No sum runs across a vector, so all instruction sets agree
// to the bit.
#include "plugins/resynth/formant/model.h"

#include "common/dsp/fast_log.h"
#include "common/simd/shuffle.h"
#include "common/util.h"

#include <math.h>

static const float LOWEST_KHZ = 0.22F; // No vowel has a lower formant
static const float NARROWEST_KHZ = 0.04F;
static const float HIGHEST_KHZ = RESYNTH_MODEL_KHZ + 1;
static const float SOURCE_KHZ = 0.2F; // A source's slope levels off about here

// How far voices stray from the usual. Their sources fall by 0 to 6 dB an octave.
static const float BANDWIDTH_OCTAVES = 0.6F;
static const float USUAL_SLOPES[RESYNTH_SLOPES] = {-0.5F};
static const float SLOPE_SPREADS[RESYNTH_SLOPES] = {0.7F, 0.6F, 4, 4};

static const float LEAST_ERROR = 0.01F; // 0.06 dB; no level is measured better

enum {
    CENTRES = 0, // Where each kind of unknown starts
    BANDWIDTHS = RESYNTH_MAX_RESONANCES,
    SLOPES = 2 * RESYNTH_MAX_RESONANCES,
    UNKNOWNS = SLOPES + RESYNTH_SLOPES
};

/// The normal equations of a step.
typedef struct {
    float matrix[UNKNOWNS][UNKNOWNS], sums[UNKNOWNS];
} equations;

/// How far each unknown is from its usual value, and how much that counts.
typedef struct {
    float distances[UNKNOWNS], weights[UNKNOWNS];
} oddness;

static inline void slope_terms(float terms[RESYNTH_SLOPES], float khz)
{
    const float square = khz * khz * (1 / (RESYNTH_MODEL_KHZ * RESYNTH_MODEL_KHZ));
    terms[0] = fast_log2(khz);
    terms[1] = 1 / (1 + khz * khz * (1 / (SOURCE_KHZ * SOURCE_KHZ)));
    terms[2] = square;
    terms[3] = square * square;
}

static void model_levels(float *restrict levels, const resynth_model *restrict model,
                         const float *restrict khz, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        levels[i] = 1;
    }
    for (uint32_t r = 0; r < model->count; r++) {
        const float scale = 1 / (model->centres[r] * model->centres[r]);
        for (uint32_t i = 0; i < count; i++) {
            const float re = 1 - scale * khz[i] * khz[i],
                        im = scale * model->bandwidths[r] * khz[i];
            levels[i] *= re * re + im * im;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        float terms[RESYNTH_SLOPES], level = -0.5F * fast_log2(levels[i]);
        slope_terms(terms, khz[i]);
        for (uint32_t s = 0; s < RESYNTH_SLOPES; s++) {
            level += model->slopes[s] * terms[s];
        }
        levels[i] = level;
    }
}

/// How each level changes with each unknown; with a bandwidth, by the octave.
static void derive(float (*restrict slopes)[RESYNTH_MODEL_POINTS], const resynth_model *model,
                   const resynth_harmonics *restrict harmonics)
{
    const size_t count = round_up(harmonics->count, SIMD_LANES);
    for (uint32_t r = 0; r < RESYNTH_MAX_RESONANCES; r++) {
        const float is_there = r < model->count ? 1 : 0, bandwidth = model->bandwidths[r];
        const float centre = MAX(model->centres[r], LOWEST_KHZ);
        for (size_t i = 0; i < count; i++) {
            const float square = harmonics->khz[i] * harmonics->khz[i];
            const float re = centre * centre - square, damping = bandwidth * bandwidth * square;
            const float scale = is_there / (re * re + damping + 1e-9F);
            slopes[CENTRES + r][i] = 2 * (float)M_LOG2E / centre * scale * (damping - re * square);
            slopes[BANDWIDTHS + r][i] = -damping * scale;
        }
    }
    for (size_t i = 0; i < count; i++) {
        float terms[RESYNTH_SLOPES];
        slope_terms(terms, harmonics->khz[i]);
        for (uint32_t s = 0; s < RESYNTH_SLOPES; s++) {
            slopes[SLOPES + s][i] = terms[s];
        }
    }
}

/// A centre may be anywhere, and its weight only keeps steps short.
static oddness oddness_of(const resynth_model *model, float spacing_khz)
{
    oddness odd = {0};
    for (uint32_t r = 0; r < RESYNTH_MAX_RESONANCES; r++) {
        odd.weights[CENTRES + r] = 1 / (spacing_khz * spacing_khz);
        odd.weights[BANDWIDTHS + r] = 1 / (BANDWIDTH_OCTAVES * BANDWIDTH_OCTAVES);
    }
    for (uint32_t r = 0; r < model->count; r++) {
        odd.distances[BANDWIDTHS + r] =
            fast_log2(resynth_usual_bandwidth(model->centres[r]) / model->bandwidths[r]);
    }
    for (uint32_t s = 0; s < RESYNTH_SLOPES; s++) {
        odd.distances[SLOPES + s] = USUAL_SLOPES[s] - model->slopes[s];
        odd.weights[SLOPES + s] = 1 / (SLOPE_SPREADS[s] * SLOPE_SPREADS[s]);
    }
    return odd;
}

/// Fills in all but the model.
static oddness assess(resynth_model_fit *self, const resynth_harmonics *harmonics)
{
    const float total = harmonics->total_weight, resonances = (float)self->model.count;
    float *errors = self->errors, sum = 0, squares = 0;
    model_levels(errors, &self->model, harmonics->khz,
                 (uint32_t)round_up(harmonics->count, SIMD_LANES));
    for (uint32_t i = 0; i < harmonics->count; i++) {
        errors[i] = harmonics->levels[i] - errors[i];
        sum += harmonics->weights[i] * errors[i];
    }
    for (uint32_t i = 0; i < harmonics->count; i++) {
        errors[i] -= sum / total;
        squares += harmonics->weights[i] * errors[i] * errors[i];
    }
    const float least = LEAST_ERROR * LEAST_ERROR;
    self->variance = squares / MAX(total - resonances - 2, 2) + least;
    self->cost = total * fast_log2(squares / total + least);
    const oddness odd = oddness_of(&self->model, harmonics->spacing_khz);
    for (uint32_t u = 0; u < UNKNOWNS; u++) {
        self->cost += (float)M_LOG2E * odd.weights[u] * odd.distances[u] * odd.distances[u];
    }
    return odd;
}

static inline void add_multiple(float *to, const float *row, float factor)
{
    for (uint32_t u = 0; u < UNKNOWNS; u += SIMD_LANES) {
        simd_store(to + u, simd_load(to + u) + factor * simd_load(row + u));
    }
}

static void set_up(equations *system, const resynth_model_fit *fit,
                   const resynth_harmonics *harmonics, const oddness *odd)
{
    float slopes[UNKNOWNS][RESYNTH_MODEL_POINTS], rows[RESYNTH_MODEL_POINTS][UNKNOWNS];
    derive(slopes, &fit->model, harmonics);
    for (uint32_t i = 0; i < harmonics->count; i += SIMD_LANES) {
        for (uint32_t u = 0; u < UNKNOWNS; u += SIMD_LANES) {
            simd_transpose_square(&rows[i][u], UNKNOWNS, &slopes[u][i], RESYNTH_MODEL_POINTS);
        }
    }
    float total[UNKNOWNS] = {0};
    *system = (equations){0};
    for (uint32_t i = 0; i < harmonics->count; i++) {
        float weighted[UNKNOWNS] = {0};
        add_multiple(weighted, rows[i], harmonics->weights[i]);
        add_multiple(total, weighted, 1);
        add_multiple(system->sums, weighted, fit->errors[i]);
        for (uint32_t u = 0; u < UNKNOWNS; u++) {
            add_multiple(system->matrix[u], weighted, rows[i][u]);
        }
    }
    for (uint32_t u = 0; u < UNKNOWNS; u++) {
        const float weight = fit->variance * odd->weights[u];
        system->matrix[u][u] += weight;
        system->sums[u] += weight * odd->distances[u];
        // The overall level is free, so only changes from the mean row count.
        add_multiple(system->matrix[u], total, -total[u] / harmonics->total_weight);
    }
}

/// The matrix is symmetric and positive. The solution takes the place of the sums.
static void solve(equations *self)
{
    for (uint32_t pivot = 0; pivot < UNKNOWNS; pivot++) {
        const float *row = self->matrix[pivot], scale = -1 / row[pivot];
        for (uint32_t u = pivot + 1; u < UNKNOWNS; u++) {
            add_multiple(self->matrix[u], row, scale * row[u]);
            self->sums[u] += scale * row[u] * self->sums[pivot];
        }
    }
    for (uint32_t pivot = UNKNOWNS; pivot-- > 0;) {
        self->sums[pivot] /= self->matrix[pivot][pivot];
        for (uint32_t u = 0; u < pivot; u++) {
            self->sums[u] -= self->matrix[u][pivot] * self->sums[pivot];
        }
    }
}

static void move(resynth_model *model, const float changes[UNKNOWNS], float spacing_khz)
{
    for (uint32_t r = 0; r < model->count; r++) {
        const float centre =
            model->centres[r] + CLAMP(changes[CENTRES + r], -spacing_khz / 2, spacing_khz / 2);
        const float octaves = fast_log2(model->bandwidths[r]) + changes[BANDWIDTHS + r];
        model->centres[r] = CLAMP(centre, LOWEST_KHZ, HIGHEST_KHZ);
        model->bandwidths[r] =
            fast_exp2(CLAMP(octaves, fast_log2(NARROWEST_KHZ), fast_log2(HIGHEST_KHZ)));
    }
    for (uint32_t s = 0; s < RESYNTH_SLOPES; s++) {
        model->slopes[s] += changes[SLOPES + s];
    }
}

static void fit(resynth_model_fit *self, const resynth_harmonics *harmonics, uint32_t steps)
{
    move(&self->model, (const float[UNKNOWNS]){0}, 0); // Into range
    oddness odd = assess(self, harmonics);
    for (uint32_t step = 0; step < steps; step++) {
        equations system;
        set_up(&system, self, harmonics, &odd);
        solve(&system);
        move(&self->model, system.sums, harmonics->spacing_khz);
        odd = assess(self, harmonics);
    }
}

const resynth_model_loops SIMD_NAME(resynth_model_cpu) = {fit, model_levels};
