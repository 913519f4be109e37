// The memory of the general job, which `warpfx bank` uses: any number of FIR filters at any rates,
// in one submission. Unlike the plugins' job, it gives every filter's output apart.
//
//   output[filter][n] = sum over t of taps[filter][t] * audio[n * stride + t]
//
// Its input and output are floats alone. The constants start with a fir_plan, and then hold its
// sections and their taps. Fields named `_at` count floats from the start of their buffer.
#ifndef WARPFX_PLUGINS_BANK_FIR_FORMAT_H
#define WARPFX_PLUGINS_BANK_FIR_FORMAT_H

#include "plugins/bank/job/format.h"

enum {
    FIR_THREADS = 128,

    /// Outputs that a group makes at a time. Long passes do the most work for each load; short ones
    /// spread a small job over the device, and send their first results to the host early.
    FIR_SHORT_PASS = 32,
    FIR_LONG_PASS = 768
};

/// Filters that read the same audio. Each BANK_COLUMNS of them are a matrix with a row for each
/// tap. On a device, a group makes a "tile": one matrix's outputs over one span.
typedef struct {
    uint32_t filters, taps, stride, outputs;
    uint32_t taps_at, output_at;
    uint32_t audio_at; ///< Its audio is followed by a vector of finite numbers, which count for 0
    uint32_t end_tile; ///< This section and those before it have so many tiles
} fir_section;

typedef struct {
    uint32_t sections;
    uint32_t span; ///< The outputs in a tile: whole passes, and at most a long one
} fir_plan;

#endif
