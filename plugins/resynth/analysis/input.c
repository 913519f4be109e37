#include "plugins/resynth/analysis/input.h"

#include "common/util.h"
#include "plugins/resynth/analysis/spectrum.h"

#include <stdlib.h>

/// A full line starts again with a copy of its last long window, which must not reach one that is
/// kept.
static uint32_t line_frames(const resynth_history *self, const resynth_sizes *sizes)
{
    return 2 * sizes->long_frames + self->windows * sizes->hop_frames;
}

bool resynth_history_init(resynth_history *self, const resynth_sizes *longest, uint32_t windows)
{
    self->windows = windows;
    self->lines[0] = alloc_zeroed(line_frames(self, longest), sizeof(float));
    self->lines[1] = alloc_zeroed(line_frames(self, longest), sizeof(float));
    return self->lines[0] && self->lines[1];
}

void resynth_history_release(resynth_history *self)
{
    free(self->lines[0]);
    free(self->lines[1]);
}

void resynth_history_reset(resynth_history *self, const resynth_sizes *sizes)
{
    self->end = sizes->long_frames;
    self->silent_frames = sizes->window_frames;
    for (size_t c = 0; c < COUNT_OF(self->lines); c++) {
        memset(self->lines[c], 0, sizes->long_frames * sizeof(float));
    }
}

static float hop_power(const resynth_history *self, const resynth_sizes *sizes)
{
    simd_quad energies[4] = {{0}};
    for (uint32_t c = 0; c < sizes->channels; c++) {
        const simd_quad *hop = (const simd_quad *)(self->lines[c] + self->end);
        for (size_t i = 0; i < sizes->hop_frames / 4; i += COUNT_OF(energies)) {
            for (size_t j = 0; j < COUNT_OF(energies); j++) {
                energies[j] += hop[i + j] * hop[i + j];
            }
        }
    }
    return quad_sum(energies[0] + energies[1] + energies[2] + energies[3]) /
           (float)sizes->hop_frames;
}

resynth_input resynth_history_step(resynth_history *self, const resynth_sizes *sizes)
{
    const uint32_t window = sizes->window_frames, past = sizes->long_frames;
    const float power = hop_power(self, sizes);
    self->silent_frames =
        power < RESYNTH_SILENT_POWER ? MIN(self->silent_frames + sizes->hop_frames, window) : 0;
    self->end += sizes->hop_frames;
    if (self->end == line_frames(self, sizes)) {
        for (size_t c = 0; c < COUNT_OF(self->lines); c++) {
            memcpy(self->lines[c], self->lines[c] + self->end - past, past * sizeof(float));
        }
        self->end = past;
    }
    const uint32_t first = self->end - window;
    return (resynth_input){
        {self->lines[0] + first, self->lines[1] + first}, power, self->silent_frames};
}
