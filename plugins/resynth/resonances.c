// A resonance shows as a bend in the levels of the harmonics. Alone, it would make 1 / power a
// parabola in the squared frequency, so three points would give its centre and its width. The
// others' slopes and the source's tilt disturb that, so each is fitted in turn with those divided
// out.
#include "plugins/resynth/resonances.h"

#include "common/util.h"

#include <math.h>

static const float LEAST_BEND = 0.25F; // 1.5 dB; a cubic follows a gentler one well enough
static const float OWN_BEND = 1.6F;    // log2(3); one resonance can't bend two points this much
static const float STEEPEST_TILT = -1; // A voice's source falls by 6 dB an octave

enum {
    ROUNDS = 6 // More hardly change the curve
};

/// How far a point stands over its two neighbours, added up. The first has only one, and the source
/// alone may put it higher.
static float bend_at(const resynth_envelope_point *points, uint32_t index)
{
    const float over_next = points[index].level - points[index + 1].level;
    return index ? over_next + points[index].level - points[index - 1].level
                 : over_next + STEEPEST_TILT / 2;
}

static bool shows_resonance(const resynth_envelope_point *points, uint32_t index)
{
    const float bend = bend_at(points, index);
    const bool is_sharpest =
        bend >= bend_at(points, MAX(index, 1) - 1) && bend > bend_at(points, index + 1);
    return points[index].is_harmonic && bend > (is_sharpest ? LEAST_BEND : OWN_BEND);
}

/// What all the resonances but `except`, which may be NULL, divide the power by.
static double attenuation(const resynth_resonances *self, const resynth_resonance *except,
                          double bin_squared)
{
    double product = 1;
    for (const resynth_resonance *one = self->list; one < self->list + self->count; one++) {
        const double distance = bin_squared - one->centre_squared;
        product *= one == except ? 1 : distance * distance + one->damping;
    }
    return product;
}

/// The slope, in levels an octave, that the resonances leave unexplained around one of them.
static float tilt_around(const resynth_resonances *self, const resynth_resonance *one,
                         const resynth_envelope_point *points)
{
    const resynth_envelope_point low = points[MAX(one->first_point, 1) - 1];
    const resynth_envelope_point high = points[one->first_point + 3];
    const float explained =
        resynth_resonances_level(self, high.bin) - resynth_resonances_level(self, low.bin);
    const float tilt = (high.level - low.level - explained) / log2f(high.bin / low.bin);
    return CLAMP(tilt, STEEPEST_TILT, 0);
}

static void refit(resynth_resonances *self, resynth_resonance *one,
                  const resynth_envelope_point *points, double narrowest_bins)
{
    const float tilt = tilt_around(self, one, points);
    double x[3], y[3];
    for (uint32_t i = 0; i < 3; i++) {
        const resynth_envelope_point point = points[one->first_point + i];
        x[i] = (double)(point.bin * point.bin);
        y[i] = (double)exp2f(2 * (tilt * log2f(point.bin) - point.level)) /
               attenuation(self, one, x[i]);
    }
    // Newton's form of the parabola through them
    const double slope = (y[1] - y[0]) / (x[1] - x[0]);
    const double curvature = ((y[2] - y[1]) / (x[2] - x[1]) - slope) / (x[2] - x[0]);
    if (curvature > 0) {
        const double vertex = (x[0] + x[1] - slope / curvature) / 2, at = CLAMP(vertex, x[0], x[2]);
        const double least = y[0] + (at - x[0]) * (slope + (at - x[1]) * curvature);
        one->centre_squared = at;
        one->damping = MAX(least / curvature, at * narrowest_bins * narrowest_bins);
    }
}

resynth_resonances resynth_fit_resonances(const resynth_envelope_point *points, uint32_t count,
                                          float highest_bin, float narrowest_bins)
{
    resynth_resonances found = {0};
    for (uint32_t i = 0;
         i + 3 < count && points[i].bin < highest_bin && found.count < RESYNTH_MAX_RESONANCES;
         i++) {
        if (shows_resonance(points, i)) {
            // The first guess is at the point, and twice as wide as the narrowest.
            const double square = (double)(points[i].bin * points[i].bin);
            found.list[found.count++] = (resynth_resonance){
                square, square * (double)(4 * narrowest_bins * narrowest_bins), MAX(i, 1) - 1};
            found.top_bin = points[i + 3].bin;
        }
    }
    for (uint32_t turn = 0; turn < ROUNDS * found.count; turn++) {
        refit(&found, &found.list[turn % found.count], points, (double)narrowest_bins);
    }
    found.top_level = resynth_resonances_level(&found, found.top_bin);
    return found;
}

float resynth_resonances_level(const resynth_resonances *self, float bin)
{
    return (float)log2(attenuation(self, NULL, (double)(bin * bin))) / -2;
}
