// Where frequencies, gains and levels lie in the plot of the bands.
#ifndef WARPFX_PLUGINS_BANK_UI_AXES_H
#define WARPFX_PLUGINS_BANK_UI_AXES_H

#include "common/ui/paint.h"
#include "common/util.h"
#include "plugins/bank/scale.h"

enum {
    BANK_PLOT_GAIN_DB = 24,  ///< From the middle to the top, unless it is zoomed
    BANK_PLOT_LEVEL_DB = 90, ///< From the top to the bottom
    BANK_PLOT_OVERSCAN = 8   ///< Beyond both scales, so that a handle at the end shows whole
};

#define BANK_PLOT_LOWEST_OCTAVE (-17.5 / 3) // The lower edge of the third at 20 Hz

/// Octaves count from 1 kHz.
static inline double bank_plot_x(ui_rect plot, double octaves)
{
    return plot.x + plot.width * (octaves - BANK_PLOT_LOWEST_OCTAVE) * 3 / BANK_THIRDS;
}

static inline double bank_plot_octaves_at(ui_rect plot, double x)
{
    return BANK_PLOT_LOWEST_OCTAVE + (x - plot.x) / plot.width * BANK_THIRDS / 3;
}

static inline double bank_plot_octaves(double hz)
{
    return log10(hz / 1000) / 0.3;
}

static inline ui_rect bank_plot_column(ui_rect plot, uint32_t third)
{
    plot.width /= BANK_THIRDS;
    plot.x += third * plot.width;
    return plot;
}

static inline uint32_t bank_plot_third_at(ui_rect plot, double x)
{
    return (uint32_t)CLAMP((x - plot.x) / plot.width * BANK_THIRDS, 0, BANK_THIRDS - 1);
}

/// The height of each scale.
static inline double bank_plot_span(ui_rect plot)
{
    return plot.height - 2 * MIN(BANK_PLOT_OVERSCAN, plot.height / 30);
}

/// It stays inside the plot, also for NaN.
static inline double bank_plot_y(ui_rect plot, double share_from_top)
{
    const double y = ui_centre(plot).y + (share_from_top - 0.5) * bank_plot_span(plot);
    return y > plot.y ? MIN(y, ui_bottom(plot)) : plot.y;
}

static inline double bank_plot_gain_y(ui_rect plot, double gain_db, double top_db)
{
    return bank_plot_y(plot, 0.5 - gain_db / (2 * top_db));
}

static inline double bank_plot_level_y(ui_rect plot, double level_db)
{
    return bank_plot_y(plot, -level_db / BANK_PLOT_LEVEL_DB);
}

#endif
