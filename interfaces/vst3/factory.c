// What the VST3 library exports: the factory of every plugin in the bundle.
#include "interfaces/vst3/plugin.h"

#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

enum {
    UNICODE_STRINGS = 1 << 4, // A flag of the factory
    MANY_INSTANCES = 0x7FFFFFFF
};

/// "warpfx:" and the LADSPA ID in nine digits, so it is as fixed as that.
static void write_class_id(v3_tuid id, const plugin_class *plugin)
{
    char text[32];
    snprintf(text, sizeof text, "warpfx:%09lu", plugin->ladspa_id);
    memcpy(id, text, sizeof(v3_tuid));
}

static v3_result get_factory_info(void *facet, struct v3_factory_info *info)
{
    (void)facet;
    *info = (struct v3_factory_info){.vendor = "warpfx", .flags = UNICODE_STRINGS};
    return V3_OK;
}

static int32_t count_classes(void *facet)
{
    (void)facet;
    int32_t count = 0;
    while (plugin_bundle[count]) {
        count++;
    }
    return count;
}

static v3_result get_class_info_2(void *facet, int32_t index, struct v3_class_info_2 *info)
{
    static const char *const categories[] = {
        [PLUGIN_CATEGORY_PITCH] = "Pitch Shift", [PLUGIN_CATEGORY_EQ] = "EQ",
        [PLUGIN_CATEGORY_SPECTRAL] = "Filter",   [PLUGIN_CATEGORY_FILTER] = "Filter",
        [PLUGIN_CATEGORY_ANALYSER] = "Analyzer",
    };
    if (index < 0 || index >= count_classes(facet)) {
        return V3_INVALID_ARG;
    }
    const plugin_class *plugin = plugin_bundle[index];
    *info = (struct v3_class_info_2){.cardinality = MANY_INSTANCES,
                                     .category = "Audio Module Class",
                                     .vendor = "warpfx",
                                     .version = WARPFX_VERSION,
                                     .sdk_version = "VST 3.7.4"};
    write_class_id(info->class_id, plugin);
    snprintf(info->name, sizeof info->name, "%s", plugin->name);
    snprintf(info->sub_categories, sizeof info->sub_categories, "Fx|%s|%s",
             categories[plugin->category], plugin->channels == 1 ? "Mono" : "Stereo");
    return V3_OK;
}

static v3_result get_class_info(void *facet, int32_t index, struct v3_class_info *info)
{
    struct v3_class_info_2 whole = {0};
    const v3_result result = get_class_info_2(facet, index, &whole);
    memcpy(info, &whole, sizeof *info); // The first version is the start of the second
    return result;
}

static v3_result create_instance(void *facet, const v3_tuid class_id, const v3_tuid interface_id,
                                 void **instance)
{
    (void)facet;
    *instance = NULL;
    for (const plugin_class *const *plugin = plugin_bundle; *plugin; plugin++) {
        v3_tuid id;
        write_class_id(id, *plugin);
        if (!v3_tuid_match(id, class_id)) {
            continue;
        }
        vst3_plugin *made = vst3_plugin_new(*plugin);
        if (!made) {
            return V3_NOMEM;
        }
        const v3_result result = vst3_query(made->object.facets, interface_id, instance);
        vst3_unref(made->object.facets);
        return result;
    }
    return V3_NO_INTERFACE;
}

static const struct v3_plugin_factory_2 factory_functions = {
    VST3_BASE_FUNCTIONS,
    .get_factory_info = get_factory_info,
    .num_classes = count_classes,
    .get_class_info = get_class_info,
    .create_instance = create_instance,
    .get_class_info_2 = get_class_info_2,
};

static void factory_free(vst3_object *self)
{
    free(self);
}

EXPORTED void *GetPluginFactory(void);
EXPORTED bool ModuleEntry(void *library);
EXPORTED bool ModuleExit(void);

void *GetPluginFactory(void)
{
    vst3_object *self = calloc(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    self->facets[0] = (vst3_facet){&factory_functions, v3_plugin_factory_iid};
    self->facets[1] = (vst3_facet){&factory_functions, v3_plugin_factory_2_iid};
    vst3_object_init(self, factory_free);
    return self->facets;
}

bool ModuleEntry(void *library)
{
    (void)library;
    return true;
}

bool ModuleExit(void)
{
    return true;
}
