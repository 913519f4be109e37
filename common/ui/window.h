// A plugin's window, apart from any window system: the values of its controls, its widgets, and
// which pixels are out of date. Only those are ever painted. One thread does everything.
#ifndef WARPFX_COMMON_UI_WINDOW_H
#define WARPFX_COMMON_UI_WINDOW_H

#include "common/plugin/display.h"
#include "common/plugin/plugin.h"
#include "common/ui/paint.h"
#include "common/ui/value.h"

enum {
    UI_MAX_WIDGETS = 128,
    UI_NO_CONTROL = PLUGIN_MAX_CONTROLS,
    UI_GAP = 8
};

typedef struct ui_window ui_window;
typedef struct ui_widget ui_widget;

typedef struct {
    ui_point at;
    bool fine; ///< Shift is held
} ui_pointer;

/// Only `draw` is needed. A widget for a number also gets the wheel, the double-click and typed
/// values.
typedef struct {
    void (*draw)(ui_window *ui, const ui_widget *widget, cairo_t *cr);
    void (*press)(ui_window *ui, const ui_widget *widget, ui_pointer pointer);
    void (*drag)(ui_window *ui, const ui_widget *widget, ui_pointer pointer);
    const char *help; ///< The last line of its tooltip
    bool is_on_graph; ///< Its tooltip hides the graph, so it stops once the user has dragged one
    bool is_opaque;   ///< It covers its whole place, so nothing under it is painted
} ui_widget_type;

struct ui_widget {
    const ui_widget_type *type;
    ui_rect rect;      ///< It is clipped to this
    uint32_t control;  ///< An index into the control table, or UI_NO_CONTROL
    const char *label; ///< The control's name, unless the layout has a shorter one
    bool dimmed;       ///< The control does nothing at the present settings
};

/// What a family of plugins adds to the common window. Only `layout` and `draw_inline` are needed.
typedef struct {
    const char *family; ///< The plugins' label, without "_mono" or "_stereo"
    const char *title;
    ui_colour accent;
    int width, height; ///< At a zoom of 1
    const port_info *controls;
    uint32_t control_count;
    const port_info *extra_audio[PLUGIN_MAX_CHANNELS]; ///< Of the mono and of the stereo plugin
    uint32_t extra_audio_per_channel;
    size_t display_bytes, state_bytes;

    /// Adds the widgets that lie between the window's header and footer.
    void (*layout)(ui_window *ui, ui_rect area);

    /// Frees what `state` holds, before each layout and at the end.
    void (*release)(ui_window *ui);

    /// A control has a new value. The widgets of that control are looked after.
    void (*control_changed)(ui_window *ui, uint32_t control);

    /// A display struct has come, `seconds` after the one that `ui->display` still holds.
    void (*display_changing)(ui_window *ui, const void *display, double seconds);

    bool (*has_no_effect)(const float *values, uint32_t control);

    /// A word for a special value, such as "Off"; NULL for any other.
    const char *(*name_value)(uint32_t control, float value);

    /// Paints the picture for a host's mixer strip, on UI_WELL.
    void (*draw_inline)(cairo_t *cr, ui_rect area, const float *values, const void *display);
} ui_view;

/// Every view, then NULL. The bundle defines it.
extern const ui_view *const ui_views[];

/// Where a window's changes go. Ports are LV2 indices.
typedef struct {
    void *handle;
    void (*write)(void *handle, uint32_t port, float value);
    void (*touch)(void *handle, uint32_t port, bool held);
} ui_host;

typedef enum {
    UI_NO_POPUP,
    UI_TOOLTIP,
    UI_MENU,
    UI_ENTRY
} ui_popup_kind;

/// What floats over the widgets.
typedef struct {
    ui_popup_kind kind;
    const ui_widget *widget;
    ui_rect rect;
    int choice; ///< Under the pointer in a menu, or -1
    char typed[16];
    bool refused; ///< What was typed is no number
} ui_popup;

/// What the mouse is doing.
typedef struct {
    ui_point at, pressed_at; ///< `at` is still the previous place while a widget is dragged
    const ui_widget *hovered, *dragged;
    double position; ///< Of the dragged control along its travel, before rounding
    bool knows_graph;
    bool touched[PLUGIN_MAX_CONTROLS];
    int64_t pressed_ms, ends_ms, tooltip_ms; ///< Each is 0 if there is no such time
} ui_gesture;

struct ui_window {
    const ui_view *view;
    uint32_t channels;
    plugin_ports ports;
    ui_host host;
    void *state; ///< The view's own, zeroed at first

    float values[PLUGIN_MAX_CONTROLS];
    void *display; ///< The latest from the plugin; NULL before the first
    float rate;    ///< 0 before the first
    char note[DISPLAY_NOTE_BYTES];

    ui_widget widgets[UI_MAX_WIDGETS];
    uint32_t widget_count;
    ui_rect bounds, status_rect;
    double zoom;
    cairo_region_t *damage; ///< In pixels

    int64_t now_ms;
    ui_gesture gesture;
    ui_popup popup;
};

/// The view of the plugin with this label, or NULL.
const ui_view *ui_find_view(const char *label);

/// NULL if no plugin has this label, or memory is short. Resize it before anything else.
ui_window *ui_window_new(const char *label, ui_host host);
void ui_window_free(ui_window *ui);

/// Zooms until one side fits. The view spreads along the other.
void ui_window_resize(ui_window *ui, int width_pixels, int height_pixels);

/// The host says that a port has a value.
void ui_window_hear_port(ui_window *ui, uint32_t port, float value);

/// The plugin has sent a frame. One of another size than the view expects is ignored.
void ui_window_hear_frame(ui_window *ui, const display_frame *frame, size_t bytes);

/// Paints the damage, on a surface that holds the picture so far. The caller then clears it.
void ui_window_paint(ui_window *ui, cairo_surface_t *surface);

// For widgets and views.

/// The LV2 index of a control, or -1 if this plugin lacks it.
int ui_port_of(const ui_window *ui, uint32_t control);

static inline const port_info *ui_info(const ui_window *ui, const ui_widget *widget)
{
    return &ui->view->controls[widget->control];
}

/// A later widget lies over an earlier one.
ui_widget *ui_add(ui_window *ui, const ui_widget_type *type, ui_rect rect, uint32_t control);

/// The user sets a control. It counts as touched until the gesture ends.
void ui_set(ui_window *ui, uint32_t control, float value);

/// Lets go of every button and touched control.
void ui_end_gesture(ui_window *ui);

void ui_damage(ui_window *ui, ui_rect rect);
void ui_damage_control(ui_window *ui, uint32_t control);

#endif
