#include "tools/render/request.h"

#include "common/plugin/port_text.h"
#include "common/util.h"
#include "gpu/queue.h"
#include "tools/batch/batch.h"
#include "tools/options.h"
#include "tools/report.h"

#include <getopt.h>
#include <string.h>
#include <sys/stat.h>

enum {
    LONGEST_TAIL_SECONDS = 86400,
    MOST_KBPS = 20000,
    MOST_STATE_OPTIONS = 8,
    OPERAND = 1 // What getopt gives for an argument that is no option, keeping its place
};

static const double SHORTEST_LESSON_SECONDS = 0.5;

static const struct option long_options[] = {
    {"preset", required_argument, NULL, 'p'},
    {"set", required_argument, NULL, 's'},
    {"automate", required_argument, NULL, 'a'},
    {"morph", required_argument, NULL, 'm'},
    {"morph-span", required_argument, NULL, 'M'},
    {"sidechain", required_argument, NULL, 'S'},
    {"learn", required_argument, NULL, 'L'},
    {"then", required_argument, NULL, 't'},
    {"bits", required_argument, NULL, 'b'},
    {"clip", no_argument, NULL, 'c'},
    {"dither", required_argument, NULL, 'd'},
    {"bitrate", required_argument, NULL, 'k'},
    {"format", required_argument, NULL, 'F'},
    {"tail", required_argument, NULL, 'T'},
    {"tempo", required_argument, NULL, 'P'},
    {"output", required_argument, NULL, 'o'},
    {"threads", required_argument, NULL, 'j'},
    {"force", no_argument, NULL, 'f'},
    {"ignore-chunk-sizes", no_argument, NULL, 'i'},
    {"meters", no_argument, NULL, 'r'},
    {"backend", required_argument, NULL, 'B'},
    {"list-presets", no_argument, NULL, 'l'},
    {"help", no_argument, NULL, 'h'},
};

/// Those above, then one for each plugin's state that loads files, then zeros.
static void list_options(struct option *options)
{
    memcpy(options, long_options, sizeof long_options);
    const struct option *end = options + COUNT_OF(long_options) + MOST_STATE_OPTIONS;
    for (size_t i = 0; plugin_bundle[i]; i++) {
        const plugin_state *state = plugin_bundle[i]->state;
        struct option *place = options;
        while (state && place->name && strcmp(place->name, state->symbol) != 0) {
            place++;
        }
        if (state && state->loads_files && place < end) {
            *place = (struct option){state->symbol, required_argument, NULL, 'x'};
        }
    }
}

static bool has_label(const effect_request *effect)
{
    return effect->variants[0] || effect->variants[1];
}

static bool find_variants(effect_request *effect, const char *label)
{
    const size_t prefix_length = strlen(PLUGIN_URI_PREFIX);
    const char *name =
        strncmp(label, PLUGIN_URI_PREFIX, prefix_length) == 0 ? label + prefix_length : label;
    for (size_t i = 0; plugin_bundle[i]; i++) {
        const plugin_class *plugin = plugin_bundle[i];
        if (names_match(name, plugin->label) || names_match(name, plugin_family(plugin).text)) {
            effect->variants[plugin->channels - 1] = plugin;
        }
    }
    if (has_label(effect)) {
        return true;
    }
    error_line error;
    FILE *text = error_line_open(&error);
    fprintf(text, "there is no plugin '%s'; there are", label);
    for (size_t i = 0; plugin_bundle[i]; i++) {
        fprintf(text, "%s %s", i > 0 ? "," : "", plugin_bundle[i]->label);
    }
    return error_line_close(&error, false);
}

static bool take_once(const char **place, const char *option, const char *value)
{
    if (*place) {
        return report_error("one plugin takes one %s; --then LABEL adds a plugin", option);
    }
    *place = value;
    return true;
}

static bool take_setting(effect_request *effect, const char *setting, bool over_time)
{
    const char *value = strchr(setting, '=');
    if (!value || (over_time && !strchr(value, ':'))) {
        return report_error(over_time ? "--automate takes SYMBOL=SECONDS:VALUE,..., not '%s'"
                                      : "--set takes SYMBOL=VALUE, not '%s'",
                            setting);
    }
    if (effect->setting_count == REQUEST_MAX_SETTINGS) {
        return report_error("a plugin takes at most %d settings", REQUEST_MAX_SETTINGS);
    }
    effect->settings[effect->setting_count++] = setting;
    return true;
}

