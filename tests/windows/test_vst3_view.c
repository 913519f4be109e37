// A window in a VST3 host, under a real pointer.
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

static void the_window_is_embedded_makes_gestures_and_follows_the_hosts_size(void **state)
{
    (void)state;
    static const struct v3_plugin_frame frame_functions = {.query_interface = find_run_loop};
    static const struct v3_plugin_frame *frame = &frame_functions;
    Display *display = stage_display();
    rig *vst3 = rig_new_vst3(LABEL, 48000);
    vst3_host *host = vst3->plugin;
    struct v3_plugin_view **view =
        must((*host->controller)->create_view(host->controller, "editor"));
    const Window parent =
        XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 2000, 1400, 0, 0, 0);
    XMapWindow(display, parent);
    XSync(display, False);
    (*view)->set_frame(view, (void *)&frame);
    void *parent_id = (void *)parent; // NOLINT(performance-no-int-to-ptr): VST3's way
    assert_int_equal((*view)->attached(view, parent_id, V3_VIEW_PLATFORM_TYPE_X11), V3_OK);
    tick();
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

int main(void)
{
    stage_start_server();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_window_is_embedded_makes_gestures_and_follows_the_hosts_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
