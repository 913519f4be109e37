// The gain is h[0] + 2 * sum of h[n] cos(n * angle), with the cosines made by rotation.
#include "common/simd/vector.h"
#include "plugins/bank/display/response.h"

static void add(float *gains, const response_points *points, const float *half_taps, uint32_t count)
{
    float re[BANK_RESPONSE_POINTS], im[BANK_RESPONSE_POINTS], sum[BANK_RESPONSE_POINTS] = {0};
    memcpy(re, points->cosines, sizeof re);
    memcpy(im, points->sines, sizeof im);
    const size_t whole_vectors = round_up(points->count, SIMD_LANES);
    for (uint32_t n = 1; n < count; n++) {
        for (size_t i = 0; i < whole_vectors; i++) {
            sum[i] += half_taps[n] * re[i];
            const float next_re = re[i] * points->cosines[i] - im[i] * points->sines[i];
            im[i] = re[i] * points->sines[i] + im[i] * points->cosines[i];
            re[i] = next_re;
        }
    }
    for (size_t i = 0; i < points->count; i++) {
        gains[i] += half_taps[0] + 2 * sum[i];
    }
}

const response_loops SIMD_NAME(response) = {add};
