// The fast Fourier transform (Cooley and Tukey, 1965) in Bailey's four-step order (1990).
//
// It takes real samples, and gives the same bits on any processor. Resynth's choices hang
// on the last bit of a spectrum, and a library's rounding depends on the instruction set.
//
// One thread uses a plan at a time. All but init and release is real-time safe.
#ifndef WARPFX_COMMON_DSP_FFT_H
#define WARPFX_COMMON_DSP_FFT_H

#include "common/simd/simd.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    FFT_COLUMNS = SIMD_MAX_LANES, ///< The samples are cut into so many short transforms
    FFT_BIN_MARGIN = 2 * SIMD_MAX_LANES
};

/// Complex numbers. As bins, they run from 0 to frames / 2, with a margin to spare on both sides.
typedef struct {
    float *re, *im;
} fft_planes;

typedef struct fft_plan fft_plan;

typedef struct {
    /// The samples are a ring, with time 0 at `start`, a multiple of 16. Scales by `scale`.
    void (*forward)(const fft_plan *self, fft_planes bins, const float *ring, uint32_t start,
                    float scale);

    /// Gives `count` samples from time `first` on, modulo the size; both are even. Bin k sounds as
    /// 2 * Re(bin * exp(i w t)), but those at 0 and at frames / 2 only once. Overwrites the bins.
    void (*inverse)(const fft_plan *self, float *samples, fft_planes bins, uint32_t first,
                    uint32_t count);
} fft_loops;

SIMD_DECLARE(fft_loops, fft);

struct fft_plan {
    const fft_loops *loops;
    uint32_t frames, max_frames;
    float *cosines; ///< A whole turn in `max_frames` steps
    float *work;
    fft_planes bins; ///< For a user that needs them only from one call to the next

    fft_planes down;   ///< Factors within a column,
    fft_planes across; ///< between columns and rows,
    fft_planes halves; ///< and between the even and the odd samples
    uint16_t *row_order;
};

/// Takes a zeroed struct. Sizes are powers of two, from 64. False if memory is short; release it
/// all the same.
bool fft_init(fft_plan *self, uint32_t max_frames);
void fft_release(fft_plan *self);

/// Sets the size of the transforms that follow. It costs nothing if the size stays.
void fft_resize(fft_plan *self, uint32_t frames);

/// Room for the bins of so many frames. False if memory is short; release it all the same.
bool fft_planes_init(fft_planes *self, uint32_t frames);
void fft_planes_release(fft_planes *self);

/// Where the plan keeps a factor `across`: those of neighbouring rows make up a vector.
static inline size_t fft_across_at(size_t row, size_t column)
{
    return (row - row % SIMD_MAX_LANES) * FFT_COLUMNS + column * SIMD_MAX_LANES +
           row % SIMD_MAX_LANES;
}

#endif
