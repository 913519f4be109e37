// Turns the engine's state into what its window shows.
#ifndef WARPFX_PLUGINS_BANK_VIEW_H
#define WARPFX_PLUGINS_BANK_VIEW_H

#include "plugins/bank/gains.h"
#include "plugins/bank/program.h"
#include "plugins/bank/response.h"
#include "plugins/bank/tables.h"

typedef struct {
    response_points points[OCTAVES_MAX_LEVELS];
    const response_loops *loops;
} bank_view;

typedef struct {
    const bank_cpu *cpu;
    const bank_layout *sliders;
    const bank_layout *dynamic; ///< NULL while dynamics are off
    const gain_state *gains;
    uint32_t channels;
} view_source;

void view_init(bank_view *view, const bank_timing *timing);

/// Fills in the response and the bands' gains. Real-time safe.
void view_draw(const bank_view *view, const view_source *source, bank_display *display);

#endif
