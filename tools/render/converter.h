// A sample rate converter for one channel, by libswresample, which must be loaded. Its output is in
// time with its input. Only memory can fail, and that ends the program.
#ifndef WARPFX_TOOLS_RENDER_CONVERTER_H
#define WARPFX_TOOLS_RENDER_CONVERTER_H

#include <stdint.h>

typedef struct SwrContext rate_converter;

/// It makes `scale` frames of each. The filter has so many taps at the lower of the two rates.
rate_converter *converter_new(double scale, uint32_t taps);
void converter_free(rate_converter *self);

/// Returns how many frames it has made. What finds no room waits for the next call.
uint32_t converter_run(rate_converter *self, float *out, uint32_t room, const float *in,
                       uint32_t frames);

#endif
