// A place in the audio as users write it: a number of samples, or MM:SS with any fraction.
#ifndef WARPFX_TOOLS_FLAC_POSITION_H
#define WARPFX_TOOLS_FLAC_POSITION_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool is_given;
    int sign; ///< 1 or -1 if one was written
    int64_t samples;
    double seconds;
} flac_position;

/// Whether all of `text` is digits, of a number below 10^15. These three report nothing.
bool flac_parse_count(const char *text, int64_t *count);

/// Digits with a point or a comma among them, if any.
bool flac_parse_seconds(const char *text, double *seconds);

bool flac_position_parse(flac_position *position, const char *text);

/// Without its sign.
int64_t flac_position_samples(const flac_position *position, int rate);

#endif
