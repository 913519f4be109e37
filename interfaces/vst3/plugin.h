// One VST3 plugin. It is both the processor and the edit controller, which VST3 allows, and its
// interfaces have a file each:
//
//   component.c   buses, activation, and the saved chunk (chunk.c)
//   processor.c   the audio thread: automation, notes, audio, meters
//   controller.c  parameters as text, programs and units, and the window (view.c)
//
// A parameter's ID is its control's index in the control table, which never changes.
#ifndef WARPFX_INTERFACES_VST3_PLUGIN_H
#define WARPFX_INTERFACES_VST3_PLUGIN_H

#include "common/plugin/instance.h"
#include "common/triple_buffer.h"
#include "interfaces/vst3/object.h"
#include "presets/factory.h"

/// The parameters that are no control.
enum {
    VST3_PROGRAM = 1000, ///< 0 for none, then the factory presets
    VST3_SUSTAIN,        ///< VST3 has no MIDI controllers, so hosts send these three as parameters
    VST3_PITCH_BEND,
    VST3_ALL_NOTES_OFF,
    VST3_END_OF_PARAMETERS
};

typedef struct {
    vst3_object object;
    const plugin_class *plugin;
    plugin_ports ports;
    preset_list presets;

    // These change only while the plugin is not active.
    plugin_instance *instance;
    double rate;
    bool is_in_ardour;

    // The thread of the host's windows.
    struct v3_component_handler **handler;
    float shown[PLUGIN_MAX_CONTROLS]; ///< The edit controller's values
    uint32_t shown_program;
    uint32_t announced_frames;
    atomic_uint announcer_count; ///< Threads that still use the handler
    uint32_t latency_frames;
    float latency_controls[PLUGIN_MAX_CONTROLS]; ///< That it was measured with

    // Both threads.
    _Atomic float heard[PLUGIN_MAX_CONTROLS];       ///< The processor's values, outputs too
    atomic_bool is_on_its_way[PLUGIN_MAX_CONTROLS]; ///< `shown` has changed since the last block
    atomic_uint heard_program;
    atomic_bool has_new_program; ///< The host has not been sent its values yet
    triple_buffer to_processor, to_window;
    display_request requests[TRIPLE_BUFFER_SLOTS];
    display_frame *frames[TRIPLE_BUFFER_SLOTS];

    // The audio thread.
    float controls[PLUGIN_MAX_CONTROLS]; ///< Connected to the instance
    float reported[PLUGIN_MAX_CONTROLS]; ///< The outputs as the host has them
    int64_t report_in_frames;
} vst3_plugin;

extern const struct v3_component vst3_component_functions;
extern const struct v3_audio_processor vst3_processor_functions;
extern const struct v3_process_context_requirements vst3_requirements_functions;
extern const struct v3_edit_controller vst3_controller_functions;
extern const struct v3_midi_mapping vst3_midi_mapping_functions;
extern const struct v3_unit_information vst3_units_functions;

// The thread of the host's windows.

/// NULL if memory is short. vst3_unref() frees it.
vst3_plugin *vst3_plugin_new(const plugin_class *plugin);

/// Replaces the instance with one at this rate, which has the same state.
bool vst3_plugin_set_rate(vst3_plugin *self, double rate);

/// Keeps a reference to the host's handler, which may be NULL.
void vst3_plugin_set_handler(vst3_plugin *self, struct v3_component_handler **handler);

/// The latency of the processor's controls, even before it has run with them.
uint32_t vst3_plugin_latency(vst3_plugin *self);

/// Sends the host these V3_RESTART flags, and that of the latency if it has changed.
void vst3_plugin_notify(vst3_plugin *self, int32_t flags);

/// The same, while the host loads a preset or a state.
void vst3_plugin_notify_loading(vst3_plugin *self, int32_t flags);

/// The edit controller has a new value of a control.
void vst3_plugin_show(vst3_plugin *self, uint32_t control, float value);

/// The newer of the two values. A host that is stopped may save before it passes an edit on.
float vst3_plugin_latest(const vst3_plugin *self, uint32_t control);

// Any thread.

/// Gives the processor a program's values, unless it has that program already.
void vst3_plugin_hear_program(vst3_plugin *self, uint32_t program);

#endif
