// The built windows on an X server: opening, closing, sizes, and X's events.
#include "common/util.h"
#include "tests/support/check.h"
#include "tests/support/factory.h"
#include "tests/unit/ui/desk.h"
#include "tests/windows/stage.h"

#include <X11/Xutil.h>
#include <X11/keysym.h>

#include <dirent.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>

enum {
    RATE = 48000,
    MAX_PLUGINS = 16,
    ROUNDS = 50,
    MAX_CACHED_BYTES = 1 << 19,
    HEADER_COLOUR = 0x161a21
};

static void play(stage *window)
{
    audio noise = audio_silence(2, RATE / 30, RATE);
    audio_add_noise(&noise, 0.3F, 1);
    stage_run(window, &noise);
    audio_free(&noise);
}

static int open_files(void)
{
    DIR *folder = must(opendir("/proc/self/fd"));
    int count = 0;
    while (readdir(folder)) {
        count++;
    }
    closedir(folder);
    return count;
}

static int shared_segments(void)
{
    FILE *maps = must(fopen("/proc/self/maps", "r"));
    int count = 0;
    for (char line[512]; fgets(line, sizeof line, maps);) {
        count += strstr(line, "/SYSV") != NULL;
    }
    fclose(maps);
    return count;
}

/// Exact, since `make test-windows` switches off the blocks that malloc keeps for each thread.
static size_t heap_bytes(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static void open_and_close_all(rig *const *plugins, size_t count, size_t first_closed)
{
    stage *windows[MAX_PLUGINS];
    for (size_t i = 0; i < count; i++) {
        windows[i] = stage_open(plugins[i], plugin_bundle[i]->label, 1);
        stage_update(windows[i]);
        play(windows[i]);
        stage_eventually(windows[i], stage_pixel(windows[i], 1, 1) == HEADER_COLOUR);
        assert_at_least(windows[i]->frames, 1);
    }
    for (size_t i = 0; i < count; i++) {
        stage_close(windows[(first_closed + i) % count]);
    }
}

static void all_windows_open_and_close_fifty_times_without_a_leak(void **state)
{
    (void)state;
    rig *plugins[MAX_PLUGINS];
    size_t count = 0;
    for (; plugin_bundle[count]; count++) {
        plugins[count] = factory_rig_lv2(plugin_bundle[count]->label, RATE);
        rig_set(plugins[count], "backend=1");
    }
    open_and_close_all(plugins, count, 0);
    const size_t first_heap = heap_bytes();
    const int files = open_files();
    unsigned growing_rounds = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        const size_t heap = heap_bytes();
        open_and_close_all(plugins, count, round);
        growing_rounds += heap_bytes() > heap;
    }
    // The smallest leak shows in every round. A round that shows new glyphs grows a cache.
    assert_at_most(2 * growing_rounds, ROUNDS);
    assert_at_most((double)heap_bytes() - (double)first_heap, MAX_CACHED_BYTES);
    assert_int_equal(open_files(), files);
    assert_int_equal(shared_segments(), 0);
    for (size_t i = 0; i < count; i++) {
        rig_free(plugins[i]);
    }
}

static int open_resynth(void **state)
{
    *state = stage_open(factory_rig_lv2("resynth_stereo", RATE), "resynth_stereo", 0);
    return 0;
}

static int close_resynth(void **state)
{
    rig *plugin = ((stage *)*state)->plugin;
    stage_close(*state);
    rig_free(plugin);
    return 0;
}

static void the_host_may_destroy_the_parent_first(void **state)
{
    stage *window = *state;
    stage_update(window);
    XDestroyWindow(stage_display(), window->parent);
    XFlush(stage_display());
    window->parent = 0;
    play(window);
    stage_eventually(window, stage_update(window) == 1);
}

static void a_window_without_a_parent_is_asked_to_close_and_not_killed(void **state)
{
    Display *display = stage_display();
    stage *window = stage_open_alone(((stage *)*state)->plugin, "resynth_stereo");
    Atom *protocols = NULL;
    int count = 0;
    assert_true(XGetWMProtocols(display, window->window, &protocols, &count));
    assert_int_equal(protocols[0], XInternAtom(display, "WM_DELETE_WINDOW", False));
    XEvent request = {.xclient = {ClientMessage, .window = window->window,
                                  .message_type = XInternAtom(display, "WM_PROTOCOLS", False),
                                  .format = 32, .data.l = {(long)protocols[0]}}};
    XFree(protocols);
    assert_int_equal(stage_update(window), 0);
    XSendEvent(display, window->window, False, NoEventMask, &request);
    XFlush(display);
    stage_eventually(window, stage_update(window) == 1);
    stage_close(window);
}

