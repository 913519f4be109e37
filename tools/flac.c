// warpfx flac: encodes files.
#include "tools/commands.h"
#include "tools/flac/batch.h"
#include "tools/options.h"
#include "tools/report.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_folder(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/// The input's name with the extension .flac, beside it or in `folder`.
static char *name_output(const char *input, const char *folder)
{
    const char *name = basename(input);
    const char *dot = strrchr(name, '.');
    const char *end = dot && dot > name ? dot : name + strlen(name);
    if (!folder) {
        return format_or_exit("%.*s.flac", (int)(end - input), input);
    }
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    return format_or_exit("%s%s%.*s.flac", folder, slash, (int)(end - name), name);
}

/// One spelling for a file that need not exist yet.
static char *identify(const char *path)
{
    char *existing = realpath(path, NULL); // a symbolic link is written through
    if (existing) {
        return existing;
    }
    const char *name = basename(path);
    char *folder = format_or_exit("%.*s.", (int)(name - path), path);
    char *resolved = realpath(folder, NULL);
    char *identity = format_or_exit("%s/%s", resolved ? resolved : folder, name);
    free(resolved);
    free(folder);
    return identity;
}

static int compare_text(const void *a, const void *b)
{
    return strcmp(a, b);
}

/// With -f, the second of song.wav and song.aiff would replace the first one's output.
static void skip_shared_outputs(batch_file *files, int count)
{
    void *taken = NULL;
    for (int i = 0; i < count; i++) {
        char *identity = identify(files[i].output);
        if (tfind(identity, &taken, compare_text) || !tsearch(identity, &taken, compare_text)) {
            report_error("%s is left out: an earlier input also goes to %s", files[i].input,
                         files[i].output);
            files[i].skipped = true;
            free(identity);
        }
    }
    tdestroy(taken, free);
}

static bool name_outputs(const flac_request *request, batch_file *files)
{
    const char *folder = is_folder(request->output) ? request->output : NULL;
    const char *last_slash = request->output ? strrchr(request->output, '/') : NULL;
    if (last_slash && last_slash[1] == '\0' && !folder) {
        return report_error("there is no folder %s", request->output);
    }
    if (request->output && !folder && request->input_count > 1) {
        return report_error("with several inputs -o takes a folder, and %s is none",
                            request->output);
    }
    for (int i = 0; i < request->input_count; i++) {
        const bool is_piped = strcmp(files[i].input, "-") == 0;
        if (is_piped && folder) {
            return report_error("standard input has no name, so -o must name a file");
        }
        if (request->output && !folder) {
            files[i].output = format_or_exit("%s", request->output);
        } else {
            files[i].output = is_piped ? format_or_exit("-") : name_output(files[i].input, folder);
        }
    }
    skip_shared_outputs(files, request->input_count);
    return true;
}

int flac_main(int argc, char **argv)
{
    flac_request request;
    if (!flac_request_parse(&request, true, argc, argv) || request.help) {
        return request.help ? EXIT_SUCCESS : EXIT_USAGE;
    }
    batch_file *files = batch_list(&request);
    int status = EXIT_USAGE;
    if (name_outputs(&request, files)) {
        status = flac_batch_run(&request, files) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    for (int i = 0; i < request.input_count; i++) {
        if (files[i].outcome.succeeded && isatty(STDERR_FILENO)) {
            batch_print_size(stderr, files[i].output, &files[i].outcome);
        }
        free(files[i].output);
    }
    free(files);
    return status;
}
