// The sliders at Zero: a minimum-phase graphic equaliser, with a bell on each slider and one
// between each two. A design takes one step of the solver in each tick, so no block has much to do,
// and the sections then glide to it. All but init and release is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_CASCADE_EQUALISER_H
#define WARPFX_PLUGINS_BANK_CASCADE_EQUALISER_H

#include "plugins/bank/cascade/cascade.h"
#include "plugins/bank/cascade/glide.h"
#include "plugins/bank/cascade/solver.h"

typedef struct {
    float sliders_db[BANK_THIRDS], gain_db;
} equaliser_settings;

/// A design under way. It always starts from flat, so it depends on its settings alone.
typedef struct {
    equaliser_settings settings;
    float mean_db; ///< Of the sliders; the sections make only what differs from it
    float targets_db[SOLVER_MAX_POINTS], gains_db[SOLVER_MAX_POINTS];
    uint32_t steps_left, trims_left;
} equaliser_design;

typedef struct {
    svf_cascade cascade;
    bell_solver solver;
    uint32_t thirds;                 ///< That lie below half the rate
    float places[SOLVER_MAX_POINTS]; ///< Of each point among the sliders
    float *distances_between;        ///< To a place between each point and the next
    equaliser_settings wanted;
    equaliser_design design;
    float designed_db[GLIDE_MAX_VALUES]; ///< Each section's gain, then the overall one
    value_glide glide;
} zero_equaliser;

/// Takes a zeroed struct. False if memory is short; it must be released either way.
bool equaliser_init(zero_equaliser *self, double rate);
void equaliser_release(zero_equaliser *self);

/// Forgets all audio, and takes the wanted settings at once.
void equaliser_reset(zero_equaliser *self);

/// Begins a tick of the cascade.
void equaliser_tick(zero_equaliser *self);

/// Whether ticks may go by without that.
bool equaliser_rests(const zero_equaliser *self);

#endif
