// A rig's LADSPA interface. Kinds and defaults come from the descriptor, as a host reads them;
// only the symbols, which LADSPA lacks, come from the port table.
#include "tests/support/check.h"
#include "tests/support/rig.h"

#include <ladspa.h>

#include <dlfcn.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const LADSPA_Descriptor *descriptor;
    LADSPA_Handle handle;
} ladspa_host;

static void connect_ladspa(rig *self, uint32_t index, float *data)
{
    const ladspa_host *host = self->plugin;
    host->descriptor->connect_port(host->handle, index, data);
}

static void activate_ladspa(rig *self)
{
    const ladspa_host *host = self->plugin;
    host->descriptor->activate(host->handle);
}

static void run_ladspa(rig *self, uint32_t frames)
{
    const ladspa_host *host = self->plugin;
    host->descriptor->run(host->handle, frames);
}

static void destroy_ladspa(rig *self)
{
    ladspa_host *host = self->plugin;
    host->descriptor->cleanup(host->handle);
    free(host);
}

static const LADSPA_Descriptor *find_descriptor(const char *label)
{
    char text[PATH_MAX];
    snprintf(text, sizeof text, "%s/ladspa/warpfx.so", (char *)must(getenv("BUILD")));
    void *symbol = must(dlsym(must(dlopen(text, RTLD_NOW)), "ladspa_descriptor"));
    LADSPA_Descriptor_Function descriptor_at = NULL;
    memcpy(&descriptor_at, &symbol, sizeof symbol);
    snprintf(text, sizeof text, "warpfx_%s", label);
    for (unsigned long i = 0; descriptor_at(i); i++) {
        if (strcmp(descriptor_at(i)->Label, text) == 0) {
            return descriptor_at(i);
        }
    }
    return must(NULL);
}

/// The formula of ladspa.h.
static float part_way(const LADSPA_PortRangeHint *range, double part)
{
    const double low = (double)range->LowerBound;
    const double high = (double)range->UpperBound;
    return (float)(LADSPA_IS_HINT_LOGARITHMIC(range->HintDescriptor)
                       ? exp(log(low) * (1 - part) + log(high) * part)
                       : low * (1 - part) + high * part);
}

static float hinted_default(const LADSPA_PortRangeHint *range)
{
    switch (range->HintDescriptor & LADSPA_HINT_DEFAULT_MASK) {
    case LADSPA_HINT_DEFAULT_MINIMUM:
        return range->LowerBound;
    case LADSPA_HINT_DEFAULT_LOW:
        return part_way(range, 0.25);
    case LADSPA_HINT_DEFAULT_MIDDLE:
        return part_way(range, 0.5);
    case LADSPA_HINT_DEFAULT_HIGH:
        return part_way(range, 0.75);
    case LADSPA_HINT_DEFAULT_MAXIMUM:
        return range->UpperBound;
    case LADSPA_HINT_DEFAULT_0:
        return 0;
    case LADSPA_HINT_DEFAULT_1:
        return 1;
    case LADSPA_HINT_DEFAULT_100:
        return 100;
    case LADSPA_HINT_DEFAULT_440:
        return 440;
    default:
        return NAN;
    }
}

static port_kind kind_of(LADSPA_PortDescriptor port)
{
    if (LADSPA_IS_PORT_AUDIO(port)) {
        return LADSPA_IS_PORT_INPUT(port) ? PORT_AUDIO_IN : PORT_AUDIO_OUT;
    }
    return LADSPA_IS_PORT_INPUT(port) ? PORT_CONTROL_IN : PORT_CONTROL_OUT;
}

rig *rig_new_ladspa(const char *label, double rate)
{
    static const rig_interface ladspa = {connect_ladspa, activate_ladspa, run_ladspa,
                                         destroy_ladspa};
    const LADSPA_Descriptor *descriptor = find_descriptor(label);
    ladspa_host *host = must(malloc(sizeof *host));
    *host =
        (ladspa_host){descriptor, must(descriptor->instantiate(descriptor, (unsigned long)rate))};
    rig *self = must(calloc(1, sizeof *self));
    self->interface = &ladspa;
    self->plugin = host;

    const plugin_ports ports = plugin_list_ports(rig_find_class(label));
    const plugin_port *port = ports.at;
    for (uint32_t i = 0; i < descriptor->PortCount; i++) {
        if (strcmp(descriptor->PortNames[i], "File at start") == 0) {
            continue; // Only LADSPA has it
        }
        while (port_is_for_lv2_only(port->info)) {
            port++;
        }
        rig_add_port(self, i,
                     &(port_info){port->info->symbol,
                                  .kind = kind_of(descriptor->PortDescriptors[i]),
                                  .initial = hinted_default(&descriptor->PortRangeHints[i])});
        port++;
    }
    rig_activate(self);
    return self;
}
