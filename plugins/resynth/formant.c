// The envelope passes through the strongest peak of each span that is one fundamental wide, so it
// rests on the harmonics and ignores what lies between them. The resonances that these points show
// are taken out, a cubic joins what is left of them, and the resonances are put back. A chord has
// no such envelope, and gets a coarse and slow one, which leaves its notes steady.
#include "plugins/resynth/formant.h"

#include "common/util.h"

#include <stdlib.h>

static const float NARROWEST_SPAN_HZ = 70; // The range of singing voices
static const float WIDEST_SPAN_HZ = 1000;
static const float NARROWEST_SPAN_BINS = 2.5F;
static const float CHORD_SPAN_HZ = 400;
static const float SOLO_POWER = 0.7F;     // A note with this part of the whole is alone
static const float SOLO_SECONDS = 0.012F; // Time constants; this one keeps up with speech
static const float CHORD_SECONDS = 0.1F;
static const float FLOOR_POWER = 1e-10F; // Of the strongest peak's

static const float HIGHEST_RESONANCE_HZ = 5000; // Higher ones are wider than a span
static const float NARROWEST_RESONANCE_HZ = 70;
static const float NARROWEST_RESONANCE_SPANS = 0.4F; // It then peaks under 9 dB over its harmonics

static const float DEEPEST_CUT = 7;      // 42 dB, as a level
static const float NOISE_BOOST = 10;     // 20 dB, as a gain: the most for a peak that may be noise
static const float CLEAN_MISFIT = 0.15F; // One that fits better may rise further, up to 67 dB
static const float CLICK_MISFIT = 2;     // An attack that is wider is no harmonic
static const float CLICK_BOOST = 3;      // 10 dB; more makes a pop where a sound is cut

bool resynth_envelope_allocate(resynth_envelope *self, uint32_t bins)
{
    self->levels = alloc_zeroed(bins, sizeof *self->levels);
    self->points = alloc_zeroed(bins, sizeof *self->points);
    return self->levels && self->points;
}

void resynth_envelope_free(resynth_envelope *self)
{
    free(self->levels);
    free(self->points);
}

static uint32_t find_points(resynth_envelope_point *points, const resynth_spectrum *spectrum,
                            float span, const resynth_layout *layout)
{
    const float frames = (float)layout->window_frames;
    const float floor = FLOOR_POWER * spectrum->top_power + RESYNTH_SILENT_POWER;
    const resynth_peak *first = spectrum->peaks, *end = first + spectrum->peak_count;
    uint32_t count = 0;
    float bin = 0;
    while (bin < (float)layout->bins) {
        const float low = bin + span / 2;
        float power = floor;
        bool is_harmonic = false;
        bin += span;
        while (first < end && frames * first->frequency < low) {
            first++;
        }
        for (const resynth_peak *peak = first; peak < end && frames * peak->frequency < low + span;
             peak++) {
            if (peak->power > power && frames * peak->frequency >= low) {
                power = peak->power;
                bin = frames * peak->frequency;
                is_harmonic = peak->harmonic;
            }
        }
        points[count++] = (resynth_envelope_point){bin, log2f(power) / 2, is_harmonic};
    }
    return count;
}

static float slope_at(const resynth_envelope_point *points, uint32_t count, uint32_t index)
{
    const resynth_envelope_point below = points[MAX(index, 1) - 1];
    const resynth_envelope_point above = points[MIN(index + 1, count - 1)];
    return (above.level - below.level) / (above.bin - below.bin);
}

static float resonance_at(const resynth_resonances *resonances, float bin)
{
    return bin < resonances->top_bin ? resynth_resonances_level(resonances, bin)
                                     : resonances->top_level;
}

