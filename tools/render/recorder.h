// Floats into the output file, rounded to its samples, and into a FLAC Size that ends the chain.
// That meter stands here so that it sees what the file gets: the gain, the dither and the tail.
#ifndef WARPFX_TOOLS_RENDER_RECORDER_H
#define WARPFX_TOOLS_RENDER_RECORDER_H

#include "tools/io/rounder.h"
#include "tools/io/writer.h"
#include "tools/render/chain.h"

typedef struct {
    writer_spec spec;
    audio_writer *writer;
    sample_rounder rounder;
    void *pcm;
    audio_reader *original; ///< The input again, while it may have bits that the floats have lost
    byte_list original_pcm, original_floats;

    render_stage meter; ///< Its plugin is NULL if there is none
    block_fifo *to_meter;
    float *rounded; ///< For a meter that predicts the file; otherwise NULL
} signal_recorder;

/// Starts a zeroed recorder's file, or reports what is wrong. Close it either way.
bool recorder_open(signal_recorder *recorder, const render_chain *chain, const char *path);

/// Takes up to BLOCK_FRAMES, interleaved. `gain` applies to integer samples.
bool recorder_write(signal_recorder *recorder, const float *samples, uint32_t frames, double gain);

/// Completes the file, and the meter's readings.
bool recorder_commit(signal_recorder *recorder);

/// Removes an unfinished file, and zeroes the recorder.
void recorder_close(signal_recorder *recorder);

#endif
