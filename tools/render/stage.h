// One plugin of the chain, with its latency removed. A mono plugin runs once for each channel, and
// a pitch shifter once for each pair of speakers, since it would smear what they share.
#ifndef WARPFX_TOOLS_RENDER_STAGE_H
#define WARPFX_TOOLS_RENDER_STAGE_H

#include "common/plugin/instance.h"
#include "tools/render/tempo.h"

#include <pthread.h>

typedef struct {
    plugin_instance *instance;
    uint32_t rows[PLUGIN_MAX_CHANNELS]; ///< The input's channels that it takes
    float controls[PLUGIN_MAX_CONTROLS];
    float readings[PLUGIN_MAX_CONTROLS]; ///< The controls when the input ended
} stage_unit;

/// What a stage gets.
typedef struct {
    const render_request *request;
    const signal_source *source; ///< The chain's, for its rate and its length
    uint32_t channels;
    int flac_bits; ///< Of the FLAC file that a meter at the end is to predict, or 0
    double tempo;  ///< The change that it is to make if it can, or 0
} stage_input;

typedef struct {
    stage_input input;
    const plugin_class *plugin;
    plugin_ports ports;
    stage_unit *units;
    uint32_t unit_count;
    bool has_pairs; ///< Each unit takes a left and a right speaker, or one speaker on both sides
    control_timeline timeline;
    signal_source side_chain;
    signal_block side;    ///< Silent if there is no side-chain
    signal_block silence; ///< Of the input's channels
    tempo_change tempo;
    double rate;         ///< The plugin's
    double oversampling; ///< That over the file's

    pthread_t thread;
    block_fifo *in, *out;
    int64_t frames_run;
    bool has_readings, has_failed;
} render_stage;

/// Fills a zeroed stage, or reports what is wrong. Release it either way.
bool stage_init(render_stage *stage, const effect_request *effect, const stage_input *input);
void stage_release(render_stage *stage);

uint32_t stage_output_channels(const render_stage *stage);

/// Whether its output may go on after its input.
bool stage_may_ring(const render_stage *stage);

/// Plays part of a block to a unit, before the start, and drops what comes out.
void stage_hear(render_stage *stage, uint32_t unit, const signal_block *block, uint32_t offset,
                uint32_t frames);

/// Runs it on a thread until its input ends or its output is closed. A meter needs no output.
void stage_start(render_stage *stage, block_fifo *in, block_fifo *out);

/// False if it has reported an error.
bool stage_join(render_stage *stage);

/// The plugin's outputs, as they stood when the input ended.
void stage_print_meters(const render_stage *stage, FILE *stream);

#endif
