// Powers are smoothed before they are divided, so two pieces in different keys compare well. That
// ratio leans toward the strongest notes; further passes match what the curve has left over (Van
// Cittert's iteration). Two versions of one recording have the same notes, and there the gaps
// between them count as much. Where either recording has only noise, the curve may cut but not
// boost.
#include "tools/match/balance.h"

#include "common/util.h"

static const double SMOOTHING_OCTAVES = 0.2; // The Gaussian's deviation
static const double NO_POWER = 1e-30;

// Each pair is a ramp from noise to signal. The first is the rise over a band's floor. The others
// are depths under the strongest band: a steady band is a drone if it is strong, and a very weak
// one is a codec's or a filter's leavings, steady or not.
static const double RISE_DB[] = {0.3, 1};
static const double DRONE_DB[] = {-22, -16};
static const double ALL_STEADY_DB = 20;         // A drone may be so much weaker
static const double TONE_SPREAD[] = {0.5, 0.3}; // A held note varies less than noise
static const double LEAVINGS_DB[] = {-70, -60};

// A ramp from two pieces to one: the share of the spectra's fine structure that they have in
// common.
static const double LIKENESS[] = {0.9, 0.98};

// Of the search for the curve's level.
static const double FIRST_STEP_DB = 32, LOUDNESS_TOLERANCE_DB = 0.05;

enum {
    PASSES = 3,
    BISECTIONS = 12,
    WIDEST_GAP = MATCH_PER_OCTAVE // Between notes; the bands in it are trusted as those are
};

static double ramp(double value, const double ends[2])
{
    return fmin(fmax((value - ends[0]) / (ends[1] - ends[0]), 0), 1);
}

static void close_gaps(double *trust, const double *own)
{
    memcpy(trust, own, MATCH_BANDS * sizeof *own);
    for (int first = 0; first < MATCH_BANDS; first++) {
        for (int last = first; last < MATCH_BANDS && last <= first + WIDEST_GAP; last++) {
            for (int band = first; band < last; band++) {
                trust[band] = fmax(trust[band], fmin(own[first], own[last]));
            }
        }
    }
}

/// How sure it is that each band holds a signal, from 0 to 1. If nearly all of the spectrum is
/// steady, as in a held chord or a measurement with noise, then steadiness says less.
static void find_signal(double *signal, const average_spectrum *spectrum)
{
    int strongest = 0;
    for (int band = 0; band < spectrum->bands; band++) {
        strongest = spectrum->power[band] > spectrum->power[strongest] ? band : strongest;
    }
    double rise = 0, total = 0;
    for (int band = 0; band < spectrum->bands; band++) {
        rise += spectrum->power[band] * ramp(spectrum->over_floor_db[band], RISE_DB);
        total += spectrum->power[band];
    }
    const double allowance_db = rise < total / 10 ? ALL_STEADY_DB : 0;
    const bool holds_notes = rise < total / 2; // Some of a chord's partials beat
    for (int band = 0; band < MATCH_BANDS; band++) {
        const double depth_db = 10 * log10(spectrum->power[band] / spectrum->power[strongest]);
        const double is_signal = fmax(ramp(spectrum->over_floor_db[band], RISE_DB),
                                      ramp(depth_db + allowance_db, DRONE_DB));
        const double is_tone = holds_notes ? ramp(spectrum->spread[band], TONE_SPREAD) : 0;
        signal[band] = ramp(depth_db, LEAVINGS_DB) * fmax(is_signal, is_tone);
    }
}

/// Lowers each band's `signal` to this spectrum's, and its `trust` to the same with the gaps
/// closed.
static void limit_trust(double *trust, double *signal, const average_spectrum *spectrum)
{
    double own[MATCH_BANDS], closed[MATCH_BANDS];
    find_signal(own, spectrum);
    close_gaps(closed, own);
    for (int band = 0; band < MATCH_BANDS; band++) {
        signal[band] = fmin(signal[band], own[band]);
        trust[band] = fmin(trust[band], closed[band]);
    }
}

static double smoothed(const double *values, const double *weights, int centre)
{
    double sum = 0, total = 0;
    for (int band = 0; band < MATCH_BANDS; band++) {
        const double deviations = (band - centre) / (SMOOTHING_OCTAVES * MATCH_PER_OCTAVE);
        const double weight = weights[band] * exp(-deviations * deviations / 2);
        sum += weight * values[band];
        total += weight;
    }
    return total > 0 ? sum / total : 0;
}

/// With about the K weighting of ITU-R BS.1770: a high-pass at 38 Hz, and 4 dB more over 1.7 kHz.
static double loudness_db(const average_spectrum *spectrum, const double *gains_db)
{
    double sum = 0;
    for (int band = 0; band < spectrum->bands; band++) {
        const double bass = pow(38 / match_band_hz(band), 2),
                     treble = pow(match_band_hz(band) / 1700, 4);
        const double weight = (1 + 2.5 * treble) / (1 + treble) / pow(1 + bass, 2);
        sum += weight * spectrum->power[band] * pow(10, gains_db[band] / 10);
    }
    return 10 * log10(sum);
}

