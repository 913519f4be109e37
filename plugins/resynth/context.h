// What each stage after the analysis may read in one hop.
#ifndef WARPFX_PLUGINS_RESYNTH_CONTEXT_H
#define WARPFX_PLUGINS_RESYNTH_CONTEXT_H

#include "plugins/resynth/analysis/frame.h"
#include "plugins/resynth/settings.h"

typedef struct {
    const resynth_frame *frame;
    const resynth_settings *settings;
    const resynth_sizes *sizes;
} resynth_context;

#endif
