#include "plugins/bank/ui/graph.h"

enum {
    LABEL_ROW_HEIGHT = 20
};

static void draw(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    bank_graph *graph = ui->state;
    cairo_save(cr);
    cairo_set_fill_rule(cr, CAIRO_FILL_RULE_EVEN_ODD);
    ui_path_box(cr, widget->rect);
    ui_path_box(cr, graph->plot); // It gets its backdrop with the scene, in one pass
    cairo_clip(cr);
    ui_layer_paint(&graph->backdrop_layer, ui, cr, widget->rect, bank_backdrop_draw);
    cairo_restore(cr);
    ui_path_box(cr, graph->plot);
    cairo_clip(cr);
    const ui_image backdrop =
        ui_layer_image(&graph->backdrop_layer, ui, widget->rect, bank_backdrop_draw);
    bank_scene_draw(&graph->scene, cr, &backdrop);
    if (graph->content->draw_overlay) {
        ui_layer_paint(&graph->overlay_layer, ui, cr, graph->plot, graph->content->draw_overlay);
    }
}

void bank_graph_add(ui_window *ui, ui_rect rect, const bank_graph_content *content)
{
    static const ui_widget_type type = {draw, .is_opaque = true};
    bank_graph *graph = ui->state;
    ui_add(ui, &type, rect, UI_NO_CONTROL);
    graph->content = content;
    graph->rect = rect;
    graph->backdrop_layer.is_opaque = true;
    ui_cut_top(&rect, BANK_GRAPH_LEGEND_HEIGHT);
    ui_cut_bottom(&rect, LABEL_ROW_HEIGHT);
    graph->plot = ui_inset(rect, BANK_GRAPH_MARGIN, 0);
    bank_scene_init(&graph->scene, graph->plot);
}

void bank_graph_release(ui_window *ui)
{
    bank_graph *graph = ui->state;
    ui_layer_clear(&graph->backdrop_layer);
    ui_layer_clear(&graph->overlay_layer);
}

static uint64_t hash_backdrop(const bank_backdrop *backdrop)
{
    const double scales[] = {backdrop->top_gain_db, backdrop->resolved_hz, backdrop->nyquist_hz};
    uint64_t hash =
        ui_hash_text(ui_hash(0, scales, sizeof scales), backdrop->remark ? backdrop->remark : "");
    for (size_t i = 0; i < backdrop->legend_count; i++) {
        hash = ui_hash_text(hash + backdrop->legend[i].swatch, backdrop->legend[i].name);
    }
    return hash;
}

void bank_graph_refresh(ui_window *ui)
{
    bank_graph *graph = ui->state;
    bank_scene scene;
    bank_backdrop backdrop = {.level_range_db = BANK_PLOT_LEVEL_DB};
    bank_scene_init(&scene, graph->plot);
    graph->content->describe(ui, &scene, &backdrop);
    bank_scene_damage(ui, &graph->scene, &scene);
    graph->scene = scene;
    if (hash_backdrop(&backdrop) != hash_backdrop(&graph->backdrop)) {
        graph->backdrop = backdrop;
        ui_layer_clear(&graph->backdrop_layer);
        ui_damage(ui, graph->rect);
    }
    const uint64_t overlay =
        graph->content->draw_overlay ? graph->content->overlay_fingerprint(ui) : 0;
    if (overlay != graph->overlay_fingerprint) {
        graph->overlay_fingerprint = overlay;
        ui_layer_clear(&graph->overlay_layer);
        ui_damage(ui, graph->plot);
    }
}
