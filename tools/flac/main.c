// warpfx flac: encodes, decodes and tests files, and says how that went.
#include "tools/commands.h"
#include "tools/flac/tasks.h"
#include "tools/options.h"
#include "tools/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/// Programs read flac's version to learn which options it has.
static const char FLAC_VERSION[] = "flac 1.5.0";

static void print_files(const flac_tasks *run, const flac_request *request)
{
    for (size_t i = 0; i < run->files.count; i++) {
        const batch_file *file = &run->files.at[i];
        const flac_outcome *outcome = &run->tasks[i].outcome;
        if (file->has_failed || file->is_skipped) {
            continue;
        }
        if (request->mode == FLAC_TEST) {
            fprintf(stderr, "%s: ok\n", file->input);
        } else if (request->mode == FLAC_ENCODE && !outcome->is_kept && isatty(STDERR_FILENO)) {
            flac_print_size(stderr, file->output, outcome);
        }
    }
}

static void print_summary(const flac_tasks *run, const flac_request *request)
{
    static const char *const verbs[] = {
        [FLAC_ENCODE] = "encoded", [FLAC_DECODE] = "decoded", [FLAC_TEST] = "ok"};
    size_t done = 0, kept = 0, failed = 0;
    long long before = 0, after = 0;
    for (size_t i = 0; i < run->files.count; i++) {
        const batch_file *file = &run->files.at[i];
        const flac_outcome *outcome = &run->tasks[i].outcome;
        if (file->has_failed) {
            failed++;
        } else if (file->is_skipped || outcome->is_kept) {
            kept++;
        } else {
            done++;
            before += outcome->input_bytes;
            after += outcome->totals.file_bytes;
        }
    }
    fprintf(stderr, "%zu of %zu files %s", done, run->files.count, verbs[request->mode]);
    if (request->mode == FLAC_ENCODE) {
        fprintf(stderr, ", %lld bytes saved (%.2f%%), %zu left as they were", before - after,
                before > 0 ? 100.0 * (double)(before - after) / (double)before : 0.0, kept);
    }
    fprintf(stderr, ", %zu failed\n", failed);
    for (size_t i = 0; i < run->files.count; i++) {
        if (run->files.at[i].has_failed) {
            report_error("failed: %s", run->files.at[i].input);
        }
    }
}

static int run_request(const flac_request *request)
{
    if (request->is_totally_silent && !freopen("/dev/null", "w", stderr)) {
        return EXIT_FAILURE;
    }
    flac_tasks run;
    const int status = flac_tasks_run(&run, request);
    bool is_library = run.files.has_folder;
    for (size_t i = 0; run.tasks && i < run.files.count; i++) {
        is_library |=
            run.tasks[i].is_in_place && !run.files.at[i].is_skipped && !run.files.at[i].has_failed;
    }
    if (run.tasks && !request->is_silent && !run.files.has_folder) {
        print_files(&run, request);
    }
    if (run.tasks && !request->is_silent && is_library && run.files.count > 0) {
        print_summary(&run, request);
    }
    flac_tasks_release(&run);
    return status;
}

bool flac_is_called_by_name(void)
{
    return strcmp(program_invocation_short_name, "flac") == 0;
}

int flac_main(int argc, char **argv)
{
    flac_request request;
    int status = flac_request_parse(&request, false, argc, argv) ? EXIT_SUCCESS : EXIT_USAGE;
    if (status == EXIT_SUCCESS && request.wants_version) {
        puts(flac_is_called_by_name() ? FLAC_VERSION : "warpfx " WARPFX_VERSION);
    } else if (status == EXIT_SUCCESS && !request.wants_help) {
        status = run_request(&request);
    }
    flac_request_release(&request);
    return status == EXIT_USAGE && flac_is_called_by_name() ? EXIT_FAILURE : status; // as flac
}
