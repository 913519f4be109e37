// A small VST3 host for the built bundle, as a rig. A control that a test changes goes to the
// plugin as a point at the start of the next block.
#ifndef WARPFX_TESTS_UNIT_VST3_HOST_H
#define WARPFX_TESTS_UNIT_VST3_HOST_H

#include "interfaces/vst3/object.h"
#include "tests/support/rig.h"

enum {
    HOST_MAX_POINTS = 4,
    HOST_MAX_QUEUES = PLUGIN_MAX_CONTROLS,
    HOST_MAX_NOTES = 4
};

typedef struct {
    const struct v3_param_value_queue *functions;
    v3_param_id id;
    int32_t count, frames[HOST_MAX_POINTS];
    double values[HOST_MAX_POINTS];
} host_queue;

typedef struct {
    const struct v3_param_changes *functions;
    host_queue queues[HOST_MAX_QUEUES];
    int32_t count;
} host_changes;

typedef struct {
    const struct v3_event_list *functions;
    struct v3_event at[HOST_MAX_NOTES];
    uint32_t count;
} host_notes;

/// What the plugin has told the host.
typedef struct {
    const struct v3_component_handler *functions;
    int32_t restart_flags;
    char edits[256]; ///< "(5=0.75)": a gesture on parameter 5
} host_handler;

typedef struct {
    const struct v3_bstream *functions;
    char bytes[1 << 16];
    size_t length, read_at;
} host_stream;

typedef struct {
    const plugin_class *plugin;
    plugin_ports ports;
    struct v3_component **component;
    struct v3_audio_processor **processor;
    struct v3_edit_controller **controller;
    host_handler handler;
    host_changes in, out; ///< Of the next block, and of the latest
    host_notes notes;
    struct v3_process_context context;
    float *inputs[PLUGIN_MAX_INPUTS], *outputs[PLUGIN_MAX_OUTPUTS];
    float *controls[PLUGIN_MAX_CONTROLS], sent[PLUGIN_MAX_CONTROLS];
} vst3_host;

/// An active plugin at its defaults. The rig's `plugin` is a vst3_host.
rig *rig_new_vst3(const char *label, double rate);

/// Deactivates the plugin, and activates it at another rate.
void host_set_rate(vst3_host *host, double rate);

v3_param_id host_parameter(const vst3_host *host, const char *symbol);

/// Adds a point to the next block, in the control's own unit.
void host_add_point(vst3_host *host, v3_param_id id, int32_t frame, double plain);

/// For `ref` and `unref` of the host's objects, which outlive the plugin.
uint32_t host_uncounted(void *self);

/// A stream that holds this text.
void host_stream_init(host_stream *stream, const char *text);

static inline struct v3_bstream **host_stream_of(host_stream *stream)
{
    return (void *)stream;
}

#endif
