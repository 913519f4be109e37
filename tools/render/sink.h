// The end of the chain: the output file, which never clips without a word.
#ifndef WARPFX_TOOLS_RENDER_SINK_H
#define WARPFX_TOOLS_RENDER_SINK_H

#include "tools/audio_output.h"
#include "tools/render/request.h"
#include "tools/render/signal.h"

typedef struct {
    audio_output output;
    SF_INFO format;
    output_file
        *spool; ///< Holds the floats until their peak is known; NULL if they go straight out
    float *interleaved;
    int32_t *rounded;
    uint64_t frames, clipped_samples;
    float peak;
} signal_sink;

/// Fills a zeroed sink. Tags come from `input`. Close the sink even after a failure.
bool sink_open(signal_sink *sink, const render_request *request, const audio_input *input,
               uint32_t channels);

bool sink_write(signal_sink *sink, const signal_block *block);

/// Completes the file, and says so if it had to be lowered or clipped.
bool sink_finish(signal_sink *sink);

/// Removes the file unless it was finished.
void sink_close(signal_sink *sink);

#endif
