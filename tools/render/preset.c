#include "tools/render/preset.h"

#include "presets/factory.h"
#include "tools/render/saved_presets.h"
#include "tools/report.h"

#include <fnmatch.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // For lilv, and for this:
static preset_list factory;

/// The factory's entries come first, in the order of `factory`.
static preset_entries list_factory(const plugin_class *plugin)
{
    preset_entries entries = {0};
    presets_read(&factory, plugin);
    for (const preset *own = factory.at; own < factory.at + factory.count; own++) {
        preset_entries_add(&entries, (preset_entry){format_or_exit(PLUGIN_URI_PREFIX "%s:preset:%s",
                                                                   plugin->label, own->id.text),
                                                    format_or_exit("%s", own->name.text),
                                                    format_or_exit("%s", own->comment)});
    }
    return entries;
}

/// Any exact name is nearer than one that is spelt a little differently. UINT_MAX is no match.
static unsigned distance(const preset_entries *entries, size_t index, const char *name)
{
    const preset_entry *entry = &entries->at[index];
    if (strcmp(name, entry->label) == 0 || strcmp(name, entry->uri) == 0) {
        return entry->origin;
    }
    const bool matches = entry->origin == PRESET_FACTORY
                             ? presets_find(&factory, name) == &factory.at[index]
                             : names_match(name, entry->label);
    return matches ? PRESET_ORIGIN_COUNT + entry->origin : UINT_MAX;
}

static unsigned least_distance(const preset_entries *entries, const char *name)
{
    unsigned least = UINT_MAX;
    for (size_t i = 0; i < entries->count; i++) {
        const unsigned apart = distance(entries, i, name);
        least = apart < least ? apart : least;
    }
    return least;
}

/// NULL, reported with the valid names, if there is none or the name is ambiguous.
static const preset_entry *find(const preset_entries *entries, const plugin_class *plugin,
                                const char *name)
{
    const unsigned least = least_distance(entries, name);
    const bool exists = least != UINT_MAX;
    const preset_entry *found = NULL;
    size_t matches = 0;
    error_line error;
    FILE *text = error_line_open(&error);
    fprintf(text,
            exists ? "%s has several presets named '%s'; give one of"
                   : "%s has no preset '%s'; it has",
            plugin_family(plugin).text, name);
    for (size_t i = 0; i < entries->count; i++) {
        if (distance(entries, i, name) == least) {
            found = &entries->at[i];
            fprintf(text, "%s '%s'", matches++ > 0 ? "," : "", exists ? found->uri : found->label);
        }
    }
    return error_line_close(&error, exists && matches == 1) ? found : NULL;
}

static bool load_by_name(const plugin_class *plugin, const char *name, preset_values *values)
{
    preset_entries entries = list_factory(plugin);
    LilvWorld *world = least_distance(&entries, name) == 0 ? NULL : saved_presets_search();
    if (world) {
        saved_presets_list(&entries, world, plugin);
    }
    const preset_entry *entry = find(&entries, plugin, name);
    const bool is_factory = entry && entry->origin == PRESET_FACTORY;
    for (uint32_t slot = 0; is_factory && slot < plugin->control_count; slot++) {
        if (port_in_presets(&plugin->controls[slot])) {
            values->controls[slot] = factory.at[entry - entries.at].values[slot];
        }
    }
    const bool loaded = is_factory || (entry && saved_presets_read(world, plugin, entry, values));
    preset_entries_release(&entries);
    lilv_world_free(world);
    return loaded;
}

bool preset_load(const plugin_class *plugin, const char *name, preset_values *values)
{
    pthread_mutex_lock(&lock);
    LilvWorld *bundle = saved_presets_at(name);
    if (!bundle && fnmatch("*.ttl", name, 0) == 0 && access(name, F_OK) == 0) {
        pthread_mutex_unlock(&lock);
        return report_error("%s needs the manifest.ttl that was saved beside it", name);
    }
    preset_entries entries = {0};
    if (bundle) {
        saved_presets_list(&entries, bundle, plugin);
    }
    const bool loaded = !bundle ? load_by_name(plugin, name, values)
                        : entries.count == 1
                            ? saved_presets_read(bundle, plugin, entries.at, values)
                            : report_error("%s holds %zu presets for %s, not one", name,
                                           entries.count, plugin_family(plugin).text);
    preset_entries_release(&entries);
    lilv_world_free(bundle);
    pthread_mutex_unlock(&lock);
    return loaded;
}

static int compare_entries(const void *left, const void *right)
{
    const preset_entry *a = left, *b = right;
    return a->origin != b->origin ? (int)a->origin - (int)b->origin : strcmp(a->label, b->label);
}

void preset_print_all(const plugin_class *plugin)
{
    pthread_mutex_lock(&lock);
    preset_entries entries = list_factory(plugin);
    LilvWorld *world = saved_presets_search();
    saved_presets_list(&entries, world, plugin);
    if (entries.count > 0) {
        qsort(entries.at, entries.count, sizeof *entries.at, compare_entries);
    }
    puts(plugin_family(plugin).text);
    for (size_t i = 0; i < entries.count; i++) {
        printf("  %-30s  %s\n", entries.at[i].label, entries.at[i].comment);
    }
    preset_entries_release(&entries);
    lilv_world_free(world);
    pthread_mutex_unlock(&lock);
}