/// Moves the envelope this share of the way to the curve through the points, which it uses up.
static void blend_curve(resynth_envelope *self, uint32_t count,
                        const resynth_resonances *resonances, float share, uint32_t bins)
{
    resynth_envelope_point *points = self->points;
    for (uint32_t at = 0; at < count; at++) {
        points[at].level -= resonance_at(resonances, points[at].bin);
    }
    uint32_t bin = 0;
    for (uint32_t at = 0; at + 1 < count; at++) {
        const resynth_envelope_point from = points[at], to = points[at + 1];
        const float width = to.bin - from.bin, rise = to.level - from.level, per_bin = 1 / width;
        const float start_bulge = width * slope_at(points, count, at) - rise;
        const float end_bulge = rise - width * slope_at(points, count, at + 1);
        for (; bin < bins && (float)bin < to.bin; bin++) {
            const float x = MAX((float)bin - from.bin, 0) * per_bin;
            const float cubic =
                from.level + x * (rise + (1 - x) * ((1 - x) * start_bulge + x * end_bulge));
            const float level = cubic + resonance_at(resonances, (float)bin);
            self->levels[bin] = (1 - share) * self->levels[bin] + share * level;
        }
    }
}

void resynth_envelope_follow(resynth_envelope *self, const resynth_spectrum *spectrum,
                             const resynth_layout *layout)
{
    const resynth_note *note = &spectrum->notes[spectrum->loudest_note];
    const bool is_solo = spectrum->note_count && note->power > SOLO_POWER * spectrum->total_power;
    const float span_hz =
        is_solo ? CLAMP(note->fundamental * layout->rate, NARROWEST_SPAN_HZ, WIDEST_SPAN_HZ)
                : CHORD_SPAN_HZ;
    const float bins_per_hz = (float)layout->window_frames / layout->rate;
    const float span = fmaxf(span_hz * bins_per_hz, NARROWEST_SPAN_BINS);
    const uint32_t count = find_points(self->points, spectrum, span, layout);
    const float narrowest =
        fmaxf(NARROWEST_RESONANCE_HZ * bins_per_hz, NARROWEST_RESONANCE_SPANS * span);
    const resynth_resonances resonances = resynth_fit_resonances(
        self->points, is_solo ? count : 0, HIGHEST_RESONANCE_HZ * bins_per_hz, narrowest);

    // What is new in a sound that grows louder is not smoothed.
    const float total_power = spectrum->total_power + RESYNTH_SILENT_POWER;
    const float kept =
        expf(-resynth_hop_seconds(layout) / (is_solo ? SOLO_SECONDS : CHORD_SECONDS)) *
        MIN(self->total_power / total_power, 1);
    self->total_power = total_power;
    blend_curve(self, count, &resonances, 1 - kept, layout->bins);
}

static float level_at(const resynth_envelope *self, float frequency, const resynth_layout *layout)
{
    const float place =
        CLAMP(frequency * (float)layout->window_frames, 0, (float)(layout->bins - 2));
    const float *levels = self->levels + (uint32_t)place;
    return levels[0] + (place - (float)(uint32_t)place) * (levels[1] - levels[0]);
}

static float limited(float gain, const resynth_peak *peak)
{
    const float most =
        NOISE_BOOST * (1 + CLEAN_MISFIT * CLEAN_MISFIT / (peak->misfit * peak->misfit + 1e-4F));
    const bool is_click = peak->is_attack && peak->misfit > CLICK_MISFIT;
    return is_click ? MIN(gain, CLICK_BOOST) : MIN(gain, most);
}

void resynth_move_formants(resynth_track *tracks, const resynth_envelope *envelope,
                           const resynth_scene *scene, float ratio)
{
    const resynth_spectrum *spectrum = scene->spectrum;
    const float inverse_ratio = 1 / ratio;
    float before = RESYNTH_SILENT_POWER, after = RESYNTH_SILENT_POWER;
    for (uint32_t i = 0; i < spectrum->peak_count; i++) {
        const resynth_peak *peak = &spectrum->peaks[i];
        const float change =
            level_at(envelope, tracks[i].frequency * inverse_ratio, scene->layout) -
            level_at(envelope, peak->frequency, scene->layout);
        before += peak->power * tracks[i].gain * tracks[i].gain;
        tracks[i].gain *= limited(exp2f(MAX(change, -DEEPEST_CUT)), peak);
        after += peak->power * tracks[i].gain * tracks[i].gain;
    }
    const float make_up = sqrtf(before / after);
    for (uint32_t i = 0; i < spectrum->peak_count; i++) {
        tracks[i].gain = limited(tracks[i].gain * make_up, &spectrum->peaks[i]);
    }
}
