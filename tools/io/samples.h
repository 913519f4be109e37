// Loops between the forms of a sample. A word is an integer sample aligned to the top of 32 bits,
// and `width` is the bytes of one in PCM.
#ifndef WARPFX_TOOLS_IO_SAMPLES_H
#define WARPFX_TOOLS_IO_SAMPLES_H

#include "common/simd/simd.h"
#include "tools/io/format.h"

enum {
    PIECE_SAMPLES = 2 * AUDIO_MAX_CHANNELS ///< Are converted at a time, within the nearest cache
};

typedef struct {
    void (*swap_bytes)(uint8_t *samples, size_t count, int width);

    /// From and to PCM of so many bits.
    void (*unpack)(int32_t *words, const uint8_t *pcm, size_t count, int bits);
    void (*pack)(uint8_t *pcm, const int32_t *words, size_t count, int bits);

    void (*to_floats)(float *to, const void *pcm, size_t count, const audio_format *format);

    /// Multiplies floats or doubles, by their `bits`. NaN becomes 0.
    void (*scale)(double *to, const void *from, size_t count, int bits, double factor);

    /// Whether any is further than `tolerance` from a whole number.
    bool (*is_off_grid)(const double *samples, size_t count, double tolerance);

    /// Triangular noise from -1 to 1, which depends only on each sample's place in the stream.
    void (*make_noise)(float *noise, size_t count, uint32_t place);

    /// Adds the noise unless that is NULL or the sample is 0, then clips and rounds.
    void (*round)(int32_t *words, const double *samples, const float *noise, size_t count,
                  int bits);
} sample_loops;

SIMD_DECLARE(sample_loops, samples);

/// The bits that are set in any of the words.
static inline uint32_t words_used_bits(const int32_t *words, size_t count)
{
    uint32_t used = 0;
    for (size_t i = 0; i < count; i++) {
        used |= (uint32_t)words[i];
    }
    return used;
}

/// Between G.711's byte and a 16-bit sample.
int16_t g711_expand(uint8_t code, sample_kind law);
uint8_t g711_compress(int16_t sample, sample_kind law);

#endif
