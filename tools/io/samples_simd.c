// Plain loops, which the compiler vectorises once it knows the width of a sample.
#include "tools/io/samples.h"

#include "common/simd/vector.h"
#include "common/util.h"
#include "gpu/dialect.h"

#include <math.h>

/// Calls a function whose last argument is a width of 1 to 4 bytes, with that as a constant.
#define AT_WIDTH(function, width, ...)                                                             \
    ((width) == 1   ? function(__VA_ARGS__, 1)                                                     \
     : (width) == 2 ? function(__VA_ARGS__, 2)                                                     \
     : (width) == 3 ? function(__VA_ARGS__, 3)                                                     \
                    : function(__VA_ARGS__, 4))

SIMD_INLINE void swap_at(uint8_t *samples, size_t count, size_t width)
{
    for (size_t i = 0; i < count; i++, samples += width) {
        for (size_t byte = 0; byte < width / 2; byte++) {
            const uint8_t first = samples[byte];
            samples[byte] = samples[width - 1 - byte];
            samples[width - 1 - byte] = first;
        }
    }
}

static void swap_bytes(uint8_t *samples, size_t count, int width)
{
    if (width == sizeof(double)) {
        swap_at(samples, count, sizeof(double));
    } else {
        AT_WIDTH(swap_at, width, samples, count);
    }
}

SIMD_INLINE int32_t load_word(const uint8_t *at, int bits, size_t width)
{
    uint32_t word = 0;
    if (width == 3) {
        word = (uint32_t)(at[0] | at[1] << 8 | at[2] << 16);
    } else if (width == 2) {
        uint16_t half = 0;
        memcpy(&half, at, sizeof half);
        word = half;
    } else {
        memcpy(&word, at, width);
    }
    return (int32_t)(word << (32 - bits));
}

SIMD_INLINE void unpack_at(int32_t *restrict words, const uint8_t *pcm, size_t count, int bits,
                           size_t width)
{
    for (size_t i = 0; i < count; i++) {
        words[i] = load_word(pcm + i * width, bits, width);
    }
}

static void unpack(int32_t *words, const uint8_t *pcm, size_t count, int bits)
{
    AT_WIDTH(unpack_at, (bits + 7) / 8, words, pcm, count, bits);
}

SIMD_INLINE void pack_at(uint8_t *restrict pcm, const int32_t *words, size_t count, int bits,
                         size_t width)
{
    for (size_t i = 0; i < count; i++) {
        const int32_t sample = words[i] >> (32 - bits);
        if (width == 2) {
            memcpy(pcm + i * width, &(int16_t){(int16_t)sample}, width);
        } else if (width == 3) {
            pcm[3 * i] = (uint8_t)sample;
            pcm[3 * i + 1] = (uint8_t)(sample >> 8);
            pcm[3 * i + 2] = (uint8_t)(sample >> 16);
        } else {
            memcpy(pcm + i * width, &sample, width);
        }
    }
}

static void pack(uint8_t *pcm, const int32_t *words, size_t count, int bits)
{
    AT_WIDTH(pack_at, (bits + 7) / 8, pcm, words, count, bits);
}

SIMD_INLINE void floats_at(float *restrict to, const uint8_t *pcm, size_t count, int bits,
                           size_t width)
{
    for (size_t i = 0; i < count; i++) {
        to[i] = (float)load_word(pcm + i * width, bits, width) * 0x1p-31F;
    }
}

static void to_floats(float *to, const void *pcm, size_t count, const audio_format *format)
{
    if (format->kind != SAMPLES_FLOAT) {
        AT_WIDTH(floats_at, audio_sample_bytes(format), to, pcm, count, format->bits);
    } else if (format->bits == 32) {
        memcpy(to, pcm, count * sizeof *to);
    } else {
        for (size_t i = 0; i < count; i++) {
            to[i] = (float)((const double *)pcm)[i];
        }
    }
}

static void scale(double *to, const void *from, size_t count, int bits, double factor)
{
    for (size_t i = 0; i < count; i++) {
        const double sample =
            bits == 32 ? (double)((const float *)from)[i] : ((const double *)from)[i];
        to[i] = (isnan(sample) ? 0 : sample) * factor;
    }
}

static bool is_off_grid(const double *samples, size_t count, double tolerance)
{
    int64_t found = 0;
    for (size_t i = 0; i < count; i++) {
        found |= fabs(samples[i] - (ROUND_DOUBLE(samples[i]))) > tolerance;
    }
    return found != 0;
}

/// The difference between the halves of MurmurHash3's finaliser.
static void make_noise(float *noise, size_t count, uint32_t place)
{
    for (uint32_t i = 0; i < (uint32_t)count; i++) {
        uint32_t hash = (place + i) * 0x9E3779B9U;
        hash = (hash ^ hash >> 16) * 0x85EBCA6BU;
        hash = (hash ^ hash >> 13) * 0xC2B2AE35U;
        hash ^= hash >> 16;
        noise[i] = (float)((int32_t)(hash >> 16) - (int32_t)(hash & 0xFFFF)) * 0x1p-16F;
    }
}

static void round_samples(int32_t *words, const double *samples, const float *noise, size_t count,
                          int bits)
{
    const double steps = ldexp(1, bits - 1);
    for (size_t i = 0; i < count; i++) {
        const double added = noise ? (double)noise[i] : 0;
        const double raised = MAX(samples[i] + (samples[i] != 0 ? added : 0), -steps);
        const int32_t sample = (int32_t)(ROUND_DOUBLE(MIN(raised, steps - 1)));
        words[i] = (int32_t)((uint32_t)sample << (32 - bits));
    }
}

const sample_loops SIMD_NAME(samples) = {swap_bytes, unpack,      pack,       to_floats,
                                         scale,      is_off_grid, make_noise, round_samples};
