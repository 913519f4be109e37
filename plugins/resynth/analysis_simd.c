// Each peak is fitted as a sound s with s'/s = 2 pi i (a + b t): a's real part is its frequency,
// b's its glide, and a's imaginary part its decay. With X, D and T the bins under the window w,
// under its derivative and under t * w, that means k X - D = a X + b T for each bin k, which least
// squares solves over the peak's bins in both channels. All three come from one unwindowed
// transform.
//
// Phases accumulate what is measured here, so nothing may depend on the instruction set: there is
// no fused multiply-add, and every sum has one order.
#include "plugins/resynth/analysis.h"

#include "common/simd/vector.h"
#include "common/util.h"

static const float TRUSTED_MISFIT = 0.6F;      // A looser fit says nothing about the glide
static const float FASTEST_GLIDE = 160;        // Bins in a window
static const float ATTACK_RISE = 0.32F;        // Steeper peaks would ring before they start
static const float ATTACK_DURATION = 0.003F;   // So would shorter ones; a steady sine has 0.013
static const float LOWEST_ATTACK_TURNS = 2.5F; // In a hop; the short window can't resolve less

// A crescendo rises too, but only what follows a silence is also short.
static const float STARTING_RISE = 0.65F;
static const float STARTING_DURATION = 0.008F;

/// A sine's squared amplitude, over the power of its bins.
static const float POWER_SCALE =
    1 / (RESYNTH_WINDOW_0 * RESYNTH_WINDOW_0 +
         (RESYNTH_WINDOW_1 * RESYNTH_WINDOW_1 + RESYNTH_WINDOW_2 * RESYNTH_WINDOW_2) / 2);

enum {
    BATCH = 16
};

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

/// The alternating sign moves time zero to the window's centre.
static void unpack(quad *restrict plain, const float *restrict transform,
                   const resynth_layout *layout)
{
    const uint32_t mask = layout->window_frames - 1;
    float scale = 1 / (float)layout->window_frames;
    for (uint32_t i = 0; i < layout->bins + 2 * RESYNTH_WINDOW_REACH; i++) {
        const uint32_t k = i - RESYNTH_WINDOW_REACH;
        plain[i] =
            scale * quad_unpack_channels(transform + 2 * (k & mask), transform + 2 * (-k & mask));
        scale = -scale;
    }
}

static void filter(resynth_analysis *self, const resynth_layout *layout)
{
    unpack(self->plain, self->transform, layout);
    const float *plain = (const float *)(self->plain + RESYNTH_WINDOW_REACH);
    float *bins = (float *)self->spectrum.bins, *derivative = (float *)self->derivative;
    float *ramp = (float *)self->ramp;
    const ptrdiff_t floats = 4 * (ptrdiff_t)layout->bins;
    for (ptrdiff_t i = 0; i < floats; i += SIMD_LANES) {
        simd_f32 sums[RESYNTH_WINDOW_REACH + 1], slopes[RESYNTH_WINDOW_REACH + 1], timed = {0};
        for (int n = 1; n <= RESYNTH_WINDOW_REACH; n++) {
            const simd_f32 below = simd_load(plain + i - 4 * n),
                           above = simd_load(plain + i + 4 * n);
            sums[n] = below + above;
            slopes[n] = below - above;
            timed -= ramp_weight(n) * slopes[n];
        }
        simd_store(bins + i, RESYNTH_WINDOW_0 * simd_load(plain + i) +
                                 RESYNTH_WINDOW_1 / 2 * sums[1] + RESYNTH_WINDOW_2 / 2 * sums[2]);
        simd_store(derivative + i, RESYNTH_WINDOW_1 / 2 * slopes[1] + RESYNTH_WINDOW_2 * slopes[2]);
        simd_store(ramp + i, timed); // Without its factor of i
    }
    quad_powers(self->power, self->spectrum.bins, layout->bins);
}

/// Inner products over a peak's bins, where y is (k - middle) X - D.
enum {
    XX,
    TT,
    YY,
    XY_RE,
    XY_IM,
    XT_RE,
    XT_IM,
    TY_RE,
    TY_IM,
    PRODUCT_COUNT
};

typedef struct {
    quad products[PRODUCT_COUNT][BATCH];
} peak_sums;

typedef struct {
    float power[BATCH], bins_from_middle[BATCH], glide[BATCH], rise[BATCH], misfit[BATCH];
    float delay[BATCH], duration[BATCH];
} peak_fits;

