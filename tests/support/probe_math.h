// The probe: a small two-stage job for testing the session. Its result depends on all of its
// input, its constants and its scratch memory.
#ifndef WARPFX_TESTS_SUPPORT_PROBE_MATH_H
#define WARPFX_TESTS_SUPPORT_PROBE_MATH_H

#include "gpu/dialect.h"

#define PROBE_THREADS 64

enum {
    PROBE_MAX_VALUES = 1024
};

typedef struct {
    uint32_t count;  ///< A multiple of PROBE_THREADS
    uint32_t rounds; ///< How heavy the job is
    uint32_t values[PROBE_MAX_VALUES];
} probe_input;

/// The float step is exact only if no compiler contracts it.
GPU_INLINE uint32_t probe_stir(uint32_t x, uint32_t key, uint32_t rounds)
{
    for (uint32_t i = 0; i < rounds; i++) {
        const float fraction = float_from_bits(x >> 9 | 0x3F800000U);
        x = x * 747796405U + key + float_bits(fraction * fraction - 1.5F);
    }
    return x;
}

#endif
