// Formant tracking, with model selection by penalised likelihood.
//
// A fit can move resonances, but it can't change their number or swap two. So each hop, the model
// of the hop before meets a candidate: a fresh guess, or itself with one resonance more or fewer.
// The likelier one stays, and counts for as much as it explains.
#include "plugins/resynth/formant/tracker.h"

#include "common/util.h"
#include "plugins/resynth/phase.h"

#include <math.h>

static const float HALF_WEIGHT_KHZ = 4;   // Resonances above the model's already bend levels here
static const float TRUSTED_ERROR = 0.15F; // 1 dB; a model that is this far off counts half
static const float LOWEST_REACH = 0.6F;   // Of the first harmonic; nothing is known further down
static const float LEAST_BEND = 0.25F;    // 1.5 dB; a point that stands out less is no resonance

enum {
    LEAST_HARMONICS = 5,
    CURRENT_STEPS = 1,
    CANDIDATE_STEPS = 6
};

typedef enum {
    FRESH_GUESS,
    ADD_AT_WORST,
    ADD_TWIN,
    DROP_ONE,
    CANDIDATE_KINDS
} candidate_kind;

/// Takes the points from the first harmonic to the last that a model covers.
static void gather(resynth_harmonics *self, const resynth_points *points)
{
    uint32_t first = 0, end = 0;
    for (uint32_t i = 0;
         i < MIN(points->count, RESYNTH_MODEL_POINTS) && points->khz[i] < RESYNTH_MODEL_KHZ; i++) {
        first = end ? first : i;
        end = points->is_harmonic[i] ? i + 1 : end;
    }
    *self = (resynth_harmonics){.count = end ? end - first : 0};
    for (uint32_t i = 0; i < self->count; i++) {
        const float x = points->khz[first + i] / HALF_WEIGHT_KHZ, cube = x * x * x;
        self->khz[i] = points->khz[first + i];
        self->levels[i] = points->levels[first + i];
        self->weights[i] = 1 / (1 + cube * cube);
        self->total_weight += self->weights[i];
    }
}

static void add_resonance(resynth_model *model, float khz)
{
    model->centres[model->count] = khz;
    model->bandwidths[model->count++] = resynth_usual_bandwidth(khz);
}

static void drop_resonance(resynth_model *model, uint32_t r)
{
    model->count--;
    model->centres[r] = model->centres[model->count];
    model->bandwidths[r] = model->bandwidths[model->count];
}

/// A resonance wherever a point stands farther over its two neighbours than they do.
static resynth_model fresh_guess(const resynth_harmonics *harmonics)
{
    const uint32_t count = harmonics->count - 1;
    const float *levels = harmonics->levels;
    float bends[RESYNTH_MODEL_POINTS];
    for (uint32_t i = 0; i < count; i++) {
        bends[i] = levels[i] - levels[i + 1] + (i ? levels[i] - levels[i - 1] : 0);
    }
    resynth_model model = {0};
    for (uint32_t i = 0; i < count && model.count < RESYNTH_MAX_RESONANCES; i++) {
        if (bends[i] >= MAX(MAX(bends[MAX(i, 1) - 1], bends[MIN(i + 1, count - 1)]), LEAST_BEND)) {
            add_resonance(&model, harmonics->khz[i]);
        }
    }
    return model;
}

/// Where a harmonic lies farthest above the model.
static float worst_khz(const resynth_model_fit *fit, const resynth_harmonics *harmonics)
{
    const float *weights = harmonics->weights;
    uint32_t worst = 0;
    for (uint32_t i = 1; i < harmonics->count; i++) {
        worst = weights[i] * fit->errors[i] > weights[worst] * fit->errors[worst] ? i : worst;
    }
    return harmonics->khz[worst];
}

static resynth_model candidate_of(const resynth_model_fit *current,
                                  const resynth_harmonics *harmonics, uint32_t turn)
{
    resynth_model model = current->model;
    const candidate_kind kind = turn % CANDIDATE_KINDS;
    if (kind == FRESH_GUESS || (model.count == 0 && kind != ADD_AT_WORST)) {
        return fresh_guess(harmonics);
    }
    const uint32_t chance = resynth_scramble(turn), some = chance % MAX(model.count, 1);
    const float beside =
        model.centres[some] + (chance >> 31 ? 1.0F : -1.0F) * harmonics->spacing_khz;
    if (kind == DROP_ONE || model.count == RESYNTH_MAX_RESONANCES) {
        drop_resonance(&model, some);
    }
    if (kind != DROP_ONE) {
        add_resonance(&model, kind == ADD_TWIN ? beside : worst_khz(current, harmonics));
    }
    return model;
}

void resynth_tracker_follow(resynth_tracker *self, const resynth_points *points)
{
    resynth_harmonics harmonics;
    gather(&harmonics, points);
    if (harmonics.count < LEAST_HARMONICS) {
        resynth_tracker_forget(self);
        return;
    }
    self->low_khz = LOWEST_REACH * harmonics.khz[0];
    self->high_khz = harmonics.khz[harmonics.count - 1];
    harmonics.spacing_khz = (self->high_khz - harmonics.khz[0]) / (float)(harmonics.count - 1);

    resynth_model_fit current = {self->model};
    self->loops->fit(&current, &harmonics, CURRENT_STEPS);
    resynth_model_fit candidate = {candidate_of(&current, &harmonics, self->turn++)};
    self->loops->fit(&candidate, &harmonics, CANDIDATE_STEPS);
    const resynth_model_fit *best = candidate.cost < current.cost ? &candidate : &current;
    const float doubt = best->variance / (TRUSTED_ERROR * TRUSTED_ERROR);
    self->model = best->model;
    self->doubt = doubt;
    self->trust = 1 / (1 + doubt * doubt);
    if (!isfinite(best->cost)) { // Absurd levels made it overflow
        resynth_tracker_forget(self);
    }
}

void resynth_tracker_add(const resynth_tracker *self, float scale, const float *khz, float *levels,
                         uint32_t count)
{
    if (self->trust == 0) {
        return;
    }
    float inside[RESYNTH_MODEL_POINTS], curve[RESYNTH_MODEL_POINTS], last = 0;
    uint32_t done = 0;
    for (bool is_flat = false; done < count && !is_flat;) {
        const uint32_t piece = MIN(count - done, RESYNTH_MODEL_POINTS);
        for (size_t i = 0; i < piece; i++) {
            inside[i] = CLAMP(khz[done + i], self->low_khz, self->high_khz);
        }
        self->loops->levels(curve, &self->model, inside, piece);
        for (size_t i = 0; i < piece; i++) {
            levels[done + i] += scale * self->trust * curve[i];
        }
        last = scale * self->trust * curve[piece - 1];
        is_flat = inside[piece - 1] == self->high_khz;
        done += piece;
    }
    for (; done < count; done++) {
        levels[done] += last;
    }
}
