// What a file that libsndfile reads says about its audio: the tags, and where its channels stand.
#ifndef WARPFX_TOOLS_FLAC_LABELS_H
#define WARPFX_TOOLS_FLAC_LABELS_H

#include "tools/audio_input.h"
#include "tools/flac/metadata.h"

void labels_copy_tags(const audio_input *input, flac_metadata *metadata);

/// FLAC holds channels in the order of their bits in a WAVE channel mask. This adds the mask as a
/// tag where it is needed, and gives each channel's place in that order. True if any must move.
bool labels_place_channels(const audio_input *input, flac_metadata *metadata,
                           int places[FLAC_MAX_CHANNELS]);

#endif
