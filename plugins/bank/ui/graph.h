// The graph that all windows of this family have, in three layers: a backdrop of scales, the scene
// that moves with the sound, and an overlay of the view's own.
#ifndef WARPFX_PLUGINS_BANK_UI_GRAPH_H
#define WARPFX_PLUGINS_BANK_UI_GRAPH_H

#include "common/ui/layer.h"
#include "plugins/bank/ui/scene.h"

enum {
    BANK_GRAPH_MARGIN = 34, ///< On each side of the plot, for the scales
    BANK_GRAPH_LEGEND_HEIGHT = 30,
    BANK_LEGEND_ITEMS = 8
};

typedef enum {
    BANK_SWATCH_LINE,
    BANK_SWATCH_RISING_BAR,
    BANK_SWATCH_HANGING_BAR
} bank_swatch;

typedef struct {
    const char *name;
    bank_swatch swatch;
    ui_colour colour;
} bank_legend_item;

/// All that the backdrop shows.
typedef struct {
    bank_legend_item legend[BANK_LEGEND_ITEMS];
    size_t legend_count;
    const char *remark;             ///< Follows the legend; or NULL
    double level_range_db;          ///< BANK_PLOT_LEVEL_DB at first
    double top_gain_db;             ///< 0 for no scale of gains
    double resolved_hz, nyquist_hz; ///< Hatched below and above; 0 if unknown
} bank_backdrop;

/// What differs between views.
typedef struct {
    /// Fills an empty scene and an empty backdrop, from the controls and the latest frame.
    void (*describe)(const ui_window *ui, bank_scene *scene, bank_backdrop *backdrop);

    /// Both or neither.
    void (*draw_overlay)(ui_window *ui, cairo_t *cr);
    uint64_t (*overlay_fingerprint)(const ui_window *ui);
} bank_graph_content;

/// A view's state starts with it.
typedef struct {
    const bank_graph_content *content;
    ui_rect rect, plot;
    bank_scene scene;
    bank_backdrop backdrop;
    ui_layer backdrop_layer, overlay_layer;
    uint64_t overlay_fingerprint;
} bank_graph;

void bank_graph_add(ui_window *ui, ui_rect rect, const bank_graph_content *content);

/// For `ui_view`.
void bank_graph_release(ui_window *ui);
void bank_graph_refresh(ui_window *ui);

static inline ui_rect bank_graph_plot(const ui_window *ui)
{
    return ((const bank_graph *)ui->state)->plot;
}

void bank_backdrop_add_legend(bank_backdrop *self, const char *name, bank_swatch swatch,
                              ui_colour colour);

void bank_backdrop_draw(ui_window *ui, cairo_t *cr);

#endif
