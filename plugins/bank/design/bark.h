// The shape of each of Denoise's bands, on the Bark scale of scale.h. They are narrow where hum and
// a voice's harmonics lie, and wide in the treble, where a filter costs most.
#ifndef WARPFX_PLUGINS_BANK_DESIGN_BARK_H
#define WARPFX_PLUGINS_BANK_DESIGN_BARK_H

#include "plugins/bank/design/bands.h"

/// The bank's timing at Short or Normal, with no more latency than these bands need.
bank_timing bark_timing_for(double rate, bank_precision precision);

/// How many bands have their centre below half the sample rate.
uint32_t bark_bands_in_use(double rate);

/// These sum to the input. Their edges are softer than the sliders', and so shorter.
band_shape bark_for_filtering(const bank_timing *timing, uint32_t band);

/// A bell like that of a Fourier transform's bin, for band_design_complex().
band_shape bark_for_detecting(const bank_timing *timing, uint32_t band);

/// That bell's equivalent noise bandwidth.
double bark_detector_hz(const bank_timing *timing, uint32_t band);

/// How far the detectors read ahead of the audio that their gains act on.
uint32_t bark_lead_frames(const bank_timing *timing);

#endif