static void an_event_after_cleanup_is_ignored(void **state)
{
    stage *window = *state;
    const float pitch = 7;
    const int port = plugin_find_port(&window->ports, "pitch");
    window->descriptor->port_event(NULL, (uint32_t)port, sizeof pitch, 0, &pitch);
    assert_int_equal(stage_update(window), 0);
}

static void a_resized_window_is_painted_to_its_edges(void **state)
{
    stage *window = *state;
    XResizeWindow(stage_display(), window->parent, 1700, 900);
    XResizeWindow(stage_display(), window->window, 1700, 900);
    XSync(stage_display(), False);
    stage_eventually(window, stage_pixel(window, 1699, 899) == HEADER_COLOUR);
}

static void the_size_follows_the_hosts_scale_or_else_the_desktops(void **state)
{
    const stage *plain = *state;
    stage *scaled = stage_open(plain->plugin, "resynth_stereo", 2);
    assert_int_equal(scaled->width, 2 * plain->width);
    stage_close(scaled);

    stage_set_dpi(144);
    scaled = stage_open(plain->plugin, "resynth_stereo", 0);
    stage_set_dpi(96);
    assert_int_equal(scaled->height, plain->height * 3 / 2);
    stage_close(scaled);
}

/// A key's code goes where a button's number does. The place is that of the Pitch knob.
static void send(const stage *window, int type, unsigned detail, unsigned modifiers, int up)
{
    static Time time;
    desk *twin = desk_new("resynth_stereo", 1);
    const ui_point knob = desk_point_at(twin, "pitch").at;
    desk_free(twin);
    XEvent event = {.xbutton = {type, .window = window->window, .time = time += 1000,
                                .x = (int)knob.x, .y = (int)knob.y - up, .state = modifiers,
                                .button = detail}};
    XSendEvent(stage_display(), window->window, False, NoEventMask, &event);
    XFlush(stage_display());
}

static void buttons_the_wheel_and_keys_reach_a_control(void **state)
{
    stage *window = *state;
    const float *pitch = rig_control(window->plugin, "pitch");
    send(window, ButtonPress, Button1, 0, 0);
    send(window, MotionNotify, 0, Button1Mask, 25);
    stage_eventually(window, *pitch == 6);
    assert_int_equal(window->touches - window->releases, 1);
    send(window, ButtonRelease, Button1, 0, 25);
    stage_eventually(window, window->releases == 1);
    send(window, ButtonPress, Button5, ShiftMask, 0);
    stage_eventually(window, *pitch == 5.99F);

    static const KeySym keys[] = {XK_minus, XK_7, XK_Return};
    send(window, ButtonPress, Button3, 0, 0);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        send(window, KeyPress, XKeysymToKeycode(stage_display(), keys[i]), 0, 0);
    }
    stage_eventually(window, *pitch == -7);
}

static void a_drag_ends_even_if_its_release_is_lost(void **state)
{
    stage *window = *state;
    send(window, ButtonPress, Button1, 0, 0);
    send(window, MotionNotify, 0, 0, 25);
    stage_eventually(window, window->releases == 1);
    assert_true(*rig_control(window->plugin, "pitch") == 0);
}

#define test_with_resynth(test) cmocka_unit_test_setup_teardown(test, open_resynth, close_resynth)

int main(void)
{
    stage_start_server();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_windows_open_and_close_fifty_times_without_a_leak),
        test_with_resynth(the_host_may_destroy_the_parent_first),
        test_with_resynth(a_window_without_a_parent_is_asked_to_close_and_not_killed),
        test_with_resynth(an_event_after_cleanup_is_ignored),
        test_with_resynth(a_resized_window_is_painted_to_its_edges),
        test_with_resynth(the_size_follows_the_hosts_scale_or_else_the_desktops),
        test_with_resynth(buttons_the_wheel_and_keys_reach_a_control),
        test_with_resynth(a_drag_ends_even_if_its_release_is_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
