// The formant model of a voice or an instrument: resonances in series, on a smooth slope.
// Frequencies are in kHz, and levels are log2 of an amplitude.
#ifndef WARPFX_PLUGINS_RESYNTH_FORMANT_MODEL_H
#define WARPFX_PLUGINS_RESYNTH_FORMANT_MODEL_H

#include "common/simd/simd.h"

enum {
    RESYNTH_MAX_RESONANCES = 6, ///< A voice has five under 5 kHz, and the nose adds one
    RESYNTH_SLOPES = 4,         ///< Two for the source, and two for all higher resonances
    RESYNTH_MODEL_POINTS = 80   ///< More than the lowest voice has under RESYNTH_TRACT_KHZ
};

/// Higher resonances are wider than the space between two harmonics.
#define RESYNTH_MODEL_KHZ 5.0F

typedef struct {
    float centres[RESYNTH_MAX_RESONANCES], bandwidths[RESYNTH_MAX_RESONANCES];
    float slopes[RESYNTH_SLOPES];
    uint32_t count;
} resynth_model;

/// What a model is fitted to.
typedef struct {
    float khz[RESYNTH_MODEL_POINTS], levels[RESYNTH_MODEL_POINTS], weights[RESYNTH_MODEL_POINTS];
    float total_weight, spacing_khz;
    uint32_t count;
} resynth_harmonics;

typedef struct {
    resynth_model model;
    float errors[RESYNTH_MODEL_POINTS]; ///< The harmonics' levels over the model's
    float variance;                     ///< Of those, allowing for what the fit has absorbed
    float cost;                         ///< The lower, the likelier is the model
} resynth_model_fit;

typedef struct {
    /// Improves the model in so many steps, and fills in the rest.
    void (*fit)(resynth_model_fit *self, const resynth_harmonics *harmonics, uint32_t steps);

    /// Only the differences between levels mean something.
    void (*levels)(float *levels, const resynth_model *model, const float *khz, uint32_t count);
} resynth_model_loops;

SIMD_DECLARE(resynth_model_loops, resynth_model_cpu);

/// That of a voice's formant.
static inline float resynth_usual_bandwidth(float centre_khz)
{
    return 0.07F + centre_khz * (0.025F + 0.005F * centre_khz);
}

#endif
