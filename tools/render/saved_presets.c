#include "tools/render/saved_presets.h"

#include "common/plugin/port_text.h"
#include "interfaces/lv2/messages.h"
#include "tools/options.h"
#include "tools/report.h"

#include <lv2/presets/presets.h>
#include <lv2/state/state.h>

#include <fnmatch.h>
#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/// Where the LV2 standard has bundles if LV2_PATH is not set.
static const char DEFAULT_LV2_PATH[] = "~/.lv2:/usr/local/lib/lv2:/usr/lib/lv2";

void preset_entries_add(preset_entries *entries, preset_entry entry)
{
    entries->at = resize_or_exit(entries->at, entries->count + 1, sizeof entry);
    entries->at[entries->count++] = entry;
}

void preset_entries_release(preset_entries *entries)
{
    for (size_t i = 0; i < entries->count; i++) {
        free(entries->at[i].uri);
        free(entries->at[i].label);
        free(entries->at[i].comment);
    }
    free(entries->at);
}

static LilvWorld *world_new(void)
{
    LilvWorld *world = lilv_world_new();
    LilvNode *off = lilv_new_bool(world, false); // Or a search gives one of several numbers
    lilv_world_set_option(world, LILV_OPTION_FILTER_LANG, off);
    lilv_node_free(off);
    return world;
}

static void load_bundle(LilvWorld *world, const char *folder)
{
    char *absolute = realpath(folder, NULL);
    char *path = format_or_exit("%s/", absolute ? absolute : folder);
    LilvNode *uri = lilv_new_file_uri(world, NULL, path);
    lilv_world_load_bundle(world, uri);
    lilv_node_free(uri);
    free(path);
    free(absolute);
}

LilvWorld *saved_presets_at(const char *path)
{
    char *copy = format_or_exit("%s", path);
    const bool is_turtle = fnmatch("*.ttl", path, 0) == 0 && access(path, F_OK) == 0;
    const char *folder = is_turtle ? dirname(copy) : copy;
    char *manifest = format_or_exit("%s/manifest.ttl", folder);
    LilvWorld *world = strpbrk(path, "./") && access(manifest, R_OK) == 0 ? world_new() : NULL;
    if (world) {
        load_bundle(world, folder);
    }
    free(manifest);
    free(copy);
    return world;
}

/// Whether a manifest speaks of these plugins, and is not that of an installation of them.
static bool lists_saved_presets(const char *manifest)
{
    FILE *file = fopen(manifest, "r");
    if (!file) {
        return false;
    }
    char *text = NULL;
    size_t capacity = 0;
    const bool lists = getdelim(&text, &capacity, '\0', file) > 0 &&
                       strstr(text, PLUGIN_URI_PREFIX) && !strstr(text, "<warpfx.so>");
    free(text);
    fclose(file);
    return lists;
}

// lilv's own search would parse every maker's bundle, and print whatever is wrong with them.
LilvWorld *saved_presets_search(void)
{
    LilvWorld *world = world_new();
    const char *search_path = getenv("LV2_PATH");
    char *folders = format_or_exit("%s", search_path ? search_path : DEFAULT_LV2_PATH);
    char *rest = NULL;
    for (char *folder = strtok_r(folders, ":", &rest); folder;
         folder = strtok_r(NULL, ":", &rest)) {
        char *pattern = format_or_exit("%s/*/manifest.ttl", folder);
        glob_t manifests = {0};
        glob(pattern, GLOB_TILDE, NULL, &manifests);
        for (size_t i = 0; i < manifests.gl_pathc; i++) {
            if (lists_saved_presets(manifests.gl_pathv[i])) {
                load_bundle(world, dirname(manifests.gl_pathv[i]));
            }
        }
        globfree(&manifests);
        free(pattern);
    }
    free(folders);
    return world;
}

/// The values of whichever of `subject` and `object` is NULL, for lilv_nodes_free().
static LilvNodes *search(LilvWorld *world, const LilvNode *subject, const char *predicate,
                         const LilvNode *object)
{
    LilvNode *uri = lilv_new_uri(world, predicate);
    LilvNodes *nodes = lilv_world_find_nodes(world, subject, uri, object);
    lilv_node_free(uri);
    return nodes;
}

