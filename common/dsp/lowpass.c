#include "common/dsp/lowpass.h"

#include "common/util.h"

#include <math.h>

// I0(x) - 1 is the sum of (x^2 / 4)^k / k!^2 from k = 1. These terms reach 1e-7 at x = 12.
static const double BESSEL_TERMS[] = {1.0,
                                      1.0 / 4,
                                      1.0 / 36,
                                      1.0 / 576,
                                      1.0 / 14400,
                                      1.0 / 518400,
                                      1.0 / 25401600,
                                      1.0 / 1625702400,
                                      1.0 / 131681894400,
                                      1.0 / 1.316818944e13,
                                      1.0 / 1.59335092224e15,
                                      1.0 / 2.2944253280256e17,
                                      1.0 / 3.877578804363264e19,
                                      1.0 / 7.600054456551997e21,
                                      1.0 / 1.710012252724199e24,
                                      1.0 / 4.377631366973951e26};

enum {
    CHAINS = 4 // Recurrences run as this many interleaved ones, which don't wait for each other
};

static inline double bessel_less_one(double y)
{
    const double square = y * y, fourth = square * square;
    double sum = 0;
    for (size_t k = COUNT_OF(BESSEL_TERMS); k > 0; k -= 4) {
        const double *c = &BESSEL_TERMS[k - 4];
        sum = sum * fourth + ((c[0] + c[1] * y) + (c[2] + c[3] * y) * square);
    }
    return sum * y;
}

/// sines[n] = sin(n * angle)
static void write_sines(double *sines, int32_t count, double angle)
{
    const double near = 2 * cos(angle), far = 2 * cos(CHAINS * angle);
    for (int32_t n = 0; n < count && n < 2 * CHAINS; n++) {
        sines[n] = n < 2 ? n * sin(angle) : near * sines[n - 1] - sines[n - 2];
    }
    for (int32_t n = 2 * CHAINS; n < count; n++) {
        sines[n] = far * sines[n - CHAINS] - sines[n - 2 * CHAINS];
    }
}

uint32_t lowpass_half_taps(const lowpass *filter, double rate)
{
    return (uint32_t)ceil(filter->reach_seconds * rate - 1e-9);
}

void lowpass_design(const lowpass *filter, double rate, double *taps, uint32_t count)
{
    const int32_t used = (int32_t)MIN(count, lowpass_half_taps(filter, rate));
    const double angle = 2 * M_PI * filter->cutoff_hz / rate;
    write_sines(taps, used, angle);

    const double peak = filter->beta * filter->beta / 4;
    const double scale = 1 / (M_PI * bessel_less_one(peak));
    const double per_tap = 1 / (filter->reach_seconds * rate);
    for (int32_t n = 1; n < used; n++) {
        const double place = n * per_tap;
        taps[n] *= scale * bessel_less_one(peak * (1 - place * place)) / n;
    }
    taps[0] = angle / M_PI;
    for (uint32_t n = (uint32_t)used; n < count; n++) {
        taps[n] = 0;
    }
}