static bool take_bits(render_request *request, const char *text)
{
    static const char *const names[] = {"8", "16", "24", "32"};
    request->bits = strcmp(text, "float") == 0 ? REQUEST_BITS_FLOAT : 0;
    for (int bytes = 1; bytes <= 4; bytes++) {
        request->bits = strcmp(text, names[bytes - 1]) == 0 ? 8 * bytes : request->bits;
    }
    return request->bits != 0 ||
           report_error("--bits takes 8, 16, 24, 32 or float, not '%s'", text);
}

static bool take_tempo(render_request *request, const char *text)
{
    double factor = 0;
    const bool is_valid = text_to_number(text, &factor) && factor >= 0.25 && factor <= 4;
    request->tempo = factor == 1 ? 0 : factor;
    return is_valid || report_error("--tempo takes 0.25 to 4, such as 1.25, not '%s'", text);
}

static bool take_operand(render_request *request, char *operand)
{
    if (!has_label(&request->effects[0])) {
        return find_variants(&request->effects[0], operand);
    }
    request->operands[request->operand_count++] = operand;
    return true;
}

/// One that is for the whole chain.
static bool take_chain_option(render_request *request, int option, char *value)
{
    switch (option) {
    case 'b':
        return take_bits(request, value);
    case 'd':
        return option_dither(value, &request->omits_dither);
    case 'k':
        return option_integer("--bitrate", value, 1, MOST_KBPS, &request->kbps);
    case 'F':
        request->type = file_type_named(value);
        return request->type ||
               report_error("--format takes one of " FILE_TYPE_LIST ", not '%s'", value);
    case 'T':
        request->has_tail = text_to_number(value, &request->tail_seconds) &&
                            request->tail_seconds >= 0 &&
                            request->tail_seconds <= LONGEST_TAIL_SECONDS;
        return request->has_tail ||
               report_error("--tail takes 0 to %d seconds, not '%s'", LONGEST_TAIL_SECONDS, value);
    case 'P':
        return take_tempo(request, value);
    case 'o':
        request->output_folder = value;
        return *value || report_error("-o takes a folder");
    case 'j':
        return option_integer("-j", value, 1, BATCH_MAX_THREADS, &request->threads);
    case 'c':
        return request->clip = true;
    case 'r':
        return request->meters = true;
    case 'f':
        return request->replaces = true;
    case 'i':
        return request->ignores_sizes = true;
    case 'B':
        return option_backend(value);
    case 'l':
    case 'h':
        request->action = option == 'l' ? ACTION_LIST_PRESETS : ACTION_HELP;
        return true;
    default:
        return false; // getopt has said why
    }
}

static bool take_option(render_request *request, int option, const char *name, char *value)
{
    effect_request *effect = &request->effects[request->effect_count - 1];
    switch (option) {
    case OPERAND:
        return take_operand(request, value);
    case 'p':
        return take_once(&effect->preset, "--preset", value);
    case 's':
    case 'a':
        return take_setting(effect, value, option == 'a');
    case 'm':
        return take_once(&effect->morph_preset, "--morph", value);
    case 'M':
        return take_once(&effect->morph_span, "--morph-span", value);
    case 'S':
        return take_once(&effect->side_chain_path, "--sidechain", value);
    case 'L':
        return take_once(&effect->learn_span, "--learn", value);
    case 't':
        if (request->effect_count == REQUEST_MAX_EFFECTS) {
            return report_error("a chain has at most %d plugins", REQUEST_MAX_EFFECTS);
        }
        return find_variants(&request->effects[request->effect_count++], value);
    case 'x':
        effect->state_option = name;
        return take_once(&effect->state_path, name, value);
    default:
        return take_chain_option(request, option, value);
    }
}

static bool complete_learning(effect_request *effect)
{
    const plugin_class *plugin = effect_variant(effect, 2);
    double *seconds = effect->learn_seconds;
    if (plugin_find_control(plugin, "learn") < 0) {
        return report_error("%s takes no --learn", plugin_family(plugin).text);
    }
    return (text_to_span(effect->learn_span, seconds) && seconds[1] <= LONGEST_TAIL_SECONDS &&
            seconds[1] - seconds[0] >= SHORTEST_LESSON_SECONDS - 1e-9) ||
           report_error("--learn takes FROM:TO, at least %g seconds apart, such as 2:3.5, not '%s'",
                        SHORTEST_LESSON_SECONDS, effect->learn_span);
}

static bool complete_effects(render_request *request)
{
    int readers = is_standard_stream(request->operands[0]);
    for (unsigned i = 0; i < request->effect_count; i++) {
        effect_request *effect = &request->effects[i];
        effect->prints_meters =
            request->meters || effect_variant(effect, 2)->category == PLUGIN_CATEGORY_ANALYSER;
        readers +=
            is_standard_stream(effect->side_chain_path) + is_standard_stream(effect->state_path);
        const plugin_class *plugin = effect_variant(effect, 2);
        if (effect->state_path &&
            (!plugin->state || strcmp(plugin->state->symbol, effect->state_option) != 0)) {
            return report_error("%s takes no --%s", plugin_family(plugin).text,
                                effect->state_option);
        }
        if (effect->learn_span && !complete_learning(effect)) {
            return false;
        }
    }
    return readers <= 1 || report_error("only one of the inputs can be standard input");
}

