// Makes a host's audio safe for an engine.
#ifndef WARPFX_COMMON_PLUGIN_SANITIZE_H
#define WARPFX_COMMON_PLUGIN_SANITIZE_H

#include "common/simd/simd.h"

#include <stdint.h>

#define SANITIZE_LARGEST 65536.0F // +96 dBFS: no mix gets there, and its fourth power is finite
#define SANITIZE_SMALLEST 1e-20F  // -400 dBFS

typedef struct {
    /// Copies samples. NaN and whatever lies beyond the limits above become silence.
    void (*copy)(float *to, const float *from, uint32_t frames);
} sanitize_loops;

SIMD_DECLARE(sanitize_loops, sanitize);

#endif
