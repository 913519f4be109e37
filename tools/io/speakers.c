#include "tools/io/speakers.h"

#include "common/util.h"

enum { // A layout's first number; any other is a tag with a count of channels in its low half
    HAS_DESCRIPTIONS = 0,
    HAS_MASK = 1 << 16,
    LAYOUT_BYTES = 12,
    DESCRIPTION_BYTES = 20
};

/// The speakers in the order of their bits: front, low frequencies, back, front inner, back centre.
static const char LETTERS[] = "LRCWlr<>c";

static const char *const tagged_layouts[] = {
    [100] = "C",      [101] = "LR",       [102] = "LR",     [108] = "LRlr",   [113] = "LRC",
    [114] = "CLR",    [115] = "LRCc",     [116] = "CLRc",   [117] = "LRClr",  [118] = "LRlrC",
    [119] = "LCRlr",  [120] = "CLRlr",    [121] = "LRCWlr", [122] = "LRlrCW", [123] = "LCRlrW",
    [124] = "CLRlrW", [126] = "LRCWlr<>", [131] = "LRc",    [132] = "LRlr",   [133] = "LRW",
};

uint32_t speakers_of_flac(int channels)
{
    // RFC 9639, section 9.1.3. Its "back/surround" pair is at the sides, as in flac and ffmpeg.
    static const uint32_t masks[] = {0, 0x4, 0x3, 0x7, 0x33, 0x607, 0x60F, 0x70F, 0x63F};
    return (size_t)channels < COUNT_OF(masks) ? masks[channels] : 0;
}

uint32_t speakers_of_ogg(int channels)
{
    return channels == 5 ? 0x37 : channels == 6 ? 0x3F : speakers_of_flac(channels);
}

uint32_t speakers_right_of(uint32_t speaker)
{
    const uint32_t level_lefts = 0x251, top_lefts = 0x9000; // A top centre lies between its two
    return (speaker & level_lefts) << 1 | (speaker & top_lefts) << 2;
}

bool speakers_are_unusual(uint32_t speakers, int channels)
{
    return speakers != 0 && (channels > 2 || speakers != speakers_of_flac(channels));
}

/// Lists each channel's bit, and returns their count.
static int list_speakers(const uint8_t *layout, size_t bytes, int bits[SPEAKER_COUNT])
{
    const uint64_t tag = number_at(layout, 4, true), mask = number_at(layout + 4, 4, true);
    const char *letters = tag >> 16 < COUNT_OF(tagged_layouts) ? tagged_layouts[tag >> 16] : NULL;
    int count = 0;
    for (int bit = 0; tag == HAS_MASK && bit < SPEAKER_COUNT; bit++) {
        bits[count] = bit;
        count += (int)(mask >> bit & 1);
    }
    for (size_t at = LAYOUT_BYTES; tag == HAS_DESCRIPTIONS && at < bytes && count < SPEAKER_COUNT;
         at += DESCRIPTION_BYTES) {
        bits[count++] = (int)number_at(layout + at + 1, 3, true) - 1; // Labels count from 1
    }
    for (; letters && letters[count]; count++) {
        bits[count] = (int)(strchr(LETTERS, letters[count]) - LETTERS);
    }
    return count;
}

bool speakers_read_layout(channel_order *order, const uint8_t *layout, size_t bytes)
{
    int bits[SPEAKER_COUNT];
    channel_order found = {list_speakers(layout, bytes, bits)};
    for (int c = 0; c < found.channels; c++) {
        if (bits[c] < 0 || bits[c] >= SPEAKER_COUNT || found.speakers >> bits[c] & 1) {
            return false;
        }
        found.speakers |= 1U << bits[c];
    }
    for (int c = 0; c < found.channels; c++) {
        found.places[c] = (uint8_t)__builtin_popcount(found.speakers & ((1U << bits[c]) - 1));
        found.moves |= found.places[c] != c;
    }
    *order = found;
    return found.channels > 0;
}

void speakers_write_layout(byte_list *to, uint32_t speakers, int channels)
{
    if (speakers_are_unusual(speakers, channels)) {
        byte_list_number(to, HAS_MASK, 4, true);
        byte_list_number(to, speakers, 4, true);
        byte_list_number(to, 0, 4, true);
    }
}
