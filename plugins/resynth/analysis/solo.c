// Harmonic analysis of a solo voice, by a filter bank that follows its pitch. Instantaneous
// frequencies refine that: Abe, Kobayashi and Imai, "Harmonics tracking and pitch extraction based
// on instantaneous frequency" (ICASSP, 1995).
//
// The spectrum is cut halfway between the harmonics. Each band's sum is then that harmonic at the
// centre of the window, seen over about two periods, however much the pitch moves in the rest.
//
// A voice is periodic most of the time, has all its low harmonics, and has little between
// them. A chord, a mix or a square wave fails one of the three, and accompaniment.c finds what is
// too quiet for that. In a pause only the background sounds, so that is no solo either.
#include "plugins/resynth/analysis/solo.h"

#include "common/dsp/scalar.h"
#include "common/util.h"
#include "plugins/resynth/analysis/window.h"

static const float JUDGING_SECONDS = 0.4F; // The time constant; longer than a consonant
static const float VOICE_LIKENESS = 0.62F; // The least for a voiced frame, and for a solo's mean
static const float WIDEST_LEAP = 2.8F; // A pitch so far over the usual is a formant, as in a creak
static const float HOLE_POWER = 0.01F; // Of both neighbours'; a weaker harmonic is missing,
static const float FAINTEST_POWER = 1e-6F; // as is one with this part of the whole
static const float PAUSE_POWER = 0.03F;    // Of the recent mean; a weaker frame may be a pause,
static const float CONSONANT_HZ = 1000;    // unless most of it lies above this

enum {
    FULL_HARMONICS = 5, // A voice has so many without a gap
    TUNED_HARMONICS = 3 // Higher ones form no peaks in quick speech
};

static void cut_bands(resynth_solo *self, const resynth_sizes *sizes)
{
    const float width = self->fundamental * (float)sizes->window_frames;
    self->harmonics = MIN((uint32_t)((float)(sizes->bins - 1) / width - 0.5F), RESYNTH_MAX_BANDS);
    for (uint32_t n = 0; n <= self->harmonics; n++) {
        self->edges[n] = (int32_t)(((float)n + 0.5F) * width) + 1;
    }
}

/// Corrects the fundamental by the instantaneous frequencies of the harmonics, and finds the phase
/// of the pulses, at which neighbouring harmonics are most in step.
static void refine(resynth_solo *self, const stereo_bin *bins, const resynth_sizes *sizes)
{
    const float frames = (float)sizes->window_frames, width = self->fundamental * frames;
    float error = 0, weight = RESYNTH_SILENT_POWER;
    stereo_bin below = {0}, in_step = {0}, across = {0};
    for (uint32_t n = 1; n <= self->harmonics; n++) {
        stereo_bin value = {0}, slope = {0};
        for (int32_t k = self->edges[n - 1]; k < self->edges[n]; k++) {
            value += bins[k];
            slope += ((float)k - (float)n * width) * bins[k];
        }
        error += quad_sum(slope * value);
        weight += (float)n * stereo_bin_power(value);
        value /= sqrtf(sqrtf(stereo_bin_power(value) + RESYNTH_SILENT_POWER));
        in_step += value * below;
        across += value * stereo_bin_times_i(below);
        below = value;
    }
    self->pulse_phase = resynth_phase_of(quad_sum(in_step), quad_sum(across));
    self->fundamental = CLAMP(width + error / weight, 0.9F * width, 1.1F * width) / frames;
}

/// The pulses' phase is too noisy to be taken anew in each frame, so it is summed from the first.
static void follow_pulses(resynth_solo *self, const resynth_solo *previous, uint32_t hop_frames)
{
    self->advance = 0;
    if (previous->voicing == RESYNTH_VOICED) {
        self->advance = (previous->fundamental + self->fundamental) / 2 * (float)hop_frames;
        self->pulse_phase = previous->pulse_phase + resynth_fixed(self->advance);
    }
}

/// The mean of the power over the window, which is steady, and that at its centre, which is prompt.
static void measure_bands(resynth_solo *self, const stereo_bin *bins)
{
    for (uint32_t n = 1; n <= self->harmonics; n++) {
        stereo_bin squares = {0}, value = {0};
        for (int32_t k = self->edges[n - 1]; k < self->edges[n]; k++) {
            squares += bins[k] * bins[k];
            value += bins[k];
        }
        self->power[n] = (RESYNTH_POWER_SCALE * quad_sum(squares) + stereo_bin_power(value)) / 2 +
                         RESYNTH_SILENT_POWER;
    }
}

