#include "plugins/bank/design/bands.h"

#include "plugins/bank/multirate/octave_tree.h"

// Sliders that are 36 dB apart stay within 0.1 dB. An edge that is held too short first lowers its
// beta to the timing's least, and then widens.
static const double BEST_BETA = 9.0;

// A measuring band's edge settles within SLOPE halves of the band's width. Its cutoff lies OUTSET
// standard deviations outside the nominal edge, where the gain is then -3 dB.
static const double MEASURING_BETA = 6.5;
static const double MEASURING_SLOPE = 1.08;
static const double MEASURING_OUTSET = 0.543;

// Near half the rate, a detector keeps images under -100 dB, since a steep gate magnifies their
// beat. Its edge settles within this part of the room above its centre, which stays within 0.1 dB.
static const double IMAGE_BETA = 10;
static const double IMAGE_SETTLING = 0.55;

_Static_assert((int)BANK_MAX_HALF_TAPS <= LOWPASS_MAX_HALF_TAPS, "every edge can be designed");

enum {
    HALFBAND_REACH = 2 * HALFBAND_PAIRS - 1
};

static const double HIGHEST_CENTRE = 0.49; // Of the sample rate; a band needs some room

#define NOMINAL(third, id, hz, label) hz,
static const double NOMINAL_HZ[BANK_THIRDS] = {BANK_EACH_THIRD(NOMINAL)};

uint32_t bands_in_use(double rate, uint32_t per_octave)
{
    uint32_t count = bank_band_count(per_octave);
    while (bank_centre_hz(per_octave, count - 1) > HIGHEST_CENTRE * rate) {
        count--;
    }
    return count;
}

/// From the cutoff to where the gain has reached 1 on one side, and 0 on the other.
static double settling_hz(const lowpass *edge)
{
    return edge->beta / (2 * M_PI * edge->half_seconds);
}

/// An edge is close to the integral of a bell curve with this variance.
static double variance_of(const lowpass *edge)
{
    return pow(settling_hz(edge), 2) / edge->beta;
}

uint32_t band_tier_holding(const bank_timing *timing, const lowpass *upper)
{
    const double top_hz = upper->cutoff_hz + settling_hz(upper);
    uint32_t tier = 0;
    while (tier < timing->depth && top_hz <= TREE_USABLE * bank_tier_rate(timing, tier + 1)) {
        tier++;
    }
    return tier;
}

/// The edge that falls between a band's centre and the one below. If it can't, it is centred half
/// way between them, and spills over both.
static lowpass edge_below(const bank_timing *timing, uint32_t per_octave, uint32_t band)
{
    double from_hz = bank_centre_hz(per_octave, band - 1), to_hz = bank_centre_hz(per_octave, band);
    const double middle_hz = sqrt(from_hz * to_hz);
    if (per_octave == 1) { // A crossover belongs half an octave from each centre
        to_hz = 2 * middle_hz - from_hz;
    } else if (per_octave == 3) { // A slider is true at its label's frequency too
        from_hz = fmax(from_hz, NOMINAL_HZ[band - 1]);
        to_hz = fmin(to_hz, NOMINAL_HZ[band]);
    }
    const double beta_per_second = M_PI * (to_hz - from_hz);
    lowpass edge = {.half_seconds = fmin(BEST_BETA / beta_per_second, timing->half_seconds)};
    edge.beta = fmax(beta_per_second * edge.half_seconds, timing->least_beta);
    edge.cutoff_hz = fmax(to_hz - settling_hz(&edge), middle_hz);
    return edge;
}

band_shape band_for_filtering(const bank_timing *timing, uint32_t per_octave, uint32_t band)
{
    band_shape shape = {0};
    if (band > 0) {
        shape.lower = edge_below(timing, per_octave, band);
    }
    if (band + 1 < bands_in_use(timing->rate, per_octave)) {
        shape.upper = edge_below(timing, per_octave, band + 1);
        shape.tier = band_tier_holding(timing, &shape.upper);
    }
    return shape;
}

band_shape band_for_slider_row(const bank_timing *timing, uint32_t row)
{
    const uint32_t third = row / 2;
    band_shape shape = band_for_filtering(timing, 3, third);
    lowpass middle = third > 0 ? shape.lower : shape.upper;
    middle.cutoff_hz = sqrt(bank_centre_hz(3, third) * NOMINAL_HZ[third]);
    *(row % 2 ? &shape.lower : &shape.upper) = middle;
    return shape;
}

