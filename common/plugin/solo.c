#include "common/plugin/solo.h"

#include "common/util.h"

#include <math.h>

static const double DAMPING = 1 / 2.2; // The cascade is then 3 dB down at a third's edges
static const double FADE_SECONDS = 0.03, GLIDE_SECONDS = 0.01;
static const double LOWEST_HZ = 10, HIGHEST_SHARE_OF_RATE = 0.45;

/// Its gain at the centre is 1.
static double filter(solo_section *section, double tangent, double sample)
{
    const double band =
        (section->band + tangent * (sample - section->low)) / (1 + tangent * (tangent + DAMPING));
    section->low += 2 * tangent * band;
    section->band = 2 * band - section->band;
    return DAMPING * band;
}

void solo_process(solo_filter *self, const plugin_block *block, uint32_t channels, double rate,
                  double centre_hz)
{
    const bool is_on = centre_hz > 0;
    if (!is_on && self->share == 0) {
        return;
    }
    const double target =
        is_on ? tan(M_PI * CLAMP(centre_hz, LOWEST_HZ, HIGHEST_SHARE_OF_RATE * rate) / rate)
              : self->tangent;
    if (self->share == 0) {
        *self = (solo_filter){.tangent = target};
    }
    const double step = (is_on ? 1 : -1) / (FADE_SECONDS * rate),
                 glide = 1 / (GLIDE_SECONDS * rate);
    for (uint32_t i = 0; i < block->frames; i++) {
        self->share = CLAMP(self->share + step, 0, 1);
        self->tangent += glide * (target - self->tangent);
        const double mix = self->share * self->share * (3 - 2 * self->share);
        for (uint32_t c = 0; c < channels; c++) {
            const double whole = (double)block->out[c][i];
            double band = whole;
            for (uint32_t s = 0; s < SOLO_SECTIONS; s++) {
                band = filter(&self->sections[c][s], self->tangent, band);
            }
            block->out[c][i] = (float)(whole + mix * (band - whole));
        }
    }
}
