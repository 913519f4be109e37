// A block of 2n real samples is a polynomial modulo x^2n + 1. Its remainder modulo x^n - i holds
// all of it: the block's halves, as real and imaginary parts (right-angle
// convolution). Each level splits a remainder modulo x^n - w^2 into those modulo x^(n/2) - w
// and x^(n/2) + w. What is left are the bins, in an order that a product with gains needn't know.
//
// Once the remainders are a vector long, a square of them is transposed, and each lane goes on with
// one.
#include "plugins/bank/job/overlap_save.h"

#include "common/simd/shuffle.h"

typedef struct {
    simd_f32 re, im;
} numbers;

enum {
    SQUARE = SIMD_LANES * SIMD_LANES
};

SIMD_INLINE numbers times(numbers x, simd_f32 re, simd_f32 im)
{
    return (numbers){simd_mul_add(x.re, re, -(x.im * im)), simd_mul_add(x.im, re, x.re * im)};
}

SIMD_INLINE void butterfly(numbers *a, numbers *b)
{
    const numbers difference = {a->re - b->re, a->im - b->im};
    *a = (numbers){a->re + b->re, a->im + b->im};
    *b = difference;
}

SIMD_INLINE void split_in_two(numbers *a, numbers *b, numbers root)
{
    const numbers sum = {simd_mul_add(b->re, root.re, simd_mul_add(-b->im, root.im, a->re)),
                         simd_mul_add(b->im, root.re, simd_mul_add(b->re, root.im, a->im))};
    *b = (numbers){simd_mul_add(a->re, simd_splat(2), -sum.re),
                   simd_mul_add(a->im, simd_splat(2), -sum.im)};
    *a = sum;
}

SIMD_INLINE void join_two(numbers *a, numbers *b, numbers root)
{
    butterfly(a, b);
    *b = times(*b, root.re, -root.im);
}

/// Two levels at once. The second child's root is i times the first's.
SIMD_INLINE void split_in_four(numbers *x, size_t stride, const numbers *roots, size_t node)
{
    numbers a = x[0], b = times(x[stride], roots[2 * node].re, roots[2 * node].im);
    numbers c = x[2 * stride], d = x[3 * stride];
    split_in_two(&a, &c, roots[node]);
    split_in_two(&b, &d, roots[2 * node + 1]);
    butterfly(&a, &b);
    x[0] = a, x[stride] = b;
    x[2 * stride] = (numbers){c.re - d.im, c.im + d.re};
    x[3 * stride] = (numbers){c.re + d.im, c.im - d.re};
}

SIMD_INLINE void join_four(numbers *x, size_t stride, const numbers *roots, size_t node)
{
    numbers a = x[0], b = x[stride];
    const numbers third = x[2 * stride], fourth = x[3 * stride];
    numbers c = {third.re + fourth.re, third.im + fourth.im};
    numbers d = {third.im - fourth.im, fourth.re - third.re};
    butterfly(&a, &b);
    join_two(&a, &c, roots[node]);
    join_two(&b, &d, roots[2 * node + 1]);
    x[0] = a, x[stride] = times(b, roots[2 * node].re, -roots[2 * node].im);
    x[2 * stride] = c, x[3 * stride] = d;
}

/// Splits a remainder of 2 to 16 terms into single ones. The count must be a constant.
SIMD_INLINE void split(numbers *x, size_t count, const numbers *roots)
{
    SIMD_UNROLL
    for (size_t i = 0; i < count / 4; i++) {
        split_in_four(x + i, count / 4, roots, 1);
    }
    const size_t parts = count > 2 ? 4 : 1;
    SIMD_UNROLL
    for (size_t i = 0; i < parts; i++) {
        if (count / parts == 4) {
            split_in_four(x + 4 * i, 1, roots, parts + i);
        } else if (count / parts == 2) {
            split_in_two(x + 2 * i, x + 2 * i + 1, roots[parts + i]);
        }
    }
}

