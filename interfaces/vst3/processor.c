// IAudioProcessor. Only process() and set_processing() may run on the audio thread.
#include "common/util.h"
#include "interfaces/ardour.h"
#include "interfaces/vst3/automation.h"
#include "interfaces/vst3/buses.h"
#include "interfaces/vst3/parameter.h"

#include <math.h>

static bool has_own_speakers(const vst3_plugin *self, int32_t direction,
                             const v3_speaker_arrangement *buses, int32_t count)
{
    bool fits = count == vst3_bus_count(self, direction);
    for (int32_t bus = 0; bus < count; bus++) {
        fits = fits && __builtin_popcountll(buses[bus]) == (int)self->plugin->channels;
    }
    return fits;
}

static v3_result set_bus_arrangements(void *facet, v3_speaker_arrangement *inputs,
                                      int32_t input_count, v3_speaker_arrangement *outputs,
                                      int32_t output_count)
{
    const vst3_plugin *self = vst3_owner(facet);
    return has_own_speakers(self, V3_INPUT, inputs, input_count) &&
                   has_own_speakers(self, V3_OUTPUT, outputs, output_count)
               ? V3_TRUE
               : V3_FALSE;
}

static v3_result get_bus_arrangement(void *facet, int32_t direction, int32_t bus,
                                     v3_speaker_arrangement *speakers)
{
    const vst3_plugin *self = vst3_owner(facet);
    *speakers = vst3_bus_speakers(self);
    return bus >= 0 && bus < vst3_bus_count(self, direction) ? V3_OK : V3_INVALID_ARG;
}

static v3_result can_process_sample_size(void *facet, int32_t size)
{
    (void)facet;
    return size == V3_SAMPLE_32 ? V3_TRUE : V3_FALSE;
}

static uint32_t get_latency_samples(void *facet)
{
    return vst3_plugin_latency(vst3_owner(facet));
}

/// The latency counts too, since a host may stop a plugin this long after its input.
static uint32_t get_tail_samples(void *facet)
{
    vst3_plugin *self = vst3_owner(facet);
    const plugin_engine *engine = self->plugin->engine;
    const double seconds = engine->tail_seconds ? engine->tail_seconds(self->shown) : 0;
    const double frames = ceil(seconds * self->rate) + vst3_plugin_latency(self);
    return frames < UINT32_MAX ? (uint32_t)frames : UINT32_MAX; // VST3's endless tail
}

/// VST3 times automation by the block's input. Ardour times it by the output, but for a bounce.
static v3_result setup_processing(void *facet, struct v3_process_setup *setup)
{
    vst3_plugin *self = vst3_owner(facet);
    if (setup->symbolic_sample_size != V3_SAMPLE_32 ||
        !vst3_plugin_set_rate(self, setup->sample_rate)) {
        return V3_FALSE;
    }
    const bool is_by_output = self->is_in_ardour && setup->max_block_size != ARDOUR_BOUNCE_FRAMES;
    instance_set_timing(self->instance, is_by_output ? CONTROLS_AT_ONCE : CONTROLS_WITH_AUDIO);
    return V3_OK;
}

static v3_result set_processing(void *facet, v3_bool processing)
{
    return vst3_component_functions.set_active(facet, processing);
}

/// NULL if the host has left the bus or the channel out.
static float *channel_buffer(const struct v3_audio_bus_buffers *buses, int32_t bus_count,
                             uint32_t channels, uint32_t slot)
{
    const int32_t bus = (int32_t)(slot / channels), channel = (int32_t)(slot % channels);
    const bool is_there = buses && bus < bus_count && channel < buses[bus].num_channels &&
                          buses[bus].channel_buffers_32;
    return is_there ? buses[bus].channel_buffers_32[channel] : NULL;
}

