#include "tools/flac/outputs.h"

#include "tools/report.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum {
    OGG_FIRST_PACKET_OFFSET = 28
};

/// Ogg has the same extensions for every codec.
static bool is_flac(const char *path)
{
    if (!batch_has_extension(path, " oga ogg ")) {
        return batch_has_extension(path, " flac fla ");
    }
    input_file file;
    const bool holds_flac = input_file_open(&file, path) &&
                            input_file_matches(&file, OGG_FIRST_PACKET_OFFSET, "\177FLAC");
    input_file_close(&file);
    return holds_flac;
}

static bool is_flac_or_pcm(const char *path)
{
    return is_flac(path) || batch_has_extension(path, BATCH_PCM_EXTENSIONS);
}

/// What the user asks to decode to, or NULL.
static const file_type *wanted_type(const flac_request *request, const char *path)
{
    const file_type *named = path ? file_type_of_path(path) : NULL;
    return request->is_raw             ? file_type_named("raw")
           : request->decodes_to_aiff  ? file_type_named("aiff")
           : request->decodes_to_w64   ? file_type_named("w64")
           : request->decodes_to_rf64  ? file_type_named("rf64")
           : named && named->container ? named
                                       : NULL;
}

const file_type *outputs_decoded_type(const flac_request *request, const char *path)
{
    const file_type *wanted = wanted_type(request, path);
    return wanted ? wanted : file_type_named("wav");
}

/// A folder that is walked makes -o a folder, which need not exist yet.
static const char *output_folder(const flac_request *request, bool is_walking)
{
    const char *output = request->output;
    return output && !is_standard_stream(output) && (is_walking || batch_is_folder(output)) ? output
                                                                                            : NULL;
}

static bool is_named_by_user(const flac_request *request, const batch_file *file)
{
    return request->to_standard_output || is_standard_stream(file->input) ||
           (request->output && !output_folder(request, false));
}

static char *name_output(const flac_request *request, const batch_file *file, const char *extension)
{
    if (is_named_by_user(request, file)) {
        return format_or_exit("%s", request->output ? request->output : "-");
    }
    const char *dot = strrchr(basename(file->input), '.');
    const bool has_it = dot && strcasecmp(dot + 1, extension) == 0 && !request->output;
    char *name = batch_name_output(file, request->output, has_it ? NULL : extension);
    char *prefixed =
        format_or_exit("%s%s", request->output_prefix ? request->output_prefix : "", name);
    free(name);
    return prefixed;
}

bool outputs_fit_foreign_file(const flac_request *request, batch_file *file, const char *extension)
{
    const bool is_named = is_named_by_user(request, file);
    const file_type *wanted = wanted_type(request, is_named ? file->output : NULL);
    if (wanted &&
        strcmp(wanted->container->name, file_type_named(extension)->container->name) != 0) {
        return report_error(
            "%s holds the foreign metadata of a .%s file, and can't be restored as another type",
            file->input, extension);
    }
    if (!is_named) {
        free(file->output);
        file->output = name_output(request, file, extension);
    }
    return true;
}

static bool check_outputs(const flac_request *request, const batch_files *files)
{
    const char *output = request->output;
    const bool is_folder = output_folder(request, files->has_folder) != NULL;
    if (output && output[strlen(output) - 1] == '/' && !is_folder) {
        return report_error("there is no folder %s", output);
    }
    if (output && !is_folder && (files->count > 1 || files->has_folder)) {
        return report_error("with several inputs -o takes a folder, and %s is none", output);
    }
    if (request->cue_sheet_path && files->count > 1) {
        return report_error("a cue sheet is for one file");
    }
    for (size_t i = 0; i < files->count && is_folder; i++) {
        if (is_standard_stream(files->at[i].input)) {
            return report_error("standard input has no name, so -o must name a file");
        }
    }
    if (request->mode == FLAC_DECODE &&
        outputs_decoded_type(request, is_folder ? NULL : output)->container == &raw_container &&
        (request->raw_is_big_endian == REQUEST_UNSET ||
         request->raw_is_unsigned == REQUEST_UNSET)) {
        return report_error("raw output needs --endian and --sign");
    }
    return true;
}

