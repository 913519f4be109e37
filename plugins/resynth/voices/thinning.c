// "Close" is a fixed part of the ear's equivalent rectangular bandwidth (Glasberg and Moore,
// 1990), and as small a part as will do. So the treble's noise goes first, and low harmonics last.
#include "plugins/resynth/voices/thinning.h"

#include <math.h>

static const float KNEE_HZ = 229;            // The bandwidth is a ninth of the frequency plus this
static const float LEAST_REACH = 1.0F / 512; // Of that sum; no closer peaks exist under 8 kHz
static const float REACH_GROWTH = 1.3F;

static uint32_t bins_of(const resynth_peaks *peaks, size_t i)
{
    return (uint32_t)(peaks->end[i] - peaks->first[i]);
}

/// Leaves each peak's new power in `powers`, and returns the bins of those that have any.
static uint32_t merge_peaks(float *powers, const resynth_frame *frame, float reach, float knee)
{
    const resynth_peaks *peaks = &frame->spectrum.peaks;
    uint32_t bins = 0;
    for (size_t i = 0; i < peaks->count;) {
        const float end = peaks->frequency[i] + reach * (peaks->frequency[i] + knee);
        size_t strongest = i;
        float sum = 0, top = 0;
        do {
            const float power = frame->selection.is_kept[i] ? peaks->power[i] : 0;
            strongest = power > top ? i : strongest;
            top = power > top ? power : top;
            sum += power;
            powers[i++] = 0;
        } while (i < peaks->count && peaks->frequency[i] < end);
        powers[strongest] = sum;
        bins += sum > 0 ? bins_of(peaks, strongest) : 0;
    }
    return bins;
}

bool resynth_thin(float *gains, const resynth_context *context, uint32_t most_bins)
{
    const resynth_frame *frame = context->frame;
    const resynth_peaks *peaks = &frame->spectrum.peaks;
    const float knee = KNEE_HZ / context->sizes->rate;
    if (context->sizes->bins <= most_bins || merge_peaks(gains, frame, -1, knee) <= most_bins) {
        return false;
    }
    float reach = LEAST_REACH;
    while (reach < 1 && merge_peaks(gains, frame, reach, knee) > most_bins) {
        reach *= REACH_GROWTH;
    }
    uint32_t bins = 0;
    for (size_t i = 0; i < peaks->count; i++) {
        const bool stays = gains[i] > 0 && bins + bins_of(peaks, i) <= most_bins;
        bins += stays ? bins_of(peaks, i) : 0;
        gains[i] = stays ? sqrtf(gains[i] / peaks->power[i]) : 0;
    }
    return true;
}
