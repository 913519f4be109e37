// The window of FLAC Size.
#ifndef WARPFX_PLUGINS_FLACSIZE_UI_VIEW_H
#define WARPFX_PLUGINS_FLACSIZE_UI_VIEW_H

#include "common/ui/window.h"

extern const ui_view flacsize_view;

#endif
