// run() reads the controls, then cuts the host's block into pieces, and for each:
//
//   host input -> clean -> input line -> engine -> bypass and fade -> host output
//                              \-> dry, one latency later ---/
//
// Pieces end where the input line wraps, so the engine reads the line itself, with no copy.
#include "common/plugin/instance.h"

#include "common/plugin/controls.h"
#include "common/plugin/fade.h"
#include "common/plugin/feed.h"
#include "common/plugin/sanitize.h"
#include "common/simd/simd.h"
#include "common/util.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double FADE_SECONDS = 0.02; // Long enough to leave no click on a bass note

struct plugin_instance {
    const plugin_class *plugin;
    void *engine;
    const sanitize_loops *loops;
    plugin_ports ports;
    backend_status backend;
    state_store *state;
    control_timing host_timing;
    bool transport_stopped, offline;

    display_feed feed;
    int64_t displayed_frames; ///< How much longer the latest instance_display() counts

    const float *host_in[PLUGIN_MAX_INPUTS];
    float *host_out[PLUGIN_MAX_OUTPUTS];
    control_set controls;

    float *line[PLUGIN_MAX_INPUTS]; ///< Rings of `line_frames`
    uint32_t line_frames, write_at, latency, longest_latency;
    uint32_t done_frames; ///< Of the host's block
    float *dropped;       ///< A block for each unconnected output

    bool starting;         ///< Activated, and not yet run
    bool latency_changing; ///< The output is fading out, and the engine is then reset
    fade wet, fade_in, fade_out;
};

static uint32_t line_length(uint32_t latency)
{
    return (uint32_t)round_up(latency, PLUGIN_MAX_BLOCK) + PLUGIN_MAX_BLOCK;
}

static uint32_t longest_latency(const plugin_instance *self)
{
    float controls[PLUGIN_MAX_CONTROLS] = {0};
    for (uint32_t slot = 0; slot < self->plugin->control_count; slot++) {
        const port_info *port = &self->plugin->controls[slot];
        controls[slot] = port->flags & PORT_SETS_LATENCY ? port->longest_at : port->initial;
    }
    return self->plugin->engine->reset(self->engine, controls, self->host_timing);
}

static bool allocate(plugin_instance *self, double rate)
{
    self->engine = self->plugin->engine->create(self->plugin, rate);
    self->dropped = alloc_zeroed(self->ports.audio_outputs, PLUGIN_MAX_BLOCK * sizeof(float));
    self->state = self->plugin->state ? state_store_new(self->plugin->state, rate) : NULL;
    if (!self->engine || !self->dropped || (self->plugin->state && !self->state)) {
        return false;
    }
    self->longest_latency = longest_latency(self);
    const uint32_t frames = line_length(self->longest_latency);
    for (uint32_t i = 0; i < self->ports.audio_inputs; i++) {
        self->line[i] = alloc_zeroed(frames, sizeof(float));
        if (!self->line[i]) {
            return false;
        }
    }
    return true;
}

plugin_instance *instance_new(const plugin_class *plugin, double rate)
{
    if (!(rate >= PLUGIN_MIN_RATE && rate <= PLUGIN_MAX_RATE)) {
        fprintf(stderr, "warpfx: %s needs a sample rate from %d to %d Hz, not %.0f\n",
                plugin->label, PLUGIN_MIN_RATE, PLUGIN_MAX_RATE, rate);
        return NULL;
    }
    plugin_instance *self = alloc_zeroed(1, sizeof *self);
    if (self) {
        self->plugin = plugin;
        self->loops = SIMD_SELECT(sanitize);
        self->ports = plugin_list_ports(plugin);
        self->backend = (backend_status){BACKEND_CPU, 0, ""};
        self->wet = self->fade_in = self->fade_out = (fade){(uint32_t)(FADE_SECONDS * rate)};
        self->host_timing = CONTROLS_WITH_AUDIO;
        self->starting = true;
        controls_init(&self->controls, plugin);
    }
    if (!self || !allocate(self, rate) || !feed_init(&self->feed, plugin, rate)) {
        fprintf(stderr, "warpfx: out of memory for %s\n", plugin->label);
        instance_free(self);
        return NULL;
    }
    return self;
}

void instance_free(plugin_instance *self)
{
    if (!self) {
        return;
    }
    if (self->engine) {
        self->plugin->engine->destroy(self->engine);
    }
    for (uint32_t i = 0; i < self->ports.audio_inputs; i++) {
        free(self->line[i]);
    }
    feed_release(&self->feed);
    state_store_free(self->state);
    free(self->dropped);
    free(self);
}

const plugin_ports *instance_ports(const plugin_instance *self)
{
    return &self->ports;
}

