#include "flac/stream.h"

enum {
    SUBSET_RATE = 48000 // above this, the streamable subset allows any order
};

// clang-format off
/// Levels 0 to 8 are libFLAC's.
static const flac_level levels[FLAC_MAX_LEVEL + 1] = {
    // span, stereo, order, partitions, window parts, fits precision, reweightings, roundings, splits
    {1152, FLAC_STEREO_NEVER,   0, 3, 0},
    {1152, FLAC_STEREO_GUESS,   0, 3, 0},
    {1152, FLAC_STEREO_SEARCH,  0, 3, 0},
    {4096, FLAC_STEREO_NEVER,   6, 4, 1},
    {4096, FLAC_STEREO_GUESS,   8, 4, 1},
    {4096, FLAC_STEREO_SEARCH,  8, 5, 1},
    {4096, FLAC_STEREO_SEARCH,  8, 6, 2},
    {4096, FLAC_STEREO_SEARCH, 12, 6, 2},
    {4096, FLAC_STEREO_SEARCH, 12, 6, 3, 1},
    {4608, FLAC_STEREO_SEARCH, 12, 6, 1, 1, 3, 16, 3},
};
// clang-format on

flac_stream flac_stream_at_level(flac_format format, int32_t level)
{
    flac_stream stream = {format, levels[level]};
    if (format.channels != 2) {
        stream.level.stereo_effort = FLAC_STEREO_NEVER;
    }
    if (level == FLAC_MAX_LEVEL && format.rate > SUBSET_RATE) {
        stream.level.max_order = FLAC_MAX_ORDER;
        stream.level.splits--; // the shortest blocks then last as long as at the usual rates
    }
    return stream;
}

bool flac_next_frame(const flac_stream *stream, const flac_plan *plan, flac_frame *frame)
{
    const int32_t done =
        frame->subframes ? (int32_t)(frame->position - plan->position) + frame->subframes->length
                         : 0;
    if (done < plan->length) {
        const int32_t place = done / flac_place_length(&stream->level);
        *frame =
            (flac_frame){plan->subframes + place * stream->format.channels,
                         plan->pcm + flac_pcm_bytes(&stream->format, done), plan->position + done};
    }
    return done < plan->length;
}
