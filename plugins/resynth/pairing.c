// A frame's errors grow with the distance from its centre. They go unnoticed while they stay under
// what the peak fit leaves anyway. So slides, vibrato and tones purer than any recording get every
// frame. So do transients, and noise, which would turn tonal.
#include "plugins/resynth/pairing.h"

// A longer frame's error, as a residual of the fit
static const float LEAST_ERROR = 0.01F; // The side lobes that are cut off
static const float CHIRP_ERROR = 0.2F;  // For each bin that a peak moves in a window

static const float MOST_NOISINESS = 0.5F;

enum {
    SWEEP_BINS = 30 // A wider peak may slide too fast for its chirp to be fitted
};

bool resynth_is_steady(const resynth_peaks *peaks, const resynth_noisiness *noisiness,
                       const resynth_sizes *sizes)
{
    const float frames = (float)sizes->window_frames, chirp_error = CHIRP_ERROR * frames * frames;
    int32_t flags = 0;
    for (size_t i = 0; i < peaks->count; i++) {
        flags |= peaks->flags[i];
    }
    if (flags & RESYNTH_TRANSIENT || noisiness->amount > MOST_NOISINESS) {
        return false;
    }
    const simd_quad zero = {0};
    simd_quad margins = zero;
    for (size_t i = 0; i < peaks->count; i += 4) {
        const simd_quad chirp = quad_load(peaks->chirp + i), power = quad_load(peaks->power + i);
        const quad_bits bins =
            *(const quad_bits *)(peaks->end + i) - *(const quad_bits *)(peaks->first + i);
        const quad_bits sweeps = (chirp == 0) & (bins > (int)SWEEP_BINS);
        const simd_quad error =
            LEAST_ERROR + chirp_error * (simd_quad)((quad_bits)chirp & INT32_MAX);
        const simd_quad residual = quad_select(sweeps, zero, quad_load(peaks->residual + i));
        margins += quad_select(power > 0, quad_sqrt(power) * (residual - error), zero);
    }
    return quad_sum(margins) > 0;
}
