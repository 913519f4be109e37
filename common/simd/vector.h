// Vectors of the native width, for *_simd.c files. C's operators work on them lane by lane, and a
// comparison gives a mask of all ones or zeros. This is the only file that tests the instruction
// set.
#ifndef WARPFX_COMMON_SIMD_VECTOR_H
#define WARPFX_COMMON_SIMD_VECTOR_H

#include "common/simd/simd.h"

#include <stdint.h>
#include <string.h>

#if defined(__AVX512F__)
#include <immintrin.h>
#define SIMD_NAME(name) name##_avx512
#define SIMD_BYTES 64
#define SIMD_X86(operation) _mm512_##operation
#elif defined(__AVX2__)
#include <immintrin.h>
#define SIMD_NAME(name) name##_avx2
#define SIMD_BYTES 32
#define SIMD_X86(operation) _mm256_##operation
#elif defined(__SSE2__)
#include <emmintrin.h>
#define SIMD_NAME(name) name##_sse2
#define SIMD_BYTES 16
#define SIMD_X86(operation) _mm_##operation
#else
#include <arm_neon.h>
#define SIMD_NAME(name) name##_neon
#define SIMD_BYTES 16
#endif

enum {
    SIMD_LANES = SIMD_BYTES / 4,
    SIMD_LANES_F64 = SIMD_BYTES / 8
};

typedef float simd_f32 __attribute__((vector_size(SIMD_BYTES)));
typedef int32_t simd_i32 __attribute__((vector_size(SIMD_BYTES)));
typedef uint32_t simd_u32 __attribute__((vector_size(SIMD_BYTES)));
typedef int64_t simd_i64 __attribute__((vector_size(SIMD_BYTES)));
typedef double simd_f64 __attribute__((vector_size(SIMD_BYTES)));

static inline simd_f32 simd_splat(float x)
{
    return x - (simd_f32){0};
}

/// Loads and stores need no alignment.
static inline simd_f32 simd_load(const float *from)
{
    simd_f32 x;
    memcpy(&x, from, sizeof x);
    return x;
}

static inline simd_i32 simd_load_i32(const int32_t *from)
{
    simd_i32 x;
    memcpy(&x, from, sizeof x);
    return x;
}

/// A load that happens once. GCC otherwise repeats it for each use, or keeps a copy on the stack.
static inline simd_f32 simd_load_once(const float *from)
{
    simd_f32 x = simd_load(from);
#if defined(SIMD_X86)
    __asm__("" : "+v"(x));
#endif
    return x;
}

static inline void simd_store(float *to, simd_f32 x)
{
    memcpy(to, &x, sizeof x);
}

static inline simd_f32 simd_select(simd_i32 mask, simd_f32 if_set, simd_f32 otherwise)
{
    return (simd_f32)((mask & (simd_i32)if_set) | (~mask & (simd_i32)otherwise));
}

/// The same for a mask that is used again and again, which compilers no longer know for one.
static inline simd_f32 simd_blend(simd_i32 mask, simd_f32 if_set, simd_f32 otherwise)
{
#if SIMD_BYTES == 32
    return _mm256_blendv_ps(otherwise, if_set, (simd_f32)mask);
#else
    return simd_select(mask, if_set, otherwise);
#endif
}

/// A comparison's result, with a bit for each lane.
static inline uint32_t simd_mask_bits(simd_i32 mask)
{
#if defined(__AVX512F__)
    return _mm512_movepi32_mask((__m512i)mask);
#elif defined(SIMD_X86)
    return (uint32_t)SIMD_X86(movemask_ps)((simd_f32)mask);
#else
    return (uint32_t)vaddvq_s32(mask & (simd_i32){1, 2, 4, 8});
#endif
}

/// The same for only the first `count` lanes, where a vector may reach past the end of a list.
static inline uint32_t simd_first_mask_bits(simd_i32 mask, size_t count)
{
    return simd_mask_bits(mask) & ((1U << (count < SIMD_LANES ? count : SIMD_LANES)) - 1);
}

static inline simd_f32 simd_abs(simd_f32 x)
{
    return (simd_f32)((simd_i32)x & INT32_MAX);
}

/// a * b + c, rounded once where the instruction set can.
static inline simd_f32 simd_mul_add(simd_f32 a, simd_f32 b, simd_f32 c)
{
#if defined(__FMA__)
    return SIMD_X86(fmadd_ps)(a, b, c);
#elif defined(SIMD_X86)
    return a * b + c;
#else
    return vfmaq_f32(c, a, b);
#endif
}

