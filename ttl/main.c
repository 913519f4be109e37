// generate BUNDLE REFERENCE: writes the Turtle into the folder BUNDLE, and the manual's
// port reference to the file REFERENCE, from the port tables and the factory presets.
#include "ttl/turtle.h"
#include "ttl/writers.h"

#include <err.h>
#include <limits.h>
#include <stdlib.h>

static FILE *create(const char *start, const char *middle, const char *end)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s%s%s", start, *middle ? "/" : "", middle, end);
    FILE *file = fopen(path, "w");
    if (!file) {
        err(EXIT_FAILURE, "%s", path);
    }
    return file;
}

static void finish(FILE *file)
{
    if (ferror(file) || fclose(file) != 0) {
        err(EXIT_FAILURE, "cannot write");
    }
}

static void write_plugin_files(const char *bundle, const plugin_class *plugin,
                               const preset_list *presets)
{
    FILE *file = create(bundle, plugin->label, ".ttl");
    write_description(file, plugin);
    write_window(file, plugin);
    finish(file);
    file = create(bundle, plugin->label, ".presets.ttl");
    write_presets(file, plugin, presets);
    finish(file);
}

int main(int argc, char **argv)
{
    static preset_list presets;
    if (argc != 3) {
        errx(EXIT_FAILURE, "usage: generate BUNDLE REFERENCE");
    }
    FILE *manifest = create(argv[1], "manifest", ".ttl");
    FILE *reference = create(argv[2], "", "");
    turtle_head(manifest);
    write_window_manifest(manifest);
    write_state_manifest(manifest);
    write_reference_head(reference);
    for (size_t i = 0; plugin_bundle[i]; i++) {
        const plugin_class *plugin = plugin_bundle[i];
        if (!presets_read(&presets, plugin)) {
            exit(EXIT_FAILURE);
        }
        write_plugin_files(argv[1], plugin, &presets);
        write_manifest_entry(manifest, plugin, &presets);
        write_reference(reference, plugin, &presets);
    }
    finish(manifest);
    finish(reference);
    return EXIT_SUCCESS;
}