static void sum_bins(peak_sums *sums, uint32_t lane, const resynth_analysis *self, uint32_t first,
                     uint32_t end)
{
    quad sum[PRODUCT_COUNT] = {{0}};
    quad place = (quad){0} + 0.5F * ((float)first - (float)end);
    for (uint32_t k = first; k < end; k++) {
        const quad x = self->spectrum.bins[k], ix = quad_times_i(x), t_over_i = self->ramp[k];
        const quad y = place * x - self->derivative[k];
        place += 1;
        sum[XX] += x * x;
        sum[TT] += t_over_i * t_over_i;
        sum[YY] += y * y;
        sum[XY_RE] += x * y;
        sum[XY_IM] += ix * y;
        sum[XT_RE] -= ix * t_over_i;
        sum[XT_IM] += x * t_over_i;
        sum[TY_RE] += quad_times_i(t_over_i) * y;
        sum[TY_IM] -= t_over_i * y;
    }
    for (int i = 0; i < PRODUCT_COUNT; i++) {
        sums->products[i][lane] = sum[i];
    }
}

/// In bins and windows.
static void solve(peak_fits *restrict fits, const peak_sums *restrict sums)
{
    float sum[PRODUCT_COUNT][BATCH];
    quad_sums(sum[0], sums->products[0], PRODUCT_COUNT * BATCH);
    for (int i = 0; i < BATCH; i++) {
        const float scale = 1 / (sum[XX][i] + RESYNTH_SILENT_POWER * 1e-6F);
        const float a_re = sum[XY_RE][i] * scale, a_im = sum[XY_IM][i] * scale;
        const float t_re = sum[XT_RE][i] * scale, t_im = sum[XT_IM][i] * scale;
        const float variance = sum[TT][i] * scale - (t_re * t_re + t_im * t_im);
        const float duration = MAX(variance, 0) + 1e-4F;
        const float b_re = (sum[TY_RE][i] * scale - (t_re * a_re + t_im * a_im)) / duration;
        const float b_im = (sum[TY_IM][i] * scale - (t_re * a_im - t_im * a_re)) / duration;
        const float unexplained = sum[YY][i] * scale - (a_re * a_re + a_im * a_im) -
                                  (b_re * b_re + b_im * b_im) * duration;
        const float misfit = sqrtf(MAX(unexplained, 0) + a_im * a_im);
        const float trust = misfit < TRUSTED_MISFIT ? 1 : 0;

        fits->power[i] = POWER_SCALE * sum[XX][i];
        fits->bins_from_middle[i] = a_re - trust * (b_re * t_re - b_im * t_im);
        fits->glide[i] = trust * CLAMP(b_re, -FASTEST_GLIDE, FASTEST_GLIDE);
        fits->rise[i] = -a_im;
        fits->misfit[i] = misfit;
        fits->delay[i] = CLAMP(t_re, -0.5F, 0.5F);
        fits->duration[i] = duration;
    }
}

static void describe(resynth_peak *peak, const peak_fits *fits, uint32_t lane,
                     const uint16_t *edges, const resynth_layout *layout)
{
    const float frames = (float)layout->window_frames, per_frame = 1 / frames;
    const float first = edges[0], end = edges[1];
    const float bin = 0.5F * (first + end) + fits->bins_from_middle[lane];
    const float lowest = MAX(first - 0.5F, 0);
    const float frequency = per_frame * CLAMP(bin, lowest, end);
    const bool sudden =
        (int)(fits->rise[lane] > ATTACK_RISE) | (int)(fits->duration[lane] < ATTACK_DURATION);
    *peak = (resynth_peak){
        .frequency = frequency,
        .glide = fits->glide[lane] * per_frame * per_frame,
        .power = fits->power[lane],
        .rise = fits->rise[lane],

        .misfit = fits->misfit[lane],
        .delay_frames = fits->delay[lane] * frames,
        .first = edges[0],
        .end = edges[1],
        .is_attack =
            (int)sudden & (int)(frequency * (float)layout->hop_frames > LOWEST_ATTACK_TURNS),
        .is_starting = (int)(fits->rise[lane] > STARTING_RISE) &
                       (int)(fits->duration[lane] < STARTING_DURATION),
        .is_dropped = fits->power[lane] < RESYNTH_SILENT_POWER,
    };
}

static void fit(resynth_analysis *self, const resynth_layout *layout)
{
    resynth_spectrum *spectrum = &self->spectrum;
    peak_sums sums = {0};
    for (uint32_t first = 0; first < spectrum->peak_count; first += BATCH) {
        const uint32_t count = MIN(spectrum->peak_count - first, BATCH);
        const uint16_t *edges = self->edges + first;
        for (uint32_t i = 0; i < count; i++) {
            sum_bins(&sums, i, self, edges[i], edges[i + 1]);
        }
        peak_fits fits;
        solve(&fits, &sums);
        for (uint32_t i = 0; i < count; i++) {
            describe(&spectrum->peaks[first + i], &fits, i, edges + i, layout);
        }
    }
    spectrum->bins[0] *= 0.5F; // It has no mirror image
}

const resynth_analysis_loops SIMD_NAME(resynth_analysis_cpu) = {filter, fit};
