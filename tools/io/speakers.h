// Which speaker each channel is for. A set of speakers is a WAVE channel mask, and WAV and FLAC
// hold the channels in the order of its bits. AIFF and CAF may state any order, as Core Audio does.
#ifndef WARPFX_TOOLS_IO_SPEAKERS_H
#define WARPFX_TOOLS_IO_SPEAKERS_H

#include "tools/io/byte_list.h"

enum {
    SPEAKER_COUNT = 18
};

typedef struct {
    int channels; ///< 0 if the file states no order
    uint32_t speakers;
    uint8_t places[SPEAKER_COUNT]; ///< Each channel's place in the mask's order
    bool moves;                    ///< Some channel's place is not its own
} channel_order;

/// What a FLAC file with this many channels means if it names no speakers.
uint32_t speakers_of_flac(int channels);

/// The only layout that Vorbis and Opus have for this many channels, or 0.
uint32_t speakers_of_ogg(int channels);

/// The right speaker that mirrors a left one, or 0.
uint32_t speakers_right_of(uint32_t speaker);

/// False for no speakers, and for plain mono and stereo.
bool speakers_are_unusual(uint32_t speakers, int channels);

/// Reads a Core Audio channel layout, which zeros follow. False if no mask expresses it.
bool speakers_read_layout(channel_order *order, const uint8_t *layout, size_t bytes);

/// Appends one, if the speakers are unusual.
void speakers_write_layout(byte_list *to, uint32_t speakers, int channels);

#endif