/// The reverse, times `count`.
SIMD_INLINE void join(numbers *x, size_t count, const numbers *roots)
{
    const size_t parts = count > 2 ? 4 : 1;
    SIMD_UNROLL
    for (size_t i = 0; i < parts; i++) {
        if (count / parts == 4) {
            join_four(x + 4 * i, 1, roots, parts + i);
        } else if (count / parts == 2) {
            join_two(x + 2 * i, x + 2 * i + 1, roots[parts + i]);
        }
    }
    SIMD_UNROLL
    for (size_t i = 0; i < count / 4; i++) {
        join_four(x + i, count / 4, roots, 1);
    }
}

/// Root `own` of the heap that starts at `node`. Where two levels are taken at once, the second
/// child's place holds the product of the parent's root and the first child's.
SIMD_INLINE const float *root_below(const overlap_save_plan *plan, size_t node, size_t own)
{
    const size_t level = 63 - (size_t)__builtin_clzl(own), at = own + ((node - 1) << level);
    return level % 2 && own % 2 ? plan->products[at / 2] : plan->roots[at];
}

/// Splits or joins each remainder of `length` terms. The last two arguments must be constants.
SIMD_INLINE void pass(const overlap_save_plan *plan, float *to, const float *from, size_t terms,
                      size_t length, size_t radix, bool joins)
{
    const size_t stride = length / radix;
    for (size_t first = 0, node = terms / length; first < terms; first += length, node++) {
        numbers roots[4], x[4];
        SIMD_UNROLL
        for (size_t i = 1; i < radix; i++) {
            const float *root = root_below(plan, node, i);
            roots[i] = (numbers){simd_splat(root[0]), simd_splat(root[1])};
        }
        for (size_t at = first; at < first + stride; at += SIMD_LANES) {
            SIMD_UNROLL
            for (size_t i = 0; i < radix; i++) {
                x[i] = (numbers){simd_load_once(from + at + i * stride),
                                 simd_load_once(from + terms + at + i * stride)};
            }
            (joins ? join : split)(x, radix, roots);
            SIMD_UNROLL
            for (size_t i = 0; i < radix; i++) {
                simd_store(to + at + i * stride, x[i].re);
                simd_store(to + terms + at + i * stride, x[i].im);
            }
        }
    }
}

SIMD_INLINE void split_into_vectors(overlap_save_plan *plan, const float *block, size_t terms)
{
    const size_t levels = (size_t)__builtin_ctzl(terms / SIMD_LANES);
#pragma GCC unroll 4 // SIMD_UNROLL needs a constant count, which find_gains() lacks
    for (size_t i = 0; i < levels / 2; i++) {
        pass(plan, plan->work, i == 0 ? block : plan->work, terms, terms >> 2 * i, 4, false);
    }
    if (levels % 2) {
        pass(plan, plan->work, plan->work, terms, 2 * SIMD_LANES, 2, false);
    }
}

SIMD_INLINE void join_vectors(overlap_save_plan *plan, size_t terms)
{
    const size_t levels = (size_t)__builtin_ctzl(terms / SIMD_LANES);
    if (levels % 2) {
        pass(plan, plan->work, plan->work, terms, 2 * SIMD_LANES, 2, true);
    }
    SIMD_UNROLL
    for (size_t i = levels / 2; i > 0; i--) {
        pass(plan, plan->work, plan->work, terms, terms >> 2 * (i - 1), 4, true);
    }
}

SIMD_INLINE const numbers *roots_of_square(const overlap_save_plan *plan, size_t terms, size_t at)
{
    return (const numbers *)plan->lane_roots + (terms + at) / SIMD_LANES;
}

