#include "tools/render/preset.h"

#include "common/plugin/port_text.h"
#include "tools/options.h"
#include "tools/report.h"

#include <lv2/presets/presets.h>

#include <stdlib.h>
#include <string.h>

typedef enum {
    FACTORY_PRESETS,
    SAVED_PRESETS
} preset_origin;

typedef struct {
    LilvNode *uri;
    LilvNode *label;
} preset_entry;

typedef struct {
    LilvWorld *world;
    preset_entry *at;
    size_t count;
} preset_set;

/// The value of a property, for lilv_node_free(); NULL if there is none.
static LilvNode *property(LilvWorld *world, const LilvNode *subject, const char *predicate)
{
    LilvNode *uri = lilv_new_uri(world, predicate);
    LilvNode *value = lilv_world_get(world, subject, uri, NULL);
    lilv_node_free(uri);
    return value;
}

static LilvNodes *search(LilvWorld *world, const LilvNode *subject, const char *predicate,
                         const LilvNode *object)
{
    LilvNode *uri = lilv_new_uri(world, predicate);
    LilvNodes *nodes = lilv_world_find_nodes(world, subject, uri, object);
    lilv_node_free(uri);
    return nodes;
}

static void add_preset(preset_set *set, const LilvNode *uri)
{
    LilvNode *label = property(set->world, uri, LILV_NS_RDFS "label");
    if (!label) { // Most hosts leave the label out of the manifest
        lilv_world_load_resource(set->world, uri);
        label = property(set->world, uri, LILV_NS_RDFS "label");
    }
    set->at = resize_or_exit(set->at, set->count + 1, sizeof *set->at);
    set->at[set->count++] =
        (preset_entry){lilv_node_duplicate(uri), label ? label : lilv_node_duplicate(uri)};
}

static void add_presets_of(preset_set *set, const plugin_class *plugin, preset_origin origin)
{
    LilvNode *plugin_uri = library_plugin_uri(set->world, plugin);
    LilvNodes *uris = search(set->world, NULL, LV2_CORE__appliesTo, plugin_uri);
    LILV_FOREACH (nodes, i, uris) {
        const LilvNode *uri = lilv_nodes_get(uris, i);
        const bool factory =
            strncmp(lilv_node_as_string(uri), PLUGIN_URI_PREFIX, strlen(PLUGIN_URI_PREFIX)) == 0;
        if (factory == (origin == FACTORY_PRESETS)) {
            add_preset(set, uri);
        }
    }
    lilv_nodes_free(uris);
    lilv_node_free(plugin_uri);
}

static const char *label_of(const preset_entry *entry)
{
    return lilv_node_as_string(entry->label);
}

static int compare_labels(const void *a, const void *b)
{
    return strcmp(label_of(a), label_of(b));
}

static void sort_from(preset_set *set, size_t first)
{
    if (set->count > first) {
        qsort(set->at + first, set->count - first, sizeof *set->at, compare_labels);
    }
}

/// The plugin's own presets come before those saved for its other variant.
static preset_set gather(LilvWorld *world, const plugin_class *plugin, preset_origin origin)
{
    preset_set set = {.world = world};
    add_presets_of(&set, plugin, origin);
    sort_from(&set, 0);
    const size_t own_count = set.count;
    for (size_t i = 0; origin == SAVED_PRESETS && plugin_bundle[i]; i++) {
        if (plugin_bundle[i] != plugin && plugin_same_family(plugin_bundle[i], plugin)) {
            add_presets_of(&set, plugin_bundle[i], origin);
        }
    }
    sort_from(&set, own_count);
    return set;
}

static void release(preset_set *set)
{
    for (size_t i = 0; i < set->count; i++) {
        lilv_node_free(set->at[i].uri);
        lilv_node_free(set->at[i].label);
    }
    free(set->at);
}

static bool read_port(LilvWorld *world, const LilvNode *port, const plugin_class *plugin,
                      float *values)
{
    LilvNode *symbol = property(world, port, LV2_CORE__symbol);
    LilvNode *value = property(world, port, LV2_PRESETS__value);
    double number = 0;
    const bool valid = symbol && value && text_to_number(lilv_node_as_string(value), &number);
    const int slot = valid ? plugin_find_control(plugin, lilv_node_as_string(symbol)) : -1;
    if (slot >= 0 && port_in_presets(&plugin->controls[slot])) {
        values[slot] = port_clean(&plugin->controls[slot], (float)number);
    }
    lilv_node_free(value);
    lilv_node_free(symbol);
    return slot >= 0;
}