/// `x` times each of SIMD_LANES / 4 of the factors from `first` on, one product after the other.
static inline simd_f32 simd_quad_multiples(simd_quad x, const simd_quad *factors, int first)
{
#if defined(__AVX512F__)
    const simd_i32 which = {0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3};
    return _mm512_broadcast_f32x4(x) *
           _mm512_permutevar_ps(_mm512_broadcast_f32x4(*factors), (__m512i)(which + first));
#elif defined(__AVX2__)
    const simd_i32 which = {0, 0, 0, 0, 1, 1, 1, 1};
    return _mm256_set_m128(x, x) *
           _mm256_permutevar_ps(_mm256_broadcast_ps(factors), (__m256i)(which + first));
#else
    return x * (*factors)[first];
#endif
}

static inline simd_f32 simd_min(simd_f32 a, simd_f32 b)
{
#if defined(SIMD_X86)
    return SIMD_X86(min_ps)(a, b);
#else
    return vminq_f32(a, b);
#endif
}

static inline simd_f32 simd_max(simd_f32 a, simd_f32 b)
{
#if defined(SIMD_X86)
    return SIMD_X86(max_ps)(a, b);
#else
    return vmaxq_f32(a, b);
#endif
}

static inline simd_f32 simd_sqrt(simd_f32 x)
{
#if defined(SIMD_X86)
    return SIMD_X86(sqrt_ps)(x);
#else
    return vsqrtq_f32(x);
#endif
}

/// The sum of the lanes.
static inline float simd_sum(simd_f32 x)
{
    simd_quad quads[SIMD_LANES / 4];
    memcpy(quads, &x, sizeof x);
    for (int i = 1; i < SIMD_LANES / 4; i++) {
        quads[0] += quads[i];
    }
    return (quads[0][0] + quads[0][2]) + (quads[0][1] + quads[0][3]);
}

/// Four floats or integers from each of SIMD_LANES / 4 places.
static inline simd_f32 simd_load_quads(const void *const from[SIMD_LANES / 4])
{
#if defined(__AVX512F__)
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu2_m128(from[1], from[0])),
                              _mm256_loadu2_m128(from[3], from[2]), 1);
#elif defined(__AVX2__)
    return _mm256_loadu2_m128(from[1], from[0]);
#else
    return simd_load(from[0]);
#endif
}

/// For each four neighbouring lanes: the low (0) or high (1) two of `a` and of `b`, in turn.
static inline simd_f32 simd_zip_quads(simd_f32 a, simd_f32 b, int high)
{
#if defined(SIMD_X86)
    return high ? SIMD_X86(unpackhi_ps)(a, b) : SIMD_X86(unpacklo_ps)(a, b);
#else
    return high ? vzip2q_f32(a, b) : vzip1q_f32(a, b);
#endif
}

/// Transposes each four neighbouring lanes of four vectors.
static inline void simd_transpose_quads(simd_f32 x[4])
{
    for (int round = 0; round < 2; round++) {
        const simd_f32 before[4] = {x[0], x[1], x[2], x[3]};
        for (int i = 0; i < 2; i++) {
            x[2 * i] = simd_zip_quads(before[i], before[i + 2], 0);
            x[2 * i + 1] = simd_zip_quads(before[i], before[i + 2], 1);
        }
    }
}

/// For each four neighbouring lanes: the even (0) or odd (1) two of `a`, then those of `b`.
static inline simd_f32 simd_unzip_quads(simd_f32 a, simd_f32 b, int odd)
{
#if defined(SIMD_X86)
    return odd ? SIMD_X86(shuffle_ps)(a, b, 0xDD) : SIMD_X86(shuffle_ps)(a, b, 0x88);
#else
    return odd ? vuzp2q_f32(a, b) : vuzp1q_f32(a, b);
#endif
}

/// SIMD_LANES signed integers of 1 to 4 bytes each. Reads no more than SIMD_BYTES.
static inline simd_i32 simd_load_packed(const uint8_t *from, int bytes)
{
    const int unused_bits = 32 - 8 * bytes;
    simd_u32 words;
#if defined(__AVX2__)
    const void *quads[4];
    for (int i = 0; i < 4; i++) {
        quads[i] = from + 4 * bytes * i;
    }
    for (uint32_t i = 0; i < SIMD_LANES; i++) {
        words[i] = i % 4 * (uint32_t)bytes * 0x01010101 + (0x03020100U << unused_bits);
    }
    typedef long long integers __attribute__((vector_size(SIMD_BYTES)));
    words = (simd_u32)SIMD_X86(shuffle_epi8)((integers)simd_load_quads(quads), (integers)words);
#else
    for (int i = 0; i < SIMD_LANES; i++) {
        uint32_t word = 0;
        memcpy(&word, from + i * bytes, sizeof word);
        words[i] = word;
    }
    words <<= unused_bits;
#endif
    return (simd_i32)words >> unused_bits;
}

