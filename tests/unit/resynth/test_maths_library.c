// C libraries, and their variants for each processor, differ in the last bit of their functions of
// floats. This program brings its own, which can round either way.
#include "common/util.h"
#include "tests/support/check.h"
#include "tests/support/rig.h"

#include <math.h>

static bool rounds_the_far_way;

static float rounded(double exact)
{
    const float nearest = (float)exact;
    return rounds_the_far_way ? nexttowardf(nearest, (long double)exact) : nearest;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#define REPLACE(name)                                                                              \
    float name##f(float x)                                                                         \
    {                                                                                              \
        return rounded(name((double)x));                                                           \
    }
#define REPLACE_OF_TWO(name)                                                                       \
    float name##f(float x, float y)                                                                \
    {                                                                                              \
        return rounded(name((double)x, (double)y));                                                \
    }
REPLACE(exp)
REPLACE(exp2)
REPLACE(exp10)
REPLACE(log)
REPLACE(log2)
REPLACE(log10)
REPLACE(cos)
REPLACE(sin)
REPLACE_OF_TWO(pow)
REPLACE_OF_TWO(atan2)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/// The settings come in halfway, so that the controls chirp.
static audio play(const audio *in, const char *settings, bool far_way)
{
    rounds_the_far_way = far_way;
    rig *plugin = rig_new("resynth_stereo", in->rate);
    rig_set(plugin, "backend=1");
    audio before = rig_render(plugin, in, 500);
    rig_set(plugin, settings);
    const audio out = rig_render(plugin, in, 500);
    audio_free(&before);
    rig_free(plugin);
    return out;
}

static void the_last_bit_of_the_maths_library_changes_nothing(void **state)
{
    (void)state;
    static const char *const settings[] = {"pitch=5 formant=1 harmony_1_level=-3 voices=5 gain=-3",
                                           "snap=70 key=2", "stretch=10", "pitch=-12 blur=0.3"};
    audio in = audio_silence(2, 24000, 48000);
    audio_add_noise(&in, 0.05F, 1);
    audio_add_sine(&in, 0.2F, 1450);
    audio_add_sine(&in, 0.2F, 2900);
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        audio wanted = play(&in, settings[i], false), got = play(&in, settings[i], true);
        assert_at_most(audio_error_db(&got, &wanted, 0), -120);
        audio_free(&wanted);
        audio_free(&got);
    }
    audio_free(&in);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_bit_of_the_maths_library_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
