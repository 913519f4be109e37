// The peak fit on sounds whose parameters are known, and the note finder on lists of peaks.
#include "common/util.h"
#include "plugins/resynth/analysis/analyser.h"
#include "plugins/resynth/analysis/notes.h"
#include "plugins/resynth/analysis/tones.h"
#include "plugins/resynth/pairing.h"
#include "tests/support/audio.h"
#include "tests/support/check.h"

#include <stdlib.h>

enum {
    RATE = 48000,
    FRAMES = 4096,
    TRIALS = 200,
    MOST_PARTIALS = 10
};

/// At the centre of the window, in bins and windows.
typedef struct {
    double bin, chirp, slope, amplitude;
} sinusoid;

typedef struct {
    _Alignas(64) float samples[FRAMES];
    resynth_spectrum spectrum;
    resynth_analyser analyser;
    resynth_sizes sizes;
    resynth_notes notes, previous;
} bench;

static int open_bench(void **state)
{
    bench *self = *state = alloc_zeroed(1, sizeof *self);
    self->sizes = resynth_sizes_for(RATE, 1, RESYNTH_NORMAL);
    assert_true(resynth_analyser_init(&self->analyser, &self->sizes));
    assert_true(resynth_spectrum_init(&self->spectrum, self->sizes.bins));
    resynth_analyser_reset(&self->analyser, &self->sizes);
    return 0;
}

static int close_bench(void **state)
{
    bench *self = *state;
    resynth_analyser_release(&self->analyser);
    resynth_spectrum_release(&self->spectrum);
    free(self);
    return 0;
}

/// Returns the peak at the sinusoid's frequency.
static size_t fit(bench *self, sinusoid sound, double noise, uint64_t *seed)
{
    float *samples = self->samples;
    const double phase = random_between(seed, 0, 1);
    for (size_t i = 0; i < FRAMES; i++) {
        const double time = (double)i / FRAMES - 0.5;
        const double turns = phase + time * (sound.bin + sound.chirp * time / 2);
        samples[i] =
            (float)(sound.amplitude * exp(2 * M_PI * sound.slope * time) * cos(2 * M_PI * turns) +
                    random_between(seed, -noise, noise));
    }
    resynth_fit_peaks(&self->analyser, &self->spectrum, (const float *[]){samples},
                      (resynth_band){self->sizes.bins, self->sizes.bins}, &self->sizes);
    return self->spectrum.peak_of_bin[lround(sound.bin)];
}

static void a_sine_is_measured_at_any_level(void **state)
{
    bench *self = *state;
    const resynth_peaks *peaks = &self->spectrum.peaks;
    uint64_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        const sinusoid sound = {random_between(&seed, 8, 2000),
                                .amplitude = pow(10, random_between(&seed, -5, 1))};
        const size_t i = fit(self, sound, 0, &seed);
        assert_between((double)peaks->frequency[i] * FRAMES - sound.bin, -0.002, 0.002);
        assert_between(sqrt((double)peaks->power[i]) / sound.amplitude, 0.999, 1.001);
        assert_at_most((double)peaks->residual[i], 0.01);
    }
}

static void a_chirp_that_swells_or_fades_is_measured(void **state)
{
    bench *self = *state;
    const resynth_peaks *peaks = &self->spectrum.peaks;
    uint64_t seed = 2;
    for (int trial = 0; trial < TRIALS; trial++) {
        const sinusoid sound = {random_between(&seed, 40, 1900), random_between(&seed, -20, 20),
                                random_between(&seed, -0.2, 0.2), 0.1};
        const size_t i = fit(self, sound, 1e-4, &seed);
        assert_between((double)peaks->frequency[i] * FRAMES - sound.bin, -0.03, 0.03);
        assert_between((double)peaks->chirp[i] * FRAMES * FRAMES - sound.chirp, -0.5, 0.5);
        assert_between((double)peaks->slope[i] - sound.slope, -0.02, 0.02);
    }
}

static void few_peaks_of_noise_fit_like_a_sine(void **state)
{
    bench *self = *state;
    const resynth_peaks *peaks = &self->spectrum.peaks;
    uint64_t seed = 3;
    fit(self, (sinusoid){0}, 0.1, &seed);
    uint32_t clean = 0;
    for (size_t i = 0; i < peaks->count; i++) {
        clean += peaks->residual[i] < RESYNTH_CLEAN_RESIDUAL;
    }
    assert_at_most((double)clean / peaks->count, 0.1);
}

