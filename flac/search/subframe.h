// What the search decides about one channel of one frame (RFC 9639, section 9.2). With the audio
// it fixes every bit.
#ifndef WARPFX_FLAC_SEARCH_SUBFRAME_H
#define WARPFX_FLAC_SEARCH_SUBFRAME_H

#include "common/dsp/fast_log.h"
#include "common/dsp/fast_log_f64.h"
#include "gpu/dialect.h"

enum {
    FLAC_MAX_CHANNELS = 8,
    FLAC_MIN_BLOCK = 16,
    FLAC_SUBSET_BLOCK = 4608, ///< The streamable subset's limit up to 48 kHz
    FLAC_SUBSET_ORDER = 12,   ///< Likewise
    FLAC_DEVICE_ORDER = 24,   ///< With that block, it fills the 32 kB that any GPU has for a group
    FLAC_FORMAT_ORDER = 32,
#ifdef GPU_DEVICE_CODE
    FLAC_MAX_BLOCK = FLAC_SUBSET_BLOCK,
    FLAC_MAX_ORDER = FLAC_DEVICE_ORDER,
#else
    FLAC_MAX_BLOCK = 16384, ///< The streamable subset's limit above 48 kHz
    FLAC_MAX_ORDER = FLAC_FORMAT_ORDER,
#endif
    FLAC_SUBFRAME_HEADER_BITS = 8,
    FLAC_MAX_FIXED_ORDER = 4,
    FLAC_MAX_PRECISION = 15,
    FLAC_MAX_SHIFT = 15,
    FLAC_MAX_PARTITION_ORDER = 6, ///< In the search; the writer may go further
    FLAC_MAX_PARTITIONS = 1 << FLAC_MAX_PARTITION_ORDER,
    FLAC_MAX_SHORT_RICE = 14, ///< The largest Rice parameter of 4 bits
    FLAC_MAX_LONG_RICE = 30   ///< The largest of 5 bits
};

typedef enum {
    FLAC_CONSTANT,
    FLAC_VERBATIM,
    FLAC_FIXED,
    FLAC_LPC
} flac_subframe_type;

/// A subframe codes one of these, or the channel with a lower number.
enum {
    FLAC_SIGNAL_MID = FLAC_MAX_CHANNELS,
    FLAC_SIGNAL_SIDE
};

typedef enum {
    FLAC_INDEPENDENT,
    FLAC_LEFT_SIDE,
    FLAC_SIDE_RIGHT,
    FLAC_MID_SIDE,
    FLAC_STEREO_MODES
} flac_stereo_mode;

typedef struct {
    int32_t size_bits;   ///< An estimate, until the writer has counted them
    int16_t length;      ///< In samples
    uint8_t stereo_mode; ///< Of its frame
    uint8_t signal;
    uint8_t wasted_bits;
    uint8_t sample_bits; ///< Without the wasted ones; up to 33
    uint8_t type;
    uint8_t order; ///< 0 unless the type has a predictor
    uint8_t precision;
    uint8_t shift;
    uint8_t partition_order;
    uint8_t parameter_bits;                  ///< Of each Rice parameter; 0 until it is packed
    int16_t coefficients[FLAC_FORMAT_ORDER]; ///< A fixed predictor's too; the latest sample's first
    uint8_t rice[FLAC_MAX_PARTITIONS];
} flac_subframe;

/// libFLAC keeps to the short parameters up to 16 bits, as the streamable subset once had to.
GPU_INLINE int32_t flac_largest_rice(int32_t bits)
{
    return bits > 16 ? FLAC_MAX_LONG_RICE : FLAC_MAX_SHORT_RICE;
}

/// A fitting Rice parameter leaves a mean quotient within a factor of 3 of 1.
GPU_INLINE int32_t flac_parameter_misfits(int32_t parameter, uint32_t quotients, uint32_t count)
{
    return (parameter != 0 && quotients < count / 3) || quotients > count * 3;
}

/// The signal that a frame codes in the place of `channel`.
GPU_INLINE int32_t flac_coded_signal(int32_t stereo_mode, int32_t channel)
{
    if (stereo_mode == FLAC_MID_SIDE) {
        return FLAC_SIGNAL_MID + channel;
    }
    const int32_t side_channel = stereo_mode == FLAC_LEFT_SIDE ? 1 : 0;
    return stereo_mode != FLAC_INDEPENDENT && channel == side_channel ? FLAC_SIGNAL_SIDE : channel;
}

/// (left + right) >> 1, without the overflow.
GPU_INLINE int32_t flac_mid(int32_t left, int32_t right)
{
    return (left & right) + ((left ^ right) >> 1);
}

/// The channels that a signal comes from; both are the same unless it is mid or side.
GPU_INLINE int32_t flac_source_channel(int32_t signal, int32_t which)
{
    return signal < FLAC_SIGNAL_MID ? signal : which;
}

/// A signal's sample from those of its two sources.
GPU_INLINE int64_t flac_derive(int32_t signal, int32_t a, int32_t b)
{
    return signal == FLAC_SIGNAL_SIDE ? (int64_t)a - b : flac_mid(a, b);
}

/// All that precedes the Rice partitions of a fixed or LPC subframe, or the samples of another.
GPU_INLINE int32_t flac_subframe_head_bits(const GPU_LOCAL flac_subframe *subframe)
{
    const int32_t header_bits = FLAC_SUBFRAME_HEADER_BITS + subframe->wasted_bits;
    if (subframe->type < FLAC_FIXED) {
        return header_bits;
    }
    const int32_t lpc_bits =
        subframe->type == FLAC_LPC ? 4 + 5 + subframe->order * subframe->precision : 0;
    return header_bits + subframe->order * subframe->sample_bits + lpc_bits + 2 + 4;
}

GPU_INLINE int32_t flac_verbatim_bits(const GPU_LOCAL flac_subframe *subframe)
{
    return FLAC_SUBFRAME_HEADER_BITS + subframe->wasted_bits +
           subframe->length * subframe->sample_bits;
}

GPU_INLINE void flac_make_verbatim(GPU_LOCAL flac_subframe *subframe)
{
    subframe->type = FLAC_VERBATIM;
    subframe->order = 0;
    subframe->size_bits = flac_verbatim_bits(subframe);
}

/// A residual is x - floor(prediction) = round(x - prediction + this), with no tie to break.
GPU_INLINE float flac_floor_bias(const GPU_LOCAL flac_subframe *predictor)
{
    return 0.5F - fast_power_of_two(-predictor->shift - 1);
}

/// Minus the weight of the sample that lies `tap` + 1 back.
GPU_INLINE float flac_tap(const GPU_LOCAL flac_subframe *predictor, int32_t tap)
{
    return tap < predictor->order
               ? (float)-predictor->coefficients[tap] * fast_power_of_two(-predictor->shift)
               : 0.0F;
}

#endif
