// The files of a batch: those named and those in the folders named, and where each one's output
// goes. A function that fails has reported why.
#ifndef WARPFX_TOOLS_BATCH_FILES_H
#define WARPFX_TOOLS_BATCH_FILES_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char *input;
    const char *mirrored; ///< The end of `input` that names it under an output folder
    bool was_walked;      ///< It was found in a folder
    char *output;         ///< The caller sets it, for free(). NULL if nothing is written.
    bool is_skipped;      ///< No work is done on it
    bool has_failed;
    void *task; ///< The caller's
    _Atomic double progress;
} batch_file;

typedef struct {
    batch_file *at;
    size_t count;
    bool has_folder;
    bool has_failed; ///< A folder could not be read, or held nothing
} batch_files;

/// Lists the inputs, and protects them from all outputs. A folder gives, in the order of their
/// names, the files below it that have one of the `extensions` in any letter case; NULL ends that
/// list. The walk passes over hidden names, links to folders, and `output_folder` if that is given.
///
/// A folder that is the only input is mirrored without its own name, and one of several with it.
batch_files batch_files_list(char *const *inputs, int count, const char *const *extensions,
                             const char *output_folder);

void batch_files_release(batch_files *files);

bool batch_is_folder(const char *path);

/// The name of a file's output, for free(): under `folder`, or beside the input for NULL. It gets
/// `extension`, or keeps its own for NULL.
char *batch_name_output(const batch_file *file, const char *folder, const char *extension);

/// Fails each file whose output is that of an earlier one, as with song.wav and song.aiff.
void batch_refuse_shared_outputs(batch_files *files);

/// Makes the folders that a file's output lacks. Thread-safe.
bool batch_make_folders(const batch_file *file);

#endif