static bool is_steady(bench *self, sinusoid sound, double noise)
{
    uint64_t seed = 4;
    fit(self, sound, noise, &seed);
    resynth_analyse(&self->analyser, &self->spectrum, &(resynth_input){{self->samples}},
                    (resynth_band){self->sizes.bins, self->sizes.bins}, &self->sizes);
    const resynth_noisiness noisiness =
        resynth_find_noisiness(&self->spectrum.peaks, &(resynth_noisiness){0}, &self->sizes);
    return resynth_is_steady(&self->spectrum.peaks, &noisiness, &self->sizes);
}

static void only_a_held_tone_over_a_noise_floor_sounds_for_two_hops(void **state)
{
    bench *self = *state;
    const sinusoid held = {100.3, .amplitude = 0.1};
    assert_true(is_steady(self, held, 0.003));
    assert_false(is_steady(self, held, 0));
    assert_false(is_steady(self, (sinusoid){100.3, .chirp = 5, .amplitude = 0.1}, 0.003));
    assert_false(is_steady(self, (sinusoid){100.3, .slope = 0.5, .amplitude = 0.1}, 0.003));
    assert_false(is_steady(self, (sinusoid){0}, 0.003));
}

/// Either would cost time, and gain nothing.
static void noise_seldom_has_tones_or_transients(void **state)
{
    bench *self = *state;
    resynth_tone_finder *finder = alloc_zeroed(1, sizeof *finder);
    assert_true(resynth_tone_finder_init(finder));
    static _Alignas(64) float samples[2 * FRAMES];
    const resynth_input input = {.samples = {samples + FRAMES}};
    const resynth_peaks *peaks = &self->spectrum.peaks;
    uint64_t seed = 5;
    int with_tones = 0, with_transients = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        for (size_t i = 0; i < COUNT_OF(samples); i++) {
            samples[i] = (float)random_between(&seed, -0.1, 0.1);
        }
        resynth_tone_finder_reset(finder, &self->sizes);
        resynth_tone_finder_step(finder, &input, &self->sizes);
        resynth_analyse(&self->analyser, &self->spectrum, &input,
                        (resynth_band){self->sizes.bins, self->sizes.bins}, &self->sizes);
        int32_t flags = 0;
        for (size_t i = 0; i < peaks->count; i++) {
            flags |= peaks->flags[i];
        }
        with_tones += finder->tones.count > 0;
        with_transients += (flags & RESYNTH_TRANSIENT) != 0;
    }
    assert_at_most(with_tones, 0.2 * TRIALS);
    assert_at_most(with_transients, 0.05 * TRIALS);
    resynth_tone_finder_release(finder);
    free(finder);
}

/// Two peaks can both have their frequency at the valley between them, and in the wrong order.
static void tones_are_in_order_in_any_dense_sound(void **state)
{
    const resynth_sizes *sizes = &((bench *)*state)->sizes;
    resynth_tone_finder *finder = alloc_zeroed(1, sizeof *finder);
    assert_true(resynth_tone_finder_init(finder));
    static _Alignas(64) float samples[2 * FRAMES];
    uint64_t seed = 4;
    for (int trial = 0; trial < 1500; trial++) {
        const double level = random_between(&seed, 0.1, 1);
        const double decay = pow(10, random_between(&seed, -1, 1)) / (2 * FRAMES);
        for (size_t i = 0; i < COUNT_OF(samples); i++) {
            samples[i] = (float)(0.1 * sin(0.01 * (double)i) +
                                 random_between(&seed, -level, level) * exp(-decay * (double)i));
        }
        resynth_tone_finder_reset(finder, sizes);
        resynth_tone_finder_step(finder, &(resynth_input){.samples = {samples + FRAMES}}, sizes);
        for (size_t i = 1; i < finder->tones.count; i++) {
            assert_true(finder->tones.at[i].bin >= finder->tones.at[i - 1].bin);
        }
    }
    resynth_tone_finder_release(finder);
    free(finder);
}

typedef struct {
    float hz, db;
    uint8_t harmonic; ///< What it should be found to be
    float residual, chirp;
} partial;

typedef struct {
    const char *name;
    partial partials[MOST_PARTIALS];
} scene;