/// Its edges settle within `most_settling_hz` too, if the timing allows that.
static band_shape measuring_edges(const bank_timing *timing, uint32_t per_octave, uint32_t band,
                                  double beta, double most_settling_hz)
{
    const double octaves = bank_centre_octaves(per_octave, band);
    const double from_hz = bank_octaves_to_hz(octaves - 0.5 / per_octave);
    const double to_hz = bank_octaves_to_hz(octaves + 0.5 / per_octave);
    const double wanted_hz = fmin(MEASURING_SLOPE * (to_hz - from_hz) / 2, most_settling_hz);
    const double half_seconds = fmin(beta / (2 * M_PI * wanted_hz), timing->half_seconds);
    const double outset_hz = MEASURING_OUTSET * wanted_hz / sqrt(beta);
    band_shape shape = {
        .lower = {from_hz - outset_hz, half_seconds, beta},
        .upper = {fmin(to_hz, timing->rate / 2) + outset_hz, half_seconds, beta},
    };
    shape.tier = band_tier_holding(timing, &shape.upper);
    return shape;
}

band_shape band_for_measuring(const bank_timing *timing, uint32_t per_octave, uint32_t band)
{
    return measuring_edges(timing, per_octave, band, MEASURING_BETA, HUGE_VAL);
}

band_shape band_for_detecting(const bank_timing *timing, uint32_t per_octave, uint32_t band)
{
    const double nyquist_hz = timing->rate / 2;
    band_shape shape = band_for_measuring(timing, per_octave, band);
    if (shape.upper.cutoff_hz + 2 * settling_hz(&shape.upper) > nyquist_hz) {
        const double room_hz = nyquist_hz - bank_centre_hz(per_octave, band);
        shape = measuring_edges(timing, per_octave, band, IMAGE_BETA, IMAGE_SETTLING * room_hz);
        shape.upper.cutoff_hz = fmin(shape.upper.cutoff_hz, nyquist_hz - settling_hz(&shape.upper));
    }
    return shape;
}

// The thirds' edge is a soft step. Fine bands blur it once more with their own edges, so they
// sample a step that is sharper by just that much. A band that reaches a slider's centre must
// follow that slider alone.
double band_slider_place(const bank_timing *timing, uint32_t per_octave, uint32_t band)
{
    const double place = (band + (per_octave == 3 ? 0 : 0.5)) * 3 / per_octave;
    const uint32_t below = (uint32_t)place, last = bands_in_use(timing->rate, 3) - 1;
    const band_shape shape = band_for_filtering(timing, per_octave, band);
    if (below >= last || shape.lower.half_seconds == 0 || shape.upper.half_seconds == 0) {
        return fmin(round(place), last);
    }
    const lowpass edge = edge_below(timing, 3, below + 1);
    const double spare_variance = variance_of(&edge) - variance_of(&shape.upper);
    if (shape.lower.cutoff_hz - settling_hz(&shape.lower) < bank_centre_hz(3, below) ||
        shape.upper.cutoff_hz + settling_hz(&shape.upper) > bank_centre_hz(3, below + 1) ||
        spare_variance <= 0) {
        return round(place);
    }
    const double past_edge_hz = bank_centre_hz(per_octave, band) - edge.cutoff_hz;
    return below + erfc(-past_edge_hz / sqrt(2 * spare_variance)) / 2;
}

void bands_respond(const bank_timing *timing, uint32_t per_octave, const float *weights,
                   const band_grid *grid)
{
    const uint32_t bands = bands_in_use(timing->rate, per_octave);
    uint32_t filled = 0; // Up to here, each gain has all the edges so far
    for (uint32_t band = 1; band < bands; band++) {
        const lowpass edge = edge_below(timing, per_octave, band);
        const double middle = edge.cutoff_hz / grid->spacing_hz;
        const double reach = settling_hz(&edge) / grid->spacing_hz;
        const double scale = grid->spacing_hz / sqrt(2 * variance_of(&edge));
        for (; filled < grid->count && filled < middle + reach; filled++) {
            grid->gains[filled] = weights[band - 1];
        }
        for (uint32_t i = (uint32_t)fmax(middle - reach, 0); i < filled; i++) {
            const float share = erfcf((float)((middle - i) * scale)) / 2;
            grid->gains[i] += share * (weights[band] - weights[band - 1]);
        }
    }
    for (; filled < grid->count; filled++) {
        grid->gains[filled] = weights[bands - 1];
    }
}

