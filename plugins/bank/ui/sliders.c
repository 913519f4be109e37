#include "plugins/bank/ui/sliders.h"

#include "common/ui/input.h"
#include "common/ui/widgets.h"
#include "common/util.h"

static const double HANDLE_RADIUS = 4.5;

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

/// Sets each slider that the line crosses. The one where the line starts is set already.
static void draw_stroke(ui_window *ui, ui_point from, ui_point to)
{
    const uint32_t first = third_at(ui, from.x), last = third_at(ui, to.x);
    for (uint32_t third = MIN(first, last); third <= MAX(first, last); third++) {
        if (third == first && first != last) {
            continue;
        }
        const double along =
            third == last ? 1 : (handle_at(ui, third).x - from.x) / (to.x - from.x);
        const double y = from.y + along * (to.y - from.y);
        const double position = 0.5 + (ui_centre(plot_of(ui)).y - y) / travel_height(ui);
        const uint32_t control = BANK_FIRST_SLIDER + third;
        ui_set(ui, control, ui_value_at(&bank_controls[control], position, false));
        ui->gesture.position = third == last ? position : ui->gesture.position;
    }
    ui_input_hover(ui, ui_centre(bank_graph_column(plot_of(ui), last)));
}

static void press_slider(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    if (pointer.fine) {
        ui_begin_drag(ui, widget);
    } else {
        draw_stroke(ui, pointer.at, pointer.at);
    }
}

static void drag_slider(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    (void)widget;
    if (pointer.fine) {
        const double travel = (ui->gesture.at.y - pointer.at.y) / travel_height(ui);
        ui_drag_by(ui, ui->gesture.hovered, travel, true);
    } else {
        draw_stroke(ui, ui->gesture.at, pointer.at);
    }
}

static void draw_slider(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    if (ui_is_hovered(ui, widget)) {
        ui_path_box(cr, widget->rect);
        ui_use(cr, UI_TEXT, 0.07);
        cairo_fill(cr);
        ui_fill_disc(cr, handle_at(ui, widget->control - BANK_FIRST_SLIDER), HANDLE_RADIUS + 1.5,
                     UI_TEXT);
    }
}

static void draw_flat(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    ui_draw_button(ui, widget, cr, widget->rect, widget->label, false);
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
    static const ui_widget_type slider = {draw_slider, press_slider, drag_slider,
                                          "Drag across the bands to draw the curve, or with Shift "
                                          "to trim one. Double-click for 0 dB.",
                                          .is_on_graph = true};
    static const ui_widget_type flat = {draw_flat, press_flat, .help = "Sets every slider to 0 dB"};
    const ui_rect plot = plot_of(ui);
    for (uint32_t third = 0; third < BANK_THIRDS; third++) {
        const ui_rect column = bank_graph_column(plot, third);
        ui_add(ui, &slider, column, BANK_FIRST_SLIDER + third);
        ui_add(ui, &ui_field, (ui_rect){column.x, row.y, column.width, row.height},
               BANK_FIRST_SLIDER + third);
    }
    const ui_rect button = {ui_right(plot) - 52, plot.y - BANK_GRAPH_LEGEND_HEIGHT + 5, 52, 20};
    ui_add(ui, &flat, button, UI_NO_CONTROL)->label = "Flat";
}
