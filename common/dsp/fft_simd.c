// Even samples are the real parts of a complex signal of half the length, and odd samples the
// imaginary parts. That signal is written in rows of 16. Its columns are transformed side by side,
// then its rows, and last the bins of the even and the odd samples are combined. Lanes never meet
// in a sum and nothing is fused, so the width of a vector changes no bit.
#include "common/dsp/fft.h"

#include "common/simd/shuffle.h"
#include "common/util.h"

typedef struct {
    simd_f32 re, im;
} numbers;

enum {
    STRIPS = FFT_COLUMNS / SIMD_LANES // Of columns; each lies in one piece in the workspace
};

SIMD_INLINE numbers load(fft_planes from, size_t at)
{
    return (numbers){simd_load(from.re + at), simd_load(from.im + at)};
}

SIMD_INLINE void store(fft_planes to, size_t at, numbers x)
{
    simd_store(to.re + at, x.re);
    simd_store(to.im + at, x.im);
}

SIMD_INLINE numbers times(numbers x, numbers y)
{
    return (numbers){x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
}

SIMD_INLINE numbers turned(numbers x, float re, float im)
{
    return times(x, (numbers){simd_splat(re), simd_splat(im)});
}

SIMD_INLINE void butterfly(numbers *a, numbers *b)
{
    const numbers difference = {a->re - b->re, a->im - b->im};
    *a = (numbers){a->re + b->re, a->im + b->im};
    *b = difference;
}

/// Leaves bins 0, 2, 1 and 3.
SIMD_INLINE void transform_four(numbers *a, numbers *b, numbers *c, numbers *d)
{
    butterfly(a, c);
    butterfly(b, d);
    butterfly(a, b);
    const numbers x = *c, y = *d;
    *c = (numbers){x.re + y.im, x.im - y.re};
    *d = (numbers){x.re - y.im, x.im + y.re};
}

/// Makes four transforms out of each one of `length` rows.
static void split_in_four(numbers *x, size_t rows, size_t length, fft_planes factors)
{
    const size_t quarter = length / 4, step = rows / length;
    for (size_t i = 0, n = 0; i < quarter; i++, n += step) {
        const float re[] = {factors.re[2 * n], factors.re[n], factors.re[3 * n]};
        const float im[] = {factors.im[2 * n], factors.im[n], factors.im[3 * n]};
        for (numbers *at = x + i; at < x + rows; at += length) {
            numbers a = at[0], b = at[quarter], c = at[2 * quarter], d = at[3 * quarter];
            transform_four(&a, &b, &c, &d);
            at[0] = a;
            at[quarter] = i ? turned(b, re[0], im[0]) : b;
            at[2 * quarter] = i ? turned(c, re[1], im[1]) : c;
            at[3 * quarter] = i ? turned(d, re[2], im[2]) : d;
        }
    }
}

/// Leaves the bins in bit-reversed order.
static void transform_columns(numbers *x, size_t rows, fft_planes factors)
{
    size_t length = rows;
    for (; length >= 4; length /= 4) {
        split_in_four(x, rows, length, factors);
    }
    for (size_t i = 0; length == 2 && i < rows; i += 2) {
        butterfly(&x[i], &x[i + 1]);
    }
}

/// Stores bin k at `first + k * step`, from low to high.
SIMD_INLINE void transform_row(fft_planes to, size_t first, size_t step, numbers x[FFT_COLUMNS])
{
    static const float cosines[] = {
        1,  0.92387953F,  0.70710678F,  0.38268343F,  0, -0.38268343F, -0.70710678F, -0.92387953F,
        -1, -0.92387953F, -0.70710678F, -0.38268343F, 0, 0.38268343F};
    static const size_t reversed[] = {0, 2, 1, 3};
    SIMD_UNROLL
    for (size_t i = 0; i < 4; i++) {
        transform_four(&x[i], &x[i + 4], &x[i + 8], &x[i + 12]);
        SIMD_UNROLL
        for (size_t j = 1; j < 4; j++) {
            const size_t n = i * reversed[j];
            x[i + 4 * j] = n ? turned(x[i + 4 * j], cosines[n], cosines[n + 4]) : x[4 * j];
        }
    }
    SIMD_UNROLL
    for (size_t i = 0; i < FFT_COLUMNS; i += 4) {
        transform_four(&x[i], &x[i + 1], &x[i + 2], &x[i + 3]);
    }
    SIMD_UNROLL
    for (size_t k = 0; k < FFT_COLUMNS; k++) {
        store(to, first + k * step, x[4 * reversed[k % 4] + reversed[k / 4]]);
    }
}

/// Each lane takes one of the rows from `first` on. `row` gets a vector for each column.
SIMD_INLINE void gather_rows(numbers row[FFT_COLUMNS], const fft_plan *self, size_t rows,
                             size_t first)
{
    const numbers *strip = (const numbers *)self->work;
    for (size_t column = 0; column < FFT_COLUMNS; column += SIMD_LANES, strip += rows) {
        simd_f32 re[SIMD_LANES], im[SIMD_LANES];
        SIMD_UNROLL
        for (size_t i = 0; i < SIMD_LANES; i++) {
            re[i] = strip[self->row_order[first + i]].re;
        }
        simd_transpose(re);
        SIMD_UNROLL
        for (size_t i = 0; i < SIMD_LANES; i++) {
            row[column + i].re = re[i];
            im[i] = strip[self->row_order[first + i]].im;
        }
        simd_transpose(im);
        SIMD_UNROLL
        for (size_t i = 0; i < SIMD_LANES; i++) {
            row[column + i].im = im[i];
        }
    }
}

/// From the workspace. Where there are fewer rows than lanes, each store covers the waste of the
/// one before.
static void transform_complex(const fft_plan *self, fft_planes to)
{
    const size_t rows = self->frames / 2 / FFT_COLUMNS;
    const fft_planes across = self->across;
    for (size_t strip = 0; strip < STRIPS; strip++) {
        transform_columns((numbers *)self->work + strip * rows, rows, self->down);
    }
    for (size_t first = 0; first < rows; first += SIMD_LANES) {
        numbers row[FFT_COLUMNS];
        gather_rows(row, self, rows, first);
        SIMD_UNROLL
        for (size_t column = 1; column < FFT_COLUMNS; column++) {
            row[column] = times(row[column], load(across, fft_across_at(first, column)));
        }
        transform_row(to, first, rows, row);
    }
}

/// Bins k and half - k of the complex signal give those of the samples. With a `direction` of -1,
/// it is the other way round.
static void combine_halves(const fft_plan *self, fft_planes bins, float direction, float scale)
{
    const size_t half = self->frames / 2;
    const fft_planes factors = self->halves;
    for (size_t k = 0; k < half / 2; k += SIMD_LANES) {
        const size_t mirror = half - k - (SIMD_LANES - 1);
        const numbers factor = load(factors, k), high = load(bins, mirror);
        numbers a = load(bins, k), b = {simd_reverse(high.re), -simd_reverse(high.im)};
        butterfly(&a, &b);
        b = times(b, (numbers){factor.re, direction * factor.im});
        butterfly(&a, &b);
        store(bins, k, (numbers){scale * a.re, scale * a.im});
        store(bins, mirror, (numbers){simd_reverse(scale * b.re), simd_reverse(-scale * b.im)});
    }
    bins.re[half / 2] *= 2 * scale;
    bins.im[half / 2] *= -2 * scale;
}

/// Where the workspace keeps the vector that starts at this place in the complex signal.
SIMD_INLINE size_t place_of(size_t at, size_t half)
{
    return at / SIMD_LANES % STRIPS * (half / FFT_COLUMNS) + at / FFT_COLUMNS;
}

/// The bins of the complex signal. The first comes again behind the last.
static void transform_ring(const fft_plan *self, fft_planes bins, const float *ring, uint32_t start)
{
    const size_t half = self->frames / 2, mask = self->frames - 1;
    numbers *work = (numbers *)self->work;
    for (size_t i = 0; i < half; i += SIMD_LANES) {
        numbers x = {simd_load(ring + ((start + 2 * i) & mask)),
                     simd_load(ring + ((start + 2 * i + SIMD_LANES) & mask))};
        simd_unzip(&x.re, &x.im);
        work[place_of(i, half)] = x;
    }
    transform_complex(self, bins);
    bins.re[half] = bins.re[0];
    bins.im[half] = bins.im[0];
}

static void interleave(float *restrict samples, const float *even, const float *odd, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        samples[2 * i] = even[i];
        samples[2 * i + 1] = odd[i];
    }
}

