// Which of the latest jobs a device did. All but init and destroy is real-time safe.
#ifndef WARPFX_GPU_HISTORY_H
#define WARPFX_GPU_HISTORY_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool *ring;
    uint32_t length, next, filled, on_device;
} gpu_history;

bool gpu_history_init(gpu_history *history, uint32_t length);
void gpu_history_destroy(gpu_history *history);

void gpu_history_add(gpu_history *history, bool on_device);

/// The device's part, from 0 to 1; `if_empty` before the first job.
float gpu_history_share(const gpu_history *history, float if_empty);

#endif
