// A plugin's window, apart from any window system or plugin interface: the values of its controls,
// its widgets, and which pixels are out of date. Only those are ever painted. One thread does
// everything.
#ifndef WARPFX_COMMON_UI_WINDOW_H
#define WARPFX_COMMON_UI_WINDOW_H

#include "common/plugin/display.h"
#include "common/plugin/plugin.h"
#include "common/ui/paint.h"
#include "common/ui/value.h"
#include "presets/factory.h"

/// A control is an index into the plugin's control table, or one of these options. An option has
/// widgets like any control, but it only changes what the window shows, and no host hears of it.
enum {
    UI_DRAWER = PLUGIN_MAX_CONTROLS, ///< The footer is open
    UI_PAGE,
    UI_FIRST_OPTION, ///< The view's own
    UI_MAX_CONTROLS = UI_FIRST_OPTION + 6,
    UI_NO_CONTROL = UI_MAX_CONTROLS
};

enum {
    UI_MAX_WIDGETS = 192,
    UI_UNDO_STEPS = 100,
    UI_GAP = 8
};

typedef struct ui_window ui_window;
typedef struct ui_widget ui_widget;

typedef struct {
    ui_point at;
    bool fine; ///< Shift is held
} ui_pointer;

/// Any part may be left out. A widget for a number also gets the wheel and typed values.
typedef struct {
    void (*draw)(ui_window *ui, const ui_widget *widget, cairo_t *cr);
    void (*press)(ui_window *ui, const ui_widget *widget, ui_pointer pointer);
    void (*drag)(ui_window *ui, const ui_widget *widget, ui_pointer pointer);
    const char *help; ///< The last line of its tooltip

    /// For a widget that takes the pointer in only a part of its place.
    bool (*contains)(const ui_window *ui, const ui_widget *widget, ui_point point);

    /// A hash of all that it shows besides its control. It is painted again when that changes.
    uint64_t (*fingerprint)(const ui_window *ui, const ui_widget *widget);

    double dead_zone; ///< How far the pointer must go before a press becomes a drag
    bool resets;      ///< A double-click restores the default
    bool ignores_wheel, draws_only_when_hovered;
    bool is_on_graph; ///< Its tooltip hides the graph, so it stops once the user has dragged one
    bool is_opaque;   ///< It covers its whole place, so nothing under it is painted
    bool latches;     ///< A button that stays on after a click, but not after a longer press
} ui_widget_type;

struct ui_widget {
    const ui_widget_type *type;
    ui_rect rect; ///< It is clipped to this
    uint32_t control;
    const char *label; ///< The control's name, unless the layout has a shorter one
    bool dimmed;       ///< The control does nothing at the present settings
    uint64_t fingerprint;
};

/// What a family of plugins adds to the common window. Of the functions, only `layout` and
/// `draw_inline` are needed.
typedef struct {
    const char *title;
    ui_colour accent;
    int width, height; ///< At a zoom of 1
    const port_info *controls;
    uint32_t control_count;
    const port_info *extra_audio[PLUGIN_MAX_CHANNELS]; ///< Of the mono and of the stereo plugin
    uint32_t extra_audio_per_channel;
    const port_info *pages;   ///< Describes UI_PAGE; NULL if there is one page
    const port_info *options; ///< Describe UI_FIRST_OPTION and those after it
    uint32_t option_count;
    size_t display_bytes, state_bytes;
    bool only_measures; ///< The sound passes unchanged, so the window has no output meter

    /// Adds all widgets of the present page, starting with ui_add_frame().
    void (*layout)(ui_window *ui);

    /// Frees what `state` holds, before each layout and at the end.
    void (*release)(ui_window *ui);

    /// Damages what has changed, where a widget's whole place would be too much.
    void (*refresh)(ui_window *ui);

    /// A control has a new value. The widgets of that control are looked after.
    void (*control_changed)(ui_window *ui, uint32_t control);

    /// A frame has come, while `ui->frame` and `ui->display` still hold the one before.
    void (*frame_arriving)(ui_window *ui, const display_frame *frame);

    bool (*has_no_effect)(const float *values, uint32_t control);

    /// A word for a special value, such as "Off"; NULL for any other.
    const char *(*name_value)(uint32_t control, float value);

    /// The centre of the band that can be heard alone at a point, or 0.
    float (*solo_hz_at)(const ui_window *ui, ui_point point);

    /// Paints the picture for a host's mixer strip, on UI_WELL.
    void (*draw_inline)(cairo_t *cr, ui_rect area, const float *values, const void *display);
} ui_view;

typedef struct {
    const char *label; ///< A plugin's
    const ui_view *view;
} ui_bundle_entry;

/// Every plugin's view, then an empty entry. The bundle defines it.
extern const ui_bundle_entry ui_bundle[];

/// All that a window asks of an interface. Controls are indices into the control table.
typedef struct {
    void *handle;

    /// Comes only between a `touch` that holds the control and one that lets it go.
    void (*write)(void *handle, uint32_t control, float value);
    void (*touch)(void *handle, uint32_t control, bool held);

    /// Passes a request to the plugin, which answers with frames.
    void (*watch)(void *handle, const display_request *request);

    /// These have the plugin load its state from a file, or go back to a revision of it. The
    /// frames tell how that went.
    void (*load_state)(void *handle, const char *path);
    void (*recall_state)(void *handle, uint32_t revision);
} ui_host;

