#include "common/ui/files.h"

#include "common/ui/menu.h"
#include "common/util.h"

#include <dirent.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

enum {
    MENU_WIDTH = 560
};

static const char PARENT[] = "../";

static char last_folder[PATH_MAX]; // All windows of a process run on one thread

static void open_folder(ui_window *ui, const ui_widget *owner, const char *path);

static bool is_folder(const ui_menu_row *row)
{
    return strchr(row->name, '/');
}

static void choose(ui_window *ui, const ui_widget *owner, const ui_menu *menu, uint32_t row)
{
    char path[PATH_MAX + sizeof menu->rows->name];
    snprintf(path, sizeof path, "%s/%s", menu->title, menu->rows[row].name);
    if (is_folder(&menu->rows[row])) {
        open_folder(ui, owner, path);
    } else {
        ui->awaits_revision = true;
        ui->host.load_state(ui->host.handle, path);
    }
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static int compare_rows(const void *first, const void *second)
{
    const ui_menu_row *a = first, *b = second;
    return is_folder(a) == is_folder(b) ? strcasecmp(a->name, b->name)
                                        : is_folder(b) - is_folder(a);
}

/// Leaves out anything but folders and plain files.
static void add_row(ui_menu *menu, const char *name)
{
    char path[PATH_MAX + sizeof menu->rows->name];
    struct stat status;
    snprintf(path, sizeof path, "%s/%s", menu->title, name);
    if (stat(path, &status) == 0 && (S_ISDIR(status.st_mode) || S_ISREG(status.st_mode))) {
        snprintf(menu->rows[menu->row_count++].name, sizeof menu->rows->name, "%s%s", name,
                 S_ISDIR(status.st_mode) ? "/" : "");
    }
}

static void open_folder(ui_window *ui, const ui_widget *owner, const char *path)
{
    char folder[PATH_MAX];
    if (!realpath(path, folder)) {
        snprintf(folder, sizeof folder, "/");
    }
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_visible, NULL);
    ui_menu *menu = ui_menu_new(1 + (uint32_t)MAX(count, 0), choose);
    if (menu) {
        memcpy(menu->title, folder, sizeof folder);
        menu->takes_all_room = true;
        memcpy(menu->rows[0].name, PARENT, sizeof PARENT);
        menu->rows[0].remark = count < 0 ? "This folder can't be read" : "The folder above";
        menu->row_count = 1;
        for (int i = 0; i < count; i++) {
            add_row(menu, entries[i]->d_name);
        }
        qsort(menu->rows + 1, menu->row_count - 1, sizeof *menu->rows, compare_rows);
        for (uint32_t row = 1; row < menu->row_count; row++) {
            if (strcmp(menu->rows[row].name, ui->frame->state.name) == 0) {
                menu->marked = (int)row;
            }
        }
        memcpy(last_folder, folder, sizeof folder);
        ui_menu_open(ui, owner, menu, owner->rect, MENU_WIDTH);
    }
    for (int i = 0; i < count; i++) {
        free(entries[i]);
    }
    free(entries);
}

void ui_files_open(ui_window *ui, const ui_widget *owner)
{
    const char *home = getenv("HOME") ? getenv("HOME") : "/";
    open_folder(ui, owner, last_folder[0] ? last_folder : home);
}
