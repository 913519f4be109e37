// The peak fit, by the distribution derivative method: Betser, "Sinusoidal polynomial parameter
// estimation using the distribution derivative" (IEEE Trans. Signal Processing, 2009).
//
// Each peak is fitted as a sound s with s'/s = 2 pi i (a + b t): a's real part is its frequency,
// b's its chirp rate, and a's imaginary part its decay. With X, D and T the bins under the window
// w, under its derivative and under t * w, that means k X - D = a X + b T for each bin k, which
// least squares solves over the peak's bins in both channels. All three come from one unwindowed
// transform.
//
// Phases accumulate what is measured here, so nothing may depend on the instruction set: no
// rounding is fused away, and every sum has one order.
#include "plugins/resynth/analysis/analyser.h"

#include "common/simd/shuffle.h"
#include "plugins/resynth/analysis/peak_picking.h"

static const float TRUSTED_RESIDUAL = 0.6F;       // A looser fit says nothing about the chirp
static const float TRANSIENT_SLOPE = 0.32F;       // Steeper peaks would ring before they start
static const float TRANSIENT_DURATION = 0.004F;   // So would shorter ones; a steady sine has 0.013
static const float LOWEST_TRANSIENT_TURNS = 2.5F; // In a hop; the short window can't resolve less,
static const float JUST_STARTED = -0.03F; // so a lower peak leaves it this long after its start

// A crescendo rises too, but only what follows a silence is also short.
static const float STARTING_SLOPE = 0.65F;
static const float STARTING_DURATION = 0.008F;
static const float START_DEVIATIONS = 2; // A sound starts so far before the centre of its energy

/// What is summed over a peak's bins: inner products, where y is (k - peak bin) X - D.
enum {
    TT,
    YY,
    XY_RE,
    XY_IM,
    XT_RE,
    XT_IM,
    TY_RE,
    TY_IM,
    XX,
    SUMS = (XX / SIMD_LANES + 1) * SIMD_LANES // In whole vectors
};

enum {
    PIECE_BINS = 16,            // Most peaks fit, so that a loop over pieces seldom mispredicts
    RING_PEAKS = 2 * SIMD_LANES // A vector of peaks, and those that its last bins reach into
};

/// The real or the imaginary parts of some bins of one channel.
typedef struct {
    simd_f32 x, d;
    simd_f32 t; ///< Without its factor of i
} windowed;

typedef struct {
    simd_f32 power, bins_from_peak_bin, chirp, slope, residual, start, duration;
} peak_fits;

/// The integral of t * sin(2 pi n t) over the window.
static inline float ramp_harmonic(int n)
{
    return n ? (n % 2 ? 1.0F : -1.0F) / (2 * (float)M_PI * (float)n) : 0;
}

static inline float ramp_weight(int n)
{
    return RESYNTH_WINDOW_0 * ramp_harmonic(n) +
           RESYNTH_WINDOW_1 / 2 * (ramp_harmonic(n - 1) + ramp_harmonic(n + 1)) +
           RESYNTH_WINDOW_2 / 2 * (ramp_harmonic(n - 2) + ramp_harmonic(n + 2));
}

SIMD_INLINE windowed window_at(const float *plain)
{
    simd_f32 sums[RESYNTH_WINDOW_REACH + 1], slopes[RESYNTH_WINDOW_REACH + 1];
    for (int n = 1; n <= RESYNTH_WINDOW_REACH; n++) {
        const simd_f32 below = simd_load(plain - n), above = simd_load(plain + n);
        sums[n] = below + above;
        slopes[n] = below - above;
    }
    return (windowed){
        .x = RESYNTH_WINDOW_0 * simd_load(plain) + RESYNTH_WINDOW_1 / 2 * sums[1] +
             RESYNTH_WINDOW_2 / 2 * sums[2],
        .d = RESYNTH_WINDOW_1 / 2 * slopes[1] + RESYNTH_WINDOW_2 * slopes[2],
        .t = (-ramp_weight(1) * slopes[1] - ramp_weight(2) * slopes[2]) -
             (ramp_weight(3) * slopes[3] + ramp_weight(4) * slopes[4]),
    };
}

static void filter(resynth_analyser *self, resynth_spectrum *spectrum, const resynth_sizes *sizes)
{
    const fft_planes plain[] = {self->plain[0], self->plain[1]};
    stereo_bin *windowed_bins = spectrum->bins;
    float *power = self->power;
    const uint32_t bins = sizes->bins, channels = sizes->channels;
    for (size_t k = 0; k < bins; k += SIMD_LANES) {
        simd_f32 x[4] = {{0}};
        for (size_t c = 0; c < 2 && c < channels; c++) {
            x[2 * c] = window_at(plain[c].re + k).x;
            x[2 * c + 1] = window_at(plain[c].im + k).x;
        }
        simd_store_planes(windowed_bins + k, x);
        simd_store(power + k, (x[0] * x[0] + x[1] * x[1]) + (x[2] * x[2] + x[3] * x[3]));
    }
}

