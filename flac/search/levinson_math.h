// The Levinson-Durbin recursion (Makhoul, "Linear prediction: a tutorial review", 1975), from an
// autocorrelation to a predictor. As in libFLAC, the order is the one with the fewest estimated
// bits, the format sets the precision, and quantisation feeds each coefficient's error forward.
#ifndef WARPFX_FLAC_SEARCH_LEVINSON_MATH_H
#define WARPFX_FLAC_SEARCH_LEVINSON_MATH_H

#include "flac/search/work.h"

GPU_INLINE int32_t flac_usual_precision(const flac_job *job)
{
    if (job->bits < 16) {
        return job->bits < 6 ? 5 : 2 + job->bits / 2;
    }
    return job->bits == 16 ? 12 : FLAC_MAX_PRECISION;
}

/// Runs the recursion and leaves the predictor of order m in matrix[m], and its error after it.
/// Returns the order with the fewest estimated bits, or 0 if there is none.
GPU_INLINE int32_t flac_levinson(GPU_LOCAL flac_work *work, flac_group group, int32_t max_order,
                                 int32_t precision)
{
    const GPU_LOCAL double *lags = work->totals;
    const int32_t sample_bits = work->analysis.best.sample_bits;
    double error = lags[0];
    double least_bits = FLAC_NO_ESTIMATE;
    int32_t best_order = 0;
    for (int32_t order = 1; order <= max_order && error > 0; order++) {
        const GPU_LOCAL double *shorter = work->as.solving.matrix[order - 1];
        GPU_LOCAL double *longer = work->as.solving.matrix[order];
        double unexplained = lags[order];
        for (int32_t i = 0; i < order - 1; i++) {
            unexplained -= shorter[i] * lags[order - 1 - i];
        }
        const double reflection = unexplained / error;
        for (int32_t i = 0; i < order - 1; i++) {
            longer[i] = shorter[i] - reflection * shorter[order - 2 - i];
        }
        longer[order - 1] = reflection;
        error *= 1 - reflection * reflection;
        longer[order] = error;

        const double variance = error * (0.5 / group.length);
        const double residual_bits = variance > 1 ? 0.5 * fast_log2_f64(variance) : 0;
        const double bits =
            residual_bits * (group.length - order) + order * (sample_bits + precision);
        if (error >= 0 && bits < least_bits) {
            least_bits = bits;
            best_order = order;
        }
    }
    return best_order;
}

/// The shift beyond which a further bit of each coefficient costs more than it saves. Rounding adds
/// an error of step^2 / 12 times the energy below, and the balance lies where that is order /
/// length of the predictor's own error.
GPU_INLINE int32_t flac_worthwhile_shift(const GPU_LOCAL flac_work *work, flac_group group,
                                         int32_t order)
{
    const GPU_LOCAL double *lags = work->totals;
    const double energy = lags[0] + 2 * (order - 1) * (lags[0] - lags[1]);
    const double error = work->as.solving.matrix[order][order];
    const double scale_squared = energy * group.length / (12.0 * order * error);
    return error > 0 && scale_squared > 1 ? (fast_exponent_f64(scale_squared) + 1) / 2 : -1;
}

/// Makes `coefficients` the candidate, unless they are all zero or too large for the precision.
/// That is lowered if a smaller shift is enough; -1 says that none is.
GPU_INLINE void flac_quantise(GPU_LOCAL flac_subframe *candidate,
                              const GPU_LOCAL double *coefficients, int32_t order,
                              int32_t precision, int32_t enough_shift)
{
    double largest = 0;
    for (int32_t i = 0; i < order; i++) {
        largest = fabs(coefficients[i]) > largest ? fabs(coefficients[i]) : largest;
    }
    const int32_t enough = enough_shift + 2 + fast_exponent_f64(largest);
    if (enough_shift >= 0 && enough < precision) {
        precision = enough > 2 ? enough : 2;
    }
    const int32_t room = precision - 2 - fast_exponent_f64(largest);
    if (largest == 0 || room < 0) {
        return;
    }
    const int32_t shift = room < FLAC_MAX_SHIFT ? room : FLAC_MAX_SHIFT;
    const double limit = 1 << (precision - 1);
    double owed = 0;
    for (int32_t i = 0; i < order; i++) {
        owed += coefficients[i] * (1 << shift);
        const double nearest = ROUND_DOUBLE(owed);
        const double taken = nearest >= limit ? limit - 1 : nearest < -limit ? -limit : nearest;
        candidate->coefficients[i] = (int16_t)taken;
        owed -= taken;
    }
    candidate->type = FLAC_LPC;
    candidate->order = (uint8_t)order;
    candidate->precision = (uint8_t)precision;
    candidate->shift = (uint8_t)shift;
}

/// The leader turns the autocorrelation in the totals into a candidate, if there is one to be had.
GPU_INLINE void flac_propose_from_lags(GPU_LOCAL flac_work *work, const flac_job *job,
                                       flac_group group, int32_t max_order)
{
    work->candidate.type = FLAC_VERBATIM;
    int32_t precision = flac_usual_precision(job);
    const int32_t order = flac_levinson(work, group, max_order, precision);
    if (order == 0) {
        return;
    }
    const int32_t sample_bits = work->candidate.sample_bits;
    if (sample_bits <= 17) { // CD audio then decodes in 32-bit arithmetic
        const int32_t narrow = 1 - sample_bits + leading_zeros((uint32_t)order);
        precision = narrow < precision ? narrow : precision;
    }
    flac_quantise(&work->candidate, work->as.solving.matrix[order], order, precision,
                  job->level.fits_precision ? flac_worthwhile_shift(work, group, order) : -1);
}

#endif
