// A spectrum analyser for a window: Hann-windowed periodograms of the last sixth of a second,
// averaged over the channels and over time. All but new and free is real-time safe.
#ifndef WARPFX_COMMON_PLUGIN_ANALYSER_H
#define WARPFX_COMMON_PLUGIN_ANALYSER_H

#include "common/plugin/display.h"

typedef struct analyser analyser;

/// NULL if memory is short.
analyser *analyser_new(uint32_t channels, double rate);
void analyser_free(analyser *self);

void analyser_reset(analyser *self);

/// Takes the dry signal and the output, which are in time with each other.
void analyser_add_block(analyser *self, const plugin_block *block);

/// Fills the spectra of a frame whose `seconds` are set.
void analyser_take(analyser *self, display_frame *frame);

#endif
