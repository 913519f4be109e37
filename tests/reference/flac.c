#include "tests/reference/flac.h"

#include "common/util.h"

#include <stdlib.h>

static const int16_t FIXED[FLAC_MAX_FIXED_ORDER + 1][FLAC_MAX_FIXED_ORDER] = {
    {0}, {1}, {2, -1}, {3, -3, 1}, {4, -6, 4, -1}};

typedef struct {
    uint8_t *bytes;
    size_t bits;
    bool illegal;
} bit_sink;

static void put(bit_sink *sink, int64_t value, int bits)
{
    for (int bit = bits - 1; bit >= 0; bit--, sink->bits++) {
        sink->bytes[sink->bits / 8] |= (uint8_t)((value >> bit & 1) << (7 - sink->bits % 8));
    }
}

static void put_signed(bit_sink *sink, int64_t value, int bits)
{
    sink->illegal |= bits < 1 || (value < 0 ? ~value : value) >> (bits - 1) != 0;
    put(sink, value, bits);
}

static int64_t residual(const int64_t *x, const int16_t *coefficients, int order, int shift)
{
    int64_t prediction = 0;
    for (int k = 0; k < order; k++) {
        prediction += coefficients[k] * x[-1 - k];
    }
    return *x - (prediction >> shift);
}

static int64_t zigzag_of(int64_t value)
{
    return value < 0 ? -2 * value - 1 : 2 * value;
}

static void put_residual(bit_sink *sink, const int64_t *x, const flac_subframe *subframe,
                         const uint8_t *rice)
{
    const bool fixed = subframe->type == FLAC_FIXED;
    const int length = subframe->length >> subframe->partition_order;
    sink->illegal |= length << subframe->partition_order != subframe->length ||
                     length <= subframe->order || subframe->shift > FLAC_MAX_SHIFT;
    put(sink, subframe->parameter_bits == 5, 2);
    put(sink, subframe->partition_order, 4);
    for (int i = subframe->order; i < subframe->length && !sink->illegal; i++) {
        const int parameter = rice[i / length];
        if (i == subframe->order || i % length == 0) {
            sink->illegal |= parameter >= (1 << subframe->parameter_bits) - 1; // the escape code
            put(sink, parameter, subframe->parameter_bits);
        }
        const int64_t value =
            fixed ? residual(x + i, FIXED[subframe->order], subframe->order, 0)
                  : residual(x + i, subframe->coefficients, subframe->order, subframe->shift);
        sink->illegal |=
            llabs(value) > INT32_MAX || zigzag_of(value) >> parameter > subframe->size_bits;
        sink->bits += sink->illegal ? 0 : (size_t)(zigzag_of(value) >> parameter);
        put(sink, 1, 1);
        put(sink, zigzag_of(value), parameter);
    }
}

static void put_subframe(bit_sink *sink, int64_t *x, int bits, const flac_subframe *subframe,
                         const uint8_t *rice)
{
    const int codes[] = {0, 1, 8 + subframe->order, 31 + subframe->order};
    put(sink, codes[subframe->type], 7);
    put(sink, subframe->wasted_bits > 0, 1);
    put(sink, 1, subframe->wasted_bits);
    for (int i = 0; i < subframe->length; i++) {
        sink->illegal |= x[i] % ((int64_t)1 << subframe->wasted_bits) != 0;
        x[i] >>= subframe->wasted_bits;
        sink->illegal |= subframe->type == FLAC_CONSTANT && x[i] != x[0];
    }
    const int plain[] = {1, subframe->length, subframe->order, subframe->order};
    for (int i = 0; i < plain[subframe->type]; i++) {
        put_signed(sink, x[i], bits - subframe->wasted_bits);
    }
    if (subframe->type == FLAC_LPC) {
        sink->illegal |= subframe->order < 1 || subframe->precision > FLAC_MAX_PRECISION;
        put(sink, subframe->precision - 1, 4);
        put(sink, subframe->shift, 5);
        for (int k = 0; k < subframe->order; k++) {
            put_signed(sink, subframe->coefficients[k], subframe->precision);
        }
    }
    if (subframe->type >= FLAC_FIXED) {
        put_residual(sink, x, subframe, rice);
    }
}

static bool is_side(int stereo_mode, int channel)
{
    return stereo_mode != FLAC_INDEPENDENT && channel == (stereo_mode == FLAC_SIDE_RIGHT ? 0 : 1);
}

static int64_t decorrelate(const int32_t *step, int stereo_mode, int channel)
{
    if (is_side(stereo_mode, channel)) {
        return (int64_t)step[0] - step[1];
    }
    return stereo_mode == FLAC_MID_SIDE ? ((int64_t)step[0] + step[1]) >> 1 : step[channel];
}

