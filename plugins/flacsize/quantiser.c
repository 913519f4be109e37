#include "plugins/flacsize/quantiser.h"

#include "plugins/flacsize/pcm.h"

/// As in Ardour, a uniform number less the channel's previous one, which makes the noise high-pass.
/// The numbers are the upper bits of Knuth's MMIX generator.
static double next_noise(flac_quantiser *state)
{
    state->noise = state->noise * 6364136223846793005U + 1442695040888963407U;
    const double uniform = (double)(state->noise >> 40) * 0x1p-24 - 0.5;
    const double previous = state->earlier_noise[state->dithered_channels == 2];
    state->earlier_noise[1] = state->earlier_noise[0];
    state->earlier_noise[0] = uniform;
    return uniform - previous;
}

void flac_quantise_samples(flac_quantiser *quantiser, const float *samples, size_t count,
                           uint8_t *pcm)
{
    flac_quantiser state = *quantiser; // a copy, which no store to `pcm` can touch
    const size_t bytes = (size_t)flac_sample_bytes(state.bits);
    for (size_t i = 0; i < count; i++) {
        const double noise = state.dithered_channels > 0 ? next_noise(&state) : 0;
        const int64_t sample = flac_quantise((double)samples[i], noise, state.bits, &state.clipped);
        state.magnitudes |= (uint32_t)(sample < 0 ? -sample : sample);
        flac_pcm_put(pcm + i * bytes, (int32_t)sample);
    }
    *quantiser = state;
}
