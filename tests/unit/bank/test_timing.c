// When the sliders act, at the linear-phase precisions.
#include "tests/unit/bank/listen.h"

static const char *const PRECISIONS[] = {"precision=0", "precision=1", "precision=2"};

static void an_impulse_is_symmetric_about_the_reported_latency(void **state)
{
    (void)state;
    for (size_t r = 0; r < COUNT_OF(STUDIO_RATES); r++) {
        rig *plugin = rig_new("bank_mono", STUDIO_RATES[r]);
        scatter_sliders(plugin, 2, 18);
        for (size_t p = 0; p < COUNT_OF(PRECISIONS); p++) {
            const uint32_t latency = restart(plugin, PRECISIONS[p]);
            audio response = impulse_response(plugin, STUDIO_RATES[r]);
            const float *centre = response.at[0] + latency;
            for (uint32_t i = 1; i < latency; i++) {
                assert_at_most(fabsf(centre[i]), *centre);
                assert_at_most(fabsf(centre[i] - *(centre - i)), 1e-5);
            }
            audio_free(&response);
        }
        rig_free(plugin);
    }
}

static void a_jump_acts_at_its_own_place_on_the_timeline(void **state)
{
    (void)state;
    const uint32_t jump = 50011;
    rig *plugin = rig_new("bank_mono", 48000);
    for (size_t p = 0; p < COUNT_OF(PRECISIONS); p++) {
        for (uint32_t third = 16; third < BANK_THIRDS; third += 4) {
            *slider(plugin, third) = 0;
            const uint32_t latency = restart(plugin, PRECISIONS[p]);
            audio in = audio_silence(1, jump + latency + 4800, 48000);
            audio_add_sine(&in, 0.1F, third_hz(third));
            char change[40];
            snprintf(change, sizeof change, "%s=9.5424",
                     bank_controls[BANK_FIRST_SLIDER + third].symbol);
            audio out = rig_render_with_change(plugin, &in, BLOCK_FRAMES, jump, change);
            const int32_t offsets[] = {-720, 0, 720};
            for (size_t i = 0; i < COUNT_OF(offsets); i++) { // The gain is 1, then 2, then 3
                const audio around =
                    audio_part(&out, jump + latency - 120 + (uint32_t)offsets[i], 240);
                const double gain =
                    pow(10, tone_measure(&around, 0, third_hz(third)).level_db / 20 + 1);
                assert_between(gain - (double)(i + 1), i == 1 ? -0.3 : -0.01, i == 1 ? 0.3 : 0.01);
            }
            audio_free(&in);
            audio_free(&out);
        }
    }
    rig_free(plugin);
}

static void a_jump_that_acts_at_once_is_half_heard_within_70_ms(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(STUDIO_RATES) * COUNT_OF(PRECISIONS); i++) {
        const double rate = STUDIO_RATES[i / COUNT_OF(PRECISIONS)];
        rig *plugin = rig_new("bank_mono", rate);
        instance_set_timing(plugin->plugin, CONTROLS_AT_ONCE);
        const uint32_t jump =
            restart(plugin, PRECISIONS[i % COUNT_OF(PRECISIONS)]) + 1001 * (uint32_t)i;
        audio in = audio_silence(1, jump + (uint32_t)(0.07 * rate), rate);
        for (uint32_t frame = 0; frame < in.frames; frame++) {
            in.at[0][frame] = 0.1F;
        }
        audio out = rig_render_with_change(plugin, &in, BLOCK_FRAMES, jump, "gain=9.5424");
        assert_between(out.at[0][in.frames - 1], 0.2, 0.3001); // From 0.1 to 0.3
        audio_free(&in);
        audio_free(&out);
        rig_free(plugin);
    }
}

/// Sliders at rest take short cuts, which idle dynamics don't.
static void sliders_that_stop_and_start_sound_as_under_idle_dynamics(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(STUDIO_RATES) * COUNT_OF(PRECISIONS); i++) {
        const double rate = STUDIO_RATES[i / COUNT_OF(PRECISIONS)];
        audio in = audio_silence(1, (uint32_t)(1.5 * rate), rate), out[2];
        audio_add_noise(&in, 0.3F, 1);
        for (size_t way = 0; way < 2; way++) {
            rig *plugin = rig_new("bank_mono", rate);
            scatter_sliders(plugin, 0, 12);
            rig_set(plugin, way ? "dynamics=2 range=0" : "meters=0");
            rig_set(plugin, PRECISIONS[i % COUNT_OF(PRECISIONS)]);
            out[way] = audio_silence(1, in.frames, rate);
            uint64_t seed = i;
            for (uint32_t done = 0, frames = 0; done < in.frames; done += frames) {
                frames = (uint32_t)fmin(random_between(&seed, 0, 0.2) * rate, in.frames - done);
                const audio from = audio_part(&in, done, frames);
                const audio to = audio_part(&out[way], done, frames);
                *slider(plugin, random_next(&seed) % BANK_THIRDS) = done % 2 ? 12 : -12;
                rig_run(plugin, &from, &to, BLOCK_FRAMES);
            }
            rig_free(plugin);
        }
        assert_at_most(audio_error_db(&out[0], &out[1], 0), -120);
        audio_free(&in);
        audio_free(&out[0]);
        audio_free(&out[1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_impulse_is_symmetric_about_the_reported_latency),
        cmocka_unit_test(a_jump_acts_at_its_own_place_on_the_timeline),
        cmocka_unit_test(a_jump_that_acts_at_once_is_half_heard_within_70_ms),
        cmocka_unit_test(sliders_that_stop_and_start_sound_as_under_idle_dynamics),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
