#include "common/ui/input.h"

#include "common/ui/history.h"
#include "common/ui/menu.h"

#include <math.h>

enum {
    DOUBLE_CLICK_MS = 400,
    DOUBLE_CLICK_DISTANCE = 4,
    TOOLTIP_DELAY_MS = 600,
    WHEEL_MENU_ROWS = 3,
    WHEEL_TOUCH_MS = 400, // Notches that follow this soon are one move in the host's automation
    CLICK_MS = 400,       // A longer press is a hold
    PUSH_HOLD_MS = 250    // Longer than a host's block, so that the plugin sees even a quick click
};

static bool is_input(const ui_window *ui, const ui_widget *widget)
{
    return widget && widget->control != UI_NO_CONTROL &&
           ui_info(ui, widget)->kind == PORT_CONTROL_IN;
}

static bool is_number(const ui_window *ui, const ui_widget *widget)
{
    return is_input(ui, widget) && port_is_number(ui_info(ui, widget));
}

static double distance(ui_point a, ui_point b)
{
    return hypot(a.x - b.x, a.y - b.y);
}

/// The topmost widget there that has a control or a tooltip.
static const ui_widget *widget_at(const ui_window *ui, ui_point point)
{
    for (uint32_t i = ui->widget_count; i-- > 0;) {
        const ui_widget *widget = &ui->widgets[i];
        if ((widget->control != UI_NO_CONTROL || widget->type->help) &&
            ui_contains(widget->rect, point) &&
            (!widget->type->contains || widget->type->contains(ui, widget, point))) {
            return widget;
        }
    }
    return NULL;
}

static void hide_tooltip(ui_window *ui)
{
    ui->gesture.tooltip_ms = 0;
    if (ui->popup.kind == UI_TOOLTIP) {
        ui_popup_close(ui);
    }
}

static void hover(ui_window *ui, const ui_widget *widget)
{
    ui_gesture *gesture = &ui->gesture;
    if (widget == gesture->hovered) {
        return;
    }
    hide_tooltip(ui);
    if (gesture->hovered) {
        ui_damage(ui, gesture->hovered->rect);
    }
    if (widget) {
        ui_damage(ui, widget->rect);
    }
    gesture->hovered = widget;
}

float ui_input_band_hz(const ui_window *ui)
{
    const bool is_pointing = ui->gesture.is_inside && ui->view->solo_hz_at;
    return is_pointing ? ui->view->solo_hz_at(ui, ui->gesture.at) : 0;
}

static void send_request(ui_window *ui)
{
    const display_request request = {true, ui->gesture.is_soloing ? ui_input_band_hz(ui) : 0};
    if (request.solo_hz != ui->request.solo_hz || ui->now_ms >= ui->next_request_ms) {
        ui->request = request;
        ui->next_request_ms = ui->now_ms + DISPLAY_REQUEST_REPEAT_MS;
        ui->host.watch(ui->host.handle, &request);
    }
}

void ui_input_tick(ui_window *ui, int64_t now_ms)
{
    ui_gesture *gesture = &ui->gesture;
    ui->now_ms = now_ms;
    if (gesture->ends_ms && now_ms >= gesture->ends_ms) {
        ui_end_gesture(ui);
    }
    if (gesture->tooltip_ms && now_ms >= gesture->tooltip_ms) {
        gesture->tooltip_ms = 0;
        if (gesture->hovered && ui->popup.kind == UI_NO_POPUP &&
            !(gesture->hovered->type->is_on_graph && gesture->knows_graph)) {
            ui_tooltip_open(ui, gesture->hovered);
        }
    }
    send_request(ui);
}

static void drag(ui_window *ui, ui_pointer pointer)
{
    ui_gesture *gesture = &ui->gesture;
    const ui_widget_type *type = gesture->dragged->type;
    gesture->has_dragged |= distance(pointer.at, gesture->pressed_at) > type->dead_zone;
    if (gesture->has_dragged) {
        if (type->drag && distance(pointer.at, gesture->at) > 0) {
            type->drag(ui, gesture->dragged, pointer);
        }
        gesture->knows_graph |= type->is_on_graph;
        gesture->pressed_ms = 0; // A drag is no half of a double-click
        gesture->at = pointer.at;
    }
}

void ui_input_move(ui_window *ui, ui_pointer pointer)
{
    ui_gesture *gesture = &ui->gesture;
    gesture->is_inside = ui_contains(ui->bounds, pointer.at);
    if (gesture->dragged) {
        drag(ui, pointer);
        return;
    }
    if (ui->popup.kind == UI_MENU) {
        ui_menu_point(ui, pointer.at);
    } else {
        hover(ui, widget_at(ui, pointer.at));
        if (distance(pointer.at, gesture->at) > 0) {
            gesture->tooltip_ms = ui->now_ms + TOOLTIP_DELAY_MS;
        }
    }
    gesture->at = pointer.at;
}

