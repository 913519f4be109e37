// What a plugin is: a port table and an engine's callbacks. instance.h runs one.
#ifndef WARPFX_COMMON_PLUGIN_PLUGIN_H
#define WARPFX_COMMON_PLUGIN_PLUGIN_H

#include "common/backend.h"
#include "common/plugin/port.h"
#include "common/plugin/state.h"

#include <stddef.h>
#include <stdint.h>

#define PLUGIN_URI_PREFIX "urn:warpfx:"
#define PLUGIN_TIMING_SYMBOL "control_timing"

enum {
    PLUGIN_MIN_RATE = 8000,
    PLUGIN_MAX_RATE = 384000,
    PLUGIN_MAX_BLOCK = 1024, ///< An engine never gets more frames at once
    PLUGIN_MAX_CLASSES = 32, ///< In the bundle
    PLUGIN_MAX_CHANNELS = 2,
    PLUGIN_MAX_INPUTS = 4,
    PLUGIN_MAX_OUTPUTS = 20,
    PLUGIN_MAX_CONTROLS = 128,
    PLUGIN_MAX_PORTS = PLUGIN_MAX_INPUTS + PLUGIN_MAX_OUTPUTS + 2 + PLUGIN_MAX_CONTROLS
};

/// Every control table starts with these. A plugin's own enum starts at PLUGIN_FIRST_CONTROL.
enum {
    PLUGIN_ENABLED,
    PLUGIN_BACKEND,
    PLUGIN_LATENCY,
    PLUGIN_ACTIVE_BACKEND,
    PLUGIN_GPU_SHARE,
    PLUGIN_FIRST_CONTROL
};

// clang-format off
/// Their rows. `max_latency_frames` holds at the highest sample rate.
#define PLUGIN_STANDARD_CONTROLS(max_latency_frames)                                               \
    [PLUGIN_ENABLED] = {"enabled", "Enabled", "Off fades to the input, with the same delay",       \
        .flags = PORT_TOGGLE | PORT_NOT_IN_PRESETS, .maximum = 1, .initial = 1},                   \
    [PLUGIN_BACKEND] = {"backend", "Back end", "Where the work runs; the sound is the same",       \
        .flags = PORT_NOT_IN_PRESETS, .maximum = BACKEND_OPENCL, .choices = backend_names},        \
    [PLUGIN_LATENCY] = {"latency", "Latency", "The delay from input to output",                    \
        .kind = PORT_CONTROL_OUT, .unit = UNIT_FRAMES, .flags = PORT_INTEGER,                      \
        .maximum = (max_latency_frames)},                                                          \
    [PLUGIN_ACTIVE_BACKEND] = {"active_backend", "Active back end", "Where the latest job ran",    \
        .kind = PORT_CONTROL_OUT, .minimum = BACKEND_CPU, .maximum = BACKEND_OPENCL,               \
        .initial = BACKEND_CPU, .choices = backend_names + BACKEND_CPU},                           \
    [PLUGIN_GPU_SHARE] = {"gpu_share", "GPU share",                                                \
        "The part of the last second's jobs that the GPU did",                                     \
        .kind = PORT_CONTROL_OUT, .maximum = 1}

/// The row that each plugin with latency has somewhere in its table. The instance acts on it.
#define PLUGIN_TIMING_CONTROL                                                                      \
    {PLUGIN_TIMING_SYMBOL, "Control timing",                                                       \
        "Whether a change acts on the audio that leaves, or waits for the audio that enters",      \
        .flags = PORT_SETS_LATENCY | PORT_NOT_IN_PRESETS | PORT_OPTIONAL,                          \
        .maximum = CONTROLS_WITH_AUDIO, .choices = control_timing_names}

/// Every plugin has this row too. The LV2 interface acts on it, and users never see it.
#define PLUGIN_FREEWHEEL_PORT                                                                      \
    {"freewheeling", "Freewheeling", "The host says here that it renders offline",                 \
        .kind = PORT_FREEWHEEL, .flags = PORT_TOGGLE | PORT_OPTIONAL, .maximum = 1}
// clang-format on

typedef enum {
    PLUGIN_CATEGORY_PITCH,
    PLUGIN_CATEGORY_EQ,
    PLUGIN_CATEGORY_SPECTRAL,
    PLUGIN_CATEGORY_FILTER,
    PLUGIN_CATEGORY_ANALYSER ///< Its audio passes through bit for bit, and its engine writes none
} plugin_category;

