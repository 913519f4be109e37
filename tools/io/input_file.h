// A file or a pipe as bytes at offsets. A pipe's bytes are kept from `position` on, so a parser may
// look ahead in either, and leave the input to another parser.
#ifndef WARPFX_TOOLS_IO_INPUT_FILE_H
#define WARPFX_TOOLS_IO_INPUT_FILE_H

#include "tools/io/byte_list.h"

#include <sys/stat.h>

#define INPUT_SIZE_UNKNOWN INT64_MAX
#define INPUT_CURE "--ignore-chunk-sizes takes it as it is"

enum {
    INPUT_MAX_LOOKAHEAD_BYTES = 1 << 28
};

typedef struct {
    const char *path;
    struct stat status;
    bool is_pipe;
    int64_t size;     ///< A pipe's is INPUT_SIZE_UNKNOWN until its end is seen
    int64_t position; ///< Of the next read. The owner may move it, in a pipe only forwards.
    int error;        ///< The first error number. The input seems to end there.

    int descriptor;
    int64_t origin; ///< The offset of a pipe's `window`; or where in a file our offset 0 is
    byte_list window;
} input_file;

/// Opens `path` ("-" is standard input) and protects it from outputs, or reports why not. Close it
/// either way.
bool input_file_open(input_file *file, const char *path);

void input_file_close(input_file *file);

/// Whether the input has at least `size` bytes. It waits for a pipe to tell.
bool input_file_reaches(input_file *file, int64_t size);

/// Copies bytes, and returns their count, which is short only at the end. Zeros stand for the rest.
size_t input_file_peek(input_file *file, int64_t offset, void *bytes, size_t count);

/// How many of `count` bytes are there. It waits for a pipe's first.
size_t input_file_ready(input_file *file, int64_t offset, size_t count);

bool input_file_matches(input_file *file, int64_t offset, const char *text);

/// Peeks at the position, and moves it on.
size_t input_file_read(input_file *file, void *bytes, size_t count);

/// Makes a file of a pipe whose position is still 0, by copying it to a nameless one in TMPDIR.
bool input_file_spool(input_file *file);

/// Reports "cannot read PATH: REASON", or the system's error if there was one. Returns false.
__attribute__((format(printf, 2, 3))) bool input_file_fail(const input_file *file,
                                                           const char *reason, ...);

#endif
