// The job's audio on the CPU, packed and unpacked. Both processors are little-endian.
#ifndef WARPFX_FLAC_PCM_H
#define WARPFX_FLAC_PCM_H

#include "common/util.h"
#include "flac/search/layout.h"

#include <stddef.h>
#include <string.h>

/// A span's samples.
typedef struct {
    _Alignas(CACHE_LINE_BYTES) int32_t at[FLAC_MAX_CHANNELS][FLAC_MAX_BLOCK];
} flac_channels;

/// The samples that make a signal.
typedef struct {
    int32_t signal;
    const int32_t *a, *b;
} flac_sources;

static inline flac_sources flac_sources_of(const flac_channels *channels, int32_t signal,
                                           int32_t start)
{
    return (flac_sources){signal, channels->at[flac_source_channel(signal, 0)] + start,
                          channels->at[flac_source_channel(signal, 1)] + start};
}

/// Writes a whole word, of which the next sample or FLAC_PCM_SLACK takes the rest.
static inline void flac_pcm_put(uint8_t *at, int32_t sample)
{
    memcpy(at, &sample, sizeof sample);
}

#endif
