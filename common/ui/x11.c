// The picture is painted in memory that cairo shares with the server where it can, and only its
// damaged part is copied to the screen.
#include "common/ui/x11.h"

#include "common/ui/input.h"
#include "common/ui/x11_keys.h"
#include "common/util.h"

#include <X11/Xlibint.h>
#include <X11/Xutil.h>
#include <cairo-xlib.h>

#include <limits.h>
#include <math.h>

static const double PAINTING_SHARE = 0.02;   // Of a core; the plugin's work comes on top
static const double COPY_NS_PER_PIXEL = 0.6; // In an X server that has no GPU
static const double PLAIN_DPI = 96;

enum {
    MIN_PAINT_INTERVAL_MS = 25, // A host that calls 60 times a second gets 30 pictures
    MAX_PAINT_INTERVAL_MS = 100
};

struct ui_x11 {
    ui_window *ui;
    Display *display;
    Window window;
    cairo_surface_t *screen, *picture;
    int width, height;
    Atom close_request;
    ui_x11_keys keys;
    bool is_closed, is_urgent;
    int64_t painted_ms;
    double affordable_ms; ///< When the pictures so far have been paid for
};

/// A host may destroy our parent, and with it our window, at any moment. The errors that follow
/// must not reach Xlib's handler, which is the host's and by default ends the process.
static Bool drop_error(Display *display, XErrorEvent *event, xError *wire)
{
    (void)display, (void)event, (void)wire;
    return False;
}

double ui_x11_desktop_zoom(const ui_view *view)
{
    Display *display = XOpenDisplay(NULL);
    if (!display) {
        return 1;
    }
    const char *dpi = XGetDefault(display, "Xft", "dpi");
    const double wanted = dpi ? (double)strtol(dpi, NULL, 10) / PLAIN_DPI : 1;
    const double room = 0.9 * DisplayHeight(display, DefaultScreen(display)) / view->height;
    XCloseDisplay(display);
    return CLAMP(MIN(wanted, room), 1, UI_MOST_ZOOM);
}

/// cairo forgets to free its record of a shared picture that the server may still be reading.
static void free_picture(ui_x11 *self)
{
    if (self->picture) {
        XSync(self->display, False);
        cairo_surface_flush(self->picture);
        cairo_surface_destroy(self->picture);
    }
}

static void resize(ui_x11 *self, int width, int height)
{
    self->width = width;
    self->height = height;
    cairo_xlib_surface_set_size(self->screen, width, height);
    free_picture(self);
    self->picture =
        cairo_surface_create_similar_image(self->screen, CAIRO_FORMAT_RGB24, width, height);
    ui_window_resize(self->ui, width, height);
}

static void open_window(ui_x11 *self, Window parent, int width, int height)
{
    Display *display = self->display;
    const int screen = DefaultScreen(display);
    XSetWindowAttributes attributes = {
        .colormap = DefaultColormap(display, screen),
        .event_mask = ExposureMask | StructureNotifyMask | PointerMotionMask | ButtonPressMask |
                      ButtonReleaseMask | EnterWindowMask | LeaveWindowMask,
    };
    self->window = XCreateWindow(
        display, parent ? parent : RootWindow(display, screen), 0, 0, (unsigned)width,
        (unsigned)height, 0, DefaultDepth(display, screen), InputOutput,
        DefaultVisual(display, screen), CWColormap | CWBorderPixel | CWEventMask, &attributes);
    XSizeHints hints = {
        .flags = PSize | PBaseSize | PMinSize,
        .width = width,
        .height = height,
        .base_width = width,
        .base_height = height,
        .min_width = (int)(UI_LEAST_ZOOM * width),
        .min_height = (int)(UI_LEAST_ZOOM * height),
    };
    XSetWMNormalHints(display, self->window, &hints);
    // Without this, a window manager closes a window by ending its connection, and Xlib the host.
    self->close_request = XInternAtom(display, "WM_DELETE_WINDOW", False);
    XSetWMProtocols(display, self->window, &self->close_request, 1);
    XStoreName(display, self->window, self->ui->view->title);
    self->screen = cairo_xlib_surface_create(display, self->window, DefaultVisual(display, screen),
                                             width, height);
}

ui_x11 *ui_x11_open(ui_window *ui, unsigned long parent, double zoom)
{
    Display *display = XOpenDisplay(NULL);
    ui_x11 *self = display ? calloc(1, sizeof *self) : NULL;
    if (!self) {
        fprintf(stderr, "warpfx: cannot open a window on the X display '%s'\n", XDisplayName(NULL));
        if (display) {
            XCloseDisplay(display);
        }
        return NULL;
    }
    *self = (ui_x11){ui, display};
    zoom = zoom > 0 ? MIN(zoom, UI_MOST_ZOOM) : ui_x11_desktop_zoom(ui->view);
    const int width = (int)ceil(zoom * ui->view->width);
    const int height = (int)ceil(zoom * ui->view->height);
    open_window(self, parent, width, height);
    ui_x11_keys_init(&self->keys, display, self->window);
    resize(self, width, height);
    // Only now, since cairo has just probed for shared memory by way of an error.
    for (int code = 1; code < UCHAR_MAX; code++) {
        XESetWireToError(display, code, drop_error);
    }
    XMapWindow(display, self->window);
    XSync(display, False);
    return self;
}

void ui_x11_close(ui_x11 *self)
{
    free_picture(self);
    cairo_surface_destroy(self->screen);
    XCloseDisplay(self->display);
    free(self);
}

