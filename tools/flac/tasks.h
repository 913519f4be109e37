// All of a request's files, on its threads.
#ifndef WARPFX_TOOLS_FLAC_TASKS_H
#define WARPFX_TOOLS_FLAC_TASKS_H

#include "tools/flac/pace.h"
#include "tools/flac/task.h"

#include <stdio.h>

typedef struct {
    batch_files files;
    flac_task *tasks; ///< One for each file
    const flac_method *method;
    batch_pace pace;
} flac_tasks;

/// Does the work, and returns the exit status. Each failure has been reported.
int flac_tasks_run(flac_tasks *run, const flac_request *request);

void flac_tasks_release(flac_tasks *run);

/// Prints a line with a file's size, its share of the PCM and its bit rate.
void flac_print_size(FILE *stream, const char *name, const flac_outcome *outcome);

#endif
