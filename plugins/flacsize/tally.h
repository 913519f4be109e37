// The meter's sums: what the file holds so far, in whole bytes and samples. Real-time safe.
#ifndef WARPFX_PLUGINS_FLACSIZE_TALLY_H
#define WARPFX_PLUGINS_FLACSIZE_TALLY_H

#include "flac/stream.h"
#include "plugins/flacsize/display.h"

enum {
    FLACSIZE_RECENT_SPANS = 256 ///< More than the momentary rate covers at any sample rate
};

typedef struct {
    int64_t spans;      ///< The whole ones
    int64_t span_bytes; ///< Their frames' size
    int64_t bytes;      ///< With the short frame that would end the file now
    int64_t length;

    int64_t bytes_before[FLACSIZE_RECENT_SPANS]; ///< A ring: the size before each of the last spans
    int64_t bytes_after_point[FLACSIZE_HISTORY_POINTS];
    int32_t points;
    int32_t point_doublings; ///< A point covers 2^this spans
} flacsize_tally;

/// Adds a whole span whose frames take `bytes`, or replaces the short one that the last plan may
/// have left. Start from zeros.
void flacsize_tally_add(flacsize_tally *tally, const flac_stream *stream, const flac_plan *plan,
                        size_t bytes);

double flacsize_momentary_kbps(const flacsize_tally *tally, const flac_stream *stream);

/// Fills the display's history.
void flacsize_show_history(const flacsize_tally *tally, const flac_stream *stream,
                           flacsize_display_data *display);

#endif