SIMD_INLINE void split_square(const overlap_save_plan *plan, size_t terms, size_t at, numbers *x)
{
    simd_f32 plane[SIMD_LANES];
    SIMD_UNROLL
    for (size_t part = 0; part < 2; part++) {
        SIMD_UNROLL
        for (size_t i = 0; i < SIMD_LANES; i++) {
            plane[i] = simd_load(plan->work + part * terms + at + i * SIMD_LANES);
        }
        simd_transpose(plane);
        SIMD_UNROLL
        for (size_t i = 0; i < SIMD_LANES; i++) {
            *(part ? &x[i].im : &x[i].re) = plane[i];
        }
    }
    split(x, SIMD_LANES, roots_of_square(plan, terms, at));
}

SIMD_INLINE void join_square(overlap_save_plan *plan, size_t terms, size_t at, numbers *x)
{
    join(x, SIMD_LANES, roots_of_square(plan, terms, at));
    simd_f32 plane[SIMD_LANES];
    SIMD_UNROLL
    for (size_t part = 0; part < 2; part++) {
        SIMD_UNROLL
        for (size_t i = 0; i < SIMD_LANES; i++) {
            plane[i] = part ? x[i].im : x[i].re;
        }
        simd_transpose(plane);
        SIMD_UNROLL
        for (size_t i = 0; i < SIMD_LANES; i++) {
            simd_store(plan->work + part * terms + at + i * SIMD_LANES, plane[i]);
        }
    }
}

static void deal_roots(overlap_save_plan *plan)
{
    numbers *dealt = (numbers *)plan->lane_roots;
    for (size_t node = SIMD_LANES; node < OVERLAP_SAVE_MAX_SIZE / SIMD_LANES; node++) {
        const size_t lane = node % SIMD_LANES;
        for (size_t i = 1; i < SIMD_LANES; i++) {
            dealt[node - lane + i].re[lane] = root_below(plan, node, i)[0];
            dealt[node - lane + i].im[lane] = root_below(plan, node, i)[1];
        }
    }
}

static void find_gains(overlap_save_plan *plan, float *gains, const float *block, size_t size)
{
    const size_t terms = size / 2;
    split_into_vectors(plan, block, terms);
    for (size_t at = 0; at < terms; at += SQUARE) {
        numbers x[SIMD_LANES];
        split_square(plan, terms, at, x);
        for (size_t i = 0; i < SIMD_LANES; i++) {
            simd_store(gains + at + i * SIMD_LANES, x[i].re * (2 / (float)terms));
        }
    }
}

SIMD_INLINE void filter_terms(overlap_save_plan *plan, const float *gains, const float *block,
                              size_t terms)
{
    split_into_vectors(plan, block, terms);
    for (size_t at = 0; at < terms; at += SQUARE) {
        numbers x[SIMD_LANES];
        split_square(plan, terms, at, x);
        SIMD_UNROLL
        for (size_t i = 0; i < SIMD_LANES; i++) {
            const simd_f32 gain = simd_load(gains + at + i * SIMD_LANES);
            x[i] = (numbers){gain * x[i].re, gain * x[i].im};
        }
        join_square(plan, terms, at, x);
    }
    join_vectors(plan, terms);
}

/// Each size is compiled apart, so that every stride is a constant.
static void filter(overlap_save_plan *plan, const float *gains, const float *block, size_t size)
{
    _Static_assert(OVERLAP_SAVE_MAX_SIZE == 4 * OVERLAP_SAVE_MIN_SIZE, "there are three sizes");
    if (size == OVERLAP_SAVE_MAX_SIZE) {
        filter_terms(plan, gains, block, OVERLAP_SAVE_MAX_SIZE / 2);
    } else if (size == OVERLAP_SAVE_MIN_SIZE) {
        filter_terms(plan, gains, block, OVERLAP_SAVE_MIN_SIZE / 2);
    } else {
        filter_terms(plan, gains, block, OVERLAP_SAVE_MIN_SIZE);
    }
}

const overlap_save_loops SIMD_NAME(overlap_save) = {deal_roots, find_gains, filter};
