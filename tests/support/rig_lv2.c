// A rig's LV2 interface. The host offers urid:map, and event ports.
#include "tests/support/rig_lv2.h"

#include "common/util.h"
#include "tests/support/check.h"

#include <lv2/atom/util.h>

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_URIS = 4096,
    EVENT_BYTES = 1 << 18 // LSP asks for 100 kB or so
};

typedef struct {
    const LilvPlugin *description;
    LilvInstance *instance;
    LV2_Atom_Sequence events_in;
    uint64_t room_for_events_in[32];
    LV2_Atom *events_out;
    uint32_t events_out_bytes;
    LV2_URID chunk;
    float freewheeling;
} lv2_host;

static char *uris[MAX_URIS];

const char *rig_unmap(LV2_URID_Unmap_Handle handle, LV2_URID id)
{
    (void)handle;
    return id > 0 && id <= MAX_URIS ? uris[id - 1] : NULL;
}

static LV2_URID map_uri(LV2_URID_Map_Handle handle, const char *uri)
{
    (void)handle;
    for (LV2_URID i = 0; i < MAX_URIS; i++) {
        uris[i] = uris[i] ? uris[i] : must(strdup(uri));
        if (strcmp(uris[i], uri) == 0) {
            return i + 1;
        }
    }
    return 0;
}

const LV2_Feature rig_map_feature = {LV2_URID__map, &(LV2_URID_Map){NULL, map_uri}};

LV2_URID rig_map(const char *uri)
{
    return map_uri(NULL, uri);
}

static LilvWorld *world(void)
{
    static LilvWorld *loaded;
    if (!loaded) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/lv2:/usr/lib/lv2", (char *)must(getenv("BUILD")));
        setenv("LV2_PATH", path, 1);
        loaded = must(lilv_world_new());
        lilv_world_load_all(loaded);
    }
    return loaded;
}

static void connect_lv2(rig *self, uint32_t index, float *data)
{
    lilv_instance_connect_port(((lv2_host *)self->plugin)->instance, index, data);
}

static void activate_lv2(rig *self)
{
    const lv2_host *host = self->plugin;
    lilv_instance_deactivate(host->instance);
    lilv_instance_activate(host->instance);
}

static void run_lv2(rig *self, uint32_t frames)
{
    lv2_host *host = self->plugin;
    *host->events_out = (LV2_Atom){host->events_out_bytes, host->chunk};
    lilv_instance_run(host->instance, frames);
    lv2_atom_sequence_clear(&host->events_in);
}

static void destroy_lv2(rig *self)
{
    lv2_host *host = self->plugin;
    lilv_instance_deactivate(host->instance);
    lilv_instance_free(host->instance);
    free(host->events_out);
    free(host);
}

static bool port_is(const LilvPlugin *plugin, const LilvPort *port, const char *class_uri)
{
    LilvNode *class_node = lilv_new_uri(world(), class_uri);
    const bool is = lilv_port_is_a(plugin, port, class_node);
    lilv_node_free(class_node);
    return is;
}

static void add_ports(rig *self, const LilvPlugin *plugin)
{
    lv2_host *host = self->plugin;
    float defaults[RIG_MAX_PORTS];
    assert_true(lilv_plugin_get_num_ports(plugin) <= RIG_MAX_PORTS);
    lilv_plugin_get_port_ranges_float(plugin, NULL, NULL, defaults);
    for (uint32_t i = 0; i < lilv_plugin_get_num_ports(plugin); i++) {
        const LilvPort *port = lilv_plugin_get_port_by_index(plugin, i);
        const bool input = port_is(plugin, port, LV2_CORE__InputPort);
        port_info info = {lilv_node_as_string(lilv_port_get_symbol(plugin, port)),
                          .initial = isnan(defaults[i]) ? 0 : defaults[i]};
        if (port_is(plugin, port, LV2_ATOM__AtomPort)) {
            lilv_instance_connect_port(host->instance, i,
                                       input ? &host->events_in.atom : host->events_out);
            continue;
        }
        if (strcmp(info.symbol, "freewheeling") == 0) {
            lilv_instance_connect_port(host->instance, i, &host->freewheeling);
            continue;
        }
        if (port_is(plugin, port, LV2_CORE__AudioPort)) {
            info.kind = input ? PORT_AUDIO_IN : PORT_AUDIO_OUT;
        }
        rig_add_port(self, i, &info);
    }
}

rig *rig_new_lv2(const char *uri, double rate)
{
    return rig_new_lv2_with(uri, rate, NULL);
}

rig *rig_new_lv2_with(const char *uri, double rate, const LV2_Feature *feature)
{
    static const rig_interface lv2 = {connect_lv2, activate_lv2, run_lv2, destroy_lv2};
    const LV2_Feature *const features[] = {&rig_map_feature, feature, NULL};

    LilvNode *name = lilv_new_uri(world(), uri);
    const LilvPlugin *plugin = lilv_plugins_get_by_uri(lilv_world_get_all_plugins(world()), name);
    lilv_node_free(name);
    if (!plugin) {
        return NULL;
    }
    lv2_host *host = must(calloc(1, sizeof *host));
    host->instance = must(lilv_plugin_instantiate(plugin, rate, features));
    host->events_in.atom =
        (LV2_Atom){sizeof(LV2_Atom_Sequence_Body), map_uri(NULL, LV2_ATOM__Sequence)};
    host->events_out = must(alloc_zeroed(1, EVENT_BYTES));
    host->events_out_bytes = EVENT_BYTES - sizeof(LV2_Atom);
    host->description = plugin;
    host->chunk = map_uri(NULL, LV2_ATOM__Chunk);

    rig *self = must(calloc(1, sizeof *self));
    self->interface = &lv2;
    self->plugin = host;
    add_ports(self, plugin);
    lilv_instance_activate(host->instance);
    return self;
}

const LilvPlugin *rig_lv2_plugin(const rig *self)
{
    return ((const lv2_host *)self->plugin)->description;
}

LilvInstance *rig_lv2_instance(const rig *self)
{
    return ((const lv2_host *)self->plugin)->instance;
}

void rig_lv2_freewheel(rig *self, bool freewheeling)
{
    ((lv2_host *)self->plugin)->freewheeling = freewheeling;
}

void rig_lv2_send(rig *self, const LV2_Atom *atom)
{
    lv2_host *host = self->plugin;
    const uint32_t at = host->events_in.atom.size - (uint32_t)sizeof host->events_in.body;
    const uint32_t bytes = lv2_atom_pad_size((uint32_t)sizeof(LV2_Atom_Event) + atom->size);
    assert_true(at + bytes <= sizeof host->room_for_events_in);
    uint64_t *event = &host->room_for_events_in[at / sizeof *event];
    event[0] = 0;
    memcpy(event + 1, atom, lv2_atom_total_size(atom));
    host->events_in.atom.size += bytes;
}

const LV2_Atom *rig_lv2_received(const rig *self)
{
    const lv2_host *host = self->plugin;
    const LV2_Atom_Sequence *events = (const LV2_Atom_Sequence *)host->events_out;
    const bool any = events->atom.type != host->chunk && events->atom.size > sizeof events->body;
    return any ? &lv2_atom_sequence_begin(&events->body)->body : NULL;
}

void rig_lv2_limit_events(rig *self, uint32_t bytes)
{
    ((lv2_host *)self->plugin)->events_out_bytes = bytes;
}