/// All that decides the sound.
typedef struct {
    float values[PLUGIN_MAX_CONTROLS];
    uint32_t revision; ///< Of the plugin's state; 0 if that is not known
} ui_sound;

/// What one gesture did to the sound. What it left alone is the same in both.
typedef struct {
    ui_sound before, after;
    uint32_t preset; ///< That it loaded, counted from 1; or 0
} ui_change;

/// A or B.
typedef struct {
    ui_change changes[UI_UNDO_STEPS]; ///< The oldest first
    uint32_t change_count, done_count;
    ui_sound sound; ///< While the other side is heard
    bool has_sound;
} ui_side;

typedef enum {
    UI_NO_POPUP,
    UI_TOOLTIP,
    UI_MENU,
    UI_ENTRY
} ui_popup_kind;

typedef struct ui_menu ui_menu;

/// What floats over the widgets.
typedef struct {
    ui_popup_kind kind;
    ui_widget widget;
    const ui_widget *owner;
    ui_menu *menu; ///< For free()
    char typed[16];
    bool refused; ///< What was typed is no number
} ui_popup;

/// What the user's hand is doing.
typedef struct {
    ui_point at, pressed_at; ///< `at` is still the previous place while a widget is dragged
    bool is_inside, has_dragged, pressed_menu, is_soloing, knows_graph;
    const ui_widget *hovered, *dragged;
    double position; ///< Of the dragged control along its travel, before rounding
    bool touched[PLUGIN_MAX_CONTROLS];
    const ui_widget *pushed; ///< A button that goes back to 0 when the gesture ends
    ui_change change;
    int64_t pressed_ms;          ///< On the events' clock
    int64_t held_ms;             ///< From when the press is no longer a click
    int64_t ends_ms, tooltip_ms; ///< Each is 0 if there is no such time
} ui_gesture;

/// The output's sample peaks, where 1 is full scale.
typedef struct {
    float levels[PLUGIN_MAX_CHANNELS]; ///< They rise at once, and fall slowly
    float highest;
} ui_meter;

struct ui_window {
    const ui_view *view;
    plugin_class plugin; ///< Its label and its ports; it has no engine
    ui_host host;
    void *state; ///< The view's own, zeroed at first

    const port_info *controls[UI_MAX_CONTROLS]; ///< NULL for any that this window lacks
    float values[UI_MAX_CONTROLS];
    bool is_placed[UI_MAX_CONTROLS]; ///< Some page has a widget for it
    preset_list presets;
    ui_side sides[2];
    uint32_t side; ///< The one that is heard

    uint32_t revision;    ///< Of the plugin's state; 0 until a frame has told
    bool awaits_revision; ///< The next one is the user's doing, and so an undo step
    uint32_t seen_error;  ///< The serial number of a note that the user has clicked away

    display_frame *frame; ///< The latest from the plugin; zeroed before the first
    const void *display;  ///< The engine's part of it; NULL before the first
    ui_meter meter;
    display_request request; ///< As last sent
    int64_t next_request_ms;

    ui_widget widgets[UI_MAX_WIDGETS];
    uint32_t widget_count;
    bool needs_layout;
    bool has_news; ///< Something may look different since the last refresh
    ui_rect bounds;
    double zoom;
    cairo_region_t *damage; ///< In pixels

    int64_t now_ms;
    ui_gesture gesture;
    ui_popup popup;
};

// For interfaces.

/// The plugin with this label, or NULL.
const ui_bundle_entry *ui_find_plugin(const char *label);

/// NULL if no plugin has this label, or memory is short.
ui_window *ui_window_new(const char *label, ui_host host);
void ui_window_free(ui_window *ui);

/// The host says that an input or an output control has a value. That is never an undo step.
void ui_window_hear_control(ui_window *ui, uint32_t control, float value);

/// The plugin has sent a frame. One of another size than the view expects is ignored.
void ui_window_hear_frame(ui_window *ui, const display_frame *frame, size_t bytes);

// For window systems.

/// Zooms until one side fits. The view spreads along the other.
void ui_window_resize(ui_window *ui, int width_pixels, int height_pixels);

/// Brings the layout and the damage up to date. It is needed after input, damage or news.
void ui_window_refresh(ui_window *ui);

/// Paints the damage, on a surface that holds the picture so far. The caller then clears it.
void ui_window_paint(ui_window *ui, cairo_surface_t *surface);

// For widgets and views.

static inline const port_info *ui_info(const ui_window *ui, const ui_widget *widget)
{
    return ui->controls[widget->control];
}

/// A later widget lies over an earlier one.
ui_widget *ui_add(ui_window *ui, const ui_widget_type *type, ui_rect rect, uint32_t control);

/// The user sets a control. It counts as touched until the gesture ends.
void ui_set(ui_window *ui, uint32_t control, float value);

/// The user goes back to a revision of the plugin's state, as part of the gesture.
void ui_set_revision(ui_window *ui, uint32_t revision);

/// Lets go of every button and touched control, and makes one undo step of what has changed.
void ui_end_gesture(ui_window *ui);

/// Adds an undo step in place of any that were undone, unless it changes nothing.
void ui_side_record(ui_side *side, const ui_change *change);

void ui_damage(ui_window *ui, ui_rect rect);
void ui_damage_control(ui_window *ui, uint32_t control);

/// For fingerprints. `hash` is 0, or that of what came before.
uint64_t ui_hash(uint64_t hash, const void *memory, size_t bytes);
uint64_t ui_hash_text(uint64_t hash, const char *text);

#endif
