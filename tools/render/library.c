#include "tools/render/library.h"

#include "common/util.h"
#include "tools/report.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/// From the program's folder: in the build, after `make install`, after `make install-user`.
static const char *const BUNDLE_PARENTS[] = {"../lv2", "../lib/lv2", "../../.lv2"};

static LilvWorld *new_world(void)
{
    LilvWorld *world = lilv_world_new();
    if (!world) {
        report_error("out of memory");
        exit(EXIT_FAILURE);
    }
    return world;
}

LilvWorld *library_load_folder(const char *folder)
{
    char *manifest = format_or_exit("%s/manifest.ttl", folder);
    char *absolute = access(manifest, R_OK) == 0 ? realpath(folder, NULL) : NULL;
    free(manifest);
    if (!absolute) {
        return NULL;
    }
    LilvWorld *world = new_world();
    char *path = format_or_exit("%s/", absolute);
    LilvNode *uri = lilv_new_file_uri(world, NULL, path);
    lilv_world_load_bundle(world, uri);
    lilv_node_free(uri);
    free(path);
    free(absolute);
    return world;
}

bool library_open(plugin_library *library)
{
    *library = (plugin_library){0};
    char *program = realpath("/proc/self/exe", NULL);
    const char *folder = dirname(program);
    for (size_t i = 0; i < COUNT_OF(BUNDLE_PARENTS) && !library->own; i++) {
        char *bundle = format_or_exit("%s/%s/warpfx.lv2", folder, BUNDLE_PARENTS[i]);
        library->own = library_load_folder(bundle);
        free(bundle);
    }
    if (!library->own) {
        report_error("the plugins are missing from %s/%s; install warpfx again", folder,
                     BUNDLE_PARENTS[1]);
    }
    free(program);
    return library->own;
}

void library_close(plugin_library *library)
{
    lilv_world_free(library->everything);
    lilv_world_free(library->own);
}

/// lilv 0.24.14 crashes on a relative folder in LV2_PATH.
static void make_search_path_absolute(const char *search_path)
{
    char *folders = format_or_exit("%s", search_path);
    char *path = format_or_exit("%s", "");
    char *rest = NULL;
    for (char *folder = strtok_r(folders, ":", &rest); folder;
         folder = strtok_r(NULL, ":", &rest)) {
        char *absolute = strchr("~$", *folder) ? strdup(folder) : realpath(folder, NULL);
        if (absolute) {
            char *longer = format_or_exit("%s%s%s", path, *path ? ":" : "", absolute);
            free(path);
            path = longer;
        }
        free(absolute);
    }
    setenv("LV2_PATH", path, 1);
    free(path);
    free(folders);
}

LilvWorld *library_everything(plugin_library *library)
{
    if (!library->everything) {
        const char *search_path = getenv("LV2_PATH");
        if (search_path) {
            make_search_path_absolute(search_path);
        }
        library->everything = new_world();
        lilv_world_load_all(library->everything);
    }
    return library->everything;
}

LilvNode *library_plugin_uri(LilvWorld *world, const plugin_class *plugin)
{
    char *text = format_or_exit(PLUGIN_URI_PREFIX "%s", plugin->label);
    LilvNode *uri = lilv_new_uri(world, text);
    free(text);
    return uri;
}

LilvInstance *library_instantiate(plugin_library *library, const plugin_class *plugin, double rate)
{
    LilvNode *uri = library_plugin_uri(library->own, plugin);
    const LilvPlugin *found =
        lilv_plugins_get_by_uri(lilv_world_get_all_plugins(library->own), uri);
    lilv_node_free(uri);
    if (!found || lilv_plugin_get_num_ports(found) != plugin_list_ports(plugin).count) {
        report_error("the installed %s is from another release; install warpfx again",
                     plugin->label);
        return NULL;
    }
    return lilv_plugin_instantiate(found, rate, NULL); // The plugin or lilv says why it fails
}
