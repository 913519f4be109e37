// A plugin's audio ports as VST3's buses. Every bus has the plugin's own number of channels: the
// main one, then the side-chain or the splitter's octaves.
#ifndef WARPFX_INTERFACES_VST3_BUSES_H
#define WARPFX_INTERFACES_VST3_BUSES_H

#include "interfaces/vst3/plugin.h"

static inline int32_t vst3_bus_count(const vst3_plugin *self, int32_t direction)
{
    const uint32_t ports =
        direction == V3_INPUT ? self->ports.audio_inputs : self->ports.audio_outputs;
    return (int32_t)(ports / self->plugin->channels);
}

static inline v3_speaker_arrangement vst3_bus_speakers(const vst3_plugin *self)
{
    return self->plugin->channels == 1 ? V3_SPEAKER_M : V3_SPEAKER_L | V3_SPEAKER_R;
}

#endif
