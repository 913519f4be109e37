// warpfx render: plays files through the plugins. chain.h has the way that the audio takes.
#include "tools/batch/batch.h"
#include "tools/commands.h"
#include "tools/options.h"
#include "tools/render/folder.h"
#include "tools/render/help.h"
#include "tools/render/preset.h"
#include "tools/render/sink.h"
#include "tools/report.h"

#include <stdlib.h>

static void note_silent_side_chains(const render_request *request)
{
    for (unsigned i = 0; i < request->effect_count; i++) {
        const plugin_class *plugin = effect_variant(&request->effects[i], 2);
        if (plugin_list_ports(plugin).audio_inputs > plugin->channels &&
            !request->effects[i].side_chain_path) {
            report_error("without --sidechain FILE, the side-chain of %s is silent", plugin->label);
        }
    }
}

static bool render(render_request *request)
{
    request->threads = request->threads > 0 ? request->threads : batch_count_processors();
    request_share_threads(request, 1);
    const bool rendered =
        request_read_states(request) &&
        (request->output_folder
             ? folder_render(request)
             : sink_render(request, &(render_job){request->operands[0], request->operands[1]}));
    if (rendered) {
        note_silent_side_chains(request);
    }
    return rendered;
}

static void list_presets(const render_request *request)
{
    for (unsigned i = 0; i < request->effect_count; i++) {
        preset_print_all(effect_variant(&request->effects[i], 2));
    }
    for (size_t i = 0; request->effect_count == 0 && plugin_bundle[i]; i++) {
        if (plugin_bundle[i]->channels == 2) { // Every family has one stereo variant
            preset_print_all(plugin_bundle[i]);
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
    } else if (request.action == ACTION_LIST_PRESETS) {
        list_presets(&request);
    } else if (!render(&request)) {
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
