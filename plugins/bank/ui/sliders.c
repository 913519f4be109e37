#include "plugins/bank/ui/sliders.h"

#include "common/ui/widgets.h"
#include "common/util.h"

static const double HANDLE_RADIUS = 4.5;

enum {
    HANDLE_REACH = 11,    // A press this near to a handle takes it
    HANDLE_DEAD_ZONE = 2, // A click moves the pointer a little
    STROKE_DEAD_ZONE = 8
};

static ui_rect plot_of(const ui_window *ui)
{
    return ((const bank_graph *)ui->state)->plot;
}

static ui_point handle_at(const ui_window *ui, uint32_t third)
{
    return (ui_point){
        ui_centre(bank_graph_column(plot_of(ui), third)).x,
        bank_graph_gain_y(plot_of(ui), (double)ui->values[BANK_FIRST_SLIDER + third]),
    };
}

void bank_sliders_draw(const ui_window *ui, cairo_t *cr)
{
    for (uint32_t third = 0; third < BANK_THIRDS; third++) {
        ui_fill_disc(cr, handle_at(ui, third), HANDLE_RADIUS + 1.5, UI_WELL);
        ui_fill_disc(cr, handle_at(ui, third), HANDLE_RADIUS, UI_TEXT);
    }
}

static double travel_height(const ui_window *ui)
{
    return bank_graph_gain_y(plot_of(ui), -BANK_GRAPH_GAIN_DB) -
           bank_graph_gain_y(plot_of(ui), BANK_GRAPH_GAIN_DB);
}

static uint32_t third_at(const ui_window *ui, double x)
{
    const double third = (x - plot_of(ui).x) / plot_of(ui).width * BANK_THIRDS;
    return (uint32_t)CLAMP(third, 0, BANK_THIRDS - 1);
}

/// Sets each slider that the line crosses. The one where it starts may be set already.
static void drag_stroke(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    (void)widget;
    const ui_point from = ui->gesture.at, to = pointer.at;
    const uint32_t first = third_at(ui, from.x), last = third_at(ui, to.x);
    for (uint32_t third = MIN(first, last); third <= MAX(first, last); third++) {
        const uint32_t control = BANK_FIRST_SLIDER + third;
        if (third == first && first != last && ui->gesture.touched[control]) {
            continue;
        }
        const double along =
            third == last ? 1 : (handle_at(ui, third).x - from.x) / (to.x - from.x);
        const double y = from.y + fmax(along, 0) * (to.y - from.y);
        const double position = 0.5 + (ui_centre(plot_of(ui)).y - y) / travel_height(ui);
        ui_set(ui, control, ui_value_at(&bank_controls[control], position, pointer.fine));
    }
}

static void draw_column(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    if (ui_is_hovered(ui, widget)) {
        ui_path_box(cr, widget->rect);
        ui_use(cr, UI_TEXT, 0.05);
        cairo_fill(cr);
    }
}

static bool is_on_handle(const ui_window *ui, const ui_widget *widget, ui_point point)
{
    const ui_point handle = handle_at(ui, widget->control - BANK_FIRST_SLIDER);
    return hypot(point.x - handle.x, point.y - handle.y) <= HANDLE_REACH;
}

static void drag_handle(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    ui_drag_by(ui, widget, (ui->gesture.at.y - pointer.at.y) / travel_height(ui), pointer.fine);
}

static void draw_handle(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    if (ui_is_hovered(ui, widget)) {
        const ui_point handle = handle_at(ui, widget->control - BANK_FIRST_SLIDER);
        ui_fill_disc(cr, handle, HANDLE_RADIUS + 3, ui->view->accent);
        ui_fill_disc(cr, handle, HANDLE_RADIUS, UI_TEXT);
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

void bank_sliders_add(ui_window *ui, ui_rect row)
{
    static const ui_widget_type stroke = {
        draw_column, .drag = drag_stroke, .dead_zone = STROKE_DEAD_ZONE, .is_on_graph = true,
        .help = "Drag from empty space to draw the curve, or drag a dot to move only that one."};
    static const ui_widget_type handle = {
        draw_handle,    ui_begin_drag,
        drag_handle,    "Drag or scroll, with Shift for fine steps. Double-click for 0 dB.",
        is_on_handle,   .dead_zone = HANDLE_DEAD_ZONE,
        .resets = true, .is_on_graph = true};
    static const ui_widget_type flat = {ui_draw_plain_button, press_flat,
                                        .help = "Sets every slider to 0 dB"};
    const ui_rect plot = plot_of(ui);
    for (uint32_t third = 0; third < BANK_THIRDS; third++) {
        const ui_rect column = bank_graph_column(plot, third);
        ui_add(ui, &stroke, column, BANK_FIRST_SLIDER + third);
        ui_add(ui, &handle, column, BANK_FIRST_SLIDER + third);
        ui_add(ui, &ui_field, (ui_rect){column.x, row.y, column.width, row.height},
               BANK_FIRST_SLIDER + third);
    }
    const ui_rect button = {ui_right(plot) - 52, plot.y - BANK_GRAPH_LEGEND_HEIGHT + 5, 52, 20};
    ui_add(ui, &flat, button, UI_NO_CONTROL)->label = "Flat";
}