void *instance_engine(const plugin_instance *self)
{
    return self->engine;
}

state_store *instance_state(const plugin_instance *self)
{
    return self->state;
}

void instance_connect(plugin_instance *self, uint32_t index, float *data)
{
    if (index >= self->ports.count) {
        return;
    }
    const plugin_port port = self->ports.at[index];
    if (port.info->kind == PORT_AUDIO_IN) {
        self->host_in[port.slot] = data;
    } else if (port.info->kind == PORT_AUDIO_OUT) {
        self->host_out[port.slot] = data;
    } else if (port.info->kind == PORT_CONTROL_IN || port.info->kind == PORT_CONTROL_OUT) {
        self->controls.host[port.slot] = data;
    }
}

void instance_connect_controls(plugin_instance *self, float *controls)
{
    for (uint32_t slot = 0; slot < self->plugin->control_count; slot++) {
        self->controls.host[slot] = plugin_has_control(self->plugin, slot) ? &controls[slot] : NULL;
    }
}

void instance_activate(plugin_instance *self)
{
    self->starting = true;
}

static control_timing engine_timing(const plugin_instance *self)
{
    const control_timing chosen =
        self->controls.timing ? (control_timing)*self->controls.timing : CONTROLS_AUTO;
    return chosen == CONTROLS_AUTO ? self->host_timing : chosen;
}

void instance_set_timing(plugin_instance *self, control_timing timing)
{
    const control_timing before = engine_timing(self);
    self->host_timing = timing;
    self->starting |= engine_timing(self) != before;
}

void instance_set_transport(plugin_instance *self, bool stopped)
{
    self->transport_stopped = stopped;
}

void instance_set_offline(plugin_instance *self, bool offline)
{
    self->offline = offline;
}

static void restart(plugin_instance *self, bool fades_in)
{
    controls_take_all(&self->controls);
    self->latency =
        self->plugin->engine->reset(self->engine, self->controls.values, engine_timing(self));
    assert(self->latency <= self->longest_latency);
    self->line_frames = line_length(self->latency);
    self->write_at = 0;
    for (uint32_t c = 0; c < self->plugin->channels; c++) {
        memset(self->line[c], 0, self->line_frames * sizeof(float));
    }
    self->starting = self->latency_changing = false;
    self->wet.at = self->controls.values[PLUGIN_ENABLED] > 0 ? self->wet.frames : 0;
    self->fade_in.at = fades_in ? 0 : self->fade_in.frames;
    self->fade_out.at = self->fade_out.frames;
}

static void take_input(plugin_instance *self, plugin_block *block, uint32_t offset)
{
    for (uint32_t i = 0; i < self->ports.audio_inputs; i++) {
        float *piece = self->line[i] + self->write_at;
        if (self->host_in[i]) {
            self->loops->copy(piece, self->host_in[i] + offset, block->frames);
        } else {
            memset(piece, 0, block->frames * sizeof(float));
        }
        fade_apply(self->fade_in, true, piece, NULL, block->frames);
        block->in[i] = piece;
    }
    self->fade_in = fade_moved(self->fade_in, true, block->frames);
}

static void fade_output(plugin_instance *self, const plugin_block *block)
{
    const bool enabled = self->controls.values[PLUGIN_ENABLED] > 0;
    const bool audible = !self->latency_changing;
    for (uint32_t i = 0; i < self->ports.audio_outputs; i++) {
        const float *dry = i < self->plugin->channels ? block->dry[i] : NULL;
        fade_apply(self->wet, enabled, block->out[i], dry, block->frames);
        fade_apply(self->fade_out, audible, block->out[i], NULL, block->frames);
    }
    self->wet = fade_moved(self->wet, enabled, block->frames);
    self->fade_out = fade_moved(self->fade_out, audible, block->frames);
}

/// An analyser's output. It goes by way of a copy, since any output may be any input's buffer.
static void pass_through(plugin_instance *self, const plugin_block *block, uint32_t offset)
{
    float untouched[PLUGIN_MAX_CHANNELS][PLUGIN_MAX_BLOCK];
    const size_t bytes = block->frames * sizeof(float);
    for (uint32_t c = 0; c < self->plugin->channels; c++) {
        memcpy(untouched[c], self->host_in[c] ? self->host_in[c] + offset : block->in[c], bytes);
    }
    for (uint32_t c = 0; c < self->plugin->channels; c++) {
        memcpy(block->out[c], untouched[c], bytes);
    }
}

