#include "tools/flac/labels.h"

#include "tools/flac/utf8.h"

#include <sndfile.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MASK_NAME "WAVEFORMATEXTENSIBLE_CHANNEL_MASK"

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

void labels_add_tag(flac_metadata *metadata, int kind, const char *text)
{
    if (tag_names[kind] && text && *text) {
        char *utf8 = text_as_utf8(text);
        flac_metadata_add_tag(metadata, tag_names[kind], utf8);
        free(utf8);
    }
}

const char *labels_find_tag(const flac_metadata *metadata, int kind)
{
    const char *text = tag_names[kind] ? flac_metadata_find_tag(metadata, tag_names[kind]) : NULL;
    // The Vorbis specification's name for a comment, which ffmpeg writes
    return !text && kind == SF_STR_COMMENT ? flac_metadata_find_tag(metadata, "DESCRIPTION") : text;
}

bool labels_need_mask(uint32_t mask, int channels)
{
    const uint32_t plain_mask = channels == 1 ? 0x4 : 0x3;
    return mask != 0 && (channels > 2 || mask != plain_mask);
}

void labels_name_speakers(flac_metadata *metadata, uint32_t mask, int channels)
{
    if (labels_need_mask(mask, channels)) {
        char text[16];
        snprintf(text, sizeof text, "0x%04X", mask);
        flac_metadata_add_tag(metadata, MASK_NAME, text);
    }
}

void labels_copy_speakers(flac_metadata *metadata, const flac_metadata *from)
{
    const char *text = flac_metadata_find_tag(from, MASK_NAME);
    if (text) {
        flac_metadata_add_tag(metadata, MASK_NAME, text);
    }
}

uint32_t labels_find_speakers(const flac_metadata *metadata, int channels)
{
    // RFC 9639, section 9.1.3. Its "back/surround" pair is at the sides, as in flac and ffmpeg.
    static const uint32_t usual[FLAC_MAX_CHANNELS + 1] = {
        [3] = 0x7, [4] = 0x33, [5] = 0x607, [6] = 0x60F, [7] = 0x70F, [8] = 0x63F};
    const char *text = flac_metadata_find_tag(metadata, MASK_NAME);
    const uint32_t mask = text ? (uint32_t)strtoul(text, NULL, 16) : usual[channels];
    return mask;
}

void labels_pass_on(flac_metadata *metadata, const flac_metadata *from)
{
    static const char *const outdated[] = {"REPLAYGAIN_", "R128_", MASK_NAME, "SOFTWARE=", NULL};
    for (size_t i = 0; i < from->tags.count; i++) {
        const char *const *prefix = outdated;
        while (*prefix && strncasecmp(from->tags.at[i].data, *prefix, strlen(*prefix)) != 0) {
            prefix++;
        }
        if (!*prefix) {
            flac_metadata_add_all(metadata, &(flac_metadata){.tags = {from->tags.at + i, 1}});
        }
    }
    for (size_t i = 0; i < from->blocks.count; i++) {
        const flac_item *block = &from->blocks.at[i];
        if (block->type == FLAC_BLOCK_PICTURE || block->type == FLAC_BLOCK_CUESHEET) {
            flac_metadata_add_block(metadata, block->type, block->data, block->bytes);
        }
    }
}
