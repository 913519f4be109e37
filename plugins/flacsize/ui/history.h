// The graph of the bit rate over the whole count.
#ifndef WARPFX_PLUGINS_FLACSIZE_UI_HISTORY_H
#define WARPFX_PLUGINS_FLACSIZE_UI_HISTORY_H

#include "common/ui/window.h"
#include "plugins/flacsize/display.h"

extern const ui_widget_type flacsize_history;

/// Only the curve, with uncompressed audio at the top of `plot`.
void flacsize_history_draw_curve(cairo_t *cr, ui_rect plot, const flacsize_display_data *display,
                                 ui_colour colour);

bool flacsize_history_differs(const flacsize_display_data *a, const flacsize_display_data *b);

/// "4:07", or "1:04:07" from an hour on.
short_text flacsize_time_text(double seconds);

#endif
