#include "common/ui/frame.h"

#include "common/ui/widgets.h"

enum {
    HEADER_HEIGHT = 40,
    FOOTER_HEIGHT = 38,
    TABS_WIDTH = 220,
    LATENCY_WIDTH = 190
};

static void draw_title(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    ui_rect room = widget->rect;
    ui_cut_left(&room, ui_text(cr, room, (ui_font){17, ui->view->accent, UI_LEFT, true}, "warpfx"));
    ui_cut_left(&room, 10);
    ui_cut_left(&room, ui_text(cr, room, (ui_font){17, UI_TEXT, UI_LEFT}, "%s", ui->view->title));
    ui_cut_left(&room, 10);
    ui_cut_top(&room, 3);
    ui_text(cr, room, (ui_font){UI_NORMAL_TEXT, UI_DIM_TEXT, UI_LEFT}, "%s",
            ui->channels == 1 ? "mono" : "stereo");
}

ui_status ui_describe_backend(const ui_window *ui)
{
    const int wanted = (int)ui->values[PLUGIN_BACKEND];
    const int active = (int)ui->values[PLUGIN_ACTIVE_BACKEND];
    const double percent = 100 * (double)ui->values[PLUGIN_GPU_SHARE];
    const bool is_idle = active == BACKEND_CPU && percent <= 0;
    ui_status status = {.is_warning = is_idle && wanted > BACKEND_CPU};
    if (status.is_warning) {
        snprintf(status.text, sizeof status.text, "Running on the CPU, not on %s%s%s",
                 backend_names[wanted], ui->note[0] ? ": " : "", ui->note);
    } else {
        snprintf(status.text, sizeof status.text, "%s · GPU share %.0f%%%s%s",
                 backend_names[active], percent, ui->note[0] ? " · " : "", ui->note);
    }
    return status;
}

static void draw_status(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    const ui_font font = {UI_SMALL_TEXT, UI_DIM_TEXT, UI_RIGHT};
    const double frames = (double)ui->values[PLUGIN_LATENCY];
    ui_rect room = widget->rect;
    const ui_rect latency = ui_cut_right(&room, LATENCY_WIDTH);
    const double used = ui->rate > 0 && frames > 0
                            ? ui_text(cr, latency, font, "Latency %.1f ms, %.0f frames",
                                      1000 * frames / (double)ui->rate, frames)
                            : ui_text(cr, latency, font, "Latency %.0f frames", frames);
    room.width += LATENCY_WIDTH - used - 2 * UI_GAP;

    const ui_status status = ui_describe_backend(ui);
    const ui_font words = {UI_SMALL_TEXT, status.is_warning ? UI_AMBER : UI_TEXT, UI_LEFT};
    if (status.is_warning) {
        ui_draw_warning(cr, ui_centre(ui_cut_left(&room, 14)), UI_AMBER);
        ui_cut_left(&room, 6);
    }
    const double lines = ui_text_width(cr, words, status.text) / room.width;
    if (lines <= 1) {
        ui_text(cr, room, words, "%s", status.text);
    } else if (lines <= 1.7) { // Two lines, with room for where the words break
        ui_paragraph(cr, ui_inset(room, 0, 4), words, status.text);
    } else {
        ui_paragraph(cr, room, (ui_font){FOOTER_HEIGHT / 4.2, words.colour, UI_LEFT}, status.text);
    }
}

ui_rect ui_add_frame(ui_window *ui)
{
    static const ui_widget_type title = {draw_title}, status = {draw_status};
    ui_rect area = ui_inset(ui->bounds, UI_GAP, 0);
    ui_rect header = ui_inset(ui_cut_top(&area, HEADER_HEIGHT), 4, UI_GAP);
    ui_add(ui, &ui_toggle, ui_cut_right(&header, 110), PLUGIN_ENABLED);
    ui_add(ui, &title, header, UI_NO_CONTROL);

    ui_rect footer = ui_cut_bottom(&area, FOOTER_HEIGHT);
    ui_add(ui, &ui_tabs, ui_inset(ui_cut_left(&footer, TABS_WIDTH), 0, UI_GAP), PLUGIN_BACKEND);
    ui_cut_left(&footer, UI_GAP);
    ui->status_rect = ui_add(ui, &status, ui_inset(footer, 4, 0), UI_NO_CONTROL)->rect;
    return area;
}
