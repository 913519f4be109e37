// A peak of noise fits a sine only by chance and briefly, and a voice that moves leaves its bins.
// So a sine that stays in its bins, and is no harmonic, is not the voice's.
//
// Few of an accompaniment's partials show so clearly, and only now and then. Unless they are faint,
// they stand for many more that the voice hides, and all the sound counts as a mix for a while.
#include "plugins/resynth/analysis/accompaniment.h"

static const float STEADY_SECONDS = 0.07F; // Most of a window; noise changes in that time
static const float STEADY = 0.6F;          // Dry voices stay just under it
static const float FAINT_POWER = 3e-5F;    // -45 dB, of the loudest recent frame's
static const float MEMORY_SECONDS = 3;     // As long as a phrase, which may hide them all
static const float UNDER_VOICE = 0.6F;     // Of its fundamental; a kick drum lies lower

/// Lists the steady peaks and all under the voice, and returns the power of the steady ones.
static float list_peaks(resynth_accompaniment *self, const resynth_peaks *peaks, float fundamental,
                        const resynth_sizes *sizes)
{
    const float kept = resynth_hop_decay(sizes, STEADY_SECONDS);
    for (size_t k = 0; k < RESYNTH_ACCOMPANIMENT_BINS; k++) {
        self->steadiness[k] *= kept;
    }
    const float lowest = RESYNTH_LOWEST_VOICE_HZ / sizes->rate;
    const float under = fundamental > 0 ? UNDER_VOICE * fundamental : lowest;
    float power = 0;
    self->count = self->bins = 0;
    for (size_t i = 0; i < peaks->count && self->count < RESYNTH_MAX_ACCOMPANYING; i++) {
        const float frequency = peaks->frequency[i];
        const size_t k = (size_t)(frequency * (float)sizes->window_frames);
        if (k + 1 >= RESYNTH_ACCOMPANIMENT_BINS) {
            break;
        }
        if (frequency > under && fundamental > 0 &&
            resynth_harmonic_fit(frequency, fundamental) > 0) {
            continue;
        }
        float *around = self->steadiness + k;
        const float gained = (1 - kept) * MAX(1 - peaks->residual[i], 0);
        around[0] += gained;
        around[1] += gained;
        const bool is_steady = fmaxf(around[0], around[1]) > STEADY;
        if (is_steady || frequency < under) {
            self->peaks[self->count++] = (uint16_t)i;
            self->bins += (uint32_t)(peaks->end[i] - peaks->first[i]);
            power += is_steady && frequency > lowest ? peaks->power[i] : 0;
        }
    }
    return power;
}

void resynth_follow_accompaniment(resynth_accompaniment *self, const resynth_peaks *peaks,
                                  float fundamental, const resynth_sizes *sizes)
{
    const float power = list_peaks(self, peaks, fundamental, sizes);
    self->level = fmaxf(self->level * resynth_hop_decay(sizes, MEMORY_SECONDS), peaks->total_power);
    const float faint = FAINT_POWER * self->level;
    self->unheard_seconds = power > faint ? 0 : self->unheard_seconds + resynth_hop_seconds(sizes);
    self->power = self->unheard_seconds < MEMORY_SECONDS ? MAX(self->power, power) : 0;
    self->is_loud = self->power > faint;
}
