// The signal path at precision Zero. Every filter is causal and runs in the host's own block:
//
//   side-chain or input -> band_pass.h: detect -> the envelopes of dynamics/
//                                                      |
//   Filter Bank   input -> dynamic_eq.h <--------------+-> equaliser.h -> the curve -> output
//   Duck          input -> dynamic_eq.h <--------------+-> vocoder.h -> output
//   Vocode        input -> band_pass.h: mix <----------+-> vocoder.h -> output
//
// All but new and free is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_CASCADE_ZERO_H
#define WARPFX_PLUGINS_BANK_CASCADE_ZERO_H

#include "plugins/bank/curve/curve.h"
#include "plugins/bank/dynamics/dynamics.h"
#include "plugins/bank/settings.h"

typedef struct zero_path zero_path;

/// It uses the engine's dynamics. NULL if memory is short.
zero_path *zero_new(bank_kind kind, uint32_t channels, double rate, dynamics_state *dynamics);
void zero_free(zero_path *self);

/// Forgets all audio, and takes the controls and the curve at once.
void zero_reset(zero_path *self, const float *controls, const curve_design *curve);

void zero_configure(zero_path *self, const float *controls);
void zero_process(zero_path *self, const plugin_block *block);

/// Fills in the response.
void zero_display(const zero_path *self, bank_display_data *display);

#endif
