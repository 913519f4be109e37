#include "common/plugin/sanitize.h"

#include "common/simd/vector.h"

static simd_f32 sane(simd_f32 x)
{
    const simd_f32 size = simd_abs(x);
    return simd_select((size >= SANITIZE_SMALLEST) & (size <= SANITIZE_LARGEST), x, simd_splat(0));
}

static void copy(float *to, const float *from, uint32_t frames)
{
    uint32_t i = 0;
    for (; i + SIMD_LANES <= frames; i += SIMD_LANES) {
        simd_store(to + i, sane(simd_load(from + i)));
    }
    for (; i < frames; i++) {
        to[i] = sane(simd_splat(from[i]))[0];
    }
}

const sanitize_loops SIMD_NAME(sanitize) = {copy};
