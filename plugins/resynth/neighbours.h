// Sines that are only two or three bins apart, as the low notes of a chord are.
#ifndef WARPFX_PLUGINS_RESYNTH_NEIGHBOURS_H
#define WARPFX_PLUGINS_RESYNTH_NEIGHBOURS_H

#include "plugins/resynth/layout.h"
#include "plugins/resynth/spectrum.h"

/// Such a pair merges whenever it is in phase. Where two peaks of the frame before now share a flat
/// top, this cuts the valley between them into `power` again.
void resynth_keep_neighbours_apart(float *power, const resynth_spectrum *before,
                                   const resynth_layout *layout);

/// Their lobes overlap, and the part of each that lies in the other's bins would move with the
/// wrong one. This hands those parts back across the edge, and leaves the sum of all bins as it is.
void resynth_unmix_neighbours(resynth_spectrum *spectrum, const resynth_layout *layout);

#endif
