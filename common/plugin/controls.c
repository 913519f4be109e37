#include "common/plugin/controls.h"

#include <string.h>

void controls_init(control_set *self, const plugin_class *plugin)
{
    self->table = plugin->controls;
    for (uint32_t slot = 0; slot < plugin->control_count; slot++) {
        const port_info *port = &self->table[slot];
        self->sent[slot] = self->values[slot] = port->initial;
        if (strcmp(port->symbol, PLUGIN_TIMING_SYMBOL) == 0) {
            self->timing = &self->values[slot];
        }
        if (port->kind == PORT_CONTROL_IN) {
            self->input_slots[self->input_count++] = (uint8_t)slot;
        } else if (port->kind == PORT_CONTROL_OUT) {
            self->output_slots[self->output_count++] = (uint8_t)slot;
        }
    }
}

control_changes controls_read(control_set *self)
{
    control_changes changes = {0};
    for (uint32_t i = 0; i < self->input_count; i++) {
        const uint32_t slot = self->input_slots[i];
        const float *sent = self->host[slot];
        if (!sent || *sent == self->sent[slot]) {
            continue;
        }
        self->sent[slot] = *sent;
        const port_info *port = &self->table[slot];
        const float value = port_clean(port, self->sent[slot]);
        if (value != self->values[slot] && port->flags & PORT_SETS_LATENCY) {
            changes.of_latency = true;
        } else if (value != self->values[slot]) {
            self->values[slot] = value;
            changes.of_sound = true;
        }
    }
    return changes;
}

void controls_take_all(control_set *self)
{
    for (uint32_t i = 0; i < self->input_count; i++) {
        const uint32_t slot = self->input_slots[i];
        self->values[slot] = port_clean(&self->table[slot], self->sent[slot]);
    }
}

void controls_write(const control_set *self)
{
    for (uint32_t i = 0; i < self->output_count; i++) {
        const uint32_t slot = self->output_slots[i];
        if (self->host[slot]) {
            *self->host[slot] = self->values[slot];
        }
    }
}
