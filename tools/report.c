#include "tools/report.h"

#include "common/util.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static _Noreturn void exit_without_memory(void)
{
    fputs("warpfx: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

__attribute__((format(printf, 1, 0))) static char *format_list(const char *format, va_list values)
{
    char *text = NULL;
    if (vasprintf(&text, format, values) < 0) {
        exit_without_memory();
    }
    return text;
}

bool report_error(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *message = format_list(format, values);
    va_end(values);

    for (char *at = message; *at != '\0'; ++at) {
        if (iscntrl((unsigned char)*at)) {
            *at = '?';
        }
    }
    fprintf(stderr, "warpfx: %s\n", message);
    free(message);
    return false;
}

FILE *error_line_open(error_line *line)
{
    line->stream = open_memstream(&line->text, &line->length);
    if (line->stream == NULL) {
        exit_without_memory();
    }
    return line->stream;
}

bool error_line_close(error_line *line, bool succeeded)
{
    if (fclose(line->stream) != 0) {
        exit_without_memory();
    }
    if (!succeeded) {
        report_error("%s", line->text);
    }
    free(line->text);
    return succeeded;
}

static void *memory_or_exit(void *memory)
{
    if (memory == NULL) {
        exit_without_memory();
    }
    return memory;
}

void *resize_or_exit(void *memory, size_t count, size_t item_bytes)
{
    return memory_or_exit(reallocarray(memory, count, item_bytes));
}

void *allocate_or_exit(size_t count, size_t item_bytes)
{
    return memory_or_exit(calloc(count > 0 ? count : 1, item_bytes));
}

void *allocate_aligned_or_exit(size_t bytes)
{
    return memory_or_exit(alloc_zeroed(1, bytes));
}

char *format_or_exit(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = format_list(format, values);
    va_end(values);
    return text;
}

pthread_t start_thread_or_exit(void *(*run)(void *), void *context)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, context) != 0) {
        report_error("cannot start a thread");
        exit(EXIT_FAILURE);
    }
    return thread;
}
