// Fourier transforms, by a private copy of FFTW. None is normalised. Complex numbers are pairs of
// floats. Input and output are distinct buffers, each on a 64-byte boundary.
#ifndef WARPFX_COMMON_DSP_FFT_H
#define WARPFX_COMMON_DSP_FFT_H

#include <stdint.h>

typedef enum {
    FFT_REAL_FORWARD, ///< `size` samples to size / 2 + 1 bins
    FFT_REAL_INVERSE, ///< The reverse; it overwrites its input
    FFT_COMPLEX_FORWARD,
    FFT_COMPLEX_INVERSE
} fft_kind;

typedef struct fft_plan fft_plan;

/// The plan for a transform, made on first use and shared by the whole process. NULL if memory is
/// short. Thread-safe.
const fft_plan *fft_plan_for(fft_kind kind, uint32_t size);

/// Real-time safe for sizes that are powers of two; several threads may share a plan.
void fft_run(const fft_plan *plan, float *input, float *output);

#endif
