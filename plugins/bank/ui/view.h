// The windows of the Filter Bank, the vocoder and the splitter.
#ifndef WARPFX_PLUGINS_BANK_UI_VIEW_H
#define WARPFX_PLUGINS_BANK_UI_VIEW_H

#include "common/ui/window.h"

extern const ui_view bank_view, vocoder_view, split_view;

#endif
