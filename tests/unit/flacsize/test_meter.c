// FLAC Size in a host. tests/host/test_flac_command.py holds its figure against real files.
#include "common/util.h"
#include "flac/bitstream/frame_header.h"
#include "flac/pcm.h"
#include "flac/quantiser.h"
#include "plugins/flacsize/tally.h"
#include "tests/support/rig.h"
#include "tests/support/targets.h"

enum {
    RATE = 48000
};

static audio make_music(uint32_t channels, uint32_t frames, double rate)
{
    audio clip = audio_silence(channels, frames, rate);
    audio_add_sine(&clip, 0.5F, 440);
    audio_add_noise(&clip, 0.001F, 1);
    return clip;
}

static rig *new_meter(const audio *clip, const char *settings)
{
    rig *meter = rig_new(clip->channels == 1 ? "flacsize_mono" : "flacsize_stereo", clip->rate);
    rig_set(meter, settings);
    return meter;
}

static void play(rig *meter, const audio *clip, uint32_t first, uint32_t frames, uint32_t block)
{
    const audio part = audio_part(clip, first, frames);
    audio out = rig_render(meter, &part, block);
    assert_at_most(audio_error_db(&out, &part, 0), -300);
    audio_free(&out);
}

static double reading(rig *meter, const char *symbol)
{
    return (double)*rig_control(meter, symbol);
}

/// Sets Hold for one frame, and returns the size in bytes.
static double hold(rig *meter, const audio *clip)
{
    rig_set(meter, "measure=0");
    play(meter, clip, 0, 1, 1);
    const double digits = reading(meter, "size_digits");
    return round(reading(meter, "size_mb") - digits / 1e6) * 1e6 + digits;
}

static double measure(const audio *clip, const char *settings, uint32_t block)
{
    rig *meter = new_meter(clip, settings);
    play(meter, clip, 0, clip->frames, block);
    const double bytes = hold(meter, clip);
    assert_between(reading(meter, "seconds") * clip->rate - clip->frames, -0.1, 0.1);
    assert_between(reading(meter, "latency"), 0, 0);
    rig_free(meter);
    return bytes;
}

static void the_size_is_the_same_for_any_blocks_on_any_back_end(void **state)
{
    const char *const settings[] = {"level=0 bits=8", "level=5 dither=1", "level=9 bits=24"};
    for (uint32_t channels = 1; channels <= 2; channels++) {
        audio clip = make_music(channels, 13001, RATE);
        for (size_t i = 0; i < COUNT_OF(settings); i++) {
            target_enter(NULL);
            const double wanted = measure(&clip, settings[i], 512);
            target_enter(*state);
            assert_between(measure(&clip, settings[i], 1), wanted, wanted);
            assert_between(measure(&clip, settings[i], 65536), wanted, wanted);
        }
        audio_free(&clip);
    }
}

static void pauses_leave_no_trace_in_the_total(void **state)
{
    (void)state;
    audio clip = make_music(2, 30000, RATE);
    const audio start = audio_part(&clip, 0, 10007);
    rig *meter = new_meter(&clip, "");
    play(meter, &clip, 0, start.frames, 100);
    assert_between(hold(meter, &clip) - measure(&start, "", 512), 0, 0);
    play(meter, &clip, 0, 9000, 100);
    rig_set(meter, "measure=1");
    play(meter, &clip, start.frames, 20000 - start.frames, 100);

    instance_set_transport(meter->plugin, true);
    play(meter, &clip, 0, 9000, 100);
    assert_between(reading(meter, "seconds") * RATE, 19999.9, 20000.1);
    instance_set_transport(meter->plugin, false);
    play(meter, &clip, 20000, 10000, 100);
    assert_between(hold(meter, &clip) - measure(&clip, "", 512), 0, 0);
    rig_free(meter);
    audio_free(&clip);
}

