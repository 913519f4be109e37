// A frame's decoded subframes become its channels again, and then PCM. For *_simd.c files.
#ifndef WARPFX_FLAC_BITSTREAM_CHANNELS_H
#define WARPFX_FLAC_BITSTREAM_CHANNELS_H

#include "flac/bitstream/synthesis.h"
#include "flac/format.h"
#include "flac/pcm.h"

typedef struct {
    size_t offset; ///< Of its samples, among the reader's
    int32_t length;
    int32_t bits, wasted_bits; ///< The first without the second
    bool has_33_bits;          ///< Its samples are int64_t, and its residuals follow them
    bool is_predicted;
    flac_predictor predictor;
} coded_subframe;

/// Turns a pair of subframes into left and right, in place. The mode is a constant.
SIMD_INLINE void restore_pair(uint32_t *restrict a, uint32_t *restrict b,
                              const coded_subframe pair[2], int32_t stereo_mode)
{
    const int32_t length = pair[0].length;
    const int32_t a_wasted = pair[0].wasted_bits, b_wasted = pair[1].wasted_bits;
    for (int32_t i = 0; i < length; i++) {
        const uint32_t first = a[i] << a_wasted, second = b[i] << b_wasted;
        if (stereo_mode == FLAC_MID_SIDE) {
            b[i] = first - (uint32_t)((int32_t)second >> 1);
            a[i] = b[i] + second;
        } else {
            a[i] = stereo_mode == FLAC_SIDE_RIGHT ? first + second : first;
            b[i] = stereo_mode == FLAC_LEFT_SIDE ? first - second : second;
        }
    }
}

/// The same with a side of 33 bits, whose place the narrower channel takes from its start.
static void restore_wide_pair(void *const channels[2], const coded_subframe pair[2],
                              int32_t stereo_mode)
{
    const int32_t at_side = stereo_mode == FLAC_SIDE_RIGHT ? 0 : 1;
    for (int32_t i = 0; i < pair[0].length; i++) {
        uint64_t side = 0;
        memcpy(&side, (const uint64_t *)channels[at_side] + i, sizeof side);
        side <<= pair[at_side].wasted_bits;
        const uint32_t other = ((uint32_t *)channels[!at_side])[i] << pair[!at_side].wasted_bits;
        const uint32_t right = stereo_mode == FLAC_SIDE_RIGHT  ? other
                               : stereo_mode == FLAC_LEFT_SIDE ? other - (uint32_t)side
                                                               : other - (uint32_t)(side >> 1);
        memcpy((uint32_t *)channels[0] + i, &(uint32_t){right + (uint32_t)side}, sizeof right);
        memcpy((uint32_t *)channels[1] + i, &right, sizeof right);
    }
}

static void restore_channels(void *const channels[], const coded_subframe *subframes,
                             const flac_format *format, int32_t stereo_mode)
{
    if (stereo_mode == FLAC_INDEPENDENT) {
        for (int32_t channel = 0; channel < format->channels; channel++) {
            const int32_t wasted_bits = subframes[channel].wasted_bits;
            for (int32_t i = 0, end = wasted_bits > 0 ? subframes->length : 0; i < end; i++) {
                ((uint32_t *)channels[channel])[i] <<= wasted_bits;
            }
        }
    } else if (format->bits == 32) {
        restore_wide_pair(channels, subframes, stereo_mode);
    } else if (stereo_mode == FLAC_LEFT_SIDE) {
        restore_pair(channels[0], channels[1], subframes, FLAC_LEFT_SIDE);
    } else if (stereo_mode == FLAC_SIDE_RIGHT) {
        restore_pair(channels[0], channels[1], subframes, FLAC_SIDE_RIGHT);
    } else {
        restore_pair(channels[0], channels[1], subframes, FLAC_MID_SIDE);
    }
}

static bool fits_depth(void *const channels[], const flac_format *format, int32_t length)
{
    const uint32_t half_range = 1U << (format->bits - 1);
    uint32_t raised = 0;
    for (int32_t channel = 0; channel < format->channels; channel++) {
        for (int32_t i = 0; i < length; i++) {
            raised |= ((const uint32_t *)channels[channel])[i] + half_range;
        }
    }
    return raised >> 1 < half_range;
}

/// Writes whole words, whose rest the next sample or FLAC_PCM_SLACK takes.
static void interleave(uint8_t *restrict to, void *const channels[], const flac_format *format,
                       ptrdiff_t length)
{
    const int32_t bytes = flac_sample_bytes(format->bits), count = format->channels;
    const uint32_t *restrict left = channels[0], *restrict right = channels[count - 1];
    if (count == 2 && bytes == 2) {
        for (ptrdiff_t i = 0; i < length; i++) {
            flac_pcm_put(to + 4 * i, (int32_t)((left[i] & 0xFFFF) | right[i] << 16));
        }
    } else if (count <= 2) {
#pragma GCC unroll 4
        for (ptrdiff_t i = 0; i < length; i++, to += count * bytes) {
            flac_pcm_put(to, (int32_t)left[i]);
            flac_pcm_put(to + bytes, (int32_t)right[i]);
        }
    } else {
        for (ptrdiff_t i = 0; i < length; i++) {
            for (int32_t channel = 0; channel < count; channel++, to += bytes) {
                flac_pcm_put(to, ((const int32_t *)channels[channel])[i]);
            }
        }
    }
}

#endif
