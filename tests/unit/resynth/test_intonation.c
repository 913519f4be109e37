// The choice of a note's target, on pitches that are known exactly.
#include "common/util.h"
#include "plugins/resynth/voices/intonation.h"
#include "plugins/resynth/voices/scale.h"
#include "tests/support/audio.h"
#include "tests/support/check.h"

#include <math.h>

enum {
    CHROMATIC = 0xFFF,
    C_MAJOR = 0xAB5,
    MIDDLE_C = 60,
    TRIALS = 2000
};

static resynth_intonation_rules random_rules(uint64_t *seed)
{
    return (resynth_intonation_rules){(float)random_between(seed, 0.002, 0.0075), CHROMATIC, 0};
}

typedef struct {
    double depth, hz, start_seconds, turns;
} vibrato;

/// Half of them are as deep as can be. Half are there from the start, and the rest set in at once.
static vibrato random_vibrato(uint64_t *seed)
{
    const bool is_late = random_next(seed) % 2;
    return (vibrato){fmin(random_between(seed, 0, 1.6), 0.8), random_between(seed, 4.5, 7),
                     is_late ? random_between(seed, 0.3, 0.6) : 0,
                     is_late ? random_next(seed) % 2 / 2.0 : random_between(seed, 0, 1)};
}

static double swing_at(const vibrato *self, double seconds)
{
    const double turns = self->hz * (seconds - self->start_seconds) + self->turns;
    return seconds < self->start_seconds ? 0 : self->depth * sin(2 * M_PI * turns);
}

static void no_vibrato_changes_the_target_of_a_note_that_is_0_3_s_old(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        const resynth_intonation_rules rules = random_rules(&seed);
        const vibrato swing = random_vibrato(&seed);
        const double centre = MIDDLE_C + random_between(&seed, -0.45, 0.45);
        resynth_intonation note;
        resynth_intonation_reset(&note, (float)(centre + swing_at(&swing, 0)), &rules);
        for (int hop = 0; (float)hop * rules.hop_seconds < 1.5F; hop++) {
            const double seconds = hop * (double)rules.hop_seconds;
            resynth_intonation_step(&note, (float)(centre + swing_at(&swing, seconds)), &rules);
            if (seconds >= 0.3 && note.target != MIDDLE_C) {
                fail_msg("%.2f, with %.2f at %.1f Hz from %.2f s and %.2f turns, at %.3f s", centre,
                         swing.depth, swing.hz, swing.start_seconds, swing.turns, seconds);
            }
        }
    }
}

static void plain_steps_are_followed_at_once(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int trial = 0; trial < TRIALS / 10; trial++) {
        const resynth_intonation_rules rules = random_rules(&seed);
        const float off = (float)random_between(&seed, -0.45, 0.45);
        int32_t key = MIDDLE_C;
        resynth_intonation note;
        resynth_intonation_reset(&note, (float)key + off, &rules);
        for (int step = 0; step < 10; step++) {
            const int hops = (int)((float)random_between(&seed, 0.2, 0.5) / rules.hop_seconds);
            for (int hop = 0; hop < hops; hop++) {
                resynth_intonation_step(&note, (float)key + off, &rules);
                assert_int_equal(note.target, key);
            }
            key += (const int32_t[]){-2, -1, -1, 1, 1, 2}[random_next(&seed) % 6];
        }
    }
}

static void steps_that_glide_are_followed_within_60_ms(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int trial = 0; trial < TRIALS / 10; trial++) {
        const resynth_intonation_rules rules = random_rules(&seed);
        const float off = (float)random_between(&seed, -0.45, 0.45);
        const float glide = rules.hop_seconds / (float)random_between(&seed, 0.02, 0.045);
        int32_t key = MIDDLE_C;
        float pitch = (float)key + off;
        resynth_intonation note;
        resynth_intonation_reset(&note, pitch, &rules);
        for (int step = 0; step < 10; step++, key += random_next(&seed) % 2 ? 1 : -1) {
            const int hops = (int)((float)random_between(&seed, 0.3, 0.5) / rules.hop_seconds);
            for (int hop = 0; hop < hops; hop++) {
                pitch = CLAMP((float)key + off, pitch - glide, pitch + glide);
                resynth_intonation_step(&note, pitch, &rules);
                assert_true((float)hop * rules.hop_seconds < 0.06F || note.target == key);
            }
        }
    }
}

