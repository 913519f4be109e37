#include "common/simd/simd.h"

#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)

#include <xmmintrin.h>

static const char *const level_names[] = {"sse2", "avx2", "avx512"};
static const simd_float_mode FLUSH_BITS = 0x8040; // MXCSR: flush to zero, denormals are zero

static simd_level processor_level(void)
{
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2")) {
        return SIMD_SSE2;
    }
    if (!__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512bw") ||
        !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512cd")) {
        return SIMD_AVX2;
    }
    return SIMD_AVX512;
}

static simd_float_mode float_mode(void)
{
    return _mm_getcsr();
}

void simd_restore_float_mode(simd_float_mode mode)
{
    _mm_setcsr((unsigned)mode);
}

void simd_pause(void)
{
    _mm_pause();
}

#else

static const char *const level_names[] = {"neon"};
static const simd_float_mode FLUSH_BITS = 1U << 24; // FPCR.FZ

static simd_level processor_level(void)
{
    return SIMD_NEON;
}

static simd_float_mode float_mode(void)
{
    simd_float_mode mode = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

void simd_restore_float_mode(simd_float_mode mode)
{
    __asm__ volatile("msr fpcr, %0" : : "r"(mode));
}

void simd_pause(void)
{
    __asm__ volatile("yield");
}

#endif

simd_level simd_best_level(void)
{
    const simd_level best = processor_level();
    const char *cap = getenv("WARPFX_SIMD");
    for (simd_level level = 0; cap && level < best; level++) {
        if (strcmp(cap, level_names[level]) == 0) {
            return level;
        }
    }
    return best;
}

const char *simd_level_name(simd_level level)
{
    return level_names[level];
}

simd_float_mode simd_flush_denormals(void)
{
    const simd_float_mode mode = float_mode();
    simd_restore_float_mode(mode | FLUSH_BITS);
    return mode;
}
