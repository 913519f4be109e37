// What the command line of `warpfx render` asks for.
#ifndef WARPFX_TOOLS_RENDER_REQUEST_H
#define WARPFX_TOOLS_RENDER_REQUEST_H

#include "common/plugin/plugin.h"
#include "tools/io/writer.h"

enum {
    REQUEST_MAX_EFFECTS = 32,
    REQUEST_MAX_SETTINGS = 2 * PLUGIN_MAX_CONTROLS,
    REQUEST_BITS_FLOAT = -1
};

/// One plugin of the chain, with the options that follow its label.
typedef struct {
    const plugin_class *variants[PLUGIN_MAX_CHANNELS]; ///< Mono and stereo; one may be NULL
    const char *preset;
    const char *morph_preset;
    const char *morph_span;
    const char *learn_span;
    double learn_seconds[2]; ///< Its start and its end
    const char *side_chain_path;
    const char *state_option, *state_path;      ///< Such as --curve FILE
    state_source state_file;                    ///< What it holds, as a project would
    const char *settings[REQUEST_MAX_SETTINGS]; ///< SYMBOL=VALUE or SYMBOL=TIME:VALUE,...
    unsigned setting_count;
    bool prints_meters;
} effect_request;

typedef enum {
    ACTION_RENDER,
    ACTION_HELP,
    ACTION_LIST_PRESETS
} request_action;

typedef struct {
    request_action action;
    effect_request effects[REQUEST_MAX_EFFECTS];
    unsigned effect_count;
    char **operands; ///< IN and OUT; or with an output folder, the inputs
    int operand_count;
    char *output_folder;
    const file_type *type; ///< NULL if the output's name tells
    int bits;              ///< 0 keeps the input's sample format
    int kbps, threads;     ///< 0 unless given
    double tail_seconds;
    double tempo; ///< 0 leaves it as it is
    bool has_tail, omits_dither, clip, meters, replaces, ignores_sizes;
} render_request;

/// Fills a zeroed request, or reports what is wrong.
bool request_parse(render_request *request, int argc, char **argv);

/// Reads the files of the plugins' states, once for all instances, or reports why not.
bool request_read_states(render_request *request);

/// Whether the side-chains, and the input unless that is NULL, are files that can be opened again.
bool request_can_be_repeated(const render_request *request, const char *input_path);

/// The last effect if it only measures, or NULL.
const effect_request *request_final_meter(const render_request *request);

/// The variant that suits a signal of this many channels.
const plugin_class *effect_variant(const effect_request *effect, uint32_t channels);

/// Gives the plugins of each of so many files their share of the threads.
void request_share_threads(const render_request *request, size_t files);

#endif