void ui_input_leave(ui_window *ui)
{
    ui->gesture.is_inside = ui->gesture.is_soloing = false;
    if (!ui->gesture.dragged) {
        if (ui->popup.kind == UI_ENTRY) {
            ui_entry_finish(ui);
        }
        ui_popup_close(ui);
        hover(ui, NULL);
    }
}

/// Starts a click. Returns the widget that it is for, or NULL if it was for a menu or an entry.
static const ui_widget *begin_click(ui_window *ui, ui_pointer pointer)
{
    ui_input_move(ui, pointer);
    hide_tooltip(ui);
    if (ui->popup.kind == UI_NO_POPUP) {
        return ui->gesture.hovered;
    }
    if (ui->popup.kind == UI_MENU) {
        ui_menu_click(ui, pointer.at);
    } else {
        ui_entry_finish(ui);
    }
    return NULL;
}

void ui_input_press(ui_window *ui, ui_pointer pointer, int64_t event_ms)
{
    ui_gesture *gesture = &ui->gesture;
    const bool is_second = gesture->pressed_ms && event_ms >= gesture->pressed_ms &&
                           event_ms - gesture->pressed_ms < DOUBLE_CLICK_MS &&
                           distance(pointer.at, gesture->pressed_at) < DOUBLE_CLICK_DISTANCE;
    const bool is_on_menu = ui->popup.kind == UI_MENU;
    ui_end_gesture(ui);
    gesture->dragged = NULL;
    gesture->has_dragged = false;
    gesture->pressed_at = pointer.at;
    gesture->held_ms = ui->now_ms + CLICK_MS;
    gesture->pressed_ms = is_second ? 0 : event_ms;
    // A double-click on a menu's row chooses once, and leaves alone what lay under the menu.
    const bool repeats_choice = is_second && gesture->pressed_menu;
    gesture->pressed_menu = is_on_menu;
    if (repeats_choice) {
        return;
    }
    const ui_widget *widget = begin_click(ui, pointer);
    if (is_second && !is_on_menu && gesture->hovered && gesture->hovered->type->resets) {
        ui_set(ui, gesture->hovered->control, ui_info(ui, gesture->hovered)->initial);
    } else if (widget) {
        if (widget->type->press) {
            widget->type->press(ui, widget, pointer);
        }
        gesture->dragged = ui->popup.kind == UI_NO_POPUP ? widget : NULL;
    }
}

void ui_input_release(ui_window *ui, ui_pointer pointer)
{
    ui_gesture *gesture = &ui->gesture;
    if (gesture->pushed && gesture->pushed->type->latches && ui->now_ms < gesture->held_ms) {
        gesture->pushed = NULL;
    }
    if (gesture->pushed && !gesture->pushed->type->latches) {
        gesture->ends_ms = ui->now_ms + PUSH_HOLD_MS;
    } else {
        ui_end_gesture(ui);
    }
    gesture->dragged = NULL;
    ui_input_move(ui, pointer);
}

void ui_input_press_other(ui_window *ui, ui_pointer pointer)
{
    if (ui->popup.kind == UI_MENU) {
        ui_popup_close(ui);
    } else if (!ui->gesture.dragged) {
        ui_end_gesture(ui);
        const ui_widget *widget = begin_click(ui, pointer);
        if (is_number(ui, widget)) {
            ui_entry_open(ui, widget);
        }
    }
}

void ui_input_wheel(ui_window *ui, ui_pointer pointer, int direction)
{
    ui_input_move(ui, pointer);
    hide_tooltip(ui);
    const ui_widget *widget = ui->gesture.hovered;
    if (ui->popup.kind == UI_MENU) {
        ui_menu_scroll(ui, -direction * WHEEL_MENU_ROWS);
    } else if (is_input(ui, widget) && !widget->type->ignores_wheel && !ui->gesture.dragged &&
               ui->popup.kind == UI_NO_POPUP) {
        const uint32_t control = widget->control;
        if (control >= PLUGIN_MAX_CONTROLS || !ui->gesture.touched[control]) {
            ui_end_gesture(ui);
        }
        ui_set(ui, control,
               ui_value_stepped(ui_info(ui, widget), ui->values[control], direction, pointer.fine));
        ui->gesture.ends_ms = ui->now_ms + WHEEL_TOUCH_MS;
    }
}

void ui_input_key(ui_window *ui, char key)
{
    hide_tooltip(ui);
    if (key == UI_KEY_ESCAPE) {
        ui_popup_close(ui);
    } else if (ui->popup.kind == UI_ENTRY) {
        ui_entry_type(ui, key);
    } else if (ui->popup.kind == UI_MENU) {
        ui_menu_seek(ui, key);
    } else if (!ui->gesture.dragged) {
        if (key == UI_KEY_UNDO) {
            ui_undo(ui);
        } else if (key == UI_KEY_REDO) {
            ui_redo(ui);
        }
    }
}

void ui_input_solo(ui_window *ui, bool held)
{
    hide_tooltip(ui);
    ui->gesture.is_soloing = held;
    ui->gesture.knows_graph |= held;
    send_request(ui);
}
