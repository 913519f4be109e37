#include "tools/io/rounder.h"

#include "common/util.h"

#include <math.h>

enum {
    MOST_DITHERED_BITS = 16,
    HOLD_FRAMES = 256 // A tone of a few steps at 20 Hz leaves the grid again sooner
};

static const double TOLERANCE_STEPS = 1.0 / 16; // More than the plugins' arithmetic adds

void rounder_init(sample_rounder *rounder, const audio_format *to, bool may_dither)
{
    const bool dithers = may_dither && to->bits <= MOST_DITHERED_BITS && !audio_is_companded(to);
    *rounder = (sample_rounder){SIMD_SELECT(samples), to->channels, to->bits, dithers};
}

static bool is_on_grid(double sample)
{
    return fabs(sample - rint(sample)) <= TOLERANCE_STEPS;
}

/// Mutes one channel's noise, except within HOLD_FRAMES after a sample that is off the grid.
static void gate_noise(sample_rounder *rounder, size_t channel, const double *samples, float *noise,
                       size_t frames)
{
    const size_t step = (size_t)rounder->channels;
    size_t hold = rounder->hold_frames[channel];
    for (size_t i = 0; i < frames;) {
        if (hold == 0 && is_on_grid(samples[i * step + channel])) {
            noise[i++ * step + channel] = 0;
            continue;
        }
        const size_t span = CLAMP(hold, 1, frames - i);
        size_t last = span;
        while (last > 0 && is_on_grid(samples[(i + last - 1) * step + channel])) {
            last--;
        }
        hold = last > 0 ? HOLD_FRAMES - (span - last) : hold - span;
        i += span;
    }
    rounder->hold_frames[channel] = (uint16_t)hold;
}

static bool make_dither(sample_rounder *rounder, const double *samples, float *noise, size_t frames)
{
    const size_t channels = (size_t)rounder->channels;
    if (!rounder->dithers ||
        (all_zero(rounder->hold_frames, channels * sizeof *rounder->hold_frames) &&
         !rounder->loops->is_off_grid(samples, frames * channels, TOLERANCE_STEPS))) {
        return false;
    }
    rounder->loops->make_noise(noise, frames * channels, rounder->place);
    for (size_t channel = 0; channel < channels; channel++) {
        gate_noise(rounder, channel, samples, noise, frames);
    }
    return true;
}

void rounder_run(sample_rounder *rounder, void *pcm, const void *floats, int float_bits,
                 int64_t frames, double gain)
{
    const size_t channels = (size_t)rounder->channels;
    const size_t total = (size_t)frames * channels, most = PIECE_SAMPLES / channels * channels;
    for (size_t done = 0; done < total; done += most) {
        double samples[PIECE_SAMPLES];
        float noise[PIECE_SAMPLES];
        int32_t words[PIECE_SAMPLES];
        const size_t count = MIN(total - done, most);
        rounder->loops->scale(samples, (const uint8_t *)floats + done * (size_t)float_bits / 8,
                              count, float_bits, ldexp(gain, rounder->bits - 1));
        const bool has_dither = make_dither(rounder, samples, noise, count / channels);
        rounder->loops->round(words, samples, has_dither ? noise : NULL, count, rounder->bits);
        rounder->loops->pack((uint8_t *)pcm + done * (size_t)((rounder->bits + 7) / 8), words,
                             count, rounder->bits);
        rounder->place += (uint32_t)count;
    }
}