static void sound_counts_until_the_transport_first_rolls(void **state)
{
    (void)state;
    audio clip = make_music(2, RATE, RATE), silence = audio_silence(2, RATE, RATE);
    rig *meter = new_meter(&clip, "");
    instance_set_transport(meter->plugin, true);
    play(meter, &silence, 0, RATE, 100);
    assert_between(reading(meter, "seconds"), 0, 0);
    play(meter, &clip, 0, RATE, 100);
    play(meter, &silence, 0, RATE, 100);
    assert_between(reading(meter, "seconds"), 1, 1.25);

    instance_set_transport(meter->plugin, false);
    play(meter, &clip, 0, RATE, 100);
    assert_between(hold(meter, &clip) - measure(&clip, "", 512), 0, 0);
    rig_free(meter);
    audio_free(&clip);
    audio_free(&silence);
}

static void reset_and_a_new_format_start_the_count_again(void **state)
{
    (void)state;
    const char *const changes[] = {"reset=1", "bits=24", "level=8", "dither=1"};
    audio clip = make_music(2, 10000, RATE);
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        rig *meter = new_meter(&clip, "");
        play(meter, &clip, 1000, 9000, 256);
        rig_set(meter, changes[i]);
        play(meter, &clip, 0, clip.frames, 256);
        assert_between(hold(meter, &clip) - measure(&clip, changes[i], 512), 0, 0);
        rig_free(meter);
    }
    audio_free(&clip);
}

static void the_readings_lag_by_at_most_half_a_second(void **state)
{
    (void)state;
    const double rates[] = {8000, 11025, 16000, 22050, 384000};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        audio clip = make_music(1, 3 * (uint32_t)MIN(rates[i], 30000), rates[i]);
        rig *meter = new_meter(&clip, "");
        for (uint32_t done = 0; done + 15 <= clip.frames; done += 15) {
            play(meter, &clip, done, 15, 15);
            assert_between((done + 15) / rates[i] - reading(meter, "seconds"), 0, 0.5);
        }
        rig_free(meter);
        audio_free(&clip);
    }
}

static void the_readings_describe_the_audio(void **state)
{
    (void)state;
    audio clip = make_music(2, 3 * RATE, RATE);
    for (uint32_t i = 0; i < clip.frames; i++) { // 16 bits, mono, and silent after two seconds
        clip.at[0][i] = clip.at[1][i] = i < 2 * RATE ? rintf(clip.at[0][i] * 32768) / 32768 : 0;
    }
    rig *meter = new_meter(&clip, "bits=24");
    play(meter, &clip, 0, 2 * RATE, 512);
    assert_between(reading(meter, "used_bits"), 16, 16);
    assert_between(reading(meter, "stereo_mode"), FLAC_LEFT_SIDE, FLAC_MID_SIDE);
    assert_between(reading(meter, "order"), 2, 8);
    assert_between(reading(meter, "momentary_kbps") / reading(meter, "kbps"), 0.99, 1.01);

    play(meter, &clip, 2 * RATE, RATE, 512);
    const double kbps = (hold(meter, &clip) - FLAC_LEAST_FILE_BYTES) * 8 / 3000;
    assert_between(reading(meter, "kbps") / kbps, 0.99999, 1.00001);
    assert_between(reading(meter, "ratio") / (100 * kbps / 2304), 0.99999, 1.00001);
    assert_between(reading(meter, "hour_mb") / (kbps * 0.45), 0.99999, 1.00001);
    assert_between(reading(meter, "momentary_kbps"), 1, 2);
    assert_between(reading(meter, "clipped"), 0, 0);

    flacsize_display_data shown;
    instance_display(meter->plugin, &shown);
    assert_between(shown.history_count * shown.seconds_per_point, 2.9, 3);
    assert_between((double)shown.history_kbps[0] / kbps, 1.45, 1.55);
    assert_between(shown.bit_use[15], 0.5, 0.5);
    assert_between(shown.bit_use[16], 0, 0);
    rig_free(meter);
    audio_free(&clip);
}