static void connect_audio(const vst3_plugin *self, struct v3_process_data *block)
{
    const uint32_t channels = self->plugin->channels;
    for (uint32_t i = 0; i < self->ports.audio_inputs + self->ports.audio_outputs; i++) {
        const plugin_port port = self->ports.at[i];
        instance_connect(
            self->instance, i,
            port.info->kind == PORT_AUDIO_IN
                ? channel_buffer(block->inputs, block->num_input_buses, channels, port.slot)
                : channel_buffer(block->outputs, block->num_output_buses, channels, port.slot));
    }
    for (int32_t bus = 0; block->outputs && bus < block->num_output_buses; bus++) {
        block->outputs[bus].channel_silence_bitset = 0;
    }
}

static bool report(const vst3_plugin *self, struct v3_param_changes **changes, v3_param_id id)
{
    int32_t index = 0;
    struct v3_param_value_queue **points = (*changes)->add_param_data(changes, &id, &index);
    const double value = vst3_parameter_normalised(self->plugin, id, self->heard[id]);
    return points && (*points)->add_point(points, 0, value, &index) == V3_OK;
}

static void report_program(vst3_plugin *self, struct v3_param_changes **changes)
{
    if (!changes || !self->has_new_program || !atomic_exchange(&self->has_new_program, false)) {
        return;
    }
    for (uint32_t id = 0; id < self->plugin->control_count; id++) {
        if (vst3_parameter_is_control(self->plugin, id) &&
            port_in_presets(&self->plugin->controls[id])) {
            report(self, changes, id);
        }
    }
}

/// The host hears of the meters as often as a window does.
static void report_meters(vst3_plugin *self, const struct v3_process_data *block)
{
    self->report_in_frames -= block->nframes;
    if (self->report_in_frames > 0) {
        return;
    }
    self->report_in_frames = (int64_t)(self->rate / DISPLAY_FRAMES_PER_SECOND);
    for (uint32_t id = 0; id < self->plugin->control_count; id++) {
        if (self->plugin->controls[id].kind != PORT_CONTROL_OUT ||
            !vst3_parameter_is_control(self->plugin, id)) {
            continue;
        }
        atomic_store_explicit(&self->heard[id], self->controls[id], memory_order_relaxed);
        if (block->output_params && self->controls[id] != self->reported[id] &&
            report(self, block->output_params, id)) {
            self->reported[id] = self->controls[id];
        }
    }
}

static v3_result process(void *facet, struct v3_process_data *block)
{
    vst3_plugin *self = vst3_owner(facet);
    if (block->nframes < 0 || (block->nframes > 0 && block->symbolic_sample_size != V3_SAMPLE_32)) {
        return V3_INVALID_ARG;
    }
    if (triple_buffer_fetch(&self->to_processor)) {
        instance_watch(self->instance, &self->requests[self->to_processor.front]);
    }
    const bool offline = block->process_mode == V3_OFFLINE;
    instance_set_offline(self->instance, offline);
    instance_set_transport(self->instance,
                           !offline && block->ctx && !(block->ctx->state & V3_PROCESS_CTX_PLAYING));
    connect_audio(self, block);
    vst3_automation_play(self, block);
    instance_run(self->instance, (uint32_t)block->nframes);
    report_program(self, block->output_params);
    report_meters(self, block);
    if (instance_frame_is_due(self->instance)) {
        instance_take_frame(self->instance, self->frames[self->to_window.back]);
        triple_buffer_publish(&self->to_window);
    }
    return V3_OK;
}

const struct v3_audio_processor vst3_processor_functions = {
    VST3_BASE_FUNCTIONS,
    .set_bus_arrangements = set_bus_arrangements,
    .get_bus_arrangement = get_bus_arrangement,
    .can_process_sample_size = can_process_sample_size,
    .get_latency_samples = get_latency_samples,
    .setup_processing = setup_processing,
    .set_processing = set_processing,
    .process = process,
    .get_tail_samples = get_tail_samples,
};

static uint32_t get_requirements(void *facet)
{
    (void)facet;
    return V3_PROCESS_CTX_NEED_TRANSPORT_STATE;
}

const struct v3_process_context_requirements vst3_requirements_functions = {
    VST3_BASE_FUNCTIONS,
    .get_process_context_requirements = get_requirements,
};
