// What the built plugins send to their windows, and their pictures for the mixer strip.
#include "common/util.h"
#include "interfaces/lv2/messages.h"
#include "tests/support/check.h"
#include "tests/support/factory.h"
#include "tests/support/rig_lv2.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    RATE = 48000,
    BLOCK = 480
};

typedef struct {
    unsigned frames;
    double seconds;
    size_t bytes;
    char note[DISPLAY_NOTE_BYTES];
} arrivals;

static void watch(rig *plugin, bool open)
{
    const watch_atom atom = {{sizeof atom.request, rig_map(WINDOW_URI_WATCH)}, {open}};
    rig_lv2_send(plugin, &atom.atom);
}

static arrivals play(rig *plugin, double seconds, uint32_t block_frames, float peak)
{
    audio in = audio_silence(1, (uint32_t)(seconds * RATE), RATE);
    audio out = audio_silence(plugin->outputs, block_frames, RATE);
    audio_add_noise(&in, peak, 1);
    arrivals seen = {0};
    for (uint32_t at = 0; at + block_frames <= in.frames; at += block_frames) {
        const audio block = audio_part(&in, at, block_frames);
        rig_run(plugin, &block, &out, block_frames);
        const LV2_Atom *atom = rig_lv2_received(plugin);
        if (atom) {
            const display_frame *frame = (const display_frame *)(atom + 1);
            assert_int_equal(atom->type, rig_map(WINDOW_URI_FRAME));
            assert_true(frame->rate == RATE);
            seen = (arrivals){seen.frames + 1, seen.seconds + (double)frame->seconds, atom->size};
            memcpy(seen.note, frame->note, sizeof seen.note);
        }
    }
    audio_free(&in);
    audio_free(&out);
    return seen;
}

static void frames_travel_only_while_a_window_is_open(void **state)
{
    (void)state;
    for (const plugin_class *const *class = plugin_bundle; *class; class ++) {
        rig *plugin = factory_rig_lv2((*class)->label, RATE);
        rig_lv2_limit_events(plugin, DISPLAY_BUFFER_BYTES);
        assert_int_equal(play(plugin, 0.2, BLOCK, 0.1F).frames, 0);
        watch(plugin, true);
        const arrivals seen = play(plugin, 0.5, BLOCK, 0.1F);
        assert_between(seen.frames, 15, 16);
        assert_int_equal(seen.bytes, sizeof(display_frame) + (*class)->engine->display_bytes);
        watch(plugin, false);
        assert_int_equal(play(plugin, 0.2, BLOCK, 0.1F).frames, 0);
        rig_free(plugin);
    }
}

static void frames_stop_soon_after_a_window_vanishes(void **state)
{
    (void)state;
    rig *plugin = factory_rig_lv2("bank_mono", RATE);
    watch(plugin, true);
    assert_between(play(plugin, 4, BLOCK, 0).seconds, 1.9, DISPLAY_REQUEST_LASTS_MS / 1000.0);
    rig_free(plugin);
}

static void frames_keep_time_at_any_block_length(void **state)
{
    (void)state;
    static const uint32_t lengths[] = {1, 64, 1000, 8000};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        rig *plugin = factory_rig_lv2("bank_mono", RATE);
        watch(plugin, true);
        const arrivals seen = play(plugin, 1, lengths[i], 0.1F);
        const unsigned expected = MIN(DISPLAY_FRAMES_PER_SECOND, RATE / lengths[i]);
        assert_between(seen.frames, expected, expected + 1);
        assert_between(seen.seconds, 0.96, 1.001);
        rig_free(plugin);
    }
}

static void a_small_event_buffer_is_not_overrun(void **state)
{
    (void)state;
    rig *plugin = factory_rig_lv2("bank_mono", RATE);
    rig_lv2_limit_events(plugin, 256);
    watch(plugin, true);
    assert_int_equal(play(plugin, 0.2, BLOCK, 0.1F).frames, 0);
    rig_free(plugin);
}

static void a_frame_says_why_the_gpu_is_not_in_use(void **state)
{
    (void)state;
    rig *plugin = factory_rig_lv2("bank_mono", RATE);
    watch(plugin, true);
    const arrivals seen = play(plugin, 0.5, BLOCK, 0.1F);
    assert_true(*rig_control(plugin, "active_backend") == BACKEND_CPU);
    assert_non_null(strstr(seen.note, "lighter on the CPU"));
    rig_free(plugin);
}

