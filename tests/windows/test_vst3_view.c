// A window in a VST3 host, under a real pointer.
#include "common/ui/menu.h"
#include "tests/support/check.h"
#include "tests/unit/ui/desk.h"
#include "tests/unit/vst3/host.h"
#include "tests/windows/stage.h"

#include <X11/extensions/XTest.h>

#define LABEL "resynth_stereo"

static v3_timer_handler **timer;

static v3_result register_timer(void *self, v3_timer_handler **handler, uint64_t ms)
{
    (void)self;
    assert_in_range(ms, 10, 34);
    timer = handler;
    return V3_OK;
}

static v3_result unregister_timer(void *self, v3_timer_handler **handler)
{
    (void)self;
    assert_ptr_equal(handler, timer);
    timer = NULL;
    return V3_OK;
}

static v3_result find_run_loop(void *self, const v3_tuid id, void **found)
{
    (void)self;
    static const struct v3_run_loop functions = {.unref = host_uncounted,
                                                 .register_timer = register_timer,
                                                 .unregister_timer = unregister_timer};
    static const struct v3_run_loop *loop = &functions;
    *found = v3_tuid_match(id, v3_run_loop_iid) ? &loop : NULL;
    return *found ? V3_OK : V3_NO_INTERFACE;
}

/// Lets the window take what the server has for it.
static void tick(void)
{
    for (int round = 0; round < 3; round++) {
        XSync(stage_display(), False);
        clock_sleep_ns(2000000);
        (*timer)->on_timer(timer);
    }
}

static void drag_up(ui_point from)
{
    Display *display = stage_display();
    XTestFakeMotionEvent(display, 0, (int)from.x, (int)from.y, CurrentTime);
    XTestFakeButtonEvent(display, Button1, True, CurrentTime);
    XTestFakeMotionEvent(display, 0, (int)from.x, (int)from.y - 30, CurrentTime);
    XTestFakeButtonEvent(display, Button1, False, CurrentTime);
}

static XWindowAttributes only_child_of(Window parent)
{
    Window root = None, above = None, *children = NULL;
    unsigned count = 0;
    XQueryTree(stage_display(), parent, &root, &above, &children, &count);
    assert_int_equal(count, 1);
    XWindowAttributes child;
    XGetWindowAttributes(stage_display(), children[0], &child);
    XFree(children);
    return child;
}

static Window new_parent(void)
{
    Display *display = stage_display();
    const Window parent =
        XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 2000, 1400, 0, 0, 0);
    XMapWindow(display, parent);
    XSync(display, False);
    return parent;
}

static struct v3_plugin_view **open_view(const vst3_host *host, Window parent)
{
    static const struct v3_plugin_frame frame_functions = {.query_interface = find_run_loop};
    static const struct v3_plugin_frame *frame = &frame_functions;
    struct v3_plugin_view **view =
        must((*host->controller)->create_view(host->controller, "editor"));
    (*view)->set_frame(view, (void *)&frame);
    void *parent_id = (void *)parent; // NOLINT(performance-no-int-to-ptr): VST3's way
    assert_int_equal((*view)->attached(view, parent_id, V3_VIEW_PLATFORM_TYPE_X11), V3_OK);
    tick();
    return view;
}

static void the_window_is_embedded_makes_gestures_and_follows_the_hosts_size(void **state)
{
    (void)state;
    rig *vst3 = rig_new_vst3(LABEL, 48000);
    vst3_host *host = vst3->plugin;
    const Window parent = new_parent();
    struct v3_plugin_view **view = open_view(host, parent);
    struct v3_view_rect size;
    (*view)->get_size(view, &size);
    assert_int_equal(only_child_of(parent).width, size.right);

    desk *twin = desk_new(LABEL, 1);
    drag_up(desk_point_at(twin, "pitch").at);
    desk_free(twin);
    for (int step = 0; !strchr(host->handler.edits, ')'); step++) {
        assert_true(step < 2000);
        tick();
    }
    const v3_param_id pitch = host_parameter(host, "pitch");
    const double value = (*host->controller)->get_parameter_normalised(host->controller, pitch);
    char gesture[32];
    snprintf(gesture, sizeof gesture, "(%u=%g)", pitch, value);
    assert_string_equal(host->handler.edits, gesture);
    assert_between(value, 0.51, 1);

    size = (struct v3_view_rect){.right = 1500, .bottom = 10};
    (*view)->check_size_constraint(view, &size);
    (*view)->on_size(view, &size);
    for (int step = 0; only_child_of(parent).width != 1500; step++) {
        assert_true(step < 2000);
        tick();
    }
    assert_between(only_child_of(parent).height, 300, 768);

    (*view)->removed(view);
    assert_null(timer);
    assert_int_equal((*view)->unref(view), 0);
    rig_free(vst3);
}

static int32_t first_width_at(int dpi)
{
    stage_set_dpi(dpi);
    rig *vst3 = rig_new_vst3(LABEL, 48000);
    const vst3_host *host = vst3->plugin;
    struct v3_plugin_view **view =
        must((*host->controller)->create_view(host->controller, "editor"));
    struct v3_view_rect size;
    (*view)->get_size(view, &size);
    (*view)->unref(view);
    rig_free(vst3);
    return size.right;
}

static void the_first_size_follows_the_desktop(void **state)
{
    (void)state;
    const int32_t large = first_width_at(144), plain = first_width_at(96);
    assert_int_equal(large, plain * 3 / 2);
}

static void click(ui_point at)
{
    XTestFakeMotionEvent(stage_display(), 0, (int)at.x, (int)at.y, CurrentTime);
    XTestFakeButtonEvent(stage_display(), Button1, True, CurrentTime);
    XTestFakeButtonEvent(stage_display(), Button1, False, CurrentTime);
}

static void await_gain_at_100_hz(rig *vst3, double wanted_db)
{
    audio tone = audio_silence(1, 4800, 48000);
    audio_add_sine(&tone, 0.1F, 100);
    for (int step = 0, hits = 0; hits < 3; step++) {
        assert_true(step < 2000);
        audio out = rig_render(vst3, &tone, PLUGIN_MAX_BLOCK);
        hits += fabs(audio_level_db(&out) - audio_level_db(&tone) - wanted_db) < 0.2;
        audio_free(&out);
        tick();
    }
    audio_free(&tone);
}

static void a_curve_is_loaded_and_undone(void **state)
{
    (void)state;
    rig *vst3 = rig_new_vst3("bank_mono", 48000);
    struct v3_plugin_view **view = open_view(vst3->plugin, new_parent());
    desk *twin = desk_new("bank_mono", 1);
    await_gain_at_100_hz(vst3, 0);
    desk_click(twin, desk_point_at(twin, "Load a curve"));
    click(desk_point_at(twin, "Load a curve").at);
    click(ui_centre(ui_menu_row_rect(twin->ui, 1)));
    await_gain_at_100_hz(vst3, 6);
    click(desk_point_at(twin, "Undo").at);
    await_gain_at_100_hz(vst3, 0);
    desk_free(twin);
    (*view)->unref(view);
    rig_free(vst3);
}

int main(void)
{
    stage_start_server();
    desk_make_home();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_window_is_embedded_makes_gestures_and_follows_the_hosts_size),
        cmocka_unit_test(the_first_size_follows_the_desktop),
        cmocka_unit_test(a_curve_is_loaded_and_undone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
