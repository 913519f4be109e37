#include "gpu/history.h"

#include "common/util.h"

#include <stdlib.h>

bool gpu_history_init(gpu_history *history, uint32_t length)
{
    *history = (gpu_history){alloc_zeroed(length, sizeof(bool)), length};
    return history->ring != NULL;
}

void gpu_history_destroy(gpu_history *history)
{
    free(history->ring);
}

void gpu_history_add(gpu_history *history, bool on_device)
{
    history->on_device -= history->ring[history->next];
    history->on_device += on_device;
    history->ring[history->next] = on_device;
    history->next = history->next + 1 < history->length ? history->next + 1 : 0;
    history->filled = MIN(history->filled + 1, history->length);
}

float gpu_history_share(const gpu_history *history, float if_empty)
{
    return history->filled > 0 ? (float)history->on_device / (float)history->filled : if_empty;
}
