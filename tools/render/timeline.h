// A plugin's controls over time. Presets, a morph, --set and --automate all become breakpoints.
#ifndef WARPFX_TOOLS_RENDER_TIMELINE_H
#define WARPFX_TOOLS_RENDER_TIMELINE_H

#include "tools/render/preset.h"
#include "tools/render/request.h"

typedef struct {
    double seconds;
    float value;
} breakpoint;

typedef struct {
    breakpoint *points; ///< In order of time
    size_t count;       ///< At least 1 for an input control
    size_t reached;     ///< The last point that is not in the future, or the first
} control_curve;

typedef struct {
    const plugin_class *plugin;
    control_curve curves[PLUGIN_MAX_CONTROLS];
    bool moves;
    preset_values preset; ///< What --preset gave
} control_timeline;

/// Fills a zeroed timeline, or reports what is wrong. `length_seconds` is NaN if it is unknown.
/// Unless `flac_bits` is 0, it is the default depth of FLAC Size.
bool timeline_init(control_timeline *timeline, const plugin_class *plugin,
                   const effect_request *effect, double length_seconds, int flac_bits);

/// Keeps a control at one value.
void timeline_hold(control_timeline *timeline, const char *symbol, float value);

/// A control's highest value at any time.
float timeline_highest(const control_timeline *timeline, uint32_t control);

/// Sets the input controls for the audio that enters at a time, never earlier than the last.
void timeline_read(control_timeline *timeline, double seconds, double latency_seconds,
                   float *controls);

void timeline_release(control_timeline *timeline);

#endif