/// Moves the gains to where the input has the reference's smoothed powers.
static void match_pass(double *gains_db, const double *reference, const double *input,
                       const double *weights)
{
    double filtered[MATCH_BANDS];
    for (int band = 0; band < MATCH_BANDS; band++) {
        filtered[band] = input[band] * pow(10, gains_db[band] / 10);
    }
    for (int band = 0; band < MATCH_BANDS; band++) {
        const double wanted = smoothed(reference, weights, band);
        const double got = smoothed(filtered, weights, band);
        gains_db[band] += wanted > 0 && got > 0 ? 10 * log10(wanted / got) : 0;
    }
}

static double level_db(double power)
{
    return 10 * log10(power + NO_POWER);
}

/// From 0 to 1, by how rough the difference of the levels is beside their mean.
static double find_likeness(const double *means_db, const double *differences_db,
                            const double *trust)
{
    double common = 0, apart = NO_POWER;
    for (int band = 1; band + 1 < MATCH_BANDS; band++) {
        const double weight = trust[band - 1] * trust[band + 1];
        common += weight * pow(means_db[band - 1] - 2 * means_db[band] + means_db[band + 1], 2);
        apart +=
            weight *
            pow(differences_db[band - 1] - 2 * differences_db[band] + differences_db[band + 1], 2);
    }
    return ramp(common / (common + apart), LIKENESS);
}

/// What the curve is made of. Its level is still open.
typedef struct {
    int bands;                          ///< That both recordings have
    double shared[MATCH_BANDS];         ///< 1 for each of those
    double differences_db[MATCH_BANDS]; ///< Of the levels, band by band
    double gains_db[MATCH_BANDS];       ///< That match the smoothed powers
    double trust[MATCH_BANDS];          ///< In those gains
} comparison;

static void compare(comparison *self, const average_spectrum *reference,
                    const average_spectrum *input)
{
    double means_db[MATCH_BANDS], signal[MATCH_BANDS], weights[MATCH_BANDS];
    for (int band = 0; band < MATCH_BANDS; band++) {
        const double wanted_db = level_db(reference->power[band]);
        const double own_db = level_db(input->power[band]);
        self->shared[band] = self->trust[band] = signal[band] = band < self->bands;
        means_db[band] = (wanted_db + own_db) / 2;
        self->differences_db[band] = wanted_db - own_db;
    }
    limit_trust(self->trust, signal, reference);
    limit_trust(self->trust, signal, input);
    const double likeness = find_likeness(means_db, self->differences_db, self->trust);
    for (int band = 0; band < MATCH_BANDS; band++) { // On a slope, the higher side would prevail
        const double around_db = smoothed(means_db, self->shared, band);
        const double own_db = likeness * signal[band] * (means_db[band] - around_db);
        weights[band] = self->trust[band] * pow(10, -(around_db + own_db) / 10);
    }
    for (int pass = 0; pass < PASSES; pass++) {
        match_pass(self->gains_db, reference->power, input->power, weights);
    }
}

static double limited(double db)
{
    return CLAMP(db, -BALANCE_MOST_DB, BALANCE_MOST_DB);
}

/// For a reference that counts as so much louder than the input.
static balance_curve curve_at(const comparison *self, double louder_db)
{
    double limited_db[MATCH_BANDS];
    for (int band = 0; band < MATCH_BANDS; band++) {
        limited_db[band] = limited(self->differences_db[band] - louder_db);
    }
    balance_curve curve = {{0}};
    for (int band = 0; band < self->bands; band++) {
        const double db = limited(self->gains_db[band] - louder_db);
        const double cut_db = fmin(smoothed(limited_db, self->shared, band), 0);
        curve.db[band] = cut_db + self->trust[band] * (db - cut_db);
    }
    return curve;
}

// The limits take away boosts that would have made up for the cuts. So bisection finds the level
// at which the finished curve keeps the loudness.
balance_curve balance_match(const average_spectrum *reference, const average_spectrum *input)
{
    comparison found = {.bands = MIN(reference->bands, input->bands)};
    compare(&found, reference, input);
    const balance_curve flat = {{0}};
    const double own_db = loudness_db(input, flat.db);
    double louder_db = loudness_db(reference, flat.db) - own_db;
    for (int halvings = 0; halvings < BISECTIONS; halvings++) {
        const balance_curve curve = curve_at(&found, louder_db);
        const double excess_db = loudness_db(input, curve.db) - own_db;
        if (fabs(excess_db) < LOUDNESS_TOLERANCE_DB) {
            break;
        }
        louder_db += copysign(ldexp(FIRST_STEP_DB, -halvings), excess_db);
    }
    return curve_at(&found, louder_db);
}
