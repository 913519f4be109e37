// warpfx render: an LV2 host for files. chain.h has the way that the audio takes.
#include "tools/commands.h"
#include "tools/options.h"
#include "tools/render/help.h"
#include "tools/render/preset_list.h"
#include "tools/render/sink.h"
#include "tools/report.h"

#include <stdlib.h>
#include <string.h>

static void report_on_stages(const render_chain *chain, const render_request *request)
{
    FILE *meters = strcmp(request->output_path, "-") == 0 ? stderr : stdout;
    for (unsigned i = 0; i < chain->stage_count; i++) {
        const render_stage *stage = &chain->stages[i];
        if (stage->ports.audio_inputs > stage->plugin->channels &&
            !request->effects[i].side_chain_path) {
            report_error("without --sidechain FILE, the side-chain of %s is silent",
                         stage->plugin->label);
        }
        if (request->effects[i].prints_meters) {
            stage_print_meters(stage, meters);
        }
    }
}

static bool render(const render_request *request, plugin_library *library)
{
    render_chain *chain = chain_open(request, library);
    const bool rendered = chain && sink_record(chain, request, library);
    if (rendered) {
        report_on_stages(chain, request);
    }
    chain_close(chain);
    return rendered;
}

static void print_presets(plugin_library *library, const plugin_class *plugin)
{
    preset_list list = preset_list_gather(library_with_presets(library), plugin);
    preset_list_print(&list);
    preset_list_free(&list);
}

static void list_presets(const render_request *request, plugin_library *library)
{
    for (unsigned i = 0; i < request->effect_count; i++) {
        print_presets(library, effect_variant(&request->effects[i], 2));
    }
    for (size_t i = 0; request->effect_count == 0 && plugin_bundle[i]; i++) {
        if (plugin_bundle[i]->channels == 2) { // Every family has one stereo variant
            print_presets(library, plugin_bundle[i]);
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
