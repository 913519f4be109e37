// The LADSPA interface of every plugin in the bundle: the LV2 ports without those for its host.
#include "common/util.h"
#include "interfaces/ladspa/state_file.h"

#include <ladspa.h>

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_NAME_BYTES = 64,
    STATE_FILE_INDEX = PLUGIN_MAX_PORTS // Of no port of the instance
};

typedef struct {
    LADSPA_Descriptor descriptor;
    const plugin_class *plugin;
    char label[MAX_NAME_BYTES];
    uint32_t instance_index[PLUGIN_MAX_PORTS];
    LADSPA_PortDescriptor kinds[PLUGIN_MAX_PORTS];
    LADSPA_PortRangeHint hints[PLUGIN_MAX_PORTS];
    const char *names[PLUGIN_MAX_PORTS];
    char name_text[PLUGIN_MAX_PORTS][MAX_NAME_BYTES];
} ladspa_entry;

typedef struct {
    const ladspa_entry *entry;
    plugin_instance *instance;
    const float *state_file;
} ladspa_plugin;

static ladspa_entry entries[PLUGIN_MAX_CLASSES];
static uint32_t entry_count;

// Any thread but the audio thread, as are activate and cleanup.
static LADSPA_Handle instantiate(const LADSPA_Descriptor *descriptor, unsigned long rate)
{
    ladspa_plugin *self = calloc(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    self->entry = descriptor->ImplementationData; // Some hosts pass a copy of the descriptor
    self->instance = instance_new(self->entry->plugin, (double)rate);
    if (!self->instance) {
        free(self);
        return NULL;
    }
    instance_set_timing(self->instance, CONTROLS_AT_ONCE);
    return self;
}

// Audio thread.
static void connect_port(LADSPA_Handle handle, unsigned long index, LADSPA_Data *data)
{
    ladspa_plugin *self = handle;
    if (index >= self->entry->descriptor.PortCount) {
        return;
    }
    if (self->entry->instance_index[index] == STATE_FILE_INDEX) {
        self->state_file = data;
    } else {
        instance_connect(self->instance, self->entry->instance_index[index], data);
    }
}

static void activate(LADSPA_Handle handle)
{
    const ladspa_plugin *self = handle;
    if (self->state_file) {
        ladspa_state_file_load(self->entry->plugin, self->instance, *self->state_file);
    }
    instance_activate(self->instance);
}

// Audio thread.
static void run(LADSPA_Handle handle, unsigned long frames)
{
    instance_run(((ladspa_plugin *)handle)->instance, (uint32_t)frames);
}

static void cleanup(LADSPA_Handle handle)
{
    instance_free(((ladspa_plugin *)handle)->instance);
    free(handle);
}

/// LADSPA has nine possible defaults. This is the nearest, and the tests hold it to be exact.
static LADSPA_PortRangeHintDescriptor default_hint(const port_info *port)
{
    const struct {
        LADSPA_PortRangeHintDescriptor hint;
        float value;
    } candidates[] = {
        {LADSPA_HINT_DEFAULT_0, 0},
        {LADSPA_HINT_DEFAULT_1, 1},
        {LADSPA_HINT_DEFAULT_100, 100},
        {LADSPA_HINT_DEFAULT_440, 440},
        {LADSPA_HINT_DEFAULT_MINIMUM, port->minimum},
        {LADSPA_HINT_DEFAULT_MAXIMUM, port->maximum},
        {LADSPA_HINT_DEFAULT_LOW, port_between(port, port->minimum, port->maximum, 0.25F)},
        {LADSPA_HINT_DEFAULT_MIDDLE, port_between(port, port->minimum, port->maximum, 0.5F)},
        {LADSPA_HINT_DEFAULT_HIGH, port_between(port, port->minimum, port->maximum, 0.75F)},
    };
    size_t best = 0;
    for (size_t i = 1; i < COUNT_OF(candidates); i++) {
        if (fabsf(candidates[i].value - port->initial) <
            fabsf(candidates[best].value - port->initial)) {
            best = i;
        }
    }
    return candidates[best].hint;
}

/// Outputs have defaults too: sox asks the user for any control that lacks one.
static LADSPA_PortRangeHint range_hint(const port_info *port)
{
    LADSPA_PortRangeHint range = {default_hint(port), port->minimum, port->maximum};
    if (port_is_announced_as_switch(port)) {
        range.HintDescriptor |= LADSPA_HINT_TOGGLED; // Which may not be combined with bounds
        return range;
    }
    range.HintDescriptor |= LADSPA_HINT_BOUNDED_BELOW | LADSPA_HINT_BOUNDED_ABOVE;
    if (!port_is_number(port) || port->flags & PORT_INTEGER) {
        range.HintDescriptor |= LADSPA_HINT_INTEGER;
        if (LADSPA_IS_HINT_DEFAULT_MIDDLE(range.HintDescriptor)) {
            // 5 is not the middle of 0 to 9, but it is of 0 to 10, and a 10 is taken as a 9.
            range.UpperBound = MAX(port->maximum, 2 * port->initial - port->minimum);
        }
    }
    if (port->flags & PORT_LOGARITHMIC) {
        range.HintDescriptor |= LADSPA_HINT_LOGARITHMIC;
    }
    return range;
}

/// The name is the only place for the unit. Hosts know the latency by its name in lower case.
static void name_port(char *name, const plugin_class *plugin, const port_info *port)
{
    if (port == &plugin->controls[PLUGIN_LATENCY]) {
        snprintf(name, MAX_NAME_BYTES, "%s", port->symbol);
    } else if (port->unit == UNIT_NONE) {
        snprintf(name, MAX_NAME_BYTES, "%s", port->name);
    } else {
        snprintf(name, MAX_NAME_BYTES, "%s (%s)", port->name, port_unit_symbol(port->unit));
    }
}

static void describe_port(ladspa_entry *entry, uint32_t index, const port_info *port,
                          uint32_t instance_index)
{
    static const LADSPA_PortDescriptor kinds[] = {
        [PORT_CONTROL_IN] = LADSPA_PORT_CONTROL | LADSPA_PORT_INPUT,
        [PORT_CONTROL_OUT] = LADSPA_PORT_CONTROL | LADSPA_PORT_OUTPUT,
        [PORT_AUDIO_IN] = LADSPA_PORT_AUDIO | LADSPA_PORT_INPUT,
        [PORT_AUDIO_OUT] = LADSPA_PORT_AUDIO | LADSPA_PORT_OUTPUT,
    };
    entry->instance_index[index] = instance_index;
    entry->kinds[index] = kinds[port->kind];
    if (LADSPA_IS_PORT_CONTROL(kinds[port->kind])) {
        entry->hints[index] = range_hint(port);
    }
    name_port(entry->name_text[index], entry->plugin, port);
    entry->names[index] = entry->name_text[index];
}

static uint32_t describe_ports(ladspa_entry *entry)
{
    const plugin_ports ports = plugin_list_ports(entry->plugin);
    const bool loads_files = entry->plugin->state && entry->plugin->state->loads_files;
    uint32_t count = 0;
    for (uint32_t i = 0; i < ports.count; i++) {
        const port_info *port = ports.at[i].info;
        if (loads_files && strcmp(port->symbol, PLUGIN_TIMING_SYMBOL) == 0) {
            describe_port(entry, count++, &ladspa_state_file_port, STATE_FILE_INDEX);
        }
        if (!port_is_for_lv2_only(port)) {
            describe_port(entry, count++, port, i);
        }
    }
    return count;
}

static void describe_plugins(void)
{
    for (; plugin_bundle[entry_count]; entry_count++) {
        ladspa_entry *entry = &entries[entry_count];
        entry->plugin = plugin_bundle[entry_count];
        snprintf(entry->label, sizeof entry->label, "warpfx_%s", entry->plugin->label);
        entry->descriptor = (LADSPA_Descriptor){
            .UniqueID = entry->plugin->ladspa_id,
            .Label = entry->label,
            .Properties = LADSPA_PROPERTY_HARD_RT_CAPABLE,
            .Name = entry->plugin->name,
            .Maker = "warpfx",
            .Copyright = "GPL-3.0-or-later",
            .PortCount = describe_ports(entry),
            .PortDescriptors = entry->kinds,
            .PortNames = entry->names,
            .PortRangeHints = entry->hints,
            .ImplementationData = entry,
            .instantiate = instantiate,
            .connect_port = connect_port,
            .activate = activate,
            .run = run,
            .cleanup = cleanup,
        };
    }
}

__attribute__((visibility("default"))) const LADSPA_Descriptor *
ladspa_descriptor(unsigned long index)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_plugins);
    return index < entry_count ? &entries[index].descriptor : NULL;
}
