// One plugin of the chain, with its latency removed. A mono plugin runs once for each channel.
#ifndef WARPFX_TOOLS_RENDER_STAGE_H
#define WARPFX_TOOLS_RENDER_STAGE_H

#include "tools/render/signal.h"
#include "tools/render/timeline.h"

#include <stdio.h>

typedef struct {
    LilvInstance *instance;
    float controls[PLUGIN_MAX_CONTROLS];
    float readings[PLUGIN_MAX_CONTROLS]; ///< The controls when the input ended
} stage_unit;

typedef struct {
    const plugin_class *plugin;
    plugin_ports ports;
    stage_unit *units;
    uint32_t unit_count;
    control_timeline timeline;
    signal_source side_chain;
    signal_block silence;
    signal_block output;
    double rate;
    uint64_t frames_run;
} render_stage;

/// Fills a zeroed stage for `channels` of audio, at the rate and length of `file`, or reports what
/// is wrong. Close it either way.
bool stage_open(render_stage *stage, const effect_request *effect, plugin_library *library,
                const audio_input *file, uint32_t channels);

/// Runs a block, and replaces it with the output, which is shorter until the latency has passed.
bool stage_process(render_stage *stage, signal_block *block);

/// Reads the meters, and returns the frames of `silence` that will bring out the rest of the audio.
uint32_t stage_end_input(render_stage *stage);

void stage_print_meters(const render_stage *stage, FILE *stream);

void stage_close(render_stage *stage);

#endif
