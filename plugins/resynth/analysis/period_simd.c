// The normalised square difference function: McLeod and Wyvill, "A smarter way to find pitch"
// (ICMC, 2005). It compares the input half a lag before and after each moment, so that every lag
// is measured around the same centre. Each lag has a lane, so all instruction sets agree to the
// bit.
#include "plugins/resynth/analysis/period.h"

#include "common/dsp/fast_log.h"
#include "common/simd/vector.h"
#include "common/util.h"
#include "plugins/resynth/stereo_bin.h"

static const float OCTAVE_COST = 0.08F;  // Of a lower pitch, since twice a period is a period too
static const float SMOOTH_SHARE = 0.18F; // A low-pass at 400 Hz; sharp pulses miss each other

// The input is decimated to points, which the rest of these count.
enum {
    POINTS_A_SECOND = 12000, // At most
    HALF_LAGS = 96,          // Down to 63 Hz
    LEAST_HALF_LAG = 5,      // Up to 1,200 Hz
    HALF_SPAN = 90,          // Of the moments that are compared
    SMOOTHING = 4,           // Leaves little above 2 kHz, where lags would miss the peaks
    REACH = HALF_LAGS + HALF_SPAN,
    POINTS = 2 * REACH + 1
};

/// The sum of the channels around the centre, decimated by two moving averages, and without its
/// mean.
static void take_points(float points[POINTS], const resynth_input *input, uint32_t stride,
                        const resynth_sizes *sizes)
{
    float sums[POINTS + SMOOTHING] = {0};
    const size_t first = sizes->window_frames / 2 - (REACH + SMOOTHING / 2) * stride;
    for (uint32_t c = 0; c < sizes->channels; c++) {
        for (size_t j = 0; j < stride; j++) {
            for (size_t i = 0; i < COUNT_OF(sums); i++) {
                sums[i] += input->samples[c][first + i * stride + j];
            }
        }
    }
    float mean = 0;
    for (size_t i = 0; i < POINTS; i++) {
        mean += sums[i] * (1.0F / POINTS);
    }
    float smooth = mean;
    for (size_t i = 0; i < POINTS; i++) {
        smooth =
            (1 - SMOOTH_SHARE) * smooth + SMOOTH_SHARE / SMOOTHING * quad_sum(quad_load(sums + i));
        points[i] = smooth - mean;
    }
}

static void compare(float likeness[HALF_LAGS], const float points[POINTS])
{
    float reversed[POINTS];
    for (size_t i = 0; i < POINTS; i++) {
        reversed[i] = points[POINTS - 1 - i];
    }
    for (size_t lag = 0; lag < HALF_LAGS; lag += SIMD_LANES) {
        simd_f32 products = {0}, squares = {0};
        for (int32_t t = -HALF_SPAN; t <= HALF_SPAN; t += 2) {
            const float weight = (float)(HALF_SPAN * HALF_SPAN - t * t);
            const simd_f32 after = simd_load(points + REACH + t + lag);
            const simd_f32 before = simd_load(reversed + REACH - t + lag);
            products += weight * (after * before);
            squares += weight * (after * after + before * before);
        }
        simd_store(likeness + lag, 2 * products / (squares + 1e-12F));
    }
}

static resynth_period find(const resynth_input *input, const resynth_sizes *sizes)
{
    const uint32_t stride = MIN((uint32_t)ceilf(sizes->rate / POINTS_A_SECOND),
                                sizes->window_frames / (POINTS + SMOOTHING));
    resynth_period best = {0};
    if (stride == 0) {
        return best;
    }
    float points[POINTS], likeness[HALF_LAGS], best_score = 0;
    take_points(points, input, stride, sizes);
    compare(likeness, points);
    for (uint32_t i = LEAST_HALF_LAG; i + 1 < HALF_LAGS; i++) {
        const float rise = likeness[i] - likeness[i - 1], fall = likeness[i] - likeness[i + 1];
        if (rise <= 0 || fall < 0) {
            continue;
        }
        const float offset = 0.5F * (rise - fall) / (rise + fall), half_lag = (float)i + offset;
        const resynth_period period = {1 / (2 * half_lag * (float)stride),
                                       likeness[i] + 0.25F * (rise - fall) * offset};
        const float score = period.clarity - OCTAVE_COST * fast_log2(half_lag);
        best = score > best_score ? period : best;
        best_score = MAX(score, best_score);
    }
    return best;
}

const resynth_period_loops SIMD_NAME(resynth_period_cpu) = {find};
