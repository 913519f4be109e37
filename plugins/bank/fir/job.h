// A set of FIR filters, packed for the general job of format.h.
#ifndef WARPFX_PLUGINS_BANK_FIR_JOB_H
#define WARPFX_PLUGINS_BANK_FIR_JOB_H

#include "common/simd/simd.h"
#include "gpu/queue.h"
#include "plugins/bank/fir/format.h"

/// output[n] = sum over t of taps[t] * signal[n * stride + advance - t], where the signal is that
/// tier of an octave tree.
typedef struct {
    const float *taps;
    uint32_t count, advance;
    uint32_t tier, stride;
} fir_filter;

/// The audio that a section needs: `samples` of a tier, from `back` before the one at which its
/// first output lies.
typedef struct {
    uint32_t tier, back, samples;
} fir_segment;

typedef struct {
    void (*run)(const fir_section *section, const float *constants, const float *audio,
                float *output);
} fir_loops;

SIMD_DECLARE(fir_loops, fir);

typedef struct {
    fir_plan *plan; ///< The constants
    fir_section *sections;
    fir_segment *segments; ///< For each section
    uint32_t *output_at;   ///< For each filter
    gpu_queue_spec spec;   ///< For a queue of depth 1, which must not outlive the bank
    gpu_job_size size;
    const fir_loops *loops;
} fir_bank;

/// A job gives each filter's outputs for `frames` frames, rounded up; `frames` is a whole number
/// of samples at every tier. Each buffer must stay under 2^32 floats. NULL if memory is short.
fir_bank *fir_bank_new(const fir_filter *filters, uint32_t count, uint32_t frames);
void fir_bank_free(fir_bank *bank);

#endif
