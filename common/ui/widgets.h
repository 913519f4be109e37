// The widgets that every window has, and the panels that hold them.
#ifndef WARPFX_COMMON_UI_WIDGETS_H
#define WARPFX_COMMON_UI_WIDGETS_H

#include "common/ui/window.h"

enum {
    UI_LABEL_HEIGHT = 16,
    UI_PANEL_HEIGHT = 110,
    UI_MAX_CELLS = 32
};

// These have their label on top.
extern const ui_widget_type ui_knob;
extern const ui_widget_type ui_switch;
extern const ui_widget_type ui_list; ///< Shows every choice, one under the other
extern const ui_widget_type ui_dropdown;
extern const ui_widget_type ui_push; ///< On only while it is held

// These are one line high.
extern const ui_widget_type ui_tabs;   ///< Shows every choice, side by side
extern const ui_widget_type ui_toggle; ///< A switch with its label beside it
extern const ui_widget_type ui_field;  ///< A bare number, which a click opens for typing

// These have no control.
extern const ui_widget_type ui_caption; ///< Only the label, set to the right
extern const ui_widget_type ui_preset_menu;
extern const ui_widget_type ui_output_meter;

/// What the menu of presets reads: the one that is in effect, or the one that has been changed.
short_text ui_preset_title(const ui_window *ui);

// These are for the plugin's state beyond its ports.
extern const ui_widget_type ui_state_file;  ///< Names the file, or shows the label; opens a menu
extern const ui_widget_type ui_state_clear; ///< A button
extern const ui_widget_type ui_state_learn; ///< For a switch that has the plugin make its state

/// Lies over the top of `area` while the state could not be loaded, and says why.
void ui_add_state_error(ui_window *ui, ui_rect area, const char *heading);

/// One control in a panel. What is left out comes from its port.
typedef struct {
    uint32_t control;
    const char *label;
    const ui_widget_type *type;
    double width;
    void (*add)(ui_window *ui, ui_rect rect); ///< Fills the cell in place of one widget
} ui_cell;

typedef struct {
    const char *title;
    ui_cell cells[UI_MAX_CELLS]; ///< Up to the first whose control is 0
} ui_panel;

/// Takes a row for panels, and a gap over it, off the bottom of `area`.
ui_rect ui_cut_panel_row(ui_rect *area);

/// Spreads panels across `row`. A control that the plugin lacks is left out.
void ui_add_panels(ui_window *ui, ui_rect row, const ui_panel *panels, size_t count);

/// Cuts tabs, and a caption to their left, off the right of `row`.
void ui_add_tabs(ui_window *ui, ui_rect *row, uint32_t control, double width, double caption_width);

// For a view's own widgets.

bool ui_is_hovered(const ui_window *ui, const ui_widget *widget);

/// The view's accent, or a grey if the widget is dimmed or for an option.
ui_colour ui_accent_of(const ui_window *ui, const ui_widget *widget);

/// Draws the label along the top of the widget, and returns the room under it.
ui_rect ui_draw_label(const ui_widget *widget, cairo_t *cr);

/// Draws a panel with the label as its title, and returns the room under that.
ui_rect ui_draw_panel(const ui_widget *widget, cairo_t *cr);

/// Writes one name of a legend at the left of `row`, and returns the place for its swatch.
ui_rect ui_draw_legend(cairo_t *cr, ui_rect *row, const char *name);

typedef enum {
    UI_BUTTON_PLAIN,
    UI_BUTTON_LIT,
    UI_BUTTON_IDLE ///< It has nothing to do
} ui_button_look;

void ui_draw_button(const ui_window *ui, const ui_widget *widget, cairo_t *cr, ui_rect rect,
                    const char *text, ui_button_look look);

/// The whole widget, with its label.
void ui_draw_plain_button(ui_window *ui, const ui_widget *widget, cairo_t *cr);

void ui_draw_menu_button(const ui_window *ui, const ui_widget *widget, cairo_t *cr, ui_rect rect,
                         const char *text, ui_colour ink);

/// The place of one choice in tabs or in a list.
ui_rect ui_choice_rect(const ui_window *ui, const ui_widget *widget, unsigned choice);

/// Starts a drag from the control's present value, and moves it by part of its travel.
void ui_begin_drag(ui_window *ui, const ui_widget *widget, ui_pointer pointer);
void ui_drag_by(ui_window *ui, const ui_widget *widget, double travel, bool fine);

/// How far the pointer has just risen; a tenth of that with Shift.
double ui_drag_rise(const ui_window *ui, ui_pointer pointer);

void ui_press_to_flip(ui_window *ui, const ui_widget *widget, ui_pointer pointer);

#endif
