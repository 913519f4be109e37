#include "plugins/bank/design/bark.h"

// Half lengths, in units of one over the band's width. Longer filters smear an attack, and shorter
// ones let noise through between a voice's harmonics.
static const double EDGE_LENGTH = 1;
static const double DETECTOR_LENGTH = 0.77;

static const double EDGE_BETA = 7;          // Keeps the tiers' aliases 70 dB under a cut
static const double DETECTOR_BETA = 5;      // Its side lobes are 40 dB down
static const double NOISE_BANDWIDTH = 0.71; // Of that window, over one over its half length

static const double LEAD_SECONDS = 0.0035; // What the suppressor and the envelopes take to open
static const double HIGHEST_CENTRE = 0.48; // Of the sample rate

_Static_assert((int)BARK_BANDS == BANK_SUPPRESSOR_SLOTS, "the job has room for the bands");

bank_timing bark_timing_for(double rate, bank_precision precision)
{
    bank_timing timing = bank_timing_for(rate, precision);
    const double depth_rate = bank_tier_rate(&timing, timing.depth);
    const double spare_seconds = timing.half_seconds - EDGE_LENGTH / bark_width_hz(0);
    const uint32_t spare =
        (uint32_t)fmax(spare_seconds * depth_rate / BANK_HALF_TAPS_UNIT, 0) * BANK_HALF_TAPS_UNIT;
    timing.half_seconds -= spare / depth_rate;
    timing.lookahead_frames -= spare << timing.depth;
    timing.latency_frames -= spare << timing.depth;
    return timing;
}

uint32_t bark_bands_in_use(double rate)
{
    uint32_t count = BARK_BANDS;
    while (bark_centre_hz(count - 1) > HIGHEST_CENTRE * rate) {
        count--;
    }
    return count;
}

static lowpass edge_below(const bank_timing *timing, uint32_t band)
{
    return (lowpass){bark_centre_hz(band - 0.5),
                     fmin(EDGE_LENGTH / bark_width_hz(band - 0.5), timing->half_seconds),
                     EDGE_BETA};
}

band_shape bark_for_filtering(const bank_timing *timing, uint32_t band)
{
    band_shape shape = {0};
    if (band > 0) {
        shape.lower = edge_below(timing, band);
    }
    if (band + 1 < bark_bands_in_use(timing->rate)) {
        shape.upper = edge_below(timing, band + 1);
        shape.tier = band_tier_holding(timing, &shape.upper);
    }
    return shape;
}

uint32_t bark_lead_frames(const bank_timing *timing)
{
    return (uint32_t)(LEAD_SECONDS * bank_tier_rate(timing, timing->depth)) << timing->depth;
}

/// With its lead, a detector must stay within the lookahead, also once its taps are rounded up.
static double detector_half_seconds(const bank_timing *timing, uint32_t band)
{
    const uint32_t spent_frames = bark_lead_frames(timing) + (2U << timing->depth);
    return fmin(DETECTOR_LENGTH / bark_width_hz(band),
                timing->half_seconds - spent_frames / timing->rate);
}

// A low-pass filter that is far narrower than its window allows is that window.
band_shape bark_for_detecting(const bank_timing *timing, uint32_t band)
{
    const double centre_hz = bark_centre_hz(band), half = detector_half_seconds(timing, band);
    const double cutoff_hz = 0.05 / half;
    band_shape shape = {.lower = {centre_hz - cutoff_hz, half, DETECTOR_BETA},
                        .upper = {centre_hz + cutoff_hz, half, DETECTOR_BETA}};
    shape.tier = band_tier_holding(timing, &shape.upper);
    return shape;
}

double bark_detector_hz(const bank_timing *timing, uint32_t band)
{
    return NOISE_BANDWIDTH / detector_half_seconds(timing, band);
}
