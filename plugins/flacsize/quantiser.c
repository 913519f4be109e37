#include "plugins/flacsize/quantiser.h"

#include "common/util.h"
#include "plugins/flacsize/pcm.h"

/// The difference of two uniform numbers, from the upper bits of Knuth's MMIX generator.
static double next_noise(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return ((int32_t)(*state >> 48) - (int32_t)(*state >> 32 & 0xFFFF)) * 0x1p-16;
}

void flac_quantise_samples(flac_quantiser *quantiser, const float *samples, size_t count,
                           uint8_t *pcm)
{
    flac_quantiser state = *quantiser; // a copy, which no store to `pcm` can touch
    const double full_scale = (double)((int64_t)1 << (state.bits - 1));
    const size_t bytes = (size_t)flac_sample_bytes(state.bits);
    for (size_t i = 0; i < count; i++) {
        const double noise = state.dithers ? next_noise(&state.noise) : 0;
        const double scaled = (double)samples[i] * full_scale + noise;
        const int64_t rounded = llrint(CLAMP(scaled, -2 * full_scale, 2 * full_scale));
        const int64_t sample = CLAMP(rounded, -(int64_t)full_scale, (int64_t)full_scale - 1);
        state.clipped += sample != rounded;
        state.magnitudes |= (uint32_t)(sample < 0 ? -sample : sample);
        flac_pcm_put(pcm + i * bytes, (int32_t)sample);
    }
    *quantiser = state;
}
