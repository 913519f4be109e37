#include "tools/flac/labels.h"

#include "common/util.h"

#include <stdio.h>

static const char *const tag_names[SF_STR_LAST + 1] = {
    [SF_STR_TITLE] = "TITLE",
    [SF_STR_COPYRIGHT] = "COPYRIGHT",
    [SF_STR_SOFTWARE] = "SOFTWARE",
    [SF_STR_ARTIST] = "ARTIST",
    [SF_STR_COMMENT] = "COMMENT",
    [SF_STR_DATE] = "DATE",
    [SF_STR_ALBUM] = "ALBUM",
    [SF_STR_LICENSE] = "LICENSE",
    [SF_STR_TRACKNUMBER] = "TRACKNUMBER",
    [SF_STR_GENRE] = "GENRE",
};

static const uint32_t mask_bits[SF_CHANNEL_MAP_MAX] = {
    [SF_CHANNEL_MAP_LEFT] = 0x1,
    [SF_CHANNEL_MAP_FRONT_LEFT] = 0x1,
    [SF_CHANNEL_MAP_RIGHT] = 0x2,
    [SF_CHANNEL_MAP_FRONT_RIGHT] = 0x2,
    [SF_CHANNEL_MAP_MONO] = 0x4,
    [SF_CHANNEL_MAP_CENTER] = 0x4,
    [SF_CHANNEL_MAP_FRONT_CENTER] = 0x4,
    [SF_CHANNEL_MAP_LFE] = 0x8,
    [SF_CHANNEL_MAP_REAR_LEFT] = 0x10,
    [SF_CHANNEL_MAP_REAR_RIGHT] = 0x20,
    [SF_CHANNEL_MAP_FRONT_LEFT_OF_CENTER] = 0x40,
    [SF_CHANNEL_MAP_FRONT_RIGHT_OF_CENTER] = 0x80,
    [SF_CHANNEL_MAP_REAR_CENTER] = 0x100,
    [SF_CHANNEL_MAP_SIDE_LEFT] = 0x200,
    [SF_CHANNEL_MAP_SIDE_RIGHT] = 0x400,
    [SF_CHANNEL_MAP_TOP_CENTER] = 0x800,
    [SF_CHANNEL_MAP_TOP_FRONT_LEFT] = 0x1000,
    [SF_CHANNEL_MAP_TOP_FRONT_CENTER] = 0x2000,
    [SF_CHANNEL_MAP_TOP_FRONT_RIGHT] = 0x4000,
    [SF_CHANNEL_MAP_TOP_REAR_LEFT] = 0x8000,
    [SF_CHANNEL_MAP_TOP_REAR_CENTER] = 0x10000,
    [SF_CHANNEL_MAP_TOP_REAR_RIGHT] = 0x20000,
};

/// Vorbis and Opus have one order for each count, with the centre second and the LFE last.
static const uint32_t ogg_speakers[FLAC_MAX_CHANNELS + 1][FLAC_MAX_CHANNELS] = {
    [3] = {0x1, 0x4, 0x2},
    [4] = {0x1, 0x2, 0x10, 0x20},
    [5] = {0x1, 0x4, 0x2, 0x10, 0x20},
    [6] = {0x1, 0x4, 0x2, 0x10, 0x20, 0x8},
    [7] = {0x1, 0x4, 0x2, 0x200, 0x400, 0x100, 0x8},
    [8] = {0x1, 0x4, 0x2, 0x200, 0x400, 0x10, 0x20, 0x8},
};

void labels_copy_tags(const audio_input *input, flac_metadata *metadata)
{
    for (int kind = SF_STR_FIRST; kind <= SF_STR_LAST; kind++) {
        const char *value = tag_names[kind] ? sf_get_string(input->file, kind) : NULL;
        if (value && *value) {
            metadata_add_tag(metadata, tag_names[kind], value);
        }
    }
}

/// Each channel's bit in a mask, or 0 if it has no known speaker.
static void find_speakers(const audio_input *input, uint32_t speakers[FLAC_MAX_CHANNELS])
{
    const int channels = input->info.channels;
    int map[FLAC_MAX_CHANNELS] = {0};
    audio_input_channel_map(input, map);
    const bool is_ogg = (input->info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_OGG;
    for (int channel = 0; channel < channels; channel++) {
        speakers[channel] = is_ogg ? ogg_speakers[channels][channel]
                                   : mask_bits[CLAMP(map[channel], 0, SF_CHANNEL_MAP_MAX - 1)];
    }
}

bool labels_place_channels(const audio_input *input, flac_metadata *metadata,
                           int places[FLAC_MAX_CHANNELS])
{
    uint32_t speakers[FLAC_MAX_CHANNELS] = {0};
    find_speakers(input, speakers);
    const int channels = input->info.channels;
    uint32_t mask = 0;
    for (int channel = 0; channel < channels; channel++) {
        speakers[channel] &= ~mask; // a speaker has only one channel
        mask |= speakers[channel];
    }
    if (mask == 0) { // the file says nothing, or libsndfile doesn't know its layout
        return false;
    }
    const uint32_t plain_mask = channels == 1 ? 0x4 : 0x3;
    if (channels > 2 || mask != plain_mask) {
        char text[16];
        snprintf(text, sizeof text, "0x%04X", mask);
        metadata_add_tag(metadata, "WAVEFORMATEXTENSIBLE_CHANNEL_MASK", text);
    }
    bool moves = false;
    int next_unplaced = __builtin_popcount(mask); // channels without a speaker come last
    for (int channel = 0; channel < channels; channel++) {
        places[channel] = speakers[channel] == 0
                              ? next_unplaced++
                              : __builtin_popcount(mask & (speakers[channel] - 1));
        moves |= places[channel] != channel;
    }
    return moves;
}