/// A property's one value, for free(), or NULL. To Turtle, "1,5" is two values.
static char *text_of(LilvWorld *world, const LilvNode *subject, const char *predicate)
{
    LilvNodes *found = search(world, subject, predicate, NULL);
    char *text = lilv_nodes_size(found) == 1
                     ? format_or_exit("%s", lilv_node_as_string(lilv_nodes_get_first(found)))
                     : NULL;
    lilv_nodes_free(found);
    return text;
}

/// The text of a property that may be in the preset's own file, or else its URI.
static char *describe(LilvWorld *world, const LilvNode *uri, const char *predicate)
{
    char *text = text_of(world, uri, predicate);
    if (!text) {
        lilv_world_load_resource(world, uri);
        text = text_of(world, uri, predicate);
    }
    return text ? text : format_or_exit("%s", lilv_node_as_string(uri));
}

void saved_presets_list(preset_entries *entries, LilvWorld *world, const plugin_class *plugin)
{
    for (size_t i = 0; plugin_bundle[i]; i++) {
        char *text = format_or_exit(PLUGIN_URI_PREFIX "%s", plugin_bundle[i]->label);
        LilvNode *variant = lilv_new_uri(world, text);
        LilvNodes *uris = plugin_same_family(plugin_bundle[i], plugin)
                              ? search(world, NULL, LV2_CORE__appliesTo, variant)
                              : NULL;
        LILV_FOREACH (nodes, at, uris) {
            const LilvNode *uri = lilv_nodes_get(uris, at);
            preset_entries_add(entries,
                               (preset_entry){format_or_exit("%s", lilv_node_as_string(uri)),
                                              describe(world, uri, LILV_NS_RDFS "label"),
                                              describe(world, uri, LILV_NS_RDFS "comment"),
                                              plugin_bundle[i] == plugin
                                                  ? PRESET_SAVED
                                                  : PRESET_SAVED_FOR_OTHER_VARIANT});
        }
        lilv_nodes_free(uris);
        lilv_node_free(variant);
        free(text);
    }
}

static bool read_port(LilvWorld *world, const plugin_class *plugin, const LilvNode *port,
                      float *controls)
{
    char *symbol = text_of(world, port, LV2_CORE__symbol);
    char *value = text_of(world, port, LV2_PRESETS__value);
    double number = 0;
    const bool is_pair = symbol && value && text_to_number(value, &number);
    const plugin_ports ports = plugin_list_ports(plugin);
    const int slot = is_pair ? plugin_find_control(plugin, symbol) : -1;
    const bool is_known = slot >= 0 || (is_pair && plugin_find_port(&ports, symbol) >= 0);
    if (slot >= 0 && port_in_presets(&plugin->controls[slot])) {
        controls[slot] = port_clean(&plugin->controls[slot], (float)number);
    }
    free(value);
    free(symbol);
    return is_known;
}

static void read_state(LilvWorld *world, const LilvNode *uri, preset_values *values)
{
    LilvNodes *states = search(world, uri, LV2_STATE__state, NULL);
    if (lilv_nodes_size(states) > 0) {
        char *version = text_of(world, lilv_nodes_get_first(states), STATE_URI_VERSION);
        values->state_text = text_of(world, lilv_nodes_get_first(states), STATE_URI_TEXT);
        values->state_version = version ? (uint32_t)strtoul(version, NULL, 10) : 1;
        free(version);
    }
    lilv_nodes_free(states);
}

/// lilv keeps what comes before a mistake, and only counts the files that it newly read to the end.
static bool load_whole_files(LilvWorld *world, const LilvNode *uri)
{
    LilvNodes *files = search(world, uri, LILV_NS_RDFS "seeAlso", NULL);
    const int count = (int)lilv_nodes_size(files);
    lilv_nodes_free(files);
    lilv_world_unload_resource(world, uri);
    return lilv_world_load_resource(world, uri) == count;
}

bool saved_presets_read(LilvWorld *world, const plugin_class *plugin, const preset_entry *entry,
                        preset_values *values)
{
    LilvNode *uri = lilv_new_uri(world, entry->uri);
    bool valid = load_whole_files(world, uri);
    LilvNodes *ports = search(world, uri, LV2_CORE__port, NULL);
    valid = valid && lilv_nodes_size(ports) > 0;
    LILV_FOREACH (nodes, i, ports) {
        valid = valid && read_port(world, plugin, lilv_nodes_get(ports, i), values->controls);
    }
    read_state(world, uri, values);
    lilv_nodes_free(ports);
    lilv_node_free(uri);
    return valid || report_error("the preset '%s' is damaged, or from a later release (%s)",
                                 entry->label, entry->uri);
}
