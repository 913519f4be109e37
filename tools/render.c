// warpfx render: an LV2 host for files.
//
//   source -> stage -> stage -> ... -> sink
//
// Each stage drops its own latency at the start, and is fed that much silence at the end. So every
// plugin sees the file's own frames at the file's own times, wherever it stands in the chain.
#include "common/util.h"
#include "tools/commands.h"
#include "tools/options.h"
#include "tools/render/help.h"
#include "tools/render/preset.h"
#include "tools/render/sink.h"
#include "tools/render/stage.h"
#include "tools/report.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    signal_source source;
    render_stage stages[REQUEST_MAX_EFFECTS];
    unsigned stage_count;
    signal_sink sink;
} render_chain;

static bool open_chain(render_chain *chain, const render_request *request, plugin_library *library)
{
    if (!source_open(&chain->source, request->input_path)) {
        return false;
    }
    const audio_input *input = &chain->source.input;
    uint32_t channels = chain->source.block.channels;
    for (unsigned i = 0; i < request->effect_count; i++) {
        render_stage *stage = &chain->stages[chain->stage_count++];
        if (!stage_open(stage, &request->effects[i], library, input, channels)) {
            return false;
        }
        channels = stage->output.channels;
    }
    return sink_open(&chain->sink, request, input, channels);
}

static bool push(render_chain *chain, unsigned first_stage, signal_block block)
{
    for (unsigned i = first_stage; i < chain->stage_count; i++) {
        if (!stage_process(&chain->stages[i], &block)) {
            return false;
        }
    }
    return sink_write(&chain->sink, &block);
}

static bool play(render_chain *chain)
{
    do {
        if (!source_read(&chain->source, SIGNAL_BLOCK_FRAMES) ||
            !push(chain, 0, chain->source.block)) {
            return false;
        }
    } while (chain->source.block.frames == SIGNAL_BLOCK_FRAMES);

    for (unsigned i = 0; i < chain->stage_count; i++) {
        signal_block silence = chain->stages[i].silence;
        for (uint32_t left = stage_end_input(&chain->stages[i]); left > 0; left -= silence.frames) {
            silence.frames = MIN(left, SIGNAL_BLOCK_FRAMES);
            if (!push(chain, i, silence)) {
                return false;
            }
        }
    }
    return sink_finish(&chain->sink);
}

static bool render(const render_request *request, plugin_library *library)
{
    render_chain *chain = allocate_or_exit(1, sizeof *chain);
    const bool rendered = open_chain(chain, request, library) && play(chain);
    FILE *meters = strcmp(request->output_path, "-") == 0 ? stderr : stdout;
    for (render_stage *stage = chain->stages; stage < chain->stages + chain->stage_count; stage++) {
        if (rendered && (request->meters || stage->plugin->category == PLUGIN_CATEGORY_ANALYSER)) {
            stage_print_meters(stage, meters);
        }
        stage_close(stage);
    }
    sink_close(&chain->sink);
    source_close(&chain->source);
    free(chain);
    return rendered;
}

static void list_presets(const render_request *request, plugin_library *library)
{
    for (unsigned i = 0; i < request->effect_count; i++) {
        preset_print_all(library, effect_variant(&request->effects[i], 2));
    }
    for (size_t i = 0; request->effect_count == 0 && plugin_bundle[i]; i++) {
        if (plugin_bundle[i]->channels == 2) { // Every family has one stereo variant
            preset_print_all(library, plugin_bundle[i]);
        }
    }
}

static void help(const render_request *request)
{
    if (request->effect_count == 0) {
        help_print_usage();
    }
    for (unsigned i = 0; i < request->effect_count; i++) {
        help_print_controls(effect_variant(&request->effects[i], 2));
    }
}

int render_main(int argc, char **argv)
{
    static render_request request;
    if (!request_parse(&request, argc, argv)) {
        return EXIT_USAGE;
    }
    if (request.action == ACTION_HELP) {
        help(&request);
        return EXIT_SUCCESS;
    }
    plugin_library library;
    if (!library_open(&library)) {
        return EXIT_FAILURE;
    }
    bool succeeded = true;
    if (request.action == ACTION_LIST_PRESETS) {
        list_presets(&request, &library);
    } else {
        succeeded = render(&request, &library);
    }
    library_close(&library);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
