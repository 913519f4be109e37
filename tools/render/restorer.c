#include "tools/render/restorer.h"

#include <math.h>
#include <stdlib.h>

static void exit_unless(bool has_memory)
{
    if (!has_memory) {
        report_error("out of memory");
        exit(EXIT_FAILURE);
    }
}

void restorer_fft_init(fft_plan *fft, uint32_t frames)
{
    exit_unless(fft_init(fft, frames));
    fft_resize(fft, frames);
}

void restorer_planes_init(fft_planes *planes, uint32_t frames)
{
    exit_unless(fft_planes_init(planes, frames));
}

float *restorer_window_new(uint32_t frames)
{
    float *window = allocate_or_exit(frames, sizeof(float));
    for (uint32_t i = 0; i < frames; i++) {
        window[i] = (float)(0.5 - 0.5 * cos(2 * M_PI * i / frames));
    }
    return window;
}
