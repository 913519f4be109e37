// The curve and the gains that the window shows, computed from the very taps that filter the audio.
// All but init is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_DISPLAY_RESPONSE_H
#define WARPFX_PLUGINS_BANK_DISPLAY_RESPONSE_H

#include "plugins/bank/display.h"
#include "plugins/bank/dynamics/dynamics.h"
#include "plugins/bank/job/job.h"

/// Each point of the display, as the angle that it turns in one sample of some tier.
typedef struct {
    float cosines[BANK_RESPONSE_POINTS], sines[BANK_RESPONSE_POINTS];
    uint32_t count; ///< The tier carries this many of the points
} response_points;

typedef struct {
    /// Adds the response of a symmetric filter at each point to `gains`.
    void (*add)(float *gains, const response_points *points, const float *half_taps,
                uint32_t count);
} response_loops;

SIMD_DECLARE(response_loops, response);

typedef struct {
    response_points points[TREE_MAX_TIERS];
    const response_loops *loops;
} response_tables;

typedef struct {
    const bank_cpu *cpu;
    const band_set *sliders;
    const band_set *dynamic; ///< NULL while dynamics are off
    const dynamics_state *dynamics;
    const bank_gains *gains;
    uint32_t channels;
    const float *slider_taps, *band_gains; ///< A curve's, or NULL
} response_source;

void response_init(response_tables *tables, const bank_timing *timing);

/// Fills in what the dynamics do to each band.
void response_draw_gains(const response_source *source, bank_display_data *display);

/// Fills in the response of the linear-phase filters.
void response_draw(const response_tables *tables, const response_source *source,
                   bank_display_data *display);

#endif
