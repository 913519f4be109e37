// A thread that changes the state as a host or a window asks in run(). LV2's worker would do
// this, but some hosts lack it, and lv2file crashes on a plugin that so much as mentions it.
#ifndef WARPFX_INTERFACES_LV2_LOADER_H
#define WARPFX_INTERFACES_LV2_LOADER_H

#include "common/plugin/state.h"

typedef struct lv2_loader lv2_loader;

/// NULL if there is no memory or no thread.
lv2_loader *lv2_loader_new(state_store *store);
void lv2_loader_free(lv2_loader *self);

/// Audio thread. The path has at most `bytes`; an empty one clears the state.
void lv2_loader_request(lv2_loader *self, const char *path, size_t bytes);

/// Audio thread. These have the thread call state_store_recall() and state_store_collect().
void lv2_loader_recall(lv2_loader *self, uint32_t revision);
void lv2_loader_collect(lv2_loader *self);

#endif