/// Gives each bin its peak and that peak's highest bin. Each store covers the excess of the one
/// before.
static void map_bins(resynth_analyser *self, resynth_spectrum *spectrum)
{
    uint16_t *peak_of_bin = spectrum->peak_of_bin;
    float *peak_bin_of_bin = self->peak_bins + SIMD_MAX_LANES;
    const uint16_t *extrema = self->extrema;
    for (uint32_t i = 0, count = spectrum->peaks.count; i < count; i++, extrema += 2) {
        const float peak_bin = extrema[1];
        spectrum->peaks.valley_power[i] = self->power[extrema[0]];
        for (size_t k = extrema[0], end = extrema[2]; k < end; k += PIECE_BINS) {
            for (size_t j = 0; j < PIECE_BINS; j++) {
                peak_of_bin[k + j] = (uint16_t)i;
                peak_bin_of_bin[k + j] = peak_bin;
            }
        }
    }
}

/// The first channel starts the products, and the second adds to them.
SIMD_INLINE void multiply(simd_f32 terms[SUMS], size_t channel, fft_planes plain, size_t k,
                          simd_f32 place)
{
    const windowed re = window_at(plain.re + k), im = window_at(plain.im + k);
    const simd_f32 y_re = place * re.x - re.d, y_im = place * im.x - im.d;
    const simd_f32 products[] = {
        [TT] = re.t * re.t + im.t * im.t,    [YY] = y_re * y_re + y_im * y_im,
        [XY_RE] = re.x * y_re + im.x * y_im, [XY_IM] = re.x * y_im - im.x * y_re,
        [XT_RE] = im.x * re.t - re.x * im.t, [XT_IM] = re.x * re.t + im.x * im.t,
        [TY_RE] = re.t * y_im - im.t * y_re, [TY_IM] = -(re.t * y_re + im.t * y_im),
    };
    SIMD_UNROLL
    for (size_t i = TT; i < COUNT_OF(products); i++) {
        terms[i] = channel ? terms[i] + products[i] : products[i];
    }
}

/// 1 for each bin that is in the same peak as the bin below it, and otherwise 0.
/// If it were inlined, they would stay in a vector, from which each is slow to pick.
__attribute__((noinline)) static void find_links(float links[SIMD_LANES],
                                                 const float *peak_bin_of_bin)
{
    const simd_i32 is_same = simd_load(peak_bin_of_bin) == simd_load(peak_bin_of_bin - 1);
    simd_store(links, simd_select(is_same, simd_splat(1), (simd_f32){0}));
}

/// Adds a vector of bins to their peaks' sums. The terms are made with a bin in each lane, and
/// summed with a term in each lane. Products with 0 and 1 are exact, so they
/// may be fused.
SIMD_INLINE void sum_bins(float (*restrict ring)[SUMS], simd_f32 running[SUMS / SIMD_LANES],
                          const resynth_analyser *restrict self, const uint16_t *peak_of_bin,
                          size_t k, uint32_t channels)
{
    const float *peak_bins = self->peak_bins + SIMD_MAX_LANES + k;

    float links[SIMD_LANES];
    find_links(links, peak_bins);
    const simd_f32 place = simd_lane_numbers() + (float)(int32_t)k - simd_load(peak_bins);
    simd_f32 terms[SUMS] = {[XX] = simd_load(self->power + k)};
    multiply(terms, 0, self->plain[0], k, place);
    if (channels == 2) {
        multiply(terms, 1, self->plain[1], k, place);
    }
    SIMD_UNROLL
    for (size_t part = 0; part < SUMS / SIMD_LANES; part++) {
        simd_f32 *rows = terms + part * SIMD_LANES;
        simd_transpose(rows);
        SIMD_UNROLL
        for (size_t i = 0; i < SIMD_LANES; i++) {
            const bool is_alone = part * SIMD_LANES == XX; // Then a load is cheaper than shuffles
            const simd_f32 row = is_alone ? simd_splat(self->power[k + i]) : rows[i];
            running[part] = simd_mul_add(running[part], simd_splat(links[i]), row);
            simd_store(ring[peak_of_bin[k + i] % RING_PEAKS] + part * SIMD_LANES, running[part]);
        }
    }
}

static inline simd_f32 within(simd_f32 x, float most)
{
    return simd_min(simd_max(x, simd_splat(-most)), simd_splat(most));
}