/// With real and imaginary parts swapped before and after, a transform runs backwards. The
/// workspace holds the swapped bins, and `spare` is overwritten.
static void transform_back(const fft_plan *self, float *samples, fft_planes spare, uint32_t first,
                           uint32_t count)
{
    const size_t half = self->frames / 2, start = first / 2 & (half - 1);
    const size_t until_end = MIN(count, 2 * (half - start));
    transform_complex(self, (fft_planes){spare.im, spare.re});
    interleave(samples, spare.re + start, spare.im + start, until_end);
    interleave(samples + until_end, spare.re, spare.im, count - until_end);
}

static void forward(const fft_plan *self, fft_planes bins, const float *ring, uint32_t start,
                    float scale)
{
    transform_ring(self, bins, ring, start);
    combine_halves(self, bins, 1, scale / 2);
}

static void inverse(const fft_plan *self, float *samples, fft_planes bins, uint32_t first,
                    uint32_t count)
{
    const size_t half = self->frames / 2;
    numbers *work = (numbers *)self->work;
    bins.im[0] = bins.im[half] = 0;
    combine_halves(self, bins, -1, 1);
    for (size_t at = 0; at < half; at += SIMD_LANES) {
        work[place_of(at, half)] = load((fft_planes){bins.im, bins.re}, at);
    }
    transform_back(self, samples, bins, first, count);
}

const fft_loops SIMD_NAME(fft) = {forward, inverse};
