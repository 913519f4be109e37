// A recording through a list of filters, block by block. Each channel of a block is one job.
#ifndef WARPFX_TOOLS_BANK_ANALYSIS_H
#define WARPFX_TOOLS_BANK_ANALYSIS_H

#include "plugins/bank/multirate/octave_tree.h"
#include "tools/bank/band_list.h"
#include "tools/io/reader.h"

typedef struct {
    const band_list *bands;
    uint32_t channels, block_frames;
    uint64_t first_frame, end_frame; ///< Of the latest block; it is empty after the last

    audio_reader *input;
    uint64_t frames_fed, frames_read; ///< Silence is fed after the recording
    uint32_t lookahead_frames;
    octave_tree *trees;
    fir_bank *filters;
    gpu_queue *queue;
    float *interleaved, *results;
} analysis;

/// The input and the list must outlive it. Without memory, reports that and exits.
void analysis_init(analysis *self, audio_reader *input, const band_list *bands);
void analysis_release(analysis *self);

/// Moves on to the next block. On failure it has reported why.
bool analysis_advance(analysis *self);

/// A band's samples that lie in the latest block.
const float *analysis_samples(const analysis *self, uint32_t band, uint32_t channel);

#endif