/// Other programs take -o for the output file, and nobody wants a folder named out.wav.
static bool names_output_file(const render_request *request)
{
    const char *output = request->output_folder;
    return output && request->operand_count == 1 && !batch_is_folder(request->operands[0]) &&
           !batch_is_folder(output) && (is_standard_stream(output) || file_type_of_path(output));
}

static bool check_operands(render_request *request)
{
    if (names_output_file(request)) {
        request->operands[request->operand_count++] = request->output_folder;
        request->output_folder = NULL;
    }
    if (request->operand_count < (request->output_folder ? 1 : 2)) {
        return report_error(
            "render takes LABEL IN OUT, or LABEL -o DIR IN...; see 'warpfx render --help'");
    }
    if (!request->output_folder) {
        return (request->operand_count == 2 && !batch_is_folder(request->operands[1])) ||
               report_error(
                   "one argument too many, or a folder: '%s'; -o DIR takes any number of inputs",
                   request->operands[request->operand_count > 2 ? 2 : 1]);
    }
    for (int i = 0; i < request->operand_count; i++) {
        if (is_standard_stream(request->operands[i])) {
            return report_error("standard input has no name, so it can't go into a folder");
        }
    }
    return true;
}

bool request_parse(render_request *request, int argc, char **argv)
{
    struct option options[COUNT_OF(long_options) + MOST_STATE_OPTIONS + 1] = {0};
    list_options(options);
    request->effect_count = 1;
    request->operands = allocate_or_exit((size_t)argc, sizeof *request->operands);
    for (int option, index = 0;
         (option = getopt_long(argc, argv, "-fhj:o:", options, &index)) != -1;) {
        if (!take_option(request, option, options[index].name, optarg)) {
            return false;
        }
    }
    for (; optind < argc; optind++) {
        if (!take_operand(request, argv[optind])) {
            return false;
        }
    }
    if (!has_label(&request->effects[0])) {
        request->effect_count = 0;
    }
    return request->action != ACTION_RENDER ||
           (check_operands(request) && complete_effects(request));
}

static bool keep_text(void *context, const saved_state *saved)
{
    state_source *text = context;
    *text = saved->text;
    text->bytes = format_or_exit("%s", saved->text.bytes);
    return true;
}

bool request_read_states(render_request *request)
{
    for (unsigned i = 0; i < request->effect_count; i++) {
        effect_request *effect = &request->effects[i];
        const char *path =
            is_standard_stream(effect->state_path) ? "/dev/stdin" : effect->state_path;
        if (!path) {
            continue;
        }
        output_files_protect(path);
        state_store *store = state_store_new(effect_variant(effect, 2)->state, PLUGIN_MAX_RATE);
        const state_note note =
            store ? state_store_load_file(store, path) : (state_note){true, "out of memory"};
        const bool has_text =
            !note.failed && state_store_save(store, keep_text, &effect->state_file);
        state_store_free(store);
        if (!has_text) {
            return report_error("cannot read %s: %s", effect->state_path, note.text);
        }
    }
    return true;
}

const effect_request *request_final_meter(const render_request *request)
{
    if (request->effect_count == 0) {
        return NULL;
    }
    const effect_request *last = &request->effects[request->effect_count - 1];
    return effect_variant(last, 2)->category == PLUGIN_CATEGORY_ANALYSER ? last : NULL;
}

static bool is_file(const char *path)
{
    struct stat status;
    return !is_standard_stream(path) && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool request_can_be_repeated(const render_request *request, const char *input_path)
{
    bool all_files = !input_path || is_file(input_path);
    for (unsigned i = 0; i < request->effect_count; i++) {
        const char *path = request->effects[i].side_chain_path;
        all_files = all_files && (!path || is_file(path));
    }
    return all_files;
}

const plugin_class *effect_variant(const effect_request *effect, uint32_t channels)
{
    const size_t preferred = channels == 2 ? 1 : 0;
    return effect->variants[effect->variants[preferred] ? preferred : 1 - preferred];
}

// More threads than one add to an engine's latency, and meters must read as they do in a host.
void request_share_threads(const render_request *request, size_t files)
{
    const size_t share = (size_t)request->threads / MAX(files, 1);
    gpu_queues_go_offline(request->meters ? 1 : (uint32_t)MAX(share, 1));
}