static void count_request(void *requests)
{
    ++*(unsigned *)requests;
}

static rig *rig_with_strip(const char *label, unsigned *requests)
{
    char uri[64];
    snprintf(uri, sizeof uri, PLUGIN_URI_PREFIX "%s", label);
    inline_feature strip = {.queue_draw = count_request};
    strip.host = requests;
    return must(rig_new_lv2_with(uri, RATE, &(LV2_Feature){INLINE_DISPLAY_QUEUE_DRAW, &strip}));
}

static const inline_image *render(const rig *plugin, uint32_t width, uint32_t max_height)
{
    LilvInstance *instance = rig_lv2_instance(plugin);
    const inline_interface *strip =
        lilv_instance_get_extension_data(instance, INLINE_DISPLAY_INTERFACE);
    return strip->render(lilv_instance_get_handle(instance), width, max_height);
}

/// The first of the inline tests: the library of the windows stays once it is loaded.
static void the_plugins_load_cairo_and_x_only_for_a_picture(void **state)
{
    (void)state;
    unsigned requests = 0;
    rig *plugin = rig_with_strip("bank_stereo", &requests);
    watch(plugin, true);
    play(plugin, 0.2, BLOCK, 0.1F);
    assert_null(dlopen("libcairo.so.2", RTLD_NOW | RTLD_NOLOAD));
    assert_null(dlopen("libX11.so.6", RTLD_NOW | RTLD_NOLOAD));
    assert_non_null(render(plugin, 80, 80));
    assert_non_null(dlopen("libcairo.so.2", RTLD_NOW | RTLD_NOLOAD));
    rig_free(plugin);
}

static void the_inline_display_follows_the_sound(void **state)
{
    (void)state;
    static unsigned char silent[160 * 90 * 4];
    for (const plugin_class *const *class = plugin_bundle; *class; class ++) {
        unsigned requests = 0;
        rig *plugin = rig_with_strip((*class)->label, &requests);
        play(plugin, 0.1, BLOCK, 0);
        const inline_image *image = render(plugin, 160, 200);
        assert_int_equal(image->stride * image->height, sizeof silent);
        memcpy(silent, image->pixels, sizeof silent);
        play(plugin, 0.8, BLOCK, 0.3F);
        assert_int_equal(requests, 2); // One for each picture that the host has taken, and no more
        render(plugin, 160, 200);
        play(plugin, 0.1, BLOCK, 0.3F);
        assert_memory_not_equal(render(plugin, 160, 200)->pixels, silent, sizeof silent);
        for (uint32_t side = 0; side < 600; side = 2 * side + 1) {
            assert_between(render(plugin, side, 40)->height, 1, 40);
            assert_between(render(plugin, 100, side)->width, 1, 100);
        }
        rig_free(plugin);
    }
}

static void a_request_that_the_host_drops_is_repeated(void **state)
{
    (void)state;
    unsigned requests = 0;
    rig *plugin = rig_with_strip("bank_mono", &requests);
    play(plugin, 2.5, BLOCK, 0.3F);
    assert_int_equal(requests, 3);
    rig_free(plugin);
}

static void the_inline_display_rests_in_silence(void **state)
{
    (void)state;
    unsigned requests = 0;
    rig *plugin = rig_with_strip("bank_stereo", &requests);
    for (int i = 0; i < 10; i++) {
        requests = i == 5 ? 0 : requests;
        play(plugin, 0.2, BLOCK, 0);
        render(plugin, 80, 80);
    }
    assert_int_equal(requests, 0);
    rig_free(plugin);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_travel_only_while_a_window_is_open),
        cmocka_unit_test(frames_stop_soon_after_a_window_vanishes),
        cmocka_unit_test(frames_keep_time_at_any_block_length),
        cmocka_unit_test(a_small_event_buffer_is_not_overrun),
        cmocka_unit_test(a_frame_says_why_the_gpu_is_not_in_use),
        cmocka_unit_test(the_plugins_load_cairo_and_x_only_for_a_picture),
        cmocka_unit_test(the_inline_display_follows_the_sound),
        cmocka_unit_test(a_request_that_the_host_drops_is_repeated),
        cmocka_unit_test(the_inline_display_rests_in_silence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
