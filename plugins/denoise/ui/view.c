// Denoise: the input's spectrum and the noise under it, over one row of controls.
#include "common/ui/frame.h"
#include "common/ui/widgets.h"
#include "common/util.h"
#include "plugins/denoise/display.h"
#include "plugins/denoise/ports.h"

static const double SHOWN_DB = 120;

static void draw_bands(cairo_t *cr, ui_rect area, const float *levels_db, size_t count,
                       ui_colour colour)
{
    ui_rect bars[BARK_BANDS];
    for (size_t band = 0; band < count; band++) {
        const double height = area.height * CLAMP(1 + (double)levels_db[band] / SHOWN_DB, 0, 1);
        const double width = area.width / BARK_BANDS;
        bars[band] =
            (ui_rect){area.x + (double)band * width, ui_bottom(area) - height, width, height};
    }
    ui_fill_boxes(cr, bars, (uint32_t)count, colour);
}

static void draw_inline(cairo_t *cr, ui_rect area, const float *values, const void *display)
{
    (void)values;
    const denoise_display_data *shown = display;
    const size_t count = (size_t)fminf(fmaxf(shown->band_count, 0), BARK_BANDS);
    draw_bands(cr, area, shown->levels_db, count, UI_AMBER);
    draw_bands(cr, area, shown->noise_db, count, ui_blend(UI_WELL, UI_AMBER, 0.4));
}

static void lay_out(ui_window *ui)
{
    static const ui_panel panels[] = {
        {"Noise", {{DENOISE_MODE}, {DENOISE_LEARN}}},
        {"Output", {{DENOISE_REDUCTION}, {DENOISE_LISTEN}, {DENOISE_PRECISION}}},
    };
    ui_rect area = ui_add_frame(ui);
    ui_add_panels(ui, ui_cut_bottom(&area, UI_PANEL_HEIGHT), panels, COUNT_OF(panels));
}

const ui_view denoise_view = {
    .title = "Denoise",
    .accent = UI_AMBER,
    .width = 800,
    .height = 400,
    .controls = denoise_controls,
    .control_count = DENOISE_CONTROL_COUNT,
    .display_bytes = sizeof(denoise_display_data),
    .state_bytes = 1,
    .layout = lay_out,
    .draw_inline = draw_inline,
};
