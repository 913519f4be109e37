// The input file and the plugins, each on a thread of its own:
//
//   source -> FIFO -> stage -> FIFO -> ... -> stage -> FIFO -> chain_receive()
//
// Each stage drops its own latency at the start, and is fed that much silence at the end. So every
// plugin sees the file's own frames at the file's own times, wherever it stands in the chain. A
// stage that rings is fed more silence, and chain_receive() ends where that has died away.
#ifndef WARPFX_TOOLS_RENDER_CHAIN_H
#define WARPFX_TOOLS_RENDER_CHAIN_H

#include "tools/render/stage.h"

#include <pthread.h>

typedef struct {
    const render_request *request;
    signal_source source;
    pthread_t source_thread;
    render_stage stages[REQUEST_MAX_EFFECTS + 1]; ///< All but a meter at the end; one for --tempo
    block_fifo *fifos[REQUEST_MAX_EFFECTS + 2];   ///< Before each stage, and after the last
    unsigned stage_count;
    uint32_t output_channels;
    bool has_read_all;

    int64_t frames_received;
    int64_t quiet_frames; ///< Of the tail: held back until it turns out to go on
    signal_block resumed; ///< The block that showed that, or one of no frames
    signal_block silence;
} render_chain;

/// NULL, reported, if a file, a preset or a setting is wrong.
render_chain *chain_new(const render_request *request, const char *input_path);

/// Also takes NULL.
void chain_free(render_chain *chain);

/// The output's rate, channels and length, with the input's kind of samples.
audio_format chain_output_format(const render_chain *chain);

/// Starts the threads, once.
void chain_start(render_chain *chain);

/// Waits for the next block, which lasts until the next call. False at the end, or after an error.
bool chain_receive(render_chain *chain, signal_block *block);

/// Ends the threads, also early. False if any has reported an error.
bool chain_stop(render_chain *chain);

#endif
