// The gate, the compressor and the ducker at Zero: a bell on each band, whose gains follow the
// bands' envelopes at every tick. All but init and release is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_CASCADE_DYNAMIC_EQ_H
#define WARPFX_PLUGINS_BANK_CASCADE_DYNAMIC_EQ_H

#include "plugins/bank/cascade/cascade.h"
#include "plugins/bank/cascade/solver.h"

enum {
    DYNAMIC_EQ_SOLVED = 2, ///< So many resolutions have a solver; the finer ones suit shallow cuts
    DYNAMIC_EQ_FINEST = 6  ///< Of those, in bands an octave
};

typedef struct {
    svf_cascade cascades[BANK_CHANNELS];
    bell_solver solvers[DYNAMIC_EQ_SOLVED];
    const bell_solver *solver; ///< In use, or NULL
    double rate;
    uint32_t bands;
    float tunings[BANK_BAND_SLOTS], dampings[BANK_BAND_SLOTS]; ///< Without a solver
} dynamic_eq;

/// Takes a zeroed struct. False if memory is short; it must be released either way.
bool dynamic_eq_init(dynamic_eq *self, double rate);
void dynamic_eq_release(dynamic_eq *self);

/// Forgets all audio, and starts both channels at these gains, with their dB times `depth`.
void dynamic_eq_reset(dynamic_eq *self, uint32_t resolution, const float *gains, float depth);

/// Begins a tick that heads for other such gains.
void dynamic_eq_tick(dynamic_eq *self, uint32_t channels, const bank_envelopes *envelopes,
                     float depth);

void dynamic_eq_run(dynamic_eq *self, const tick_audio *audio);

#endif
