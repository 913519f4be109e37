// What a VST3 host saves of a plugin, as lines of text:
//
//     warpfx 1 BYTES             the format's version, and the length of what follows
//     program=octave_down        the ID of the factory preset last chosen, if any
//     pitch=-12                  each input control
//     state=VERSION NAME         if the plugin has state; its text fills the rest
//
// A control that is missing takes its default, and one that is unknown is passed over.
#ifndef WARPFX_INTERFACES_VST3_CHUNK_H
#define WARPFX_INTERFACES_VST3_CHUNK_H

#include "interfaces/vst3/plugin.h"

bool vst3_chunk_write(const vst3_plugin *self, struct v3_bstream **stream);

/// If the chunk is cut or is none of ours, nothing changes.
bool vst3_chunk_read(vst3_plugin *self, struct v3_bstream **stream);

#endif
