// warpfx size: what `warpfx flac` would write.
#include "tools/commands.h"
#include "tools/flac/batch.h"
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

static void print_json_object(const batch_file *file, int level)
{
    const flac_outcome *outcome = &file->outcome;
    const flac_stream *stream = &outcome->stream;
    const double kbps = flac_kbps(&stream->format, outcome->frame_bytes, outcome->length);
    printf("{\"file\": ");
    print_json_text(file->input);
    printf(", \"bytes\": %lld, \"meter_bytes\": %lld, \"level\": %d, \"rate\": %d, \"channels\": %d"
           ", \"bits\": %d, \"samples\": %lld, \"kbps\": %.3f, \"percent_of_pcm\": %.3f}",
           (long long)outcome->file_bytes, (long long)outcome->frame_bytes + FLAC_LEAST_FILE_BYTES,
           level, stream->format.rate, stream->format.channels, stream->format.bits,
           (long long)outcome->length, kbps, 100 * kbps / flac_pcm_kbps(&stream->format));
}

static void print_json(const flac_request *request, const batch_file *files)
{
    const char *separator = "\n  ";
    putchar('[');
    for (int i = 0; i < request->input_count; i++) {
        if (files[i].outcome.succeeded) {
            fputs(separator, stdout);
            print_json_object(&files[i], request->level);
            separator = ",\n  ";
        }
    }
    puts("\n]");
}

static void print_table(const flac_request *request, const batch_file *files)
{
    long long total = 0;
    int count = 0;
    for (int i = 0; i < request->input_count; i++) {
        if (files[i].outcome.succeeded) {
            batch_print_size(stdout, files[i].input, &files[i].outcome);
            total += files[i].outcome.file_bytes;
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
    if (!flac_request_parse(&request, false, argc, argv) || request.help) {
        return request.help ? EXIT_SUCCESS : EXIT_USAGE;
    }
    batch_file *files = batch_list(&request);
    const bool all_succeeded = flac_batch_run(&request, files);
    (request.json ? print_json : print_table)(&request, files);
    free(files);
    return all_succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
