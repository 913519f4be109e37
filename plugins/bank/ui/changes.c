// Between two frames only the ends of the bars and the response move, so only the part of each
// third's column that they sweep is damaged. All else is in layers, drawn when a control moves.
#include "common/util.h"
#include "plugins/bank/ui/graph.h"

enum {
    TILE_HEIGHT = 24, // Many small boxes cost cairo more than the pixels that they save
    REACH = BANK_GRAPH_CAP_HEIGHT + 1
};

/// The heights between which each third's column has changed. They are empty at first.
typedef struct {
    double top[BANK_THIRDS], bottom[BANK_THIRDS];
} sweep;

static void sweep_add(sweep *swept, ui_rect plot, double left, double right, double y0, double y1)
{
    const double per_unit = BANK_THIRDS / plot.width;
    const int first = (int)((left - plot.x) * per_unit), last = (int)((right - plot.x) * per_unit);
    for (int third = MAX(first, 0); third <= MIN(last, BANK_THIRDS - 1); third++) {
        const bool is_empty = swept->bottom[third] == 0;
        swept->top[third] = MIN(MIN(y0, y1), is_empty ? y0 : swept->top[third]);
        swept->bottom[third] = MAX(MAX(y0, y1), swept->bottom[third]);
    }
}

static void sweep_damage(const sweep *swept, ui_window *ui, ui_rect plot)
{
    for (uint32_t third = 0; third < BANK_THIRDS; third++) {
        ui_rect strip = bank_graph_column(plot, third);
        strip.y = TILE_HEIGHT * floor((swept->top[third] - REACH) / TILE_HEIGHT);
        strip.height = TILE_HEIGHT * ceil((swept->bottom[third] + REACH) / TILE_HEIGHT) - strip.y;
        if (swept->bottom[third] > 0) {
            ui_damage(ui, strip);
        }
    }
}

static void damage_levels(ui_window *ui, ui_rect plot, const bank_display_data *old,
                          const bank_display_data *new)
{
    sweep swept = {0};
    for (uint32_t third = 0; third < BANK_THIRDS; third++) {
        const ui_rect from = bank_graph_level_bar(plot, old, third),
                      to = bank_graph_level_bar(plot, new, third);
        if (from.y != to.y) {
            sweep_add(&swept, plot, to.x, ui_right(to), from.y, to.y);
        }
    }
    sweep_damage(&swept, ui, plot);
}

static void damage_reductions(ui_window *ui, ui_rect plot, const bank_display_data *old,
                              const bank_display_data *new)
{
    sweep swept = {0};
    for (uint32_t band = 0; band < bank_graph_gain_count(new); band++) {
        const ui_rect from = bank_graph_reduction_bar(plot, old, band),
                      to = bank_graph_reduction_bar(plot, new, band);
        if (from.height != to.height) {
            sweep_add(&swept, plot, to.x, ui_right(to), ui_bottom(from), ui_bottom(to));
        }
    }
    sweep_damage(&swept, ui, plot);
}

static void damage_response(ui_window *ui, ui_rect plot, const bank_display_data *old,
                            const bank_display_data *new)
{
    const ui_trace from = bank_graph_response(plot, old, 0), to = bank_graph_response(plot, new, 0);
    sweep swept = {0};
    for (uint32_t i = 1; i < to.count; i++) {
        if (from.at[i - 1].y != to.at[i - 1].y || from.at[i].y != to.at[i].y) {
            const double left = to.at[i - 1].x - BANK_GRAPH_RESPONSE_WIDTH,
                         right = to.at[i].x + BANK_GRAPH_RESPONSE_WIDTH;
            sweep_add(&swept, plot, left, right, from.at[i - 1].y, from.at[i].y);
            sweep_add(&swept, plot, left, right, to.at[i - 1].y, to.at[i].y);
        }
    }
    sweep_damage(&swept, ui, plot);
}

void bank_graph_frame_arriving(ui_window *ui, const display_frame *frame)
{
    const ui_rect plot = ((const bank_graph *)ui->state)->plot;
    const bank_display_data *old = ui->display, *new = (const void *)frame->display;
    if (!old || old->resolved_hz != new->resolved_hz || old->nyquist_hz != new->nyquist_hz ||
        old->gain_count != new->gain_count || old->per_octave != new->per_octave) {
        bank_graph_redraw(ui);
        return;
    }
    damage_levels(ui, plot, old, new);
    damage_reductions(ui, plot, old, new);
    if (bank_has_sliders(ui)) {
        damage_response(ui, plot, old, new);
    }
}
