// Half-band filters in polyphase form. One phase of the faster signal is a plain copy, and the
// other a short symmetric filter at the slower rate.
#include "common/simd/shuffle.h"
#include "plugins/bank/multirate/octave_tree.h"

enum {
    TILE = 4, // Vectors that share their shuffles
    SPAN_VECTORS = (2 * HALFBAND_PAIRS - 2) / SIMD_LANES + 1,
    MOST_DECIMATED = TREE_MAX_FRAMES / 2 + SPAN_VECTORS * SIMD_LANES
};

// clang-format off
#define SLID(lane, by) ((lane) + (by) % SIMD_LANES)
#define SLIDE(by) case by: return SIMD_SHUFFLE(pair[0], pair[1], SLID, by);
#define SLIDE_FOUR(by) SLIDE(by) SLIDE((by) + 1) SLIDE((by) + 2) SLIDE((by) + 3)

/// The lanes from `first` on, which must be a constant. Vectors of more than four lanes are cheaper
/// to shuffle than to load, since their loads so often cross a cache line.
SIMD_INLINE simd_f32 lanes_from(const simd_f32 *vectors, const float *from, size_t first)
{
    if (SIMD_LANES == 4) {
        return simd_load(from + first);
    }
    const simd_f32 *pair = vectors + first / SIMD_LANES;
    switch (first % SIMD_LANES) {
    SLIDE(1) SLIDE(2) SLIDE(3) SLIDE_FOUR(4) SLIDE_FOUR(8) SLIDE_FOUR(12)
    default: return pair[0];
    }
}
// clang-format on

/// The odd taps, centred between samples HALFBAND_PAIRS - 1 and HALFBAND_PAIRS, for `tile` vectors;
/// a constant. Taps that lie a vector apart come together, since they meet the same lanes.
SIMD_INLINE void between(simd_f32 *sums, const float *from, size_t tile)
{
    simd_f32 audio[TILE + SPAN_VECTORS];
    SIMD_UNROLL
    for (size_t v = 0; v < tile + SPAN_VECTORS; v++) {
        audio[v] = simd_load_once(from + v * SIMD_LANES);
        sums[v % tile] = simd_splat(0);
    }
    SIMD_UNROLL
    for (size_t phase = 0; phase < SIMD_LANES; phase++) {
        SIMD_UNROLL
        for (size_t i = SIMD_LANES - 1 - phase; i < HALFBAND_PAIRS; i += SIMD_LANES) {
            SIMD_UNROLL
            for (size_t v = 0; v < tile; v++) {
                const size_t centre = v * SIMD_LANES + HALFBAND_PAIRS;
                const simd_f32 both =
                    lanes_from(audio, from, centre - 1 - i) + lanes_from(audio, from, centre + i);
                sums[v] = simd_mul_add(both, simd_splat(HALFBAND_TAPS[i]), sums[v]);
            }
        }
    }
}

SIMD_INLINE void decimate_tile(float *to, const float *even, const float *odd, size_t tile)
{
    simd_f32 sums[TILE];
    between(sums, even, tile);
    SIMD_UNROLL
    for (size_t v = 0; v < tile; v++) {
        const simd_f32 centre = simd_load(odd + v * SIMD_LANES + HALFBAND_PAIRS - 1);
        simd_store(to + v * SIMD_LANES, simd_mul_add(centre, simd_splat(0.5F), sums[v]));
    }
}

static void decimate(float *restrict to, const float *restrict from, uint32_t count)
{
    _Alignas(SIMD_BYTES) float even[MOST_DECIMATED], odd[MOST_DECIMATED];
    for (size_t i = 0; i < count + SPAN_VECTORS * SIMD_LANES; i += SIMD_LANES) {
        simd_f32 first = simd_load(from + 2 * i), second = simd_load(from + 2 * i + SIMD_LANES);
        simd_unzip(&first, &second);
        simd_store(even + i, first), simd_store(odd + i, second);
    }
    size_t i = 0;
    for (; i + TILE * SIMD_LANES <= count; i += TILE * SIMD_LANES) {
        decimate_tile(to + i, even + i, odd + i, TILE);
    }
    for (; i < count; i += SIMD_LANES) {
        decimate_tile(to + i, even + i, odd + i, 1);
    }
}

SIMD_INLINE void add_interpolated_tile(float *to, const float *onto, const float *from, size_t tile)
{
    simd_f32 sums[TILE];
    between(sums, from, tile);
    SIMD_UNROLL
    for (size_t v = 0; v < tile; v++, to += 2 * SIMD_LANES, onto += 2 * SIMD_LANES) {
        simd_f32 first = simd_load(from + v * SIMD_LANES + HALFBAND_PAIRS - 1),
                 second = 2 * sums[v];
        simd_zip(&first, &second);
        simd_store(to, simd_load(onto) + first);
        simd_store(to + SIMD_LANES, simd_load(onto + SIMD_LANES) + second);
    }
}

static void add_interpolated(float *to, const float *onto, const float *from, uint32_t count)
{
    size_t i = 0;
    for (; i + TILE * SIMD_LANES <= count; i += TILE * SIMD_LANES) {
        add_interpolated_tile(to + 2 * i, onto + 2 * i, from + i, TILE);
    }
    for (; i < count; i += SIMD_LANES) {
        add_interpolated_tile(to + 2 * i, onto + 2 * i, from + i, 1);
    }
}

const halfband_loops SIMD_NAME(halfband) = {decimate, add_interpolated};
