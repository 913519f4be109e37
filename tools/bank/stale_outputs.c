#include "tools/bank/stale_outputs.h"

#include "tools/report.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static int is_band_file(const struct dirent *entry)
{
    return fnmatch("@(band|filter)_@([0-9][0-9][0-9]|1000).wav", entry->d_name, FNM_EXTMATCH) == 0;
}

static bool is_new(const char *name, const char *kind, uint32_t count)
{
    const unsigned long number = strtoul(strchr(name, '_') + 1, NULL, 10);
    return strncmp(name, kind, strlen(kind)) == 0 && number >= 1 && number <= count;
}

/// The first of earlier_1, earlier_2 and so on that is free. NULL after a report.
static char *make_folder(const char *parent)
{
    for (unsigned number = 1;; number++) {
        char *path = format_or_exit("%s/earlier_%u", parent, number);
        if (mkdir(path, ACCESSPERMS) == 0) {
            return path;
        }
        const bool taken =
            errno == EEXIST || report_error("cannot make the folder %s: %s", path, strerror(errno));
        free(path);
        if (!taken) {
            return NULL;
        }
    }
}

static bool move(const char *name, const char *folder, const char *aside)
{
    char *from = format_or_exit("%s/%s", folder, name);
    char *to = format_or_exit("%s/%s", aside, name);
    const bool moved =
        rename(from, to) == 0 || report_error("cannot move %s aside: %s", from, strerror(errno));
    free(from);
    free(to);
    return moved;
}

bool stale_outputs_move_aside(const char *folder, const char *kind, uint32_t count)
{
    struct dirent **files = NULL;
    const int found = scandir(folder, &files, is_band_file, NULL);
    bool good = found >= 0 || report_error("cannot list %s: %s", folder, strerror(errno));
    char *aside = NULL;
    for (int i = 0; i < found; i++) {
        if (good && !is_new(files[i]->d_name, kind, count)) {
            aside = aside ? aside : make_folder(folder);
            good = aside && move(files[i]->d_name, folder, aside);
        }
        free(files[i]);
    }
    if (good && aside) {
        report_error("an earlier run's other bands are now in %s", aside);
    }
    free(aside);
    free(files);
    return good;
}
