// The engine's work in steps. All of it is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_STEPS_H
#define WARPFX_PLUGINS_BANK_STEPS_H

#include "plugins/bank/engine_state.h"

/// A block at a linear-phase precision.
void steps_process(bank_engine *self, const plugin_block *block);

/// Gives a block to the meters alone, as at Zero.
void steps_meter(bank_engine *self, const plugin_block *block);

/// The queue's hook, which brings the envelopes from one job to the next.
void steps_carry(void *engine, const gpu_step *last, const gpu_step *next);

#endif
