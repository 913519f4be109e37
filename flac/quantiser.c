#include "flac/quantiser.h"

#include "flac/pcm.h"

enum {
    PIECE_SAMPLES = 256
};

/// As in Ardour, a uniform number less the channel's previous one, which makes the noise high-pass.
/// The numbers are the upper bits of Knuth's MMIX generator.
static void add_dither(flac_quantiser *quantiser, double *samples, size_t count, double step)
{
    flac_quantiser state = *quantiser; // a copy, which no store to `samples` can touch
    for (size_t i = 0; i < count; i++) {
        state.noise = state.noise * 6364136223846793005U + 1442695040888963407U;
        const double uniform = (double)(int32_t)(state.noise >> 40) * 0x1p-24 - 0.5;
        const double previous =
            state.dithered_channels == 2 ? state.earlier_noise[1] : state.earlier_noise[0];
        state.earlier_noise[1] = state.earlier_noise[0];
        state.earlier_noise[0] = uniform;
        samples[i] += (uniform - previous) * step;
    }
    *quantiser = state;
}

/// Written so that compilers make vectors of it.
static void round_samples(flac_quantiser *quantiser, const double *samples, size_t count,
                          double full_scale, int32_t *integers)
{
    uint32_t magnitudes = 0;
    int32_t clipped = 0;
    for (size_t i = 0; i < count; i++) {
        const double rounded = ROUND_DOUBLE(samples[i] * full_scale);
        const double clamped = MIN(MAX(rounded, -full_scale), full_scale - 1);
        clipped += (int32_t)MIN(fabs(rounded - clamped), 1.0);
        integers[i] = (int32_t)clamped;
        magnitudes |= integers[i] < 0 ? -(uint32_t)integers[i] : (uint32_t)integers[i];
    }
    quantiser->magnitudes |= magnitudes;
    quantiser->clipped += clipped;
}

void flac_quantise_samples(flac_quantiser *quantiser, double *samples, size_t count, uint8_t *pcm)
{
    const double full_scale = (double)fast_power_of_two(quantiser->bits - 1);
    const size_t bytes = (size_t)flac_sample_bytes(quantiser->bits);
    if (quantiser->dithered_channels > 0) {
        add_dither(quantiser, samples, count, 1 / full_scale);
    }
    if (count > 0 && all_zero(samples, count * sizeof *samples)) {
        memset(pcm, 0, count * bytes); // a host's tracks are mostly digital silence
        return;
    }
    for (size_t done = 0; done < count; done += PIECE_SAMPLES) {
        int32_t integers[PIECE_SAMPLES];
        const size_t piece = MIN(count - done, PIECE_SAMPLES);
        round_samples(quantiser, samples + done, piece, full_scale, integers);
#pragma GCC unroll 8
        for (size_t i = 0; i < piece; i++) {
            flac_pcm_put(pcm + (done + i) * bytes, integers[i]);
        }
    }
}