/// Runs as many of `frames` as lie in one piece, and returns their number.
static uint32_t run_piece(plugin_instance *self, uint32_t offset, uint32_t frames)
{
    const uint32_t dry_at = self->write_at >= self->latency
                                ? self->write_at - self->latency
                                : self->write_at + self->line_frames - self->latency;
    frames = MIN(frames, self->line_frames - MAX(self->write_at, dry_at));
    frames = MIN(frames, PLUGIN_MAX_BLOCK);
    if (self->latency_changing) {
        frames = MIN(frames, self->fade_out.at);
    }

    plugin_block block;
    block.frames = frames;
    block.transport_stopped = self->transport_stopped;
    block.offline = self->offline;
    block.watched = self->feed.watched_frames > 0 || self->displayed_frames > 0;
    for (uint32_t c = 0; c < self->plugin->channels; c++) {
        block.dry[c] = self->line[c] + dry_at;
    }
    for (size_t i = 0; i < self->ports.audio_outputs; i++) {
        block.out[i] =
            self->host_out[i] ? self->host_out[i] + offset : self->dropped + i * PLUGIN_MAX_BLOCK;
    }

    take_input(self, &block, offset);
    self->plugin->engine->process(self->engine, &block);
    if (self->plugin->category == PLUGIN_CATEGORY_ANALYSER) {
        pass_through(self, &block, offset);
    } else {
        fade_output(self, &block);
    }
    feed_add_block(&self->feed, &block);
    self->displayed_frames -= frames;
    self->write_at = self->write_at + frames < self->line_frames ? self->write_at + frames : 0;
    return frames;
}

static void write_controls(plugin_instance *self)
{
    self->backend = self->plugin->engine->report(self->engine, self->controls.values);
    self->controls.values[PLUGIN_LATENCY] = (float)self->latency;
    self->controls.values[PLUGIN_ACTIVE_BACKEND] = (float)self->backend.active;
    self->controls.values[PLUGIN_GPU_SHARE] = self->backend.gpu_share;
    controls_write(&self->controls);
}

static void run_to(plugin_instance *self, uint32_t frame)
{
    const control_changes changes = controls_read(&self->controls);
    self->latency_changing |= changes.of_latency;
    if (self->state) {
        self->latency_changing |= state_store_apply(self->state, self->engine);
    }
    if (self->starting) {
        restart(self, false);
        self->starting = frame == 0; // A host may ask for the latency, then set the controls
    } else if (changes.of_sound) {
        self->plugin->engine->configure(self->engine, self->controls.values);
    }
    while (self->done_frames < frame) {
        self->done_frames += run_piece(self, self->done_frames, frame - self->done_frames);
        if (self->fade_out.at == 0) {
            restart(self, true);
        }
    }
}

void instance_run_to(plugin_instance *self, uint32_t frame)
{
    const simd_float_mode host_mode = simd_flush_denormals();
    run_to(self, frame);
    simd_restore_float_mode(host_mode);
}

void instance_midi(plugin_instance *self, const uint8_t *bytes, size_t length)
{
    if (!self->plugin->engine->midi || length < 2 || bytes[0] < 0x80 || bytes[0] >= 0xF0) {
        return;
    }
    const bool is_short = (bytes[0] & 0xE0) == 0xC0; // Program change and channel pressure
    if (!is_short && length < 3) {
        return;
    }
    instance_run_to(self, self->done_frames);
    self->starting = false; // Another reset would forget the message
    const midi_message message = {bytes[0], {bytes[1] & 0x7F, is_short ? 0 : bytes[2] & 0x7F}};
    self->plugin->engine->midi(self->engine, message);
}

void instance_run(plugin_instance *self, uint32_t frames)
{
    const simd_float_mode host_mode = simd_flush_denormals();
    run_to(self, frames);
    self->done_frames = 0;
    write_controls(self);
    if (self->state) {
        state_store_capture(self->state, self->engine);
    }
    simd_restore_float_mode(host_mode);
}

void instance_watch(plugin_instance *self, const display_request *request)
{
    feed_hear(&self->feed, request);
}

bool instance_frame_is_due(const plugin_instance *self)
{
    return feed_is_due(&self->feed);
}

void instance_take_frame(plugin_instance *self, display_frame *frame)
{
    memset(frame, 0, display_frame_bytes(self->plugin));
    feed_take(&self->feed, frame);
    memcpy(frame->note, self->backend.note, strnlen(self->backend.note, sizeof frame->note - 1));
    if (self->state) {
        frame->state = *state_store_note(self->state);
    }
    self->plugin->engine->display(self->engine, frame->display);
}

void instance_display(plugin_instance *self, void *display)
{
    self->displayed_frames = (int64_t)self->feed.rate;
    self->plugin->engine->display(self->engine, display);
}

const float *instance_controls(const plugin_instance *self)
{
    return self->controls.values;
}

backend_status instance_backend(const plugin_instance *self)
{
    return self->backend;
}