static bool read_values(const preset_set *set, const preset_entry *entry,
                        const plugin_class *plugin, float *values)
{
    bool valid = lilv_world_load_resource(set->world, entry->uri) >= 0;
    LilvNodes *ports = search(set->world, entry->uri, LV2_CORE__port, NULL);
    valid = valid && lilv_nodes_size(ports) > 0;
    LILV_FOREACH (nodes, i, ports) {
        valid = valid && read_port(set->world, lilv_nodes_get(ports, i), plugin, values);
    }
    lilv_nodes_free(ports);
    return valid || report_error("the preset '%s' is damaged, or from a later release (%s)",
                                 label_of(entry), lilv_node_as_string(entry->uri));
}

/// An exact label or URI wins over a label that is spelt a little differently.
static const preset_entry *find(const preset_set *set, const char *name)
{
    const preset_entry *similar = NULL;
    for (size_t i = 0; i < set->count; i++) {
        const preset_entry *entry = &set->at[i];
        if (!strcmp(name, label_of(entry)) || !strcmp(name, lilv_node_as_string(entry->uri))) {
            return entry;
        }
        similar = !similar && names_match(name, label_of(entry)) ? entry : similar;
    }
    return similar;
}

static bool load_from_folder(LilvWorld *world, const plugin_class *plugin, const char *folder,
                             float *values)
{
    preset_set set = gather(world, plugin, SAVED_PRESETS);
    const bool loaded = set.count == 1
                            ? read_values(&set, set.at, plugin, values)
                            : report_error("%s holds %zu presets for %s, not one", folder,
                                           set.count, plugin_family(plugin).text);
    release(&set);
    lilv_world_free(world);
    return loaded;
}

static bool report_missing(const preset_set sets[2], const plugin_class *plugin, const char *name)
{
    error_line error;
    FILE *text = error_line_open(&error);
    fprintf(text, "%s has no preset '%s'; it has", plugin_family(plugin).text, name);
    const char *separator = " ";
    for (const preset_set *set = sets; set < sets + 2; set++) {
        for (size_t i = 0; i < set->count; i++) {
            fprintf(text, "%s'%s'", separator, label_of(&set->at[i]));
            separator = ", ";
        }
    }
    return error_line_close(&error, false);
}

bool preset_load(plugin_library *library, const plugin_class *plugin, const char *name,
                 float *values)
{
    LilvWorld *folder = strpbrk(name, "/.") ? library_load_folder(name) : NULL;
    if (folder) {
        return load_from_folder(folder, plugin, name, values);
    }
    preset_set sets[2] = {gather(library->own, plugin, FACTORY_PRESETS)};
    const preset_set *set = &sets[FACTORY_PRESETS];
    const preset_entry *entry = find(set, name);
    if (!entry) {
        sets[SAVED_PRESETS] = gather(library_everything(library), plugin, SAVED_PRESETS);
        set = &sets[SAVED_PRESETS];
        entry = find(set, name);
    }
    const bool loaded =
        entry ? read_values(set, entry, plugin, values) : report_missing(sets, plugin, name);
    release(&sets[FACTORY_PRESETS]);
    release(&sets[SAVED_PRESETS]);
    return loaded;
}

static void print_set(preset_set set)
{
    for (size_t i = 0; i < set.count; i++) {
        lilv_world_load_resource(set.world, set.at[i].uri);
        LilvNode *comment = property(set.world, set.at[i].uri, LILV_NS_RDFS "comment");
        printf("  %-30s  %s\n", label_of(&set.at[i]),
               lilv_node_as_string(comment ? comment : set.at[i].uri));
        lilv_node_free(comment);
    }
    release(&set);
}

void preset_print_all(plugin_library *library, const plugin_class *plugin)
{
    printf("%s\n", plugin_family(plugin).text);
    print_set(gather(library->own, plugin, FACTORY_PRESETS));
    print_set(gather(library_everything(library), plugin, SAVED_PRESETS));
}
