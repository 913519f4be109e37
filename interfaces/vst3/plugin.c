#include "interfaces/vst3/plugin.h"

#include "common/util.h"

#include <pthread.h>
#include <stdlib.h>

static const double FIRST_RATE = 48000; // A host may restore the state before it names its rate
static const int64_t ANNOUNCER_POLL_NS = 1000000;

static void plugin_free(vst3_object *object)
{
    vst3_plugin *self = (vst3_plugin *)object;
    vst3_plugin_set_handler(self, NULL);
    instance_free(self->instance);
    for (size_t i = 0; i < TRIPLE_BUFFER_SLOTS; i++) {
        free(self->frames[i]);
    }
    free(self);
}

vst3_plugin *vst3_plugin_new(const plugin_class *plugin)
{
    vst3_plugin *self = alloc_zeroed(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    const vst3_facet facets[VST3_MAX_FACETS] = {
        {&vst3_component_functions, v3_component_iid},
        {&vst3_component_functions, v3_plugin_base_iid},
        {&vst3_processor_functions, v3_audio_processor_iid},
        {&vst3_requirements_functions, v3_process_context_requirements_iid},
        {&vst3_controller_functions, v3_edit_controller_iid},
        {&vst3_units_functions, v3_unit_information_iid},
        {plugin->engine->midi ? &vst3_midi_mapping_functions : NULL, v3_midi_mapping_iid},
    };
    memcpy(self->object.facets, facets, sizeof facets);
    vst3_object_init(&self->object, plugin_free);
    self->plugin = plugin;
    self->ports = plugin_list_ports(plugin);
    for (uint32_t control = 0; control < plugin->control_count; control++) {
        self->shown[control] = self->reported[control] = plugin->controls[control].initial;
        atomic_init(&self->heard[control], self->shown[control]);
    }
    triple_buffer_init(&self->to_processor);
    triple_buffer_init(&self->to_window);
    bool complete = presets_read(&self->presets, plugin) && vst3_plugin_set_rate(self, FIRST_RATE);
    for (size_t i = 0; i < TRIPLE_BUFFER_SLOTS; i++) {
        self->frames[i] = alloc_zeroed(1, display_frame_bytes(plugin));
        complete = complete && self->frames[i];
    }
    if (!complete) {
        plugin_free(&self->object);
        return NULL;
    }
    return self;
}

static bool pass_state_on(void *store, const saved_state *saved)
{
    state_store_restore(store, saved); // Even a text that it refuses is kept
    return true;
}

/// The input controls that set the latency, as the processor has them; all others at their default.
static void take_latency_controls(const vst3_plugin *self, float *controls)
{
    for (uint32_t control = 0; control < self->plugin->control_count; control++) {
        const port_info *port = &self->plugin->controls[control];
        controls[control] = port->flags & PORT_SETS_LATENCY ? self->heard[control] : port->initial;
    }
}

/// Asks an instance that is not playing.
static void measure_latency(vst3_plugin *self, plugin_instance *idle)
{
    float controls[PLUGIN_MAX_CONTROLS];
    take_latency_controls(self, self->latency_controls);
    memcpy(controls, self->latency_controls, sizeof controls);
    instance_connect_controls(idle, controls);
    instance_run(idle, 0);
    self->latency_frames = (uint32_t)controls[PLUGIN_LATENCY];
}

bool vst3_plugin_set_rate(vst3_plugin *self, double rate)
{
    if (rate == self->rate) {
        return true;
    }
    plugin_instance *instance = instance_new(self->plugin, rate);
    state_store *old_state = self->instance ? instance_state(self->instance) : NULL;
    if (!instance ||
        (old_state && !state_store_save(old_state, pass_state_on, instance_state(instance)))) {
        instance_free(instance);
        return false;
    }
    measure_latency(self, instance);
    instance_connect_controls(instance, self->controls);
    instance_free(self->instance);
    self->instance = instance;
    self->rate = rate;
    self->announced_frames = self->latency_frames; // The host asks after each setup
    return true;
}

uint32_t vst3_plugin_latency(vst3_plugin *self)
{
    float controls[PLUGIN_MAX_CONTROLS] = {0};
    take_latency_controls(self, controls);
    bool is_current = true;
    for (uint32_t control = 0; control < self->plugin->control_count; control++) {
        is_current = is_current && controls[control] == self->latency_controls[control];
    }
    plugin_instance *idle = is_current ? NULL : instance_new(self->plugin, self->rate);
    if (idle) {
        measure_latency(self, idle);
        instance_free(idle);
    }
    return self->latency_frames;
}

static bool has_new_latency(vst3_plugin *self)
{
    const uint32_t announced_frames = self->announced_frames;
    self->announced_frames = vst3_plugin_latency(self);
    return self->announced_frames != announced_frames;
}

void vst3_plugin_notify(vst3_plugin *self, int32_t flags)
{
    flags |= has_new_latency(self) ? V3_RESTART_LATENCY_CHANGED : 0;
    if (flags && self->handler) {
        (*self->handler)->restart_component(self->handler, flags);
    }
}

static void *announce_latency(void *context)
{
    vst3_plugin *self = context;
    (*self->handler)->restart_component(self->handler, V3_RESTART_LATENCY_CHANGED);
    self->announcer_count--;
    return NULL;
}

// Ardour 7 holds a lock while it loads, and takes it again in restartComponent(). So another thread
// tells it of the latency, and it gets the new values from the processor's output.
void vst3_plugin_notify_loading(vst3_plugin *self, int32_t flags)
{
    if (!self->is_in_ardour) {
        vst3_plugin_notify(self, flags);
    } else if (self->handler && has_new_latency(self)) {
        pthread_t thread;
        self->announcer_count++;
        if (pthread_create(&thread, NULL, announce_latency, self) == 0) {
            pthread_detach(thread);
        } else {
            self->announcer_count--;
        }
    }
}

void vst3_plugin_set_handler(vst3_plugin *self, struct v3_component_handler **handler)
{
    while (self->announcer_count > 0) {
        clock_sleep_ns(ANNOUNCER_POLL_NS);
    }
    if (handler) {
        (*handler)->ref(handler);
    }
    vst3_host_unref(self->handler);
    self->handler = handler;
}

void vst3_plugin_show(vst3_plugin *self, uint32_t control, float value)
{
    // The host asks for the new latency at once, and may pass the value on only later.
    if (self->plugin->controls[control].flags & PORT_SETS_LATENCY) {
        self->heard[control] = value;
    }
    if (value != self->shown[control]) {
        self->is_on_its_way[control] = true;
    }
    self->shown[control] = value;
}

float vst3_plugin_latest(const vst3_plugin *self, uint32_t control)
{
    return self->is_on_its_way[control] ? self->shown[control] : self->heard[control];
}

void vst3_plugin_hear_program(vst3_plugin *self, uint32_t program)
{
    if (atomic_exchange(&self->heard_program, program) == program || program == 0) {
        return;
    }
    for (uint32_t control = 0; control < self->plugin->control_count; control++) {
        if (port_in_presets(&self->plugin->controls[control])) {
            self->heard[control] = self->presets.at[program - 1].values[control];
        }
    }
    self->has_new_program = true;
}
