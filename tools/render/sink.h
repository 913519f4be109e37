// The end of the chain: its output, into a file.
#ifndef WARPFX_TOOLS_RENDER_SINK_H
#define WARPFX_TOOLS_RENDER_SINK_H

#include "tools/render/chain.h"

typedef struct {
    const char *input_path, *output_path;
    void (*note_progress)(void *context, double share); ///< May be NULL
    void *context;
} render_job;

/// Renders one file, and prints the meters. A failure is reported.
bool sink_render(const render_request *request, const render_job *job);

#endif