/// 64 for 0, with no branch where the instruction set can.
static inline uint64_t simd_leading_zeros_64(uint64_t word)
{
#if defined(__LZCNT__)
    return _lzcnt_u64(word);
#else
    return word == 0 ? 64 : (uint64_t)__builtin_clzll(word);
#endif
}

// The same for doubles.

/// The lower (0) or upper (1) half of the lanes.
static inline simd_f64 simd_widen(simd_f32 x, int half)
{
#if defined(__AVX512F__)
    return _mm512_cvtps_pd(half ? _mm512_extractf32x8_ps(x, 1) : _mm512_castps512_ps256(x));
#elif defined(__AVX2__)
    return _mm256_cvtps_pd(half ? _mm256_extractf128_ps(x, 1) : _mm256_castps256_ps128(x));
#elif defined(__SSE2__)
    return _mm_cvtps_pd(half ? _mm_movehl_ps(x, x) : (__m128)x);
#else
    return vcvt_f64_f32(half ? vget_high_f32(x) : vget_low_f32(x));
#endif
}

static inline simd_f64 simd_widen_i32(simd_i32 x, int half)
{
#if defined(__AVX512F__)
    return _mm512_cvtepi32_pd(half ? _mm512_extracti32x8_epi32((__m512i)x, 1)
                                   : _mm512_castsi512_si256((__m512i)x));
#elif defined(__AVX2__)
    return _mm256_cvtepi32_pd(half ? _mm256_extracti128_si256((__m256i)x, 1)
                                   : _mm256_castsi256_si128((__m256i)x));
#elif defined(__SSE2__)
    return _mm_cvtepi32_pd(half ? _mm_unpackhi_epi64((__m128i)x, (__m128i)x) : (__m128i)x);
#else
    return vcvtq_f64_s64(vmovl_s32(half ? vget_high_s32(x) : vget_low_s32(x)));
#endif
}

static inline simd_f64 simd_splat_f64(double x)
{
    return x - (simd_f64){0};
}

static inline simd_f64 simd_load_f64(const double *from)
{
    simd_f64 x;
    memcpy(&x, from, sizeof x);
    return x;
}

static inline void simd_store_f64(double *to, simd_f64 x)
{
    memcpy(to, &x, sizeof x);
}

/// The nearest integers to the lanes of `low` and then `high`; INT32_MIN for any that don't fit.
static inline simd_i32 simd_round_f64(simd_f64 low, simd_f64 high)
{
#if defined(__AVX512F__)
    return (simd_i32)_mm512_inserti32x8(_mm512_castsi256_si512(_mm512_cvtpd_epi32(low)),
                                        _mm512_cvtpd_epi32(high), 1);
#elif defined(__AVX2__)
    return (simd_i32)_mm256_set_m128i(_mm256_cvtpd_epi32(high), _mm256_cvtpd_epi32(low));
#elif defined(__SSE2__)
    return (simd_i32)_mm_unpacklo_epi64(_mm_cvtpd_epi32(low), _mm_cvtpd_epi32(high));
#else
    const float64x2_t limit = vdupq_n_f64(0x1p31); // which wraps around to INT32_MIN
    return vcombine_s32(vmovn_s64(vcvtnq_s64_f64(vmaxq_f64(vminq_f64(low, limit), -limit))),
                        vmovn_s64(vcvtnq_s64_f64(vmaxq_f64(vminq_f64(high, limit), -limit))));
#endif
}

/// For numbers below 2^51.
static inline simd_f64 simd_floor_f64(simd_f64 x)
{
#if defined(__AVX2__)
    return SIMD_X86(floor_pd)(x);
#elif defined(SIMD_X86)
    const simd_f64 nearest = x + 0x1.8p52 - 0x1.8p52;
    return nearest - (simd_f64)((nearest > x) & (simd_i64)simd_splat_f64(1));
#else
    return vrndmq_f64(x);
#endif
}

static inline simd_f64 simd_abs_f64(simd_f64 x)
{
    return (simd_f64)((simd_i64)x & INT64_MAX);
}

static inline simd_f64 simd_mul_add_f64(simd_f64 a, simd_f64 b, simd_f64 c)
{
#if defined(__FMA__)
    return SIMD_X86(fmadd_pd)(a, b, c);
#elif defined(SIMD_X86)
    return a * b + c;
#else
    return vfmaq_f64(c, a, b);
#endif
}

static inline simd_f64 simd_max_f64(simd_f64 a, simd_f64 b)
{
#if defined(SIMD_X86)
    return SIMD_X86(max_pd)(a, b);
#else
    return vmaxq_f64(a, b);
#endif
}

#endif
