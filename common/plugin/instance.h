// A running plugin, whatever the interface. It gives every engine the same protection from its
// host (any block length, shared buffers, NaN, denormals, wild controls), and does the bypass and
// the fade around a change of latency.
#ifndef WARPFX_COMMON_PLUGIN_INSTANCE_H
#define WARPFX_COMMON_PLUGIN_INSTANCE_H

#include "common/plugin/display.h"

typedef struct plugin_instance plugin_instance;

/// NULL, with a line on stderr, if the rate is unsupported or memory is short.
plugin_instance *instance_new(const plugin_class *plugin, double rate);
void instance_free(plugin_instance *self);

/// Any thread.
const plugin_ports *instance_ports(const plugin_instance *self);

/// Any thread. NULL if the plugin has no state beyond its ports.
state_store *instance_state(const plugin_instance *self);

/// For a caller that knows the plugin, and only while it does not run.
void *instance_engine(const plugin_instance *self);

// The rest is for the audio thread, and real-time safe.

/// Connects an audio or control port, by its index in instance_ports(). An unconnected control
/// reads its default, an unconnected input is silent, and an unconnected output is dropped.
void instance_connect(plugin_instance *self, uint32_t index, float *data);

/// Connects every control to an array that is indexed like the control table.
void instance_connect_controls(plugin_instance *self, float *controls);

/// The next run starts afresh, with the controls as they are then.
void instance_activate(plugin_instance *self);

/// What Auto means in this host; it starts as CONTROLS_WITH_AUDIO. If that changes the engine's
/// timing, the next run starts afresh.
void instance_set_timing(plugin_instance *self, control_timing timing);

void instance_set_transport(plugin_instance *self, bool stopped);
void instance_set_offline(plugin_instance *self, bool offline);

/// Runs the host's block up to one of its frames, where the caller then has a message or a new
/// value of a control.
void instance_run_to(plugin_instance *self, uint32_t frame);

/// Gives the engine a MIDI message at the frame that the block has reached. Anything but a whole
/// channel message is ignored.
void instance_midi(plugin_instance *self, const uint8_t *bytes, size_t length);

/// Runs what is left of the host's block of `frames`, and writes the output controls.
void instance_run(plugin_instance *self, uint32_t frames);

/// The window has sent a request.
void instance_watch(plugin_instance *self, const display_request *request);

/// Whether the window should get a frame after the latest run.
bool instance_frame_is_due(const plugin_instance *self);

/// Fills display_frame_bytes() with what has happened since the last frame.
void instance_take_frame(plugin_instance *self, display_frame *frame);

/// Fills the engine's display struct alone. The engine counts as watched for the next second.
void instance_display(plugin_instance *self, void *display);

/// The PLUGIN_MAX_CONTROLS values that the engine has, indexed like its control table.
const float *instance_controls(const plugin_instance *self);

/// The back end as of the latest run.
backend_status instance_backend(const plugin_instance *self);

#endif