size_t reference_flac_frame(const flac_stream *stream, const flac_frame *frame,
                            const flac_rice_parameters rice[], const int32_t *samples, uint8_t *to)
{
    bit_sink sink = {to, 8 * flac_write_frame_header(stream, frame, to)};
    const int stereo_mode = frame->subframes->stereo_mode;
    for (int channel = 0; channel < stream->format.channels; channel++) {
        int64_t x[FLAC_MAX_BLOCK] = {0};
        for (int i = 0; i < frame->subframes->length; i++) {
            x[i] = decorrelate(samples + i * stream->format.channels, stereo_mode, channel);
        }
        put_subframe(&sink, x, stream->format.bits + is_side(stereo_mode, channel),
                     &frame->subframes[channel], rice[channel]);
    }
    sink.bits = round_up(sink.bits, 8);
    int64_t crc = 0;
    for (size_t bit = 0; bit < sink.bits; bit++) {
        const int64_t incoming = to[bit / 8] >> (7 - bit % 8) & 1;
        crc = (crc << 1 ^ ((crc >> 15 ^ incoming) != 0 ? 0x8005 : 0)) & 0xFFFF;
    }
    put(&sink, crc, 16);
    return sink.illegal ? 0 : sink.bits / 8;
}

static int64_t least_partition_bits(const int64_t *zigzag, int count)
{
    int64_t least = INT64_MAX;
    for (int parameter = 0; parameter <= FLAC_MAX_LONG_RICE; parameter++) {
        int64_t bits = 4;
        for (int i = 0; i < count; i++) {
            bits += (zigzag[i] >> parameter) + 1 + parameter;
        }
        least = MIN(least, bits);
    }
    return least;
}

static int64_t least_residual_bits(const int64_t *x, int length, const int16_t *coefficients,
                                   int order, int shift)
{
    int64_t zigzag[FLAC_MAX_BLOCK] = {0};
    for (int i = order; i < length; i++) {
        zigzag[i] = zigzag_of(residual(x + i, coefficients, order, shift));
    }
    int64_t least = INT64_MAX;
    for (int partitions = 1; partitions <= 32 && length % partitions == 0; partitions *= 2) {
        int64_t bits = 6;
        for (int i = 0; i < partitions; i++) {
            const int first = MAX(i * length / partitions, order);
            bits += least_partition_bits(zigzag + first, (i + 1) * length / partitions - first);
        }
        least = MIN(least, bits);
    }
    return least;
}

/// Solves the normal equations by Gauss and Jordan.
static void find_predictor(const int64_t *x, int length, int order, double *predictor)
{
    double windowed[FLAC_MAX_BLOCK];
    double lags[FLAC_MAX_ORDER + 1] = {0};
    for (int i = 0; i < length; i++) {
        const double depth = MIN(4.0 * MIN(i, length - 1 - i) / length, 1);
        windowed[i] = (double)x[i] * (0.5 - 0.5 * cos(M_PI * depth));
        for (int lag = 0; lag <= MIN(order, i); lag++) {
            lags[lag] += windowed[i] * windowed[i - lag];
        }
    }
    double rows[FLAC_MAX_ORDER][FLAC_MAX_ORDER + 1];
    for (int i = 0; i < order; i++) {
        for (int j = 0; j <= order; j++) {
            rows[i][j] = lags[j < order ? abs(i - j) : i + 1];
        }
    }
    for (int pivot = 0; pivot < order; pivot++) {
        for (int i = 0; i < order; i++) {
            const double factor = i == pivot ? 0 : rows[i][pivot] / rows[pivot][pivot];
            for (int j = 0; j <= order; j++) {
                rows[i][j] -= factor * rows[pivot][j];
            }
        }
    }
    for (int i = 0; i < order; i++) {
        predictor[i] = rows[i][order] / rows[i][i];
    }
}

int64_t reference_flac_search(const int32_t *samples, int32_t length, int32_t bits,
                              int32_t lpc_order)
{
    int64_t x[FLAC_MAX_BLOCK] = {0};
    for (int i = 0; i < length; i++) {
        x[i] = samples[i];
    }
    double predictor[FLAC_MAX_ORDER] = {0};
    find_predictor(x, length, lpc_order, predictor);
    double largest = 0;
    for (int k = 0; k < lpc_order; k++) {
        largest = MAX(largest, fabs(predictor[k]));
    }
    const int precision = bits > 16 ? 15 : 12;
    const int shift = MIN(precision - 2 - ilogb(largest), FLAC_MAX_SHIFT);
    int16_t coefficients[FLAC_MAX_ORDER] = {0};
    double owed = 0;
    for (int k = 0; k < lpc_order; k++) {
        owed += ldexp(predictor[k], shift);
        coefficients[k] = (int16_t)lround(owed);
        owed -= coefficients[k];
    }
    int64_t least = 9 + lpc_order * (bits + precision) +
                    least_residual_bits(x, length, coefficients, lpc_order, shift);
    for (int order = 0; order <= FLAC_MAX_FIXED_ORDER; order++) {
        const int64_t fixed = order * bits + least_residual_bits(x, length, FIXED[order], order, 0);
        least = MIN(least, fixed);
    }
    return 8 + least;
}
