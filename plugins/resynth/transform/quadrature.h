// While a freeze fades or a blur is short, a steady partial sounds both live and held. Two sines of
// one frequency could cancel. A quarter turn apart, their powers add.
#ifndef WARPFX_PLUGINS_RESYNTH_TRANSFORM_QUADRATURE_H
#define WARPFX_PLUGINS_RESYNTH_TRANSFORM_QUADRATURE_H

#include "plugins/resynth/transform/shift.h"

/// Turns the phases of a voice of the held spectrum toward a quarter turn from those of the same
/// voice of the live one. If that is not sounding, the input itself is taken to sound in its place.
/// If it has only just started, it is the one that turns.
void resynth_keep_quadrature(resynth_shift *held_shift, const resynth_context *held,
                             resynth_shift *live_shift, const resynth_spectrum *live);

#endif