/// Audio for an engine. Inputs are finite, bounded and free of denormals, and no two buffers
/// overlap. None is aligned.
typedef struct {
    uint32_t frames;                       ///< 1 to PLUGIN_MAX_BLOCK
    const float *in[PLUGIN_MAX_INPUTS];    ///< The main channels, then the extra inputs
    const float *dry[PLUGIN_MAX_CHANNELS]; ///< The main channels, delayed by the latency
    float *out[PLUGIN_MAX_OUTPUTS];        ///< The main channels, then the extra outputs
    bool transport_stopped;                ///< The host has said so; most never do
    bool offline; ///< The host has said that it renders, and no deadline holds
    bool watched; ///< A window or a mixer strip shows the display; the sound must not depend on it
} plugin_block;

/// The audio that a host's controls and MIDI belong to.
typedef enum {
    CONTROLS_AUTO,      ///< The interface decides; an engine never gets this one
    CONTROLS_AT_ONCE,   ///< The audio that leaves: a change is due now
    CONTROLS_WITH_AUDIO ///< The audio that enters: a change is delayed along with it
} control_timing;

/// The values of the `control_timing` port, then NULL.
extern const char *const control_timing_names[];

/// A MIDI channel message. `data[1]` is 0 in those that have one data byte.
typedef struct {
    uint8_t status, data[2];
} midi_message;

typedef struct plugin_class plugin_class;

/// An engine. `controls` is indexed like the control table and holds legal values only.
/// What runs on the audio thread is real-time safe. That thread may change between runs.
typedef struct {
    /// Any thread but the audio thread. NULL if memory is short. The rate is within the limits.
    void *(*create)(const plugin_class *plugin, double rate);

    /// Any thread but the audio thread.
    void (*destroy)(void *engine);

    /// Audio thread, and once on the thread that made the engine. Forgets all audio and notes, and
    /// takes the controls at once; returns the latency in frames. Comes before the first block,
    /// and in silence whenever a PORT_SETS_LATENCY control changes.
    uint32_t (*reset)(void *engine, const float *controls, control_timing timing);

    /// Audio thread. An input control has changed, and the engine glides to it.
    void (*configure)(void *engine, const float *controls);

    /// Audio thread.
    void (*process)(void *engine, const plugin_block *block);

    /// Audio thread. Ends each run: updates the engine's own output controls, which keep their
    /// values. It reads what `process` has worked out, and runs no DSP.
    backend_status (*report)(void *engine, float *controls);

    /// Audio thread. Fills the struct of `display_bytes` that the window shows, about 30 times a
    /// second, and changes nothing.
    void (*display)(const void *engine, void *display);
    size_t display_bytes;

    /// Audio thread; NULL if the engine takes no MIDI. The message is due at the next frame that
    /// `process` gets.
    void (*midi)(void *engine, midi_message message);

    /// Any thread; NULL if no setting rings. How long these controls can take to fall by 90 dB
    /// once the input has ended, beyond the latency: 0 if they don't ring, or INFINITY.
    double (*tail_seconds)(const float *controls);
} plugin_engine;

struct plugin_class {
    const char *label; ///< "resynth_mono"
    const char *name;
    const char *comment;
    unsigned long ladspa_id;
    plugin_category category;
    uint32_t channels;
    const port_info *extra_audio; ///< Audio ports that follow the main ones
    uint32_t extra_audio_count;
    const port_info *controls; ///< Inputs and outputs; a released table only grows at its end
    uint32_t control_count;
    const plugin_engine *engine;
    const plugin_state *state; ///< NULL if the ports hold all of it
};

typedef struct {
    const port_info *info;
    uint32_t slot; ///< Its index in plugin_block's `in` or `out`, or in the control table
} plugin_port;

/// A plugin's ports in LV2's order: main inputs, main outputs, extra audio, the two event ports,
/// controls. LADSPA's order is the same without the event ports.
typedef struct {
    plugin_port at[PLUGIN_MAX_PORTS];
    uint32_t count;
    uint32_t audio_inputs, audio_outputs;
} plugin_ports;

/// Whether this variant has the row of its control table as a port.
bool plugin_has_control(const plugin_class *plugin, uint32_t slot);

plugin_ports plugin_list_ports(const plugin_class *plugin);

/// The index of the port with this symbol, or -1.
int plugin_find_port(const plugin_ports *ports, const char *symbol);

/// Every plugin, then NULL. The bundle defines it.
extern const plugin_class *const plugin_bundle[];

#endif
