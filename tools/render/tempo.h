// --tempo: Resynth divides all frequencies by the tempo, and resampling multiplies them again.
//
//   -> resampler, if slower -> Resynth -> restorers -> resampler, if faster ->
//
// In this order no treble passes half the sample rate. Resynth is told the rate of what it gets, so
// it hears the file's own pitches and times, and its controls mean what they always do.
#ifndef WARPFX_TOOLS_RENDER_TEMPO_H
#define WARPFX_TOOLS_RENDER_TEMPO_H

#include "common/plugin/instance.h"
#include "tools/render/attacks.h"
#include "tools/render/envelope.h"
#include "tools/render/magnitudes.h"
#include "tools/render/resampler.h"
#include "tools/render/timeline.h"

/// All zeros leaves the tempo as it is.
typedef struct {
    double factor;
    double oversampling; ///< Of the plugin
    render_resampler before, after;
    magnitude_restorer *magnitudes;      ///< NULL unless Resynth only transposes, and not far down
    envelope_restorer *envelope;         ///< NULL unless Resynth only transposes
    attack_restorer *attacks;            ///< NULL unless it only transposes, and far up
    block_fifo *to_plugin, *from_plugin; ///< NULL where no resampler is needed
} tempo_change;

/// A Resynth at its defaults, for a chain whose last plugin can't change the tempo.
extern const effect_request tempo_effect;

/// Whether the plugin is Resynth, and none of its input passes around the oscillators.
bool tempo_suits(const control_timeline *timeline);

/// Takes the channels into the plugin and out of it. Reports what is wrong; release it either way.
bool tempo_init(tempo_change *self, double factor, const signal_source *source,
                const uint32_t channels[2]);
void tempo_release(tempo_change *self);

/// Before the instance first runs.
void tempo_tell(const tempo_change *self, plugin_instance *instance);

/// Once the plugin has run. `spec` has all but the ratio.
void tempo_add_restorers(tempo_change *self, const control_timeline *timeline, restorer_spec spec);

/// What the restorers add to the plugin's latency.
uint32_t tempo_delay_frames(const tempo_change *self);

/// Takes a block of the plugin's input, and mends as many frames of its output in place.
void tempo_restore(tempo_change *self, const signal_block *input, const signal_block *output);

/// Takes the FIFOs around the plugin, and leaves those that the plugin is to use.
void tempo_start(tempo_change *self, block_fifo **in, block_fifo **out);
void tempo_join(tempo_change *self);

#endif
