#include "plugins/bank/ui/equaliser.h"

#include "common/ui/widgets.h"

static const double HANDLE_RADIUS = 4.5;

enum {
    HANDLE_REACH = 11,    // A press this near to a handle takes it
    HANDLE_DEAD_ZONE = 2, // A click moves the pointer a little
    STROKE_DEAD_ZONE = 8,
    FINE_SCALE_DB = 6 // From here down, sliders move in fine steps
};

static double top_db(const ui_window *ui)
{
    return (double)ui->values[BANK_OPTION_SCALE];
}

static double slider_db(const ui_window *ui, uint32_t third)
{
    return (double)ui->values[BANK_FIRST_SLIDER + third];
}

/// One beyond the scale waits at its end.
static ui_point handle_at(const ui_window *ui, uint32_t third)
{
    const ui_rect plot = bank_graph_plot(ui);
    const double gain_db = CLAMP(slider_db(ui, third), -top_db(ui), top_db(ui));
    return (ui_point){ui_centre(bank_plot_column(plot, third)).x,
                      bank_plot_gain_y(plot, gain_db, top_db(ui))};
}

void bank_handles_draw(const ui_window *ui, cairo_t *cr)
{
    for (uint32_t third = 0; third < BANK_THIRDS; third++) {
        ui_fill_disc(cr, handle_at(ui, third), HANDLE_RADIUS + 1.5, UI_WELL);
        ui_fill_disc(cr, handle_at(ui, third), HANDLE_RADIUS, UI_TEXT);
        if (fabs(slider_db(ui, third)) > top_db(ui)) {
            ui_fill_disc(cr, handle_at(ui, third), HANDLE_RADIUS - 1.5, UI_WELL);
        }
    }
}

/// The part of a slider's whole travel that a rise on the screen stands for.
static double travel_of(const ui_window *ui, double rise)
{
    return rise / bank_plot_span(bank_graph_plot(ui)) * top_db(ui) / BANK_PLOT_GAIN_DB;
}

static bool takes_fine_steps(const ui_window *ui, ui_pointer pointer)
{
    return pointer.fine || top_db(ui) <= FINE_SCALE_DB;
}

/// Sets each slider that the line crosses. The one where it starts may be set already.
static void drag_stroke(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    (void)widget;
    const ui_rect plot = bank_graph_plot(ui);
    const ui_point from = ui->gesture.at, to = pointer.at;
    const uint32_t first = bank_plot_third_at(plot, from.x), last = bank_plot_third_at(plot, to.x);
    const double reach = bank_plot_span(plot) / 2;
    for (uint32_t third = MIN(first, last); third <= MAX(first, last); third++) {
        const uint32_t control = BANK_FIRST_SLIDER + third;
        if (third == first && first != last && ui->gesture.touched[control]) {
            continue;
        }
        const double along =
            third == last ? 1 : (handle_at(ui, third).x - from.x) / (to.x - from.x);
        const double rise = ui_centre(plot).y - (from.y + fmax(along, 0) * (to.y - from.y));
        const double position = 0.5 + travel_of(ui, CLAMP(rise, -reach, reach));
        ui_set(ui, control,
               ui_value_at(ui->controls[control], position, takes_fine_steps(ui, pointer)));
    }
}

static void draw_column(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    (void)ui;
    ui_path_box(cr, widget->rect);
    ui_use(cr, UI_TEXT, 0.05);
    cairo_fill(cr);
}

void bank_columns_add(ui_window *ui, ui_rect row)
{
    static const ui_widget_type type = {
        draw_column,
        .drag = drag_stroke,
        .dead_zone = STROKE_DEAD_ZONE,
        .is_on_graph = true,
        .draws_only_when_hovered = true,
        .help = "Drag from empty space to draw the curve, or drag a dot to move only that one. "
                "Hold S or the middle button to hear a band alone."};
    for (uint32_t third = 0; third < BANK_THIRDS; third++) {
        const ui_rect column = bank_plot_column(bank_graph_plot(ui), third);
        ui_add(ui, &type, column, BANK_FIRST_SLIDER + third);
        ui_add(ui, &ui_field, (ui_rect){column.x, row.y, column.width, row.height},
               BANK_FIRST_SLIDER + third);
    }
}

static bool is_on_handle(const ui_window *ui, const ui_widget *widget, ui_point point)
{
    const ui_point handle = handle_at(ui, widget->control - BANK_FIRST_SLIDER);
    return hypot(point.x - handle.x, point.y - handle.y) <= HANDLE_REACH;
}

static void drag_handle(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    ui_drag_by(ui, widget, travel_of(ui, ui_drag_rise(ui, pointer)), takes_fine_steps(ui, pointer));
}

static void draw_handle(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    const ui_point handle = handle_at(ui, widget->control - BANK_FIRST_SLIDER);
    ui_fill_disc(cr, handle, HANDLE_RADIUS + 3, ui->view->accent);
    ui_fill_disc(cr, handle, HANDLE_RADIUS, UI_TEXT);
}

void bank_handles_add(ui_window *ui)
{
    static const ui_widget_type type = {
        draw_handle,
        ui_begin_drag,
        drag_handle,
        "Drag or scroll, with Shift for fine steps. Double-click for 0 dB.",
        is_on_handle,
        .dead_zone = HANDLE_DEAD_ZONE,
        .resets = true,
        .is_on_graph = true,
        .draws_only_when_hovered = true};
    for (uint32_t third = 0; third < BANK_THIRDS; third++) {
        ui_add(ui, &type, bank_plot_column(bank_graph_plot(ui), third), BANK_FIRST_SLIDER + third);
    }
}

static void press_flat(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    (void)widget, (void)pointer;
    for (uint32_t control = BANK_FIRST_SLIDER; control < BANK_FIRST_LEVEL; control++) {
        if (ui->values[control] != 0) {
            ui_set(ui, control, 0);
        }
    }
}

const ui_widget_type bank_flat_button = {ui_draw_plain_button, press_flat,
                                         .help = "Sets every slider to 0 dB."};