static void the_stray_pitches_of_a_consonant_are_no_vibrato(void **state)
{
    (void)state;
    static const float start[] = {60.1F, 59.2F, 59.7F, 59, 59.5F, 59.8F};
    const resynth_intonation_rules rules = {0.005F, CHROMATIC, 0};
    resynth_intonation note;
    resynth_intonation_reset(&note, start[0], &rules);
    for (size_t hop = 0; hop < COUNT_OF(start); hop++) {
        resynth_intonation_step(&note, start[hop], &rules);
    }
    assert_int_equal(note.target, MIDDLE_C);
}

static void a_young_note_halfway_between_two_does_not_trill(void **state)
{
    (void)state;
    const resynth_intonation_rules rules = {0.005F, CHROMATIC, 0};
    resynth_intonation note;
    resynth_intonation_reset(&note, 60.45F, &rules);
    for (int hop = 0; hop < 50; hop++) {
        resynth_intonation_step(&note, hop % 20 < 10 ? 60.51F : 60.48F, &rules);
        assert_int_equal(note.target, MIDDLE_C);
    }
}

/// Returns the longest time for which the target was not the note of the melody.
static double longest_miss(const double *melody, size_t count, double seconds, double depth)
{
    const resynth_intonation_rules rules = {0.005F, CHROMATIC, 0};
    const vibrato swing = {depth, 5.5};
    resynth_intonation note;
    resynth_intonation_reset(&note, (float)melody[0], &rules);
    double miss = 0, longest = 0;
    for (int hop = 0; 0.005 * hop < (double)count * seconds; hop++) {
        const double pitch = melody[(size_t)(0.005 * hop / seconds)];
        resynth_intonation_step(&note, (float)(pitch + swing_at(&swing, 0.005 * hop)), &rules);
        miss = note.target == lround(pitch) ? 0 : miss + 0.005;
        longest = fmax(longest, miss);
    }
    return longest;
}

static void quick_ornaments_are_no_vibrato(void **state)
{
    (void)state;
    static const double neighbour[] = {60, 60, 60, 60, 61, 60, 60, 60};
    static const double trill[] = {60, 62, 60, 62, 60, 62, 60, 62};
    assert_at_most(longest_miss(neighbour, COUNT_OF(neighbour), 0.1, 0), 0);
    assert_at_most(longest_miss(trill, COUNT_OF(trill), 0.1, 0), 0);
}

static void short_steps_and_steps_under_a_vibrato_are_followed_within_a_cycle(void **state)
{
    (void)state;
    static const double narrow[] = {60.4, 60.6, 60.3, 60.9, 60.45};
    static const double tune[] = {60, 61, 63, 62, 60, 59, 60};
    assert_at_most(longest_miss(narrow, COUNT_OF(narrow), 0.7, 0), 0.15);
    assert_at_most(longest_miss(tune, COUNT_OF(tune), 0.7, 0.6), 0.18);
}

static void whole_intervals_give_the_thirds_fifths_and_sixths_of_a_scale(void **state)
{
    (void)state;
    static const int32_t notes[] = {48, 50, 52, 53, 55, 57, 59, 60, 62, 64,
                                    65, 67, 69, 71, 72, 74, 76, 77, 79};
    static const struct {
        float interval;
        int degrees;
    } cases[] = {{3, 2}, {3.5F, 2}, {4, 2},   {5, 3},   {6.75F, 4}, {7, 4},
                 {8, 5}, {9, 5},    {-3, -2}, {-4, -2}, {-5, -3},   {-9, -5}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (int degree = 7; degree < 14; degree++) {
            assert_int_equal(resynth_scale_harmony(C_MAJOR, notes[degree], cases[i].interval),
                             notes[degree + cases[i].degrees]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_vibrato_changes_the_target_of_a_note_that_is_0_3_s_old),
        cmocka_unit_test(plain_steps_are_followed_at_once),
        cmocka_unit_test(steps_that_glide_are_followed_within_60_ms),
        cmocka_unit_test(the_stray_pitches_of_a_consonant_are_no_vibrato),
        cmocka_unit_test(a_young_note_halfway_between_two_does_not_trill),
        cmocka_unit_test(quick_ornaments_are_no_vibrato),
        cmocka_unit_test(short_steps_and_steps_under_a_vibrato_are_followed_within_a_cycle),
        cmocka_unit_test(whole_intervals_give_the_thirds_fifths_and_sixths_of_a_scale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
