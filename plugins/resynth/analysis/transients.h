// The peaks that start suddenly, seen again through a short window.
#ifndef WARPFX_PLUGINS_RESYNTH_ANALYSIS_TRANSIENTS_H
#define WARPFX_PLUGINS_RESYNTH_ANALYSIS_TRANSIENTS_H

#include "common/dsp/fft.h"
#include "plugins/resynth/analysis/frame.h"

enum {
    RESYNTH_SHORT_HOPS = 4,  ///< The short window's transform is this long
    RESYNTH_SHORT_REACH = 3, ///< A bin of the long window spreads over this many on either side
    RESYNTH_MAX_DECIMATION = 8,
    RESYNTH_MAX_SHORT_TAPS = 2 * RESYNTH_SHORT_REACH * RESYNTH_MAX_DECIMATION
};

typedef struct {
    uint16_t first, end; ///< Its bins in the short window
    uint16_t parent;     ///< The peak of the long window that it moves with
} resynth_transient;

typedef struct resynth_transients resynth_transients;

typedef struct {
    /// Makes the short window's bins, their powers and their turns. Returns the number of groups.
    uint32_t (*shorten)(resynth_transients *self);

    /// Multiplies the long window's 2 * hop gains by what the transients need besides.
    void (*shape_window)(resynth_transients *self, const resynth_sizes *sizes, float *window);
} resynth_transient_loops;

SIMD_DECLARE(resynth_transient_loops, resynth_transient_cpu);

struct resynth_transients {
    resynth_transient *list;
    uint32_t count;
    stereo_bin *bins;
    const resynth_transient_loops *loops;

    uint32_t decimation, bin_count;
    _Alignas(64) simd_quad taps[RESYNTH_MAX_SHORT_TAPS];
    stereo_bin *
        residue; ///< The long window's bins of the transients, after half the taps' length of zeros
    float *inverse; ///< 1 over the short window, from -hop to 2 * hop
    fft_plan transform;
    float *signal, *power;
    uint16_t *extrema;
    resynth_marks marks; ///< Of the peaks that sound as transients
};

/// False if memory is short; release it all the same.
bool resynth_transients_init(resynth_transients *self, const resynth_sizes *longest);
void resynth_transients_release(resynth_transients *self);

void resynth_transients_reset(resynth_transients *self, const resynth_sizes *sizes);

/// Fills the list, from the peaks that are transients and are kept.
void resynth_transients_find(resynth_transients *self, const resynth_frame *frame,
                             const resynth_sizes *sizes);

#endif