static void floats_round_as_in_ardour_and_overs_are_counted(void **state)
{
    (void)state;
    const double step = 1.0 / 32768;
    double samples[] = {0.5 * step, 1.5 * step, -2.5 * step, 0.7 * step, -1, 1, -3, 1e308};
    const int32_t wanted[] = {0, 2, -2, 1, -32768, 32767, -32768, 32767};
    uint8_t pcm[2 * COUNT_OF(samples) + FLAC_PCM_SLACK] = {0};
    flac_quantiser quantiser = {.bits = 16};
    flac_quantise_samples(&quantiser, samples, COUNT_OF(samples), pcm);
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        assert_int_equal((int16_t)(pcm[2 * i] | pcm[2 * i + 1] << 8), wanted[i]);
    }
    assert_int_equal(quantiser.clipped, 3);
}

static void triangular_dither_leaves_an_error_that_ignores_the_signal(void **state)
{
    (void)state;
    for (int quarter = 0; quarter < 4; quarter++) {
        flac_quantiser quantiser = {.bits = 8, .dithered_channels = 1};
        double sum = 0, squares = 0, neighbours = 0, previous = 0;
        const int count = 100000;
        for (int i = 0; i < count; i++) {
            uint8_t pcm[1 + FLAC_PCM_SLACK];
            flac_quantise_samples(&quantiser, &(double){quarter / 512.0}, 1, pcm);
            const double error = (int8_t)pcm[0] - quarter / 4.0;
            sum += error;
            squares += error * error;
            neighbours += error * previous;
            previous = error;
        }
        assert_between(sum / count, -0.005, 0.005);
        assert_between(squares / count, 0.245, 0.255);
        assert_between(neighbours / count, -0.1, -0.05); // high-pass, as in Ardour
    }
}

/// Incompressible stereo at the highest rate; the frame numbers grow from 1 byte to 5.
static void a_day_adds_up_to_the_byte(void **state)
{
    (void)state;
    static flacsize_tally tally;
    const flac_stream stream = flac_stream_at_level((flac_format){384000, 2, 24}, 5);
    const flac_subframe subframe = {.length = 4096};
    const int64_t spans = (int64_t)24 * 3600 * 384000 / 4096;
    for (int64_t span = 0; span < spans; span++) {
        const flac_plan plan = {.position = span * 4096, .length = 4096};
        uint8_t header[FLAC_MAX_HEADER_BYTES];
        const size_t header_bytes =
            flac_write_frame_header(&stream, &(flac_frame){&subframe, NULL, plan.position}, header);
        flacsize_tally_add(&tally, &stream, &plan, header_bytes + 2 * (1 + 3 * 4096) + 2);
    }
    const int64_t longer_numbers = 4 * spans - (1 << 7) - (1 << 11) - (1 << 16) - (1 << 21);
    assert_int_equal(tally.bytes, spans * (8 + 2 * (1 + 3 * 4096) + 2) + longer_numbers);
    assert_int_equal(tally.length, spans * 4096);
}

int main(void)
{
    const struct CMUnitTest everywhere[] = {
        cmocka_unit_test(the_size_is_the_same_for_any_blocks_on_any_back_end),
    };
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pauses_leave_no_trace_in_the_total),
        cmocka_unit_test(sound_counts_until_the_transport_first_rolls),
        cmocka_unit_test(reset_and_a_new_format_start_the_count_again),
        cmocka_unit_test(the_readings_lag_by_at_most_half_a_second),
        cmocka_unit_test(the_readings_describe_the_audio),
        cmocka_unit_test(floats_round_as_in_ardour_and_overs_are_counted),
        cmocka_unit_test(triangular_dither_leaves_an_error_that_ignores_the_signal),
        cmocka_unit_test(a_day_adds_up_to_the_byte),
    };
    return run_on_every_target(everywhere) + cmocka_run_group_tests(tests, NULL, NULL);
}
