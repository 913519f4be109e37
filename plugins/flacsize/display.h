// What the window of FLAC Size shows, besides the output ports.
#ifndef WARPFX_PLUGINS_FLACSIZE_DISPLAY_H
#define WARPFX_PLUGINS_FLACSIZE_DISPLAY_H

enum {
    FLACSIZE_HISTORY_POINTS = 240,
    FLACSIZE_MAX_BITS = 24
};

typedef struct {
    /// The bit rate over the whole measurement, oldest first. Whenever the points run out, each
    /// pair becomes one, and `seconds_per_point` doubles.
    float history_kbps[FLACSIZE_HISTORY_POINTS];
    float history_count, seconds_per_point;

    float pcm_kbps; ///< The bit rate without compression, as a top for the graph

    /// The bits in use, from the most significant: 1 if a sample of about the last half second
    /// needed the bit, 0.5 if an earlier one did, else 0. Only the first `bits` mean anything.
    float bit_use[FLACSIZE_MAX_BITS];

    float running; ///< 1 while audio is being counted; 0 at Hold, or for a stopped transport
} flacsize_display_data;

#endif
