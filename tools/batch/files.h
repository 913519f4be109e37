// The files of a batch: those named and those in the folders named, and where each one's output
// goes. A function that fails has reported why.
#ifndef WARPFX_TOOLS_BATCH_FILES_H
#define WARPFX_TOOLS_BATCH_FILES_H

#include <stdbool.h>
#include <stddef.h>

#define BATCH_PCM_EXTENSIONS " wav wave bwf rf64 w64 aif aiff aifc caf au snd "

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
    size_t untaken_count; ///< Of audio files in the folders
    bool has_folder;
    bool has_failed; ///< A folder could not be read, or held nothing
} batch_files;

typedef bool batch_filter(const char *path);

/// Lists the inputs, and protects them from all outputs. A folder gives, in the order of their
/// names, the files below it that have an audio type's extension and that it `takes`, if that is
/// given. The walk passes over hidden names, links to folders, and `output_folder` if that is
/// given.
///
/// A folder that is the only input is mirrored without its own name, and one of several with it.
batch_files batch_files_list(char *const *inputs, int count, batch_filter *takes,
                             const char *output_folder);

void batch_files_release(batch_files *files);

bool batch_is_folder(const char *path);

/// In any letter case. The list has a space on both sides of each.
bool batch_has_extension(const char *path, const char *extensions);

/// The name of a file's output, for free(): under `folder`, or beside the input for NULL. It gets
/// `extension`, or keeps its own for NULL.
char *batch_name_output(const batch_file *file, const char *folder, const char *extension);

/// Whether no earlier path has led to the same file. `seen` starts as NULL, and is for
/// tdestroy(seen, free).
bool batch_is_first_name(void **seen, const char *path);

/// Fails each file whose output is that of an earlier one, as with song.wav and song.aiff.
void batch_refuse_shared_outputs(batch_files *files);

/// Makes the folders that a file's output lacks. Thread-safe.
bool batch_make_folders(const batch_file *file);

#endif
