// A thread that loads the files that a host or a window names in run(). LV2's worker would do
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

#endif
