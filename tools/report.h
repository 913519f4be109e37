// The command's error messages: one line each, on standard error.
#ifndef WARPFX_TOOLS_REPORT_H
#define WARPFX_TOOLS_REPORT_H

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>

/// Prints "warpfx: MESSAGE" as one line, whatever control characters a file name holds.
/// Always returns false, so that a failing function can end with it. Thread-safe.
__attribute__((format(printf, 1, 2))) bool report_error(const char *format, ...);

/// A message that is written piece by piece, as when it lists what would have been right.
typedef struct {
    FILE *stream;
    char *text;
    size_t length;
} error_line;

FILE *error_line_open(error_line *line);

/// Reports the message unless `succeeded`, which it returns.
bool error_line_close(error_line *line, bool succeeded);

/// Returns zeroed memory. If there is none, reports that and exits.
__attribute__((returns_nonnull, malloc)) void *allocate_or_exit(size_t count, size_t item_bytes);

/// The same on a cache line's boundary.
__attribute__((returns_nonnull, malloc)) void *allocate_aligned_or_exit(size_t bytes);

/// Like reallocarray(), for a count above 0. Without memory, reports that and exits.
__attribute__((returns_nonnull)) void *resize_or_exit(void *memory, size_t count,
                                                      size_t item_bytes);

/// Returns formatted text, to be freed by the caller. Without memory, reports that and exits.
__attribute__((returns_nonnull, format(printf, 1, 2))) char *format_or_exit(const char *format,
                                                                            ...);

/// Starts a thread, or reports that it can't and exits.
pthread_t start_thread_or_exit(void *(*run)(void *), void *context);

#endif
