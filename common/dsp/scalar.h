// Arithmetic on single numbers that compiles as C, CUDA and OpenCL 1.2, so that loops and kernels
// share it. A kernel includes no system header, so its integer types are here too.
#ifndef WARPFX_COMMON_DSP_SCALAR_H
#define WARPFX_COMMON_DSP_SCALAR_H

#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)

#pragma OPENCL FP_CONTRACT OFF

typedef char int8_t;
typedef uchar uint8_t;
typedef short int16_t;
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;

#define SCALAR_INLINE static inline __attribute__((always_inline))
#define float_bits as_uint
#define float_from_bits as_float
#define double_bits as_ulong
#define double_from_bits as_double

#elif defined(__CUDACC__)

#include <stdint.h>

#define SCALAR_INLINE static __device__ __forceinline__
#define float_bits __float_as_uint
#define float_from_bits __uint_as_float
#define double_bits(x) ((uint64_t)__double_as_longlong(x))
#define double_from_bits(x) __longlong_as_double((long long)(x))

#else

#include <stdint.h>

#define SCALAR_INLINE static inline __attribute__((always_inline))
// clang-format off
#define SCALAR_BIT_CAST(from, to, x) (((union { from value; to cast; }){x}).cast)
// clang-format on
#define float_bits(x) SCALAR_BIT_CAST(float, uint32_t, x)
#define float_from_bits(x) SCALAR_BIT_CAST(uint32_t, float, x)
#define double_bits(x) SCALAR_BIT_CAST(double, uint64_t, x)
#define double_from_bits(x) SCALAR_BIT_CAST(uint64_t, double, x)

#endif

/// Linear interpolation; exactly `from` where `part` is 0 or both ends are equal.
SCALAR_INLINE float lerp(float from, float to, float part)
{
    return from + part * (to - from);
}

/// Rises from 0 to 1 as x does, with no corner at either end.
SCALAR_INLINE float smoothstep(float x)
{
    return x * x * (3 - 2 * x);
}

#endif
