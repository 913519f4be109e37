// The spectral envelope by peak picking: Paul, "The spectral envelope estimation vocoder" (IEEE
// Trans. ASSP, 1981).
//
// The envelope passes through the strongest peak of each span that is one fundamental wide, so it
// rests on the harmonics and ignores what lies between them. The resonances that these points show
// are taken out, a cubic joins what is left of them, and the resonances are put back. A chord has
// no such envelope, and gets a coarse and slow one, which leaves its notes steady.
#include "plugins/resynth/formant/envelope.h"

#include "common/dsp/fast_log.h"
#include "common/util.h"

static const float WIDEST_SPAN = 0.125F; // Of the sample rate, so that there are several points
static const float CHORD_SPAN_HZ = 400;
static const float SOLO_SECONDS = 0.012F; // Time constants; this one keeps up with speech
static const float CHORD_SECONDS = 0.1F;

static const float DEEPEST_VALLEY = 1.5F; // 9 dB, as a level; between formants it is no deeper
static const float SHALLOWEST_HOLE = 3;   // 18 dB
static const float STEEPEST_STEP = 4;     // 24 dB; a whisper's formants fall no faster
static const float SKIRT_SLOPE = 1.5F;    // 9 dB an octave

/// The span is in turns a frame. One without a peak has the level of its middle bin. Noise in the
/// place of a note's harmonic must not lead the next span astray.
static void find_points(resynth_points *points, const resynth_frame *frame, float span,
                        const resynth_sizes *sizes)
{
    const resynth_spectrum *spectrum = &frame->spectrum;
    const resynth_peaks *peaks = &spectrum->peaks;
    const bool is_note = resynth_lone_note(&frame->notes, peaks);
    const float highest = (float)sizes->bins / (float)sizes->window_frames;
    uint32_t count = 0;
    size_t first = 0;
    for (float frequency = 0; frequency < highest && count < RESYNTH_MAX_POINTS; count++) {
        const float low = frequency + span / 2;
        while (first < peaks->count && peaks->frequency[first] < low) {
            first++;
        }
        float power = RESYNTH_SILENT_POWER;
        size_t best = SIZE_MAX;
        for (size_t i = first; i < peaks->count && peaks->frequency[i] < low + span; i++) {
            const float offered = peaks->frequency[i] >= low ? peaks->power[i] : 0;
            best = offered > power ? i : best;
            power = MAX(offered, power);
        }
        const bool is_found = best != SIZE_MAX;
        const bool leads = is_found && (!is_note || frame->notes.harmonic[best]);
        frequency = leads ? peaks->frequency[best] : frequency + span;
        if (!is_found && frequency < highest) {
            power += stereo_bin_power(
                spectrum->bins[(uint32_t)(frequency * (float)sizes->window_frames)]);
        }
        points->khz[count] = frequency * (sizes->rate / 1000);
        points->levels[count] = fast_log2(power) / 2;
        points->is_harmonic[count] = is_found && (frame->notes.harmonic[best] ||
                                                  peaks->residual[best] < RESYNTH_CLEAN_RESIDUAL);
    }
    points->count = count;
}

/// A point far under both its neighbours is a missing harmonic, as every other one of a clarinet
/// or a square wave is. It belongs to the source, and would mute the harmonics that move there.
static void fill_holes(resynth_points *points)
{
    float *levels = points->levels;
    for (uint32_t i = 1; i + 1 < points->count; i++) {
        const float depth = MIN(levels[i - 1], levels[i + 1]) - levels[i];
        const float share = (depth - DEEPEST_VALLEY) / (SHALLOWEST_HOLE - DEEPEST_VALLEY);
        levels[i] += CLAMP(share, 0, 1) * ((levels[i - 1] + levels[i + 1]) / 2 - levels[i]);
    }
}

/// A point far under its neighbour lies in the empty space beside a partial, as in a bell or a
/// chord of pure tones, and would mute a partial that moves there. So from each such cliff a skirt
/// falls to one `side`, -1 or 1, until it meets the levels. What it covers is no harmonic, even
/// where noise fits a sine by chance: resonances that were fitted to it would come and go.
static void soften_cliffs(resynth_points *points, int32_t side)
{
    float *levels = points->levels;
    const int32_t last = (int32_t)points->count - 1, end = side > 0 ? last + 1 : -1;
    for (int32_t edge = side > 0 ? 0 : last; edge + side != end; edge += side) {
        const float share = MIN(levels[edge] - levels[edge + side] - STEEPEST_STEP, 1); // Over 6 dB
        for (int32_t i = edge + side; share > 0 && i != end; i += side) {
            const float octaves = fabsf(fast_log2(points->khz[i] / points->khz[edge]));
            const float skirt = levels[edge] - SKIRT_SLOPE * octaves;
            if (skirt <= levels[i]) {
                break;
            }
            levels[i] += share * (skirt - levels[i]);
            points->is_harmonic[i] &= share < 1;
        }
    }
}