static const scene SCENES[] = {
    {"a fifth has two roots", {{200, 0, 1}, {300, 0, 1}, {400, 0, 2}, {600, 0, 3}, {900, 0, 3}}},
    {"a telephone drops the fundamental",
     {{300, 0, 3}, {400, 0, 4}, {500, 0, 5}, {600, 0, 6}, {700, 0, 7}, {800, 0, 8}}},
    {"faint peaks show no missing fundamental",
     {{200, 0, 1}, {300, -40}, {400, -40, 2}, {500, -40}, {600, -40, 3}, {700, -40}}},
    {"nor do loose ones",
     {{200, 0, 1}, {300, 0, 1, 1}, {400, 0, 2}, {500, 0, 1}, {600, 0, 3}, {700, 0, 1}}},
    {"peaks as dense as noise show none",
     {{80, 0, 1}, {120, 0, 1}, {160, 0, 2}, {200, 0, 1}, {240, 0, 3}, {280, 0, 1}}},
    {"a bad fit starts no note", {{200, 0, 0, 2}, {330, 0, 1}}},
    {"a loose fit starts one only if it is loud", {{200, -25, 0, 0.6F}, {330, 0, 1, 0.6F}}},
    {"or if loud harmonics vouch for it",
     {{200, -22, 1, 0.6F}, {400, 0, 2}, {600, 0, 3}, {800, 0, 4}}},
    {"a loud peak after a gap is another note", {{200, -20, 1}, {600, 0, 1}}},
    {"a long gap ends a note", {{200, 0, 1}, {1400, 0, 1}}},
    {"a harmonic may be 6 cents off, and not 20", {{1000, 0, 1}, {2007, 0, 2}, {3045, 0, 1}}},
    {"a low one may be off by the fit's error", {{50, 0, 1}, {101.2F, 0, 2}}},
    {"and more in a slide", {{200, 0, 1, 0, 10}, {410, 0, 2, 0, 20}}},
};

static void find_notes_in(bench *self, const partial *partials)
{
    resynth_peaks *peaks = &self->spectrum.peaks;
    uint16_t count = 0;
    for (; partials[count].hz > 0; count++) {
        const partial *own = &partials[count];
        peaks->frequency[count] = own->hz / RATE;
        peaks->power[count] = powf(10, own->db / 10);
        peaks->residual[count] = own->residual;
        peaks->chirp[count] = own->chirp / (FRAMES * FRAMES);
        peaks->predecessor[count] = count;
        const float edge_hz = count ? (own[-1].hz + own->hz) / 2 : 0;
        for (size_t k = (size_t)ceilf(edge_hz * FRAMES / RATE); k < self->sizes.bins; k++) {
            self->spectrum.peak_of_bin[k] = count;
        }
    }
    peaks->count = count;
    resynth_sum_powers(peaks);
    resynth_find_notes(&self->notes, &self->spectrum, &self->previous, true, &self->sizes);
}

static void each_peak_gets_its_harmonic_number(void **state)
{
    bench *self = *state;
    for (const scene *own = SCENES; own < SCENES + COUNT_OF(SCENES); own++) {
        find_notes_in(self, own->partials);
        for (size_t i = 0; i < self->spectrum.peaks.count; i++) {
            if (self->notes.harmonic[i] != own->partials[i].harmonic) {
                fail_msg("%s: peak %zu is harmonic %d", own->name, i, self->notes.harmonic[i]);
            }
        }
    }
}

static void a_stiff_string_has_the_pitch_of_its_low_harmonics(void **state)
{
    bench *self = *state;
    partial partials[MOST_PARTIALS] = {{0}};
    for (int n = 1; n < MOST_PARTIALS; n++) {
        partials[n - 1].hz = 200 * (float)n * (1 + 6e-5F * (float)(n * n));
    }
    find_notes_in(self, partials);
    assert_int_equal(self->notes.count, 1);
    assert_between((double)self->notes.at[0].fundamental * RATE, 200, 200.4);
}

static void a_loose_harmonic_hardly_moves_the_pitch(void **state)
{
    bench *self = *state;
    find_notes_in(self, (partial[]){{200}, {400}, {602, .residual = 1}, {0}});
    assert_between((double)self->notes.at[0].fundamental * RATE, 199.99, 200.05);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sine_is_measured_at_any_level),
        cmocka_unit_test(a_chirp_that_swells_or_fades_is_measured),
        cmocka_unit_test(few_peaks_of_noise_fit_like_a_sine),
        cmocka_unit_test(only_a_held_tone_over_a_noise_floor_sounds_for_two_hops),
        cmocka_unit_test(noise_seldom_has_tones_or_transients),
        cmocka_unit_test(tones_are_in_order_in_any_dense_sound),
        cmocka_unit_test(each_peak_gets_its_harmonic_number),
        cmocka_unit_test(a_stiff_string_has_the_pitch_of_its_low_harmonics),
        cmocka_unit_test(a_loose_harmonic_hardly_moves_the_pitch),
    };
    return cmocka_run_group_tests(tests, open_bench, close_bench);
}
