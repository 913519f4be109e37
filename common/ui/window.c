#include "common/ui/window.h"

#include "common/ui/frame.h"
#include "common/ui/popup.h"
#include "common/util.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const double MIN_ZOOM = 0.25; // Hosts pass through tiny sizes as they lay out

const ui_view *ui_find_view(const char *label)
{
    for (const ui_view *const *view = ui_views; *view; view++) {
        const size_t length = strlen((*view)->family);
        if (strncmp(label, (*view)->family, length) == 0 && label[length] == '_') {
            return *view;
        }
    }
    return NULL;
}

ui_window *ui_window_new(const char *label, ui_host host)
{
    const ui_view *view = ui_find_view(label);
    ui_window *ui = view ? calloc(1, sizeof *ui) : NULL;
    void *state = ui ? calloc(1, view->state_bytes) : NULL;
    if (!state) {
        free(ui);
        return NULL;
    }
    ui->view = view;
    ui->host = host;
    ui->state = state;
    ui->channels = strstr(label, "_stereo") ? 2 : 1;
    ui->ports = plugin_list_ports(&(plugin_class){
        .channels = ui->channels,
        .extra_audio = view->extra_audio[ui->channels - 1],
        .extra_audio_count = view->extra_audio_per_channel * ui->channels,
        .controls = view->controls,
        .control_count = view->control_count,
    });
    for (uint32_t control = 0; control < view->control_count; control++) {
        ui->values[control] = view->controls[control].initial;
    }
    ui->damage = cairo_region_create();
    return ui;
}

static void remove_widgets(ui_window *ui)
{
    ui_end_gesture(ui);
    ui->gesture = (ui_gesture){0};
    ui->popup = (ui_popup){0};
    ui->widget_count = 0;
    if (ui->view->release) {
        ui->view->release(ui);
    }
}

void ui_window_free(ui_window *ui)
{
    if (ui) {
        remove_widgets(ui);
        cairo_region_destroy(ui->damage);
        free(ui->display);
        free(ui->state);
        free(ui);
    }
}

static void update_dimming(ui_window *ui)
{
    for (ui_widget *widget = ui->widgets; widget < ui->widgets + ui->widget_count; widget++) {
        const bool dimmed =
            ui->view->has_no_effect && ui->view->has_no_effect(ui->values, widget->control);
        if (widget->dimmed != dimmed) {
            widget->dimmed = dimmed;
            ui_damage(ui, widget->rect);
        }
    }
}

void ui_window_resize(ui_window *ui, int width_pixels, int height_pixels)
{
    const double width = width_pixels, height = height_pixels;
    remove_widgets(ui);
    ui->zoom = MAX(MIN(width / ui->view->width, height / ui->view->height), MIN_ZOOM);
    ui->bounds = (ui_rect){0, 0, MAX(width / ui->zoom, ui->view->width),
                           MAX(height / ui->zoom, ui->view->height)};
    ui->view->layout(ui, ui_add_frame(ui));
    update_dimming(ui);
    ui_damage(ui, ui->bounds);
}

static void take_value(ui_window *ui, uint32_t control, float value)
{
    if (value == ui->values[control]) {
        return;
    }
    ui->values[control] = value;
    ui_damage_control(ui, control);
    if (ui->view->controls[control].kind == PORT_CONTROL_IN) {
        update_dimming(ui);
    }
    if (control < PLUGIN_FIRST_CONTROL) {
        ui_damage(ui, ui->status_rect);
    }
    if (ui->view->control_changed) {
        ui->view->control_changed(ui, control);
    }
}

void ui_window_hear_port(ui_window *ui, uint32_t port, float value)
{
    const port_info *info = port < ui->ports.count ? ui->ports.at[port].info : NULL;
    if (info && (info->kind == PORT_CONTROL_IN || info->kind == PORT_CONTROL_OUT)) {
        take_value(ui, ui->ports.at[port].slot, port_clean(info, value));
    }
}

void ui_window_hear_frame(ui_window *ui, const display_frame *frame, size_t bytes)
{
    if (bytes != sizeof *frame + ui->view->display_bytes) {
        return;
    }
    // A driver's words may be in any encoding, and cairo stops drawing at bad UTF-8.
    char note[DISPLAY_NOTE_BYTES] = "";
    for (size_t i = 0; i + 1 < sizeof note && frame->note[i]; i++) {
        note[i] = (char)(isascii(frame->note[i]) && isprint(frame->note[i]) ? frame->note[i] : ' ');
    }
    if (frame->rate != ui->rate || strcmp(note, ui->note) != 0) {
        ui->rate = frame->rate;
        memcpy(ui->note, note, sizeof note);
        ui_damage(ui, ui->status_rect);
    }
    if (ui->view->display_changing) {
        ui->view->display_changing(ui, frame->display, (double)frame->seconds);
    }
    ui->display = ui->display ? ui->display : malloc(ui->view->display_bytes);
    if (ui->display) {
        memcpy(ui->display, frame->display, ui->view->display_bytes);
    }
}