static bool has_low_harmonics(const resynth_solo *self, float total_power)
{
    bool has_all = self->harmonics > FULL_HARMONICS;
    for (uint32_t n = 1; has_all && n <= FULL_HARMONICS; n++) {
        const float around = MIN(self->power[n > 1 ? n - 1 : 2], self->power[n + 1]);
        has_all = self->power[n] > MAX(HOLE_POWER * around, FAINTEST_POWER * total_power);
    }
    return has_all;
}

/// The part of a low band's power that is in peaks at its harmonic, as a mean over those bands.
/// Any sound below them counts against it.
static float share_in_tune(const resynth_solo *self, const resynth_peaks *peaks)
{
    float in_tune[TUNED_HARMONICS + 1] = {0}, total[TUNED_HARMONICS + 1] = {0};
    float sum = 0;
    for (size_t i = 0; i < peaks->count; i++) {
        const size_t n = (size_t)(peaks->frequency[i] / self->fundamental + 0.5F);
        if (n > TUNED_HARMONICS) {
            break;
        }
        in_tune[n] +=
            peaks->power[i] * resynth_harmonic_fit(peaks->frequency[i], self->fundamental);
        total[n] += peaks->power[i];
    }
    for (size_t n = 1; n <= TUNED_HARMONICS; n++) {
        sum += in_tune[n] / (total[n] + RESYNTH_SILENT_POWER);
    }
    const float all = peaks->total_power + RESYNTH_SILENT_POWER;
    return sum / TUNED_HARMONICS * (1 - total[0] / all);
}

static bool is_consonant(const resynth_peaks *peaks, float rate)
{
    float excess = 0;
    for (size_t i = 0; i < peaks->count; i++) {
        const float hz = peaks->frequency[i] * rate;
        const float power = hz > RESYNTH_LOWEST_VOICE_HZ ? peaks->power[i] : 0;
        excess += hz > CONSONANT_HZ ? power : -power;
    }
    return excess > 0;
}

void resynth_find_solo(resynth_solo *self, const resynth_spectrum *spectrum, resynth_period period,
                       const resynth_solo *previous, const resynth_sizes *sizes)
{
    const float power = spectrum->peaks.total_power + RESYNTH_SILENT_POWER;
    const bool is_periodic = period.clarity > VOICE_LIKENESS;
    float likeness = period.clarity;
    if (is_periodic) {
        self->fundamental = period.frequency;
        cut_bands(self, sizes);
        refine(self, spectrum->bins, sizes);
        follow_pulses(self, previous, sizes->hop_frames);
        cut_bands(self, sizes);
        measure_bands(self, spectrum->bins);
        likeness *= share_in_tune(self, &spectrum->peaks);
        likeness *= has_low_harmonics(self, power) ? 1 : 0.5F;
    }
    const float kept = resynth_hop_decay(sizes, JUDGING_SECONDS);
    self->voice_power = kept * previous->voice_power + likeness * power;
    self->total_power = kept * previous->total_power + power;
    self->usual_period = previous->usual_period;
    if (is_periodic) {
        self->usual_period = lerp(self->usual_period, 1 / self->fundamental,
                                  MAX(likeness, 0) * power / self->total_power);
    }
    const bool is_pause = power < PAUSE_POWER * (1 - kept) * self->total_power &&
                          likeness < VOICE_LIKENESS && !is_consonant(&spectrum->peaks, sizes->rate);
    self->accompaniment = previous->accompaniment;
    resynth_follow_accompaniment(&self->accompaniment, &spectrum->peaks,
                                 is_periodic && !is_pause ? self->fundamental : 0, sizes);
    const bool is_voice = self->voice_power > VOICE_LIKENESS * self->total_power;
    const bool is_misheard =
        is_periodic &&
        (self->harmonics < 2 || self->fundamental * previous->usual_period > WIDEST_LEAP);
    self->voicing = is_periodic ? RESYNTH_VOICED : RESYNTH_UNVOICED;
    if (!is_voice || is_pause || is_misheard || self->accompaniment.is_loud) {
        self->voicing = RESYNTH_NOT_SOLO;
    }
}