static float slope_at(const resynth_points *points, uint32_t index)
{
    const uint32_t below = MAX(index, 1) - 1, above = MIN(index + 1, points->count - 1);
    return (points->levels[above] - points->levels[below]) /
           (points->khz[above] - points->khz[below]);
}

/// A cubic through the points, at bins so far apart. Each piece covers the excess of the one
/// before.
static void join_points(float *curve, const resynth_points *points, float bin_khz, int32_t bins)
{
    const float per_khz = 1 / bin_khz;
    int32_t first = 0;
    for (; (float)first * bin_khz < points->khz[0]; first++) {
        curve[first] = points->levels[0];
    }
    for (uint32_t at = 0; at + 1 < points->count; at++) {
        const float from = points->khz[at], width = points->khz[at + 1] - from;
        const float level = points->levels[at], rise = points->levels[at + 1] - level;
        const float start_bulge = width * slope_at(points, at) - rise;
        const float end_bulge = rise - width * slope_at(points, at + 1), step = bin_khz / width;
        const int32_t end = MIN((int32_t)(points->khz[at + 1] * per_khz) + 1, bins);
        simd_quad x = step * ((simd_quad){0, 1, 2, 3} + ((float)first - from * per_khz));
        for (int32_t k = first; k < end; k += 4, x += 4 * step) {
            const simd_quad levels =
                level + x * (rise + (1 - x) * ((1 - x) * start_bulge + x * end_bulge));
            memcpy(curve + k, &levels, sizeof levels);
        }
        first = end;
    }
    for (; first < bins; first++) {
        curve[first] = points->levels[points->count - 1];
    }
}

/// A solo voice's bands hold its harmonics even where they move too fast to form peaks.
static void take_harmonics(resynth_points *points, const resynth_solo *solo, float rate)
{
    points->count = solo->harmonics;
    for (uint32_t i = 0; i < points->count; i++) {
        points->khz[i] = (float)(i + 1) * solo->fundamental * (rate / 1000);
        points->levels[i] = fast_log2(solo->power[i + 1]) / 2;
        points->is_harmonic[i] = true;
    }
}

void resynth_envelope_follow(resynth_envelope *self, const resynth_frame *frame,
                             const resynth_sizes *sizes)
{
    const resynth_spectrum *spectrum = &frame->spectrum;
    const resynth_note *note = resynth_lone_note(&frame->notes, &spectrum->peaks);
    const bool is_voiced = frame->solo.voicing == RESYNTH_VOICED;
    const bool is_solo = is_voiced || note;
    const float bin_width = 1 / (float)sizes->window_frames;
    resynth_points *points = &self->points;
    if (is_voiced) {
        take_harmonics(points, &frame->solo, sizes->rate);
    } else {
        const float span = note ? note->fundamental : CHORD_SPAN_HZ / sizes->rate;
        find_points(points, frame, CLAMP(span, RESYNTH_LOWEST_VOICE_HZ / sizes->rate, WIDEST_SPAN),
                    sizes);
    }
    fill_holes(points);
    soften_cliffs(points, 1);
    soften_cliffs(points, -1);
    if (!is_solo || self->total_power == 0) {
        resynth_tracker_forget(&self->resonances);
    }
    if (is_solo) {
        resynth_tracker_follow(&self->resonances, points);
    }
    const float bin_khz = bin_width * sizes->rate / 1000;
    for (int32_t k = 0; k < (int32_t)sizes->bins; k++) {
        self->bin_khz[k] = (float)k * bin_khz;
    }
    resynth_tracker_add(&self->resonances, -1, points->khz, points->levels, points->count);
    join_points(self->curve, points, bin_khz, (int32_t)sizes->bins);
    resynth_tracker_add(&self->resonances, 1, self->bin_khz, self->curve, sizes->bins);

    // What is new in a sound that grows louder is not smoothed.
    const float total_power = spectrum->peaks.total_power + RESYNTH_SILENT_POWER;
    const float kept = resynth_hop_decay(sizes, is_solo ? SOLO_SECONDS : CHORD_SECONDS) *
                       MIN(self->total_power / total_power, 1);
    self->total_power = total_power;
    for (uint32_t k = 0; k < sizes->bins; k++) {
        self->levels[k] = kept * self->levels[k] + (1 - kept) * self->curve[k];
    }
}
