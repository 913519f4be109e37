// What FLAC's metadata says about the audio, in the terms of the other formats: libsndfile's kinds
// of tag, and where the channels stand.
#ifndef WARPFX_TOOLS_FLAC_LABELS_H
#define WARPFX_TOOLS_FLAC_LABELS_H

#include "flac/format.h"
#include "flac/metadata.h"

/// Does nothing for an empty or NULL `text`, or a kind that has no name in FLAC.
void labels_add_tag(flac_metadata *metadata, int kind, const char *text);

/// NULL if there is none.
const char *labels_find_tag(const flac_metadata *metadata, int kind);

/// False for a WAVE channel mask that is 0, or that of plain mono or stereo.
bool labels_need_mask(uint32_t mask, int channels);

/// Adds the mask if it is needed.
void labels_name_speakers(flac_metadata *metadata, uint32_t mask, int channels);

/// Adds the mask just as `from` states it. There, 0 says that the channels are for no speakers.
void labels_copy_speakers(flac_metadata *metadata, const flac_metadata *from);

/// The stated mask, or else the one that FLAC gives to three or more channels, or else 0.
uint32_t labels_find_speakers(const flac_metadata *metadata, int channels);

/// Copies what still holds once the sound has been changed: the pictures, the cue sheet, and the
/// tags but for its loudness, its speakers and the program that made it.
void labels_pass_on(flac_metadata *metadata, const flac_metadata *from);

#endif
