#include "tools/batch/files.h"

#include "tools/io/output_file.h"
#include "tools/report.h"

#include <errno.h>
#include <fts.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char AUDIO_EXTENSIONS[] =
    BATCH_PCM_EXTENSIONS "flac fla oga ogg opus spx mp3 mp2 m4a m4b aac ac3 wv ape tta tak mpc mka "
                         "weba wma amr dsf ";

bool batch_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static void add_file(batch_files *files, const char *path, size_t mirrored_from, bool was_walked)
{
    if ((files->count & (files->count - 1)) == 0) { // the room doubles at each power of two
        files->at = resize_or_exit(files->at, 2 * files->count + 1, sizeof *files->at);
    }
    char *input = format_or_exit("%s", path);
    files->at[files->count++] = (batch_file){input, input + mirrored_from, was_walked};
    output_files_protect(input);
}

/// The dot before a path's extension, or its end.
static const char *find_extension(const char *path)
{
    const char *name = basename(path), *dot = strrchr(name, '.');
    return dot && dot > name ? dot : name + strlen(name);
}

bool batch_has_extension(const char *path, const char *extensions)
{
    const char *dot = find_extension(path);
    char *wanted = format_or_exit(" %s ", dot + (*dot != '\0'));
    const bool has_it = !strchr(dot, ' ') && strcasestr(extensions, wanted);
    free(wanted);
    return has_it;
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_passed_over(const FTSENT *entry, const struct stat *output_folder)
{
    const bool is_output = entry->fts_info == FTS_D &&
                           entry->fts_statp->st_dev == output_folder->st_dev &&
                           entry->fts_statp->st_ino == output_folder->st_ino;
    return entry->fts_level > FTS_ROOTLEVEL && (entry->fts_name[0] == '.' || is_output);
}

/// Where the mirrored part of the paths below a folder starts. A name such as ".." is left out.
static size_t find_mirrored_part(const char *folder, bool keeps_name)
{
    const char *name = basename(folder);
    return keeps_name && name[strspn(name, ".")] != '\0' ? (size_t)(name - folder)
                                                         : strlen(folder) + (*name != '\0');
}

static bool walk(batch_files *files, const char *folder, bool keeps_name, batch_filter *takes,
                 const struct stat *output_folder)
{
    char *root = format_or_exit("%s", folder);
    for (size_t end = strlen(root); end > 1 && root[end - 1] == '/'; end--) {
        root[end - 1] = '\0';
    }
    FTS *tree =
        fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);
    bool succeeded = tree || report_error("cannot read %s: %s", folder, strerror(errno));
    for (FTSENT *entry = NULL; tree && (entry = fts_read(tree)) != NULL;) {
        const int kind = entry->fts_info;
        if (is_passed_over(entry, output_folder)) {
            fts_set(tree, entry, FTS_SKIP);
        } else if (kind == FTS_DNR || kind == FTS_ERR || kind == FTS_NS) {
            succeeded =
                report_error("cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno));
        } else if (batch_has_extension(entry->fts_name, AUDIO_EXTENSIONS) &&
                   (kind == FTS_F || (kind == FTS_SL && !batch_is_folder(entry->fts_path)))) {
            const bool is_taken = !takes || takes(entry->fts_path);
            files->untaken_count += !is_taken;
            if (is_taken) {
                add_file(files, entry->fts_path, find_mirrored_part(root, keeps_name), true);
            }
        }
    }
    if (tree) {
        fts_close(tree);
    }
    free(root);
    return succeeded;
}

batch_files batch_files_list(char *const *inputs, int count, batch_filter *takes,
                             const char *output_folder)
{
    struct stat output_status = {0};
    if (output_folder) {
        stat(output_folder, &output_status);
    }
    batch_files files = {0};
    for (int i = 0; i < count; i++) {
        if (!is_standard_stream(inputs[i]) && batch_is_folder(inputs[i])) {
            files.has_folder = true;
            files.has_failed |= !walk(&files, inputs[i], count > 1, takes, &output_status);
        } else {
            add_file(&files, inputs[i], (size_t)(basename(inputs[i]) - inputs[i]), false);
        }
    }
    if (files.count == 0 && !files.has_failed) {
        files.has_failed =
            !report_error("%s holds no file to work on, such as one that ends in .flac", inputs[0]);
    }
    return files;
}

void batch_files_release(batch_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        free(files->at[i].input);
        free(files->at[i].output);
    }
    free(files->at);
}

char *batch_name_output(const batch_file *file, const char *folder, const char *extension)
{
    const char *path = folder ? file->mirrored : file->input;
    const char *slash = folder && *folder && folder[strlen(folder) - 1] != '/' ? "/" : "";
    const int stem = (int)(extension ? (size_t)(find_extension(path) - path) : strlen(path));
    return format_or_exit("%s%s%.*s%s%s", folder ? folder : "", slash, stem, path,
                          extension ? "." : "", extension ? extension : "");
}

/// One spelling for a file that need not exist yet.
static char *identify(const char *path)
{
    char *existing = realpath(path, NULL); // a symbolic link is written through
    if (existing) {
        return existing;
    }
    const char *name = basename(path);
    char *folder = format_or_exit("%.*s.", (int)(name - path), path);
    char *resolved = realpath(folder, NULL);
    char *identity = format_or_exit("%s/%s", resolved ? resolved : folder, name);
    free(resolved);
    free(folder);
    return identity;
}

static int compare_text(const void *a, const void *b)
{
    return strcmp(a, b);
}

bool batch_is_first_name(void **seen, const char *path)
{
    char *identity = identify(path);
    char **stored = tsearch(identity, seen, compare_text);
    if (stored && *stored == identity) {
        return true;
    }
    free(identity);
    return false;
}

void batch_refuse_shared_outputs(batch_files *files)
{
    void *taken = NULL;
    for (batch_file *file = files->at; file < files->at + files->count; file++) {
        if (!file->is_skipped && file->output && !is_standard_stream(file->output) &&
            !batch_is_first_name(&taken, file->output)) {
            report_error("%s is left out: an earlier input also goes to %s", file->input,
                         file->output);
            file->is_skipped = file->has_failed = true;
        }
    }
    tdestroy(taken, free);
}

bool batch_make_folders(const batch_file *file)
{
    char *path = format_or_exit("%s", file->output);
    bool made = true;
    for (char *slash = path; made && *slash && (slash = strchr(slash + 1, '/')) != NULL;) {
        *slash = '\0';
        made = batch_is_folder(path) || mkdir(path, ACCESSPERMS) == 0 || errno == EEXIST ||
               report_error("cannot make the folder %s: %s", path, strerror(errno));
        *slash = '/';
    }
    free(path);
    return made;
}
