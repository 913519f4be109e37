// What Resynth's window keeps. Both pictures follow the sound whichever page is shown.
#ifndef WARPFX_PLUGINS_RESYNTH_UI_STATE_H
#define WARPFX_PLUGINS_RESYNTH_UI_STATE_H

#include "plugins/resynth/ui/contour.h"
#include "plugins/resynth/ui/roll.h"

typedef struct {
    resynth_roll roll;
    resynth_contour contour;
} resynth_view_state;

static inline resynth_view_state *resynth_state_of(const ui_window *ui)
{
    return ui->state;
}

/// Long blocks bring fewer frames, and each then stands for several.
static inline long resynth_steps_in(const display_frame *frame)
{
    const double steps = (double)frame->seconds * DISPLAY_FRAMES_PER_SECOND - 0.25;
    return lrint(fmax(fmin(steps, ROLL_COLUMNS), 1));
}

#endif
