// What the controls ask of the engine. The three plugins differ in little else.
#ifndef WARPFX_PLUGINS_BANK_SETTINGS_H
#define WARPFX_PLUGINS_BANK_SETTINGS_H

#include "plugins/bank/design/timing.h"
#include "plugins/bank/dynamics/gain_computer.h"
#include "plugins/bank/vocoder.h"

typedef enum {
    BANK_EQUALISER,
    BANK_VOCODER,
    BANK_SPLITTER
} bank_kind;

/// The gains that glide when they change.
typedef struct {
    float sliders[BANK_SLIDER_SLOTS];
    float tilts[BANK_SLIDER_SLOTS]; ///< Added to a third's upper half, and taken from its lower
    float merges[BANK_OCTAVES];     ///< 1 sends an octave to the output below
    vocoder_gains vocoder;
    float dry, wet; ///< Of the input itself, and of the bands
} bank_glides;

static inline float glides_row_gain(const bank_glides *glides, uint32_t row)
{
    return glides->sliders[row / 2] + (row % 2 ? glides->tilts[row / 2] : -glides->tilts[row / 2]);
}

typedef struct {
    bank_glides glides;
    dynamics_settings dynamics;
} bank_settings;

/// Real-time safe.
bank_settings settings_from_controls(bank_kind kind, const bank_timing *timing,
                                     const float *controls);

#endif
