// The Filter Bank's sliders, which lie on its graph. One stroke of the mouse sets all it crosses.
#ifndef WARPFX_PLUGINS_BANK_UI_SLIDERS_H
#define WARPFX_PLUGINS_BANK_UI_SLIDERS_H

#include "plugins/bank/ui/graph.h"

/// Adds them to the graph, with their values in `row`, and a button that flattens them.
void bank_sliders_add(ui_window *ui, ui_rect row);

/// Draws their handles.
void bank_sliders_draw(const ui_window *ui, cairo_t *cr);

#endif
