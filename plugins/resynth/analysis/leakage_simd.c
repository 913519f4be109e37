// Each function marks the few pairs that it has to mend in a loop that takes several at a time, and
// then visits those.
#include "plugins/resynth/analysis/leakage.h"

#include "common/simd/vector.h"
#include "common/util.h"

static const float SIDE_LOBE_POWER = 1e-5F; // Of the sine's; just above the window's side lobes
static const float SIDE_LOBE_BINS = 5;      // A weak peak is a side lobe if it is this near

static const float UNMIXED_POWER = 1e-2F; // Of the whole; weaker crosstalk is masked
static const float LOBE_BINS = 2.05F;     // Half the width of a sine's main lobe
static const float CLEAR_BINS = 3.05F;    // An edge this far from both sines cuts only side lobes
static const float MOST_LEAK = 0.3F;      // Keeps the two equations apart

/// In proportion to the power of this neighbour's side lobes at the edge; 0 if they can't be the
/// peak.
static float claim_on(const resynth_peaks *peaks, size_t lobe, size_t sine, float frames)
{
    const float sine_bin = frames * peaks->frequency[sine];
    const bool is_near = fabsf(frames * peaks->frequency[lobe] - sine_bin) < SIDE_LOBE_BINS;
    const float bins = fabsf((float)peaks->first[MAX(lobe, sine)] - sine_bin) + 1;
    const float cube = bins * bins * bins;
    return peaks->power[lobe] < SIDE_LOBE_POWER * peaks->power[sine] && is_near
               ? peaks->power[sine] / (cube * cube)
               : 0;
}

static void adopt(resynth_peaks *peaks, size_t lobe, size_t sine)
{
    peaks->frequency[lobe] = peaks->frequency[sine];
    peaks->chirp[lobe] = peaks->chirp[sine];
    peaks->slope[lobe] = peaks->slope[sine];
    peaks->residual[lobe] = peaks->residual[sine];
    peaks->start_frames[lobe] = peaks->start_frames[sine];
    peaks->flags[lobe] = peaks->flags[sine];
}

static void adopt_side_lobes(resynth_peaks *peaks, const resynth_sizes *sizes)
{
    const float frames = (float)sizes->window_frames, *power = peaks->power;
    const size_t count = peaks->count;
    resynth_marks marks;
    for (size_t i = 1; i + 1 < count; i++) {
        marks[i] = power[i] < SIDE_LOBE_POWER * MAX(power[i - 1], power[i + 1]);
    }
    marks[0] = marks[count - 1] = 1;
    for (size_t i = 0; resynth_seek_mark(marks, &i, count); i++) {
        const float from_below = i > 0 ? claim_on(peaks, i, i - 1, frames) : 0;
        const float from_above = i + 1 < count ? claim_on(peaks, i, i + 1, frames) : 0;
        if (from_below != from_above) {
            adopt(peaks, i, from_below > from_above ? i - 1 : i + 1);
        }
    }
}

/// The part of a sine's amplitude that lies beyond an edge so many bins away, to within 0.01.
static float leak_at(float bins)
{
    const float inside = 1 - bins / LOBE_BINS;
    return inside > 0 ? MIN(0.5F * inside * inside, MOST_LEAK) : 0;
}

/// Mends the edge above peak i, which is so many bins from it and from the next.
static void hand_back(resynth_spectrum *spectrum, size_t i, float below, float above)
{
    stereo_bin *edge = spectrum->bins + spectrum->peaks.first[i + 1];
    stereo_bin handed_down =
        *edge / 2; // Side lobes alternate in sign, so they sum to half the first
    if (MIN(below, above) <= CLEAR_BINS) {
        const float up = leak_at(below), down = leak_at(above);
        const stereo_bin lower = resynth_peak_value(spectrum, i),
                         upper = resynth_peak_value(spectrum, i + 1);
        handed_down = (up * lower - down * upper) * (1 / (1 - up - down));
    }
    edge[-1] += handed_down;
    edge[0] -= handed_down;
}

static void unmix(resynth_spectrum *spectrum, const resynth_sizes *sizes)
{
    const resynth_peaks *peaks = &spectrum->peaks;
    const float frames = (float)sizes->window_frames, weakest = UNMIXED_POWER * peaks->total_power;
    for (size_t i = 0, pairs = peaks->count - 1; i < pairs; i += SIMD_LANES) {
        const simd_f32 edge =
            __builtin_convertvector(simd_load_i32(peaks->first + i + 1), simd_f32) - 0.5F;
        const simd_f32 below = edge - frames * simd_load(peaks->frequency + i);
        const simd_f32 above = frames * simd_load(peaks->frequency + i + 1) - edge;
        const simd_f32 power =
            simd_min(simd_load(peaks->power + i), simd_load(peaks->power + i + 1));
        const simd_i32 flags =
            simd_load_i32(peaks->flags + i) | simd_load_i32(peaks->flags + i + 1);
        const simd_i32 needs_mending = ((simd_min(below, above) > CLEAR_BINS) | (power > weakest)) &
                                       ((flags & (RESYNTH_TRANSIENT | RESYNTH_TONE)) == 0);
        for (uint32_t left = simd_first_mask_bits(needs_mending, pairs - i); left;
             left &= left - 1) {
            const int lane = __builtin_ctz(left);
            hand_back(spectrum, i + (size_t)lane, below[lane], above[lane]);
        }
    }
}

const resynth_leakage_loops SIMD_NAME(resynth_leakage_cpu) = {adopt_side_lobes, unmix};
