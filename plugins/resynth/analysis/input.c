#include "plugins/resynth/analysis/input.h"

#include "common/util.h"
#include "plugins/resynth/analysis/spectrum.h"

#include <stdlib.h>

bool resynth_input_init(resynth_input *self, const resynth_sizes *longest)
{
    self->rings[0] = alloc_zeroed(longest->window_frames, sizeof(float));
    self->rings[1] = alloc_zeroed(longest->window_frames, sizeof(float));
    return self->rings[0] && self->rings[1];
}

void resynth_input_release(resynth_input *self)
{
    free(self->rings[0]);
    free(self->rings[1]);
}

void resynth_input_reset(resynth_input *self, const resynth_sizes *sizes)
{
    self->oldest = 0;
    self->silent_frames = sizes->window_frames;
    for (size_t c = 0; c < COUNT_OF(self->rings); c++) {
        memset(self->rings[c], 0, sizes->window_frames * sizeof(float));
    }
}

void resynth_input_step(resynth_input *self, const resynth_sizes *sizes)
{
    simd_quad energies[4] = {{0}};
    for (uint32_t c = 0; c < sizes->channels; c++) {
        const simd_quad *hop = (const simd_quad *)(self->rings[c] + self->oldest);
        for (size_t i = 0; i < sizes->hop_frames / 4; i += COUNT_OF(energies)) {
            for (size_t j = 0; j < COUNT_OF(energies); j++) {
                energies[j] += hop[i + j] * hop[i + j];
            }
        }
    }
    self->power =
        quad_sum(energies[0] + energies[1] + energies[2] + energies[3]) / (float)sizes->hop_frames;
    self->silent_frames = self->power < RESYNTH_SILENT_POWER
                              ? MIN(self->silent_frames + sizes->hop_frames, sizes->window_frames)
                              : 0;
    self->oldest = (self->oldest + sizes->hop_frames) % sizes->window_frames;
}
