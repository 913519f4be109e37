#include "common/ui/frame.h"

#include "common/ui/widgets.h"
#include "common/util.h"

enum {
    LINE_HEIGHT = 26,
    BUTTON_WIDTH = 76,
    LATENCY_WIDTH = 190,
    DETAILS_WIDTH = 300
};

static void describe_latency(const ui_window *ui, char *text, size_t bytes)
{
    const double frames = (double)ui->values[PLUGIN_LATENCY], rate = (double)ui->frame->rate;
    if (frames <= 0) {
        snprintf(text, bytes, "No latency");
    } else if (rate >= PLUGIN_MIN_RATE) {
        snprintf(text, bytes, "Latency %.1f ms, %.0f frames", 1000 * frames / rate, frames);
    } else {
        snprintf(text, bytes, "Latency %.0f frames", frames);
    }
}

ui_status ui_describe_engine(const ui_window *ui)
{
    if (!ui->display && ui->values[PLUGIN_LATENCY] <= 0) {
        return (ui_status){.details = "The plugin has not run yet"};
    }
    const int wanted = (int)ui->values[PLUGIN_BACKEND];
    const int active = (int)ui->values[PLUGIN_ACTIVE_BACKEND];
    const double percent = 100 * (double)ui->values[PLUGIN_GPU_SHARE];
    const char *note = ui->frame->note;
    ui_status status = {.is_warning =
                            active == BACKEND_CPU && percent <= 0 && wanted > BACKEND_CPU};
    describe_latency(ui, status.latency, sizeof status.latency);
    snprintf(status.details, sizeof status.details, "%s · GPU share %.0f%%%s%s",
             backend_names[active], percent, note[0] ? " · " : "", note);
    if (status.is_warning) {
        snprintf(status.line, sizeof status.line, "Running on the CPU, not on %s%s%s",
                 backend_names[wanted], note[0] ? ": " : "", note);
    } else if (active != BACKEND_CPU) {
        snprintf(status.line, sizeof status.line, "%s", backend_names[active]);
    }
    return status;
}

static void draw_line(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    const ui_status status = ui_describe_engine(ui);
    const ui_colour ink = ui_is_hovered(ui, widget) ? UI_TEXT : UI_DIM_TEXT;
    ui_rect room = ui_inset(widget->rect, 4, 0), button = ui_cut_left(&room, BUTTON_WIDTH);
    ui_draw_chevron(cr, ui_centre(ui_cut_left(&button, 10)), ui->values[UI_DRAWER] <= 0, ink);
    ui_text(cr, ui_inset(button, 6, 0), (ui_font){UI_SMALL_TEXT, ink, UI_LEFT}, "%s",
            widget->label);
    ui_text(cr, ui_cut_right(&room, LATENCY_WIDTH), (ui_font){UI_SMALL_TEXT, UI_DIM_TEXT, UI_RIGHT},
            "%s", status.latency);
    if (status.is_warning) {
        ui_draw_warning(cr, ui_centre(ui_cut_left(&room, 14)), UI_AMBER);
        ui_cut_left(&room, 6);
    }
    ui_text(cr, room, (ui_font){UI_SMALL_TEXT, status.is_warning ? UI_AMBER : UI_DIM_TEXT, UI_LEFT},
            "%s", status.line);
}

static uint64_t line_fingerprint(const ui_window *ui, const ui_widget *widget)
{
    (void)widget;
    const ui_status status = ui_describe_engine(ui);
    return ui_hash_text(ui_hash_text(0, status.line), status.latency);
}

static void draw_details(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    const ui_rect room = ui_draw_panel(widget, cr);
    ui_paragraph(cr, ui_inset(room, 10, 2), (ui_font){UI_SMALL_TEXT, UI_DIM_TEXT, UI_LEFT},
                 ui_describe_engine(ui).details);
}

static uint64_t details_fingerprint(const ui_window *ui, const ui_widget *widget)
{
    (void)widget;
    return ui_hash_text(0, ui_describe_engine(ui).details);
}

static void add_drawer(ui_window *ui, ui_rect row)
{
    static const ui_widget_type details = {draw_details, .fingerprint = details_fingerprint};
    ui_panel panel = {"Engine"};
    uint32_t count = 0;
    for (uint32_t control = 0; control < PLUGIN_MAX_CONTROLS && count + 1 < UI_MAX_CELLS;
         control++) {
        const port_info *port = ui->controls[control];
        if (port && port->kind == PORT_CONTROL_IN && !ui->is_placed[control]) {
            panel.cells[count++].control = control;
        }
    }
    const double width = MIN(count * 130.0, row.width - DETAILS_WIDTH);
    ui_add_panels(ui, ui_cut_left(&row, width), &panel, 1);
    ui_cut_left(&row, UI_GAP);
    ui_add(ui, &details, row, UI_NO_CONTROL)->label = "Where the work runs";
}

void ui_add_footer(ui_window *ui, ui_rect *area)
{
    static const ui_widget_type line = {draw_line, ui_press_to_flip,
                                        .fingerprint = line_fingerprint, .ignores_wheel = true};
    ui_add(ui, &line, ui_cut_bottom(area, LINE_HEIGHT), UI_DRAWER);
    if (ui->values[UI_DRAWER] > 0) {
        add_drawer(ui, ui_cut_panel_row(area));
    }
}