/// Draws the damaged part of a widget that no opaque one from `first_above` on hides.
static void paint_widget(ui_window *ui, cairo_t *cr, const ui_widget *widget, uint32_t first_above)
{
    const cairo_rectangle_int_t box = ui_pixels(widget->rect, ui->zoom);
    if (cairo_region_contains_rectangle(ui->damage, &box) == CAIRO_REGION_OVERLAP_OUT) {
        return;
    }
    cairo_region_t *exposed = cairo_region_create_rectangle(&box);
    for (uint32_t i = first_above; i < ui->widget_count; i++) {
        if (ui->widgets[i].type->is_opaque) {
            const cairo_rectangle_int_t hidden = ui_pixels(ui->widgets[i].rect, ui->zoom);
            cairo_region_subtract_rectangle(exposed, &hidden);
        }
    }
    cairo_region_intersect(exposed, ui->damage);
    if (!cairo_region_is_empty(exposed)) {
        cairo_save(cr);
        ui_clip(cr, exposed);
        cairo_scale(cr, ui->zoom, ui->zoom);
        widget->type->draw(ui, widget, cr);
        cairo_restore(cr);
    }
    cairo_region_destroy(exposed);
}

static void draw_background(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    (void)ui;
    ui_fill_box(cr, widget->rect, UI_BACKGROUND);
}

void ui_window_paint(ui_window *ui, cairo_surface_t *surface)
{
    static const ui_widget_type background = {draw_background}, popup = {ui_popup_draw};
    cairo_t *cr = cairo_create(surface);
    paint_widget(ui, cr, &(ui_widget){&background, ui->bounds}, 0);
    for (uint32_t i = 0; i < ui->widget_count; i++) {
        paint_widget(ui, cr, &ui->widgets[i], i + 1);
    }
    if (ui->popup.kind != UI_NO_POPUP) {
        paint_widget(ui, cr, &(ui_widget){&popup, ui->popup.rect}, ui->widget_count);
    }
    cairo_destroy(cr);
}

int ui_port_of(const ui_window *ui, uint32_t control)
{
    return plugin_find_port(&ui->ports, ui->view->controls[control].symbol);
}

ui_widget *ui_add(ui_window *ui, const ui_widget_type *type, ui_rect rect, uint32_t control)
{
    assert(ui->widget_count < UI_MAX_WIDGETS);
    ui_widget *widget = &ui->widgets[ui->widget_count++];
    *widget = (ui_widget){type, rect, control};
    widget->label = control == UI_NO_CONTROL ? "" : ui_info(ui, widget)->name;
    return widget;
}

void ui_set(ui_window *ui, uint32_t control, float value)
{
    const uint32_t port = (uint32_t)ui_port_of(ui, control);
    if (!ui->gesture.touched[control]) {
        ui->gesture.touched[control] = true;
        ui->host.touch(ui->host.handle, port, true);
    }
    if (value != ui->values[control]) {
        take_value(ui, control, value);
        ui->host.write(ui->host.handle, port, value);
    }
}

void ui_end_gesture(ui_window *ui)
{
    for (uint32_t control = 0; control < ui->view->control_count; control++) {
        if (!ui->gesture.touched[control]) {
            continue;
        }
        if (ui->view->controls[control].flags & PORT_TRIGGER) {
            ui_set(ui, control, 0);
        }
        ui->gesture.touched[control] = false;
        ui->host.touch(ui->host.handle, (uint32_t)ui_port_of(ui, control), false);
    }
    ui->gesture.ends_ms = 0;
}

void ui_damage(ui_window *ui, ui_rect rect)
{
    const cairo_rectangle_int_t box = ui_pixels(rect, ui->zoom);
    cairo_region_union_rectangle(ui->damage, &box);
}

void ui_damage_control(ui_window *ui, uint32_t control)
{
    for (uint32_t i = 0; i < ui->widget_count; i++) {
        if (ui->widgets[i].control == control) {
            ui_damage(ui, ui->widgets[i].rect);
        }
    }
}
