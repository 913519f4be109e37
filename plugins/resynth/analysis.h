// The first stage: the latest window of input, as a spectrum of peaks.
#ifndef WARPFX_PLUGINS_RESYNTH_ANALYSIS_H
#define WARPFX_PLUGINS_RESYNTH_ANALYSIS_H

#include "common/dsp/fft.h"
#include "common/simd/simd.h"
#include "plugins/resynth/layout.h"
#include "plugins/resynth/spectrum.h"

/// The window is a sum of three cosines. These weights give a narrow main lobe, and side lobes that
/// start at -56 dB and fall by 18 dB an octave.
#define RESYNTH_WINDOW_0 0.4243F
#define RESYNTH_WINDOW_1 0.5F
#define RESYNTH_WINDOW_2 0.0757F

enum {
    RESYNTH_WINDOW_REACH = 4 ///< Each windowed bin is made from this many plain bins on either side
};

typedef struct resynth_analysis resynth_analysis;

typedef struct {
    /// Windows the transform.
    void (*filter)(resynth_analysis *self, const resynth_layout *layout);

    /// Measures the peaks between the edges.
    void (*fit)(resynth_analysis *self, const resynth_layout *layout);
} resynth_analysis_loops;

SIMD_DECLARE(resynth_analysis_loops, resynth_analysis_cpu);

struct resynth_analysis {
    resynth_spectrum spectrum;
    float *history; ///< A window of left and right frames; the caller fills in the last hop

    const resynth_analysis_loops *loops;
    const fft_plan *plans[RESYNTH_WINDOW_COUNT], *plan;
    float *transform;
    quad *plain;      ///< Unwindowed bins, from -RESYNTH_WINDOW_REACH
    quad *derivative; ///< Under the window's derivative
    quad *ramp;       ///< Under the window times the time
    float *power;
    uint16_t *edges;
};

/// False if memory is short; free it all the same.
bool resynth_analysis_allocate(resynth_analysis *self, double rate);
void resynth_analysis_free(resynth_analysis *self);

void resynth_analysis_reset(resynth_analysis *self, const resynth_layout *layout,
                            resynth_window window);

/// Leaves the spectrum without notes.
void resynth_analyse(resynth_analysis *self, const resynth_layout *layout);

static inline float *resynth_analysis_last_hop(resynth_analysis *self, const resynth_layout *layout)
{
    return self->history + 2 * (size_t)(layout->window_frames - layout->hop_frames);
}

/// Makes room for the next hop.
void resynth_analysis_advance(resynth_analysis *self, const resynth_layout *layout);

/// The window's value, where `time` runs from -0.5 to 0.5.
float resynth_window_at(float time);

#endif
