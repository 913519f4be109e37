// The two companding laws of telephony (ITU-T G.711): a sign, a segment of 3 bits and a step of 4.
#include "tools/io/samples.h"

#include <stdlib.h>

enum {
    POSITIVE = 0x80,
    LEVELS = 0x80
};

/// The bits that a file inverts.
static unsigned inverted(sample_kind law)
{
    return law == SAMPLES_MU_LAW ? 0x7F : 0x55;
}

static int magnitude(unsigned level, sample_kind law)
{
    const int segment = (int)level >> 4, step = (int)level & 15;
    if (law == SAMPLES_MU_LAW) {
        return ((8 * step + 132) << segment) - 132;
    }
    return segment == 0 ? 16 * step + 8 : (16 * step + 264) << (segment - 1);
}

int16_t g711_expand(uint8_t code, sample_kind law)
{
    const int size = magnitude((code ^ inverted(law)) % LEVELS, law);
    return (int16_t)(code & POSITIVE ? size : -size);
}

uint8_t g711_compress(int16_t sample, sample_kind law)
{
    unsigned level = 0;
    for (unsigned bit = LEVELS / 2; bit > 0; bit /= 2) { // The nearest level, by bisection
        const int twice_edge = magnitude(level + bit - 1, law) + magnitude(level + bit, law);
        level += 2 * abs(sample) >= twice_edge ? bit : 0;
    }
    return (uint8_t)((level ^ inverted(law)) | (sample >= 0 ? POSITIVE : 0));
}
