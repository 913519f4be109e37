// The splitter's last stage. The highest octave is what the others leave of the input, and merging
// only moves sound from one output to the next, so the outputs always sum to the input.
#ifndef WARPFX_PLUGINS_BANK_MULTIRATE_SPLIT_H
#define WARPFX_PLUGINS_BANK_MULTIRATE_SPLIT_H

#include "plugins/bank/multirate/interpolation.h"
#include "plugins/bank/schedule.h"

/// Makes each of a job's filters give its band as it is. Real-time safe.
void split_gains(bank_job *job);

/// One step, which came in from `frame` of the inputs on. All of each channel's `count` octaves but
/// the last hold their band. Real-time safe.
void split_finish(const bank_interpolation *outputs, uint32_t count, const octave_tree *inputs,
                  uint32_t frame, const bank_timing *timing, const bank_schedule *schedule);

#endif
