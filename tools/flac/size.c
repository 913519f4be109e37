// warpfx size: what `warpfx flac` would write.
#include "tools/commands.h"
#include "tools/flac/tasks.h"
#include "tools/io/metadata.h"
#include "tools/options.h"

#include <stdlib.h>
#include <string.h>

static void print_json_text(const char *text)
{
    char *utf8 = text_as_utf8(text, strlen(text), NULL);
    putchar('"');
    for (const char *at = utf8; *at; at++) {
        const unsigned char byte = (unsigned char)*at;
        if (byte < ' ') {
            printf("\\u%04x", byte);
        } else {
            printf("%s%c", byte == '"' || byte == '\\' ? "\\" : "", byte);
        }
    }
    putchar('"');
    free(utf8);
}

static void print_json_object(const flac_task *task)
{
    const flac_format *format = &task->outcome.format;
    const flac_totals *totals = &task->outcome.totals;
    const double kbps = flac_kbps(format, totals->frame_bytes, totals->length);
    printf("{\"file\": ");
    print_json_text(task->file->input);
    printf(", \"bytes\": %lld, \"meter_bytes\": %lld, \"level\": %d, \"rate\": %d, \"channels\": %d"
           ", \"bits\": %d, \"samples\": %lld, \"kbps\": %.3f, \"percent_of_pcm\": %.3f}",
           (long long)totals->file_bytes, (long long)totals->frame_bytes + FLAC_LEAST_FILE_BYTES,
           task->request->settings.level, format->rate, format->channels, format->bits,
           (long long)totals->length, kbps, 100 * kbps / flac_pcm_kbps(format));
}

static void print_json(const flac_tasks *run)
{
    const char *separator = "\n  ";
    putchar('[');
    for (size_t i = 0; i < run->files.count; i++) {
        if (!run->files.at[i].has_failed) {
            fputs(separator, stdout);
            print_json_object(&run->tasks[i]);
            separator = ",\n  ";
        }
    }
    puts("\n]");
}

static void print_table(const flac_tasks *run)
{
    long long total = 0;
    int count = 0;
    for (size_t i = 0; i < run->files.count; i++) {
        if (!run->files.at[i].has_failed) {
            flac_print_size(stdout, run->files.at[i].input, &run->tasks[i].outcome);
            total += run->tasks[i].outcome.totals.file_bytes;
            count++;
        }
    }
    if (count > 1) {
        printf("%12lld bytes in %d files\n", total, count);
    }
}

int size_main(int argc, char **argv)
{
    flac_request request;
    int status = flac_request_parse(&request, true, argc, argv) ? EXIT_SUCCESS : EXIT_USAGE;
    if (status == EXIT_SUCCESS && !request.wants_help) {
        flac_tasks run;
        status = flac_tasks_run(&run, &request);
        (request.prints_json ? print_json : print_table)(&run);
        flac_tasks_release(&run);
    }
    flac_request_release(&request);
    return status;
}
