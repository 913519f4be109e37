// The splitter's last stage. The highest octave is what the others leave of the input, and merging
// only moves sound from one output to the next, so the outputs always sum to the input.
#ifndef WARPFX_PLUGINS_BANK_SPLIT_H
#define WARPFX_PLUGINS_BANK_SPLIT_H

#include "plugins/bank/schedule.h"

/// Makes each of a job's filters give its band as it is. Real-time safe.
void split_gains(bank_job *job);

/// One step of one channel. All octaves but the last of `count` hold their band, and the last the
/// whole input. The audio came in at `tick`. Real-time safe.
void split_finish(float *const *octaves, uint32_t count, const bank_timing *timing,
                  const bank_schedule *schedule, uint32_t tick);

#endif
