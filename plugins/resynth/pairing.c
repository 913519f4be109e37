// A frame's errors grow with the distance from its centre. They go unnoticed while they stay under
// what the peak fit leaves anyway. So slides, vibrato and tones purer than any recording get every
// frame. So do transients, and noise, which would turn tonal.
#include "plugins/resynth/pairing.h"

// A longer frame's error, as a residual of the fit
static const float LEAST_ERROR = 0.01F; // The side lobes that are cut off
static const float CHIRP_ERROR = 0.2F;  // For each bin that a peak moves in a window

static const float MOST_NOISINESS = 0.5F;

enum {
    SWEEP_BINS = 30, // A wider peak may slide too fast for its chirp to be fitted
    LANES = 4        // Of the sum, with every instruction set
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
    float margins[LANES] = {0};
    for (size_t first = 0; first < peaks->count; first += LANES) {
        for (size_t lane = 0, i = first; lane < LANES; lane++, i++) {
            const float error = LEAST_ERROR + chirp_error * fabsf(peaks->chirp[i]);
            const bool sweeps =
                peaks->chirp[i] == 0 && peaks->end[i] - peaks->first[i] > SWEEP_BINS;
            const float margin =
                sqrtf(peaks->power[i]) * ((sweeps ? 0 : peaks->residual[i]) - error);
            margins[lane] += peaks->power[i] > 0 ? margin : 0;
        }
    }
    return quad_sum(quad_load(margins)) > 0;
}
