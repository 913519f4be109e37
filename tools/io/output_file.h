// Output files that appear under their name only when complete.
//
// The bytes go to a hidden file in the destination's folder, which a commit renames. A discard,
// exit(), Ctrl-C, SIGTERM or SIGHUP removes it. Standard output ("-"), pipes and devices are
// written directly. All functions are thread-safe, and one that fails has reported why.
#ifndef WARPFX_TOOLS_IO_OUTPUT_FILE_H
#define WARPFX_TOOLS_IO_OUTPUT_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

typedef struct output_file output_file;

/// Starts the clean-up on exit and on signals. main() calls it before any other thread starts.
void output_files_guard(void);

/// Marks the file at `path` ("-" is standard input) as an input: no output will replace it, under
/// any of its names. reader_open() does this; call it first for inputs that are opened later.
void output_files_protect(const char *path);

/// Whether the path is "-". It may be NULL.
bool is_standard_stream(const char *path);

/// Whether the user wants no output, and only what is printed.
bool output_is_discarded(const char *path);

/// Returns NULL if `path` is an input, can't be written, or exists while `replace` is false.
output_file *output_file_open(const char *path, bool replace);

/// For the one case in which an input is replaced: by the same audio, once that is verified.
output_file *output_file_open_over_input(const char *path);

/// The descriptor to write to. It stays open until the commit or the discard.
int output_file_descriptor(const output_file *file);

/// Whether the bytes go straight to their reader, and can't be taken back.
bool output_file_is_stream(const output_file *file);

/// As the user gave it.
const char *output_file_path(const output_file *file);

/// Writes all the bytes after those before.
bool output_file_write(output_file *file, const void *bytes, size_t byte_count);

/// False for a pipe, and for a file that is appended to.
bool output_file_can_rewrite(const output_file *file);

/// Makes the next byte the first, for output_file_rewrite().
void output_file_mark_origin(output_file *file);

/// Replaces bytes that were written, at an offset from the first.
bool output_file_rewrite(output_file *file, int64_t offset, const void *bytes, size_t byte_count);

/// Gives the file the permissions and the times of another, if that is a regular file and this one
/// is of our making.
void output_file_take_attributes(output_file *file, const struct stat *source);

/// Gives the file its name, or removes it if that fails. Frees `file` either way. It waits for the
/// disk before it replaces an older file.
bool output_file_commit(output_file *file);

/// Removes the unfinished file and frees `file`, which may be NULL.
void output_file_discard(output_file *file);

/// Writes all the bytes to a descriptor at an offset, or for -1 at its position. Reports nothing.
bool write_fully(int descriptor, const void *bytes, size_t byte_count, int64_t offset);

#endif