/// In bins and windows.
SIMD_INLINE peak_fits solve(const simd_f32 sum[SUMS])
{
    const simd_f32 zero = {0}, scale = 1 / (sum[XX] + RESYNTH_SILENT_POWER * 1e-6F);
    const simd_f32 a_re = sum[XY_RE] * scale, a_im = sum[XY_IM] * scale;
    const simd_f32 t_re = sum[XT_RE] * scale, t_im = sum[XT_IM] * scale;
    const simd_f32 variance = simd_max(sum[TT] * scale - (t_re * t_re + t_im * t_im), zero);
    const simd_f32 duration = variance + 1e-4F;
    const simd_f32 b_re = (sum[TY_RE] * scale - (t_re * a_re + t_im * a_im)) / duration;
    const simd_f32 b_im = (sum[TY_IM] * scale - (t_re * a_im - t_im * a_re)) / duration;
    const simd_f32 unexplained =
        sum[YY] * scale - (a_re * a_re + a_im * a_im) - (b_re * b_re + b_im * b_im) * duration;
    const simd_f32 residual = simd_sqrt(simd_max(unexplained, zero) + a_im * a_im);
    const simd_i32 is_trusted = residual < TRUSTED_RESIDUAL;
    return (peak_fits){
        .power = RESYNTH_POWER_SCALE * sum[XX],
        .bins_from_peak_bin = a_re - simd_select(is_trusted, b_re * t_re - b_im * t_im, zero),
        .chirp = simd_select(is_trusted, b_re, zero),
        .slope = -a_im,
        .residual = residual,
        .start = within(t_re - START_DEVIATIONS * simd_sqrt(variance), 0.5F),
        .duration = duration,
    };
}

/// Makes a vector of peaks from their sums.
static void describe(const resynth_analyser *self, resynth_peaks *peaks, size_t at,
                     float (*ring)[SUMS], const resynth_sizes *sizes)
{
    simd_f32 sums[SUMS];
    SIMD_UNROLL
    for (size_t i = 0; i < SUMS; i += SIMD_LANES) {
        simd_transpose_square((float *)&sums[i], SIMD_LANES, ring[at % RING_PEAKS] + i, SUMS);
    }
    const peak_fits fits = solve(sums);

    simd_i32 first, end; // Each lane takes a valley and the peak bin after it
    memcpy(&first, self->extrema + 2 * at, sizeof first);
    memcpy(&end, self->extrema + 2 * at + 2, sizeof end);
    const simd_f32 bin = __builtin_convertvector(first >> 16, simd_f32) + fits.bins_from_peak_bin;
    first &= UINT16_MAX;
    end &= UINT16_MAX;
    const simd_f32 lowest =
        simd_max(__builtin_convertvector(first, simd_f32) - 0.5F, (simd_f32){0});
    const float frames = (float)sizes->window_frames, per_frame = 1 / frames;
    const simd_f32 frequency =
        per_frame * simd_min(simd_max(bin, lowest), __builtin_convertvector(end, simd_f32));
    const simd_i32 is_transient =
        ((fits.slope > TRANSIENT_SLOPE) | (fits.duration < TRANSIENT_DURATION)) &
        ((frequency * (float)sizes->hop_frames > LOWEST_TRANSIENT_TURNS) |
         (fits.start > JUST_STARTED));
    const simd_i32 is_starting =
        (fits.slope > STARTING_SLOPE) & (fits.duration < STARTING_DURATION);
    const simd_i32 flags =
        (is_transient & (int)RESYNTH_TRANSIENT) | (is_starting & (int)RESYNTH_STARTING);

    simd_store(peaks->frequency + at, frequency);
    simd_store(peaks->chirp + at, fits.chirp * (per_frame * per_frame));
    simd_store(peaks->power + at, fits.power);
    simd_store(peaks->slope + at, fits.slope);
    simd_store(peaks->residual + at, fits.residual);
    simd_store(peaks->start_frames + at, fits.start * frames);
    memcpy(peaks->first + at, &first, sizeof first);
    memcpy(peaks->end + at, &end, sizeof end);
    memcpy(peaks->flags + at, &flags, sizeof flags);
}

static void fit(resynth_analyser *self, resynth_spectrum *spectrum, const resynth_sizes *sizes)
{
    spectrum->peaks.count = resynth_pick_peaks(self->extrema, self->power, sizes->bins);
    map_bins(self, spectrum);

    _Alignas(SIMD_BYTES) float ring[RING_PEAKS][SUMS] = {{0}};
    simd_f32 running[SUMS / SIMD_LANES] = {{0}};
    size_t k = 0;
    for (size_t at = 0; at < spectrum->peaks.count; at += SIMD_LANES) {
        const size_t end = self->extrema[2 * MIN(at + SIMD_LANES, spectrum->peaks.count)];
        for (; k < end; k += SIMD_LANES) {
            sum_bins(ring, running, self, spectrum->peak_of_bin, k, sizes->channels);
        }
        describe(self, &spectrum->peaks, at, ring, sizes);
    }
    spectrum->bins[0] *= 0.5F; // It has no mirror image
}

const resynth_analyser_loops SIMD_NAME(resynth_analyser_cpu) = {filter, fit};
