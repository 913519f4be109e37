#include "common/ui/window.h"

#include "common/ui/memory.h"
#include "common/util.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static const double MIN_ZOOM = 0.25; // Hosts pass through tiny sizes as they lay out
static const float METER_FALL_DB_PER_SECOND = 24, METER_FLOOR = 1e-4F, METER_CEILING = 1e4F;

static const port_info DRAWER = {.name = "Engine",
                                 .comment = "Where the work runs, and when controls act",
                                 .flags = PORT_TOGGLE,
                                 .maximum = 1};

const ui_bundle_entry *ui_find_plugin(const char *label)
{
    for (const ui_bundle_entry *entry = ui_bundle; entry->label; entry++) {
        if (strcmp(entry->label, label) == 0) {
            return entry;
        }
    }
    return NULL;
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

static void remove_widgets(ui_window *ui)
{
    ui_end_gesture(ui);
    ui->gesture.hovered = ui->gesture.dragged = NULL;
    free(ui->popup.menu);
    ui->popup = (ui_popup){0};
    ui->widget_count = 0;
    if (ui->view->release) {
        ui->view->release(ui);
    }
}

static void lay_out(ui_window *ui)
{
    remove_widgets(ui);
    ui->view->layout(ui);
    ui->needs_layout = false;
    update_dimming(ui);
    ui_damage(ui, ui->bounds);
}

static void list_controls(ui_window *ui)
{
    const ui_view *view = ui->view;
    for (uint32_t control = 0; control < view->control_count; control++) {
        const port_info *port = &view->controls[control];
        const bool is_absent = port->flags & PORT_STEREO_ONLY && ui->plugin.channels == 1;
        ui->controls[control] = is_absent ? NULL : port;
        ui->values[control] = port->initial;
    }
    ui->controls[UI_DRAWER] = &DRAWER;
    ui->controls[UI_PAGE] = view->pages;
    for (uint32_t i = 0; i < view->option_count; i++) {
        ui->controls[UI_FIRST_OPTION + i] = &view->options[i];
        ui->values[UI_FIRST_OPTION + i] = view->options[i].initial;
    }
}

/// Lays out each page, and the first one last.
static void find_placed_controls(ui_window *ui)
{
    for (unsigned page = ui->view->pages ? port_choice_count(ui->view->pages) : 1; page-- > 0;) {
        ui->values[UI_PAGE] = (float)page;
        ui_window_resize(ui, ui->view->width, ui->view->height);
        for (uint32_t i = 0; i < ui->widget_count; i++) {
            if (ui->widgets[i].control != UI_NO_CONTROL) {
                ui->is_placed[ui->widgets[i].control] = true;
            }
        }
    }
}

ui_window *ui_window_new(const char *label, ui_host host)
{
    const ui_bundle_entry *entry = ui_find_plugin(label);
    if (!entry) {
        return NULL;
    }
    const ui_view *view = entry->view;
    ui_window *ui = calloc(1, sizeof *ui);
    void *state = calloc(1, view->state_bytes);
    display_frame *frame = calloc(1, sizeof *frame + view->display_bytes);
    if (!ui || !state || !frame) {
        free(ui);
        free(state);
        free(frame);
        return NULL;
    }
    const uint32_t channels = strstr(label, "_stereo") ? 2 : 1;
    ui->plugin = (plugin_class){
        .label = entry->label,
        .channels = channels,
        .extra_audio = view->extra_audio[channels - 1],
        .extra_audio_count = view->extra_audio_per_channel * channels,
        .controls = view->controls,
        .control_count = view->control_count,
    };
    ui->view = view;
    ui->host = host;
    ui->state = state;
    ui->frame = frame;
    ui->damage = cairo_region_create();
    presets_read(&ui->presets, &ui->plugin);
    list_controls(ui);
    find_placed_controls(ui);
    return ui;
}

void ui_window_free(ui_window *ui)
{
    if (ui) {
        remove_widgets(ui);
        ui_memory_keep(ui);
        if (ui->request.is_open) {
            ui->host.watch(ui->host.handle, &(display_request){0});
        }
        cairo_region_destroy(ui->damage);
        free(ui->frame);
        free(ui->state);
        free(ui);
    }
}

void ui_window_resize(ui_window *ui, int width_pixels, int height_pixels)
{
    const double width = width_pixels, height = height_pixels;
    ui->zoom = MAX(MIN(width / ui->view->width, height / ui->view->height), MIN_ZOOM);
    ui->bounds = (ui_rect){0, 0, MAX(width / ui->zoom, ui->view->width),
                           MAX(height / ui->zoom, ui->view->height)};
    cairo_region_subtract(ui->damage, ui->damage);
    lay_out(ui);
}

static void take_value(ui_window *ui, uint32_t control, float value)
{
    if (value == ui->values[control]) {
        return;
    }
    ui->values[control] = value;
    ui->has_news = true;
    ui->needs_layout |= control == UI_DRAWER || control == UI_PAGE;
    ui_damage_control(ui, control);
    if (ui->controls[control]->kind == PORT_CONTROL_IN) {
        update_dimming(ui);
    }
    if (ui->view->control_changed) {
        ui->view->control_changed(ui, control);
    }
}

void ui_window_hear_control(ui_window *ui, uint32_t control, float value)
{
    if (control < PLUGIN_MAX_CONTROLS && ui->controls[control]) {
        take_value(ui, control, port_clean(ui->controls[control], value));
    }
}

static void follow_peaks(ui_meter *meter, const display_frame *frame)
{
    const float fall = exp10f(-METER_FALL_DB_PER_SECOND / 20 * fmaxf(frame->seconds, 0));
    for (uint32_t c = 0; c < PLUGIN_MAX_CHANNELS; c++) {
        const float peak = fminf(fmaxf(frame->output_peak[c], 0), METER_CEILING);
        meter->levels[c] = fmaxf(peak, fall * meter->levels[c]);
        meter->highest = fmaxf(peak, meter->highest);
    }
}

static void follow_state(ui_window *ui, const state_note *note)
{
    if (note->serial == ui->frame->state.serial) {
        return;
    }
    if (ui->awaits_revision && ui->revision) {
        ui_side_record(&ui->sides[ui->side], &(ui_change){.before.revision = ui->revision,
                                                          .after.revision = note->revision});
    }
    ui->awaits_revision &= !ui->revision;
    ui->revision = note->revision;
}

void ui_window_hear_frame(ui_window *ui, const display_frame *frame, size_t bytes)
{
    if (bytes != sizeof *frame + ui->view->display_bytes) {
        return;
    }
    if (!ui->display) {
        ui_memory_restore(ui, frame->instance);
    }
    if (ui->view->frame_arriving) {
        ui->view->frame_arriving(ui, frame);
    }
    follow_state(ui, &frame->state);
    ui->frame->seconds = frame->seconds;
    ui->has_news |= memcmp((const void *)ui->frame, (const void *)frame, bytes) != 0 ||
                    fmaxf(ui->meter.levels[0], ui->meter.levels[1]) > METER_FLOOR;
    memcpy(ui->frame, frame, bytes);
    ui->frame->note[sizeof frame->note - 1] = '\0';
    ui->frame->state.text[sizeof frame->state.text - 1] = '\0';
    ui->frame->state.name[sizeof frame->state.name - 1] = '\0';
    ui->frame->state.failed = !all_zero(&frame->state.failed, sizeof(bool));
    ui->display = ui->frame->display;
    follow_peaks(&ui->meter, frame);
}

void ui_window_refresh(ui_window *ui)
{
    ui->has_news = false;
    if (ui->needs_layout) {
        lay_out(ui);
    }
    if (ui->view->refresh) {
        ui->view->refresh(ui);
    }
    for (ui_widget *widget = ui->widgets; widget < ui->widgets + ui->widget_count; widget++) {
        const uint64_t now = widget->type->fingerprint ? widget->type->fingerprint(ui, widget) : 0;
        if (now != widget->fingerprint) {
            widget->fingerprint = now;
            ui_damage(ui, widget->rect);
        }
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
    static const ui_widget_type background = {draw_background};
    cairo_t *cr = cairo_create(surface);
    paint_widget(ui, cr, &(ui_widget){&background, ui->bounds}, 0);
    for (uint32_t i = 0; i < ui->widget_count; i++) {
        const ui_widget *widget = &ui->widgets[i];
        if (widget->type->draw &&
            (!widget->type->draws_only_when_hovered || widget == ui->gesture.hovered)) {
            paint_widget(ui, cr, widget, i + 1);
        }
    }
    if (ui->popup.kind != UI_NO_POPUP) {
        paint_widget(ui, cr, &ui->popup.widget, ui->widget_count);
    }
    cairo_destroy(cr);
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
    ui_gesture *gesture = &ui->gesture;
    if (control >= PLUGIN_MAX_CONTROLS) {
        take_value(ui, control, value);
        return;
    }
    if (port_in_presets(ui->controls[control])) {
        float *before = &gesture->change.before.values[control];
        *before = gesture->touched[control] ? *before : ui->values[control];
        gesture->change.after.values[control] = value;
    }
    if (!gesture->touched[control]) {
        gesture->touched[control] = true;
        ui->host.touch(ui->host.handle, control, true);
    }
    if (value != ui->values[control]) {
        take_value(ui, control, value);
        ui->host.write(ui->host.handle, control, value);
    }
}

void ui_set_revision(ui_window *ui, uint32_t revision)
{
    if (revision && ui->revision && revision != ui->revision) {
        ui->gesture.change.before.revision = ui->revision;
        ui->gesture.change.after.revision = ui->revision = revision;
        ui->awaits_revision = false;
        ui->host.recall_state(ui->host.handle, revision);
    }
}

void ui_side_record(ui_side *side, const ui_change *change)
{
    bool differs = change->before.revision != change->after.revision;
    for (uint32_t control = 0; control < PLUGIN_MAX_CONTROLS; control++) {
        differs |= change->before.values[control] != change->after.values[control];
    }
    if (!differs) {
        return;
    }
    if (side->done_count == UI_UNDO_STEPS) {
        memmove(side->changes, side->changes + 1, --side->done_count * sizeof *change);
    }
    side->changes[side->done_count++] = *change;
    side->change_count = side->done_count;
}

void ui_end_gesture(ui_window *ui)
{
    ui_gesture *gesture = &ui->gesture;
    if (gesture->pushed) {
        ui_set(ui, gesture->pushed->control, 0);
    }
    for (uint32_t control = 0; control < PLUGIN_MAX_CONTROLS; control++) {
        if (gesture->touched[control]) {
            gesture->touched[control] = false;
            ui->host.touch(ui->host.handle, control, false);
        }
    }
    ui_side_record(&ui->sides[ui->side], &gesture->change);
    gesture->change = (ui_change){0};
    gesture->pushed = NULL;
    ui->has_news = true;
    gesture->ends_ms = 0;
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

/// FNV-1a.
uint64_t ui_hash(uint64_t hash, const void *memory, size_t bytes)
{
    hash = hash ? hash : 0xcbf29ce484222325;
    for (size_t i = 0; i < bytes; i++) {
        hash = (hash ^ ((const uint8_t *)memory)[i]) * 0x100000001b3;
    }
    return hash;
}

uint64_t ui_hash_text(uint64_t hash, const char *text)
{
    return ui_hash(hash, text, strlen(text) + 1);
}
