#include "plugins/bank/ui/dynamics.h"

#include "common/ui/widgets.h"
#include "plugins/bank/cascade/dynamic_eq.h"

enum {
    LINE_REACH = 5,
    HANDLE_REACH = 8,
    HANDLE_SIZE = 5,
    DEAD_ZONE = 2
};

static const double HANDLE_OCTAVES = 3.5; // From 1 kHz, which puts both between two sliders

/// What the threshold is relative to. It runs straight between the centres of the thirds.
static double reference_db(const ui_window *ui, double octaves)
{
    const float *thirds_db = ((const bank_display_data *)ui->frame->display)->reference_db;
    const double place = CLAMP(3 * (octaves - BANK_PLOT_LOWEST_OCTAVE) - 0.5, 0, BANK_THIRDS - 1);
    const uint32_t below = MIN((uint32_t)place, BANK_THIRDS - 2);
    return (double)lerp(thirds_db[below], thirds_db[below + 1], (float)(place - below));
}

static double threshold_y(const ui_window *ui, double x)
{
    const double octaves = bank_plot_octaves_at(bank_graph_plot(ui), x);
    const double threshold_db =
        (double)ui->values[BANK_THRESHOLD] + octaves * (double)ui->values[BANK_TILT];
    return bank_plot_level_y(bank_graph_plot(ui), reference_db(ui, octaves) + threshold_db);
}

static bool is_line_hovered(const ui_window *ui)
{
    const ui_widget *hovered = ui->gesture.hovered;
    return hovered && hovered->type->is_on_graph && hovered->control == BANK_THRESHOLD;
}

void bank_describe_dynamics(const ui_window *ui, bank_scene *scene, bank_backdrop *backdrop)
{
    if (!bank_uses_threshold(ui->values)) {
        return;
    }
    const bank_display_data *display = ui->display;
    if (display) {
        bank_scene_set_gains(scene, display->gains_db, display->gain_count, display->per_octave);
    }
    if (display && display->gain_count > 0 && ui->values[BANK_PRECISION] == BANK_ZERO &&
        ui->values[BANK_RESOLUTION] > display->per_octave &&
        display->per_octave == DYNAMIC_EQ_FINEST) {
        backdrop->remark = "At Zero, any finer resolution acts as 1/6 octave";
    }
    ui_trace *line = &scene->threshold;
    line->count = BANK_THIRDS;
    line->line_width = is_line_hovered(ui) ? 2.5 : 1.2;
    for (uint32_t third = 0; third < BANK_THIRDS; third++) {
        const double x = ui_centre(bank_plot_column(scene->plot, third)).x;
        line->at[third] = (ui_point){x, threshold_y(ui, x)};
    }
    bank_backdrop_add_legend(backdrop, "Reduction", BANK_SWATCH_HANGING_BAR, UI_RED);
    bank_backdrop_add_legend(backdrop, "Threshold", BANK_SWATCH_LINE, UI_RED);
}

/// Moves the control so that the line follows the pointer, where one of its units is `leverage` dB.
static void drag_with_leverage(ui_window *ui, const ui_widget *widget, ui_pointer pointer,
                               double leverage)
{
    const port_info *port = ui_info(ui, widget);
    const double rise_db =
        ui_drag_rise(ui, pointer) / bank_plot_span(bank_graph_plot(ui)) * BANK_PLOT_LEVEL_DB;
    ui_drag_by(ui, widget, rise_db / leverage / (double)(port->maximum - port->minimum),
               pointer.fine);
}

static bool is_on_line(const ui_window *ui, const ui_widget *widget, ui_point point)
{
    (void)widget;
    return bank_uses_threshold(ui->values) &&
           fabs(point.y - threshold_y(ui, point.x)) <= LINE_REACH;
}

static void drag_line(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    drag_with_leverage(ui, widget, pointer, 1);
}

static ui_point handle_at(const ui_window *ui, const ui_widget *widget)
{
    const double x = ui_centre(widget->rect).x;
    return (ui_point){x, threshold_y(ui, x)};
}

static bool is_on_handle(const ui_window *ui, const ui_widget *widget, ui_point point)
{
    return bank_uses_threshold(ui->values) &&
           fabs(point.y - handle_at(ui, widget).y) <= HANDLE_REACH;
}

static void drag_handle(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    const double x = ui_centre(widget->rect).x;
    drag_with_leverage(ui, widget, pointer, bank_plot_octaves_at(bank_graph_plot(ui), x));
}

static void draw_handle(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    if (bank_uses_threshold(ui->values)) {
        const ui_point centre = handle_at(ui, widget);
        const double size = ui_is_hovered(ui, widget) ? HANDLE_SIZE + 2 : HANDLE_SIZE;
        cairo_move_to(cr, centre.x - size, centre.y);
        cairo_line_to(cr, centre.x, centre.y - size);
        cairo_line_to(cr, centre.x + size, centre.y);
        cairo_line_to(cr, centre.x, centre.y + size);
        ui_use(cr, UI_RED, 1);
        cairo_fill(cr);
    }
}

static uint64_t handle_fingerprint(const ui_window *ui, const ui_widget *widget)
{
    const double y = handle_at(ui, widget).y;
    return bank_uses_threshold(ui->values) ? ui_hash(0, &y, sizeof y) : 0;
}

void bank_threshold_add(ui_window *ui)
{
    static const ui_widget_type line = {NULL,
                                        ui_begin_drag,
                                        drag_line,
                                        "Drag the line up or down, or a diamond to tilt it.",
                                        is_on_line,
                                        .dead_zone = DEAD_ZONE,
                                        .ignores_wheel = true,
                                        .is_on_graph = true};
    static const ui_widget_type handle = {
        draw_handle,        ui_begin_drag,
        drag_handle,        "Drag to tilt the line. Double-click to level it.",
        is_on_handle,       handle_fingerprint,
        DEAD_ZONE,          .resets = true,
        .is_on_graph = true};
    const ui_rect plot = bank_graph_plot(ui);
    ui_add(ui, &line, plot, BANK_THRESHOLD);
    for (int side = -1; side <= 1; side += 2) {
        const ui_point centre = {bank_plot_x(plot, side * HANDLE_OCTAVES), ui_centre(plot).y};
        ui_add(ui, &handle, ui_around(centre, 2 * HANDLE_REACH, plot.height), BANK_TILT);
    }
}