unsigned long ui_x11_id(const ui_x11 *self)
{
    return self->window;
}

void ui_x11_resize(ui_x11 *self, int width, int height)
{
    XResizeWindow(self->display, self->window, (unsigned)MAX(width, 1), (unsigned)MAX(height, 1));
    XFlush(self->display);
}

static ui_pointer pointer_at(const ui_x11 *self, int x, int y, unsigned state)
{
    return (ui_pointer){{x / self->ui->zoom, y / self->ui->zoom}, state & ShiftMask};
}

static void take_button(ui_x11 *self, const XButtonEvent *event)
{
    const ui_pointer pointer = pointer_at(self, event->x, event->y, event->state);
    if (event->button == Button2) {
        ui_input_move(self->ui, pointer);
        ui_input_solo(self->ui, event->type == ButtonPress);
    } else if (event->type == ButtonRelease) {
        if (event->button == Button1) {
            ui_input_release(self->ui, pointer);
        }
    } else if (event->button == Button1) {
        ui_input_press(self->ui, pointer, (int64_t)event->time);
    } else if (event->button == Button3) {
        ui_input_press_other(self->ui, pointer);
    } else if (event->button == Button4 || event->button == Button5) {
        ui_input_wheel(self->ui, pointer, event->button == Button4 ? 1 : -1);
    }
}

static void take_motion(ui_x11 *self, const XMotionEvent *event)
{
    ui_window *ui = self->ui;
    if (ui->gesture.dragged && !(event->state & Button1Mask)) { // The release went elsewhere
        ui_input_release(ui, (ui_pointer){ui->gesture.at});
    }
    ui_input_move(ui, pointer_at(self, event->x, event->y, event->state));
}

static void take_event(ui_x11 *self, XEvent *event)
{
    const XConfigureEvent *size = &event->xconfigure;
    const XExposeEvent *area = &event->xexpose;
    switch (event->type) {
    case Expose:
        cairo_region_union_rectangle(
            self->ui->damage,
            &(cairo_rectangle_int_t){area->x, area->y, area->width, area->height});
        break;
    case ConfigureNotify:
        if (size->width != self->width || size->height != self->height) {
            resize(self, size->width, size->height);
        }
        break;
    case DestroyNotify:
        self->is_closed = true;
        break;
    case ClientMessage:
        if ((Atom)event->xclient.data.l[0] == self->close_request) {
            XUnmapWindow(self->display, self->window);
            self->is_closed = true;
        }
        break;
    case EnterNotify:
        ui_input_move(self->ui, pointer_at(self, event->xcrossing.x, event->xcrossing.y, 0));
        break;
    case MotionNotify:
        take_motion(self, &event->xmotion);
        break;
    case LeaveNotify:
        if (event->xcrossing.mode == NotifyNormal) {
            ui_input_leave(self->ui);
        }
        break;
    case ButtonPress:
    case ButtonRelease:
        take_button(self, &event->xbutton);
        break;
    case KeyPress:
    case KeyRelease:
        ui_x11_keys_take(self->ui, &event->xkey);
        break;
    default:
        return;
    }
    self->is_urgent = true;
}

static void show_damage(ui_x11 *self)
{
    ui_window *ui = self->ui;
    if (cairo_region_is_empty(ui->damage)) {
        return;
    }
    ui_window_paint(ui, self->picture);
    cairo_t *cr = cairo_create(self->screen);
    ui_clip(cr, ui->damage);
    cairo_set_operator(cr, CAIRO_OPERATOR_SOURCE);
    cairo_set_source_surface(cr, self->picture, 0, 0);
    cairo_paint(cr);
    cairo_destroy(cr);
    cairo_surface_flush(self->screen);
    XFlush(self->display);
    cairo_region_subtract(ui->damage, ui->damage);
    self->painted_ms = ui->now_ms;
}

/// A large or busy window, or a slow machine, gets fewer pictures in place of a higher load.
static void show_within_budget(ui_x11 *self)
{
    const double now_ms = (double)self->ui->now_ms;
    const int64_t start_ns = clock_thread_ns();
    ui_window_refresh(self->ui);
    const double copy_ns = COPY_NS_PER_PIXEL * (double)ui_region_pixels(self->ui->damage);
    show_damage(self);
    const double cost_ms = 1e-6 * ((double)(clock_thread_ns() - start_ns) + copy_ns);
    const double paid_ms =
        MAX(self->affordable_ms, now_ms - MAX_PAINT_INTERVAL_MS) + cost_ms / PAINTING_SHARE;
    self->affordable_ms = MIN(paid_ms, now_ms + MAX_PAINT_INTERVAL_MS - MIN_PAINT_INTERVAL_MS);
}

bool ui_x11_update(ui_x11 *self)
{
    ui_input_tick(self->ui, clock_now_ns() / 1000000);
    while (XPending(self->display)) {
        XEvent event;
        XNextEvent(self->display, &event);
        take_event(self, &event);
    }
    if (self->is_closed) {
        ui_input_leave(self->ui);
    }
    ui_x11_keys_share(&self->keys, self->ui);
    if (self->is_closed) {
        return false;
    }
    ui_window *ui = self->ui;
    const bool has_changed = ui->has_news || !cairo_region_is_empty(ui->damage);
    const bool is_due = ui->now_ms - self->painted_ms >= MIN_PAINT_INTERVAL_MS &&
                        (double)ui->now_ms >= self->affordable_ms;
    if (self->is_urgent || (has_changed && is_due)) {
        self->is_urgent = false;
        show_within_budget(self);
    }
    return true;
}