bool outputs_is_in_place(const flac_request *request, const batch_file *file)
{
    if (request->mode != FLAC_ENCODE || is_standard_stream(file->input) ||
        is_standard_stream(file->output)) {
        return false;
    }
    char *input = realpath(file->input, NULL), *output = realpath(file->output, NULL);
    const bool is_same = input && output && strcmp(input, output) == 0;
    free(input);
    free(output);
    return is_same;
}

/// A new file would have only one of the old one's hard links, and the two would take more room.
static void screen_in_place(const flac_request *request, batch_file *file, void **seen)
{
    const char *change = flac_request_audio_change(request);
    struct stat status;
    file->is_skipped = true;
    if (!batch_is_first_name(seen, file->input)) {
        return;
    }
    if (change) {
        file->has_failed = !report_error(
            "%s is also the input, which %s may not change; name another output with -o",
            file->output, change);
    } else if (!request->replaces) {
        file->has_failed =
            !report_error("%s is also the input; -f recompresses it in place", file->output);
    } else if (stat(file->input, &status) == 0 && status.st_nlink > 1) {
        report_error("%s is left as it is, since it has other hard links", file->input);
        file->has_failed =
            request->fails_on_warnings || request->output || flac_request_changes_metadata(request);
    } else {
        file->is_skipped = false;
    }
}

/// In a library, the FLAC file may have been tagged or edited since it was made.
static bool has_flac_beside(const flac_request *request, const batch_file *file)
{
    return request->mode == FLAC_ENCODE && file->was_walked && !request->output &&
           !request->output_prefix && !request->to_standard_output &&
           access(file->output, F_OK) == 0;
}

static void screen_files(const flac_request *request, batch_files *files)
{
    void *seen = NULL;
    size_t passed_over = 0, already_coded = 0;
    for (batch_file *file = files->at; file < files->at + files->count; file++) {
        if (!outputs_is_in_place(request, file)) {
            file->is_skipped = has_flac_beside(request, file);
            already_coded += file->is_skipped;
        } else if (file->was_walked && !request->replaces) {
            file->is_skipped = true;
            passed_over++;
        } else {
            screen_in_place(request, file, &seen);
        }
    }
    tdestroy(seen, free);
    if (already_coded > 0) {
        report_error("files left as they are, since a FLAC file has their name: %zu",
                     already_coded);
    }
    if (passed_over > 0) {
        report_error("FLAC files left as they are: %zu; -f recompresses them in place",
                     passed_over);
        files->has_failed |= passed_over == files->count;
    }
}

static bool make_folder(const char *path)
{
    batch_file inside = {.output = format_or_exit("%s/", path)};
    const bool made =
        batch_make_folders(&inside) &&
        (batch_is_folder(path) || report_error("-o takes a folder here, and %s is none", path));
    free(inside.output);
    return made;
}

bool outputs_plan(batch_files *files, const flac_request *request)
{
    const bool decodes = request->mode == FLAC_DECODE || request->mode == FLAC_TEST;
    *files = batch_files_list(request->inputs, request->input_count,
                              decodes ? is_flac : is_flac_or_pcm, output_folder(request, false));
    if (!decodes && files->untaken_count > 0 && files->count > 0) {
        report_error("files of other compressed types, which are only taken by name: %zu",
                     files->untaken_count);
    }
    if (request->mode == FLAC_TEST || request->mode == FLAC_MEASURE) {
        return true;
    }
    const char *folder = output_folder(request, files->has_folder);
    if (!check_outputs(request, files) || (folder && files->count > 0 && !make_folder(folder))) {
        return false;
    }
    for (batch_file *file = files->at; file < files->at + files->count; file++) {
        file->output = name_output(
            request, file, decodes ? outputs_decoded_type(request, NULL)->extension : "flac");
    }
    screen_files(request, files);
    batch_refuse_shared_outputs(files);
    return true;
}
