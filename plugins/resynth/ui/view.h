// The window of Resynth.
#ifndef WARPFX_PLUGINS_RESYNTH_UI_VIEW_H
#define WARPFX_PLUGINS_RESYNTH_UI_VIEW_H

#include "common/ui/window.h"

extern const ui_view resynth_view;

#endif
