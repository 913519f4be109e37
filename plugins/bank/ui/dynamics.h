// What the Filter Bank and the vocoder show of their dynamics: each band's gain reduction, and a
// threshold line that can be dragged and tilted.
#ifndef WARPFX_PLUGINS_BANK_UI_DYNAMICS_H
#define WARPFX_PLUGINS_BANK_UI_DYNAMICS_H

#include "plugins/bank/ports.h"
#include "plugins/bank/ui/graph.h"

/// For the Filter Bank, unless it is at Off, and for the vocoder, unless it is at Vocode.
static inline bool bank_uses_threshold(const float *values)
{
    return values[BANK_MODE] > 0;
}

/// Adds the line and its two handles to the graph.
void bank_threshold_add(ui_window *ui);

/// Does nothing unless the threshold is in use.
void bank_describe_dynamics(const ui_window *ui, bank_scene *scene, bank_backdrop *backdrop);

#endif
