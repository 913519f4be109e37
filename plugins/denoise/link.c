#include "plugins/denoise/link.h"

#include "plugins/bank/dynamics/suppressor_math.h"

// The lesser of the channels' signal-to-noise ratios, over the greater. Noise alone seldom differs
// by 3 dB, and a microphone hears the next speaker 9 dB down or more.
static const float LINKED = 0.5F, APART = 0.125F;

static float over_noise(const noise_estimate *noise, const float *scale, size_t band)
{
    return MIN(noise->recent[band] * scale[band], SUPPRESSOR_MOST_POWER) + BANK_NO_POWER;
}

void link_channels(const noise_estimate noise[BANK_CHANNELS], const bank_reference *reference,
                   float *restrict link)
{
    for (size_t band = 0; band < BARK_BANDS; band++) {
        const float left = over_noise(&noise[0], reference->scale[0], band);
        const float right = over_noise(&noise[1], reference->scale[1], band);
        const float likeness = MIN(left, right) / MAX(left, right);
        link[band] = CLAMP((likeness - APART) * (1 / (LINKED - APART)), 0, 1);
    }
}