bank_timing bands_unlimited(double rate)
{
    bank_timing timing = bank_timing_for(rate, BANK_FULL);
    timing.half_seconds = HUGE_VAL;
    return timing;
}

double bands_resolved_hz(const bank_timing *timing, uint32_t per_octave)
{
    const double tolerance = 1.03; // An edge has all but settled this much sooner
    uint32_t band = bands_in_use(timing->rate, per_octave) - 1;
    for (; band > 0; band--) {
        const lowpass edge = edge_below(timing, per_octave, band);
        const double spacing_hz = bank_centre_hz(per_octave, band) - edge.cutoff_hz;
        if (settling_hz(&edge) > tolerance * spacing_hz) {
            return bank_centre_hz(per_octave, band + 1);
        }
    }
    return bank_centre_hz(per_octave, 0);
}

uint32_t band_half_taps(const bank_timing *timing, const band_shape *shape)
{
    const double rate = bank_tier_rate(timing, shape->tier);
    const uint32_t lower = lowpass_half_taps(&shape->lower, rate);
    const uint32_t upper = lowpass_half_taps(&shape->upper, rate);
    return MAX(lower, upper);
}

/// Filters symmetric half taps in place. They must be followed by HALFBAND_REACH more.
static void apply_halfband(double *restrict taps, size_t count)
{
    double whole[BANK_MAX_HALF_TAPS + 2 * HALFBAND_REACH], *centre = whole + HALFBAND_REACH;
    memcpy(centre, taps, (count + HALFBAND_REACH) * sizeof *taps);
    for (size_t n = 1; n <= HALFBAND_REACH; n++) {
        *(centre - n) = taps[n];
    }
    for (size_t n = 0; n < count; n++) {
        taps[n] /= 2;
    }
    for (size_t i = 0; i < HALFBAND_PAIRS; i++) {
        const double *earlier = centre - (2 * i + 1), *later = centre + (2 * i + 1);
        for (size_t n = 0; n < count; n++) {
            taps[n] += (double)HALFBAND_TAPS[i] * (earlier[n] + later[n]);
        }
    }
}

/// By the noble identities, a filter between the tree's decimator and its interpolator is its taps
/// with zeros between them, through the half-band filter twice. A design at the higher rate would
/// have other sidelobes, and so change the sound at -115 dB as the dynamics take over.
static void raise_taps(double *taps, size_t count)
{
    double raised[BANK_MAX_HALF_TAPS + HALFBAND_REACH];
    memset(raised, 0, (count + 2 * HALFBAND_REACH) * sizeof *raised);
    for (size_t n = 0; n < count; n += 2) {
        raised[n] = taps[n / 2];
    }
    apply_halfband(raised, count + HALFBAND_REACH);
    apply_halfband(raised, count);
    memcpy(taps, raised, count * sizeof *taps);
}

// The lower edge comes first, since it was the upper edge of the band before.
void band_design(lowpass_designer *designer, const bank_timing *timing, const band_shape *shape,
                 double *taps)
{
    const double rate = bank_tier_rate(timing, shape->tier + shape->is_raised);
    const size_t count = band_half_taps(timing, shape);
    memset(taps, 0, count * sizeof *taps);
    if (shape->lower.half_seconds > 0) {
        lowpass_add(designer, &shape->lower, rate, -1, taps);
    }
    if (shape->upper.half_seconds > 0) {
        lowpass_add(designer, &shape->upper, rate, 1, taps);
    } else {
        taps[0] += 1;
    }
    if (shape->is_raised) {
        raise_taps(taps, count);
    }
}

// A low-pass filter half as wide as the band, shifted up to its centre. Its gain of 2 makes up for
// a real sine's having only half its amplitude at the positive frequency.
void band_design_complex(lowpass_designer *designer, const bank_timing *timing,
                         const band_shape *shape, double *re, double *im)
{
    lowpass envelope = shape->upper;
    envelope.cutoff_hz = (shape->upper.cutoff_hz - shape->lower.cutoff_hz) / 2;
    lowpass_shift(designer, &envelope, bank_tier_rate(timing, shape->tier),
                  shape->lower.cutoff_hz + envelope.cutoff_hz, re, im);
}
