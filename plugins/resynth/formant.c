// The envelope passes through the strongest peak of each span that is one fundamental wide, so it
// rests on the harmonics and ignores what lies between them. A cubic joins these points.
#include "plugins/resynth/formant.h"

#include "common/util.h"

static const float NARROWEST_SPAN_HZ = 80, WIDEST_SPAN_HZ = 1000;
static const float UNPITCHED_SPAN_HZ = 200;
static const float FLOOR_POWER = 1e-7F; // Of the strongest peak's; what is weaker has no shape

static float span_of(const resynth_spectrum *spectrum, float rate)
{
    const float hz = spectrum->note_count
                         ? spectrum->notes[spectrum->loudest_note].fundamental * rate
                         : UNPITCHED_SPAN_HZ;
    return CLAMP(hz, NARROWEST_SPAN_HZ, WIDEST_SPAN_HZ) / rate;
}

void resynth_envelope_find(resynth_envelope *self, const resynth_spectrum *spectrum,
                           const resynth_layout *layout)
{
    const float span = span_of(spectrum, layout->rate);
    const float floor = FLOOR_POWER * spectrum->top_power + RESYNTH_SILENT_POWER;
    const float highest = (float)layout->bins / (float)layout->window_frames;
    const resynth_peak *peak = spectrum->peaks, *end = peak + spectrum->peak_count;
    float frequency = 0;
    self->count = 0;
    while (frequency < highest) {
        const float low = frequency + span / 2;
        float power = floor;
        frequency += span;
        for (; peak < end && peak->frequency < low + span; peak++) {
            if (peak->frequency >= low && peak->power > power) {
                power = peak->power;
                frequency = peak->frequency;
            }
        }
        self->points[self->count++] = (resynth_envelope_point){frequency, log2f(power) / 2};
        while (peak > spectrum->peaks && peak[-1].frequency > frequency) {
            peak--;
        }
    }
}

static float slope_at(const resynth_envelope *self, uint32_t index)
{
    const resynth_envelope_point below = self->points[MAX(index, 1) - 1];
    const resynth_envelope_point above = self->points[MIN(index + 1, self->count - 1)];
    return (above.level - below.level) / (above.frequency - below.frequency);
}

float resynth_envelope_level(const resynth_envelope *self, float frequency, uint32_t *cursor)
{
    const resynth_envelope_point *points = self->points;
    uint32_t at = *cursor;
    while (at + 2 < self->count && frequency >= points[at + 1].frequency) {
        at++;
    }
    while (at > 0 && frequency < points[at].frequency) {
        at--;
    }
    *cursor = at;

    const float width = points[at + 1].frequency - points[at].frequency;
    const float place = (frequency - points[at].frequency) / width, x = CLAMP(place, 0, 1);
    const float rise = points[at + 1].level - points[at].level;
    const float bulge =
        (1 - x) * (width * slope_at(self, at) - rise) - x * (width * slope_at(self, at + 1) - rise);
    return points[at].level + x * (rise + (1 - x) * bulge);
}
