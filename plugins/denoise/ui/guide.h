// The strip over Denoise's graph, which says what happens and what to do next.
#ifndef WARPFX_PLUGINS_DENOISE_UI_GUIDE_H
#define WARPFX_PLUGINS_DENOISE_UI_GUIDE_H

#include "common/ui/window.h"

typedef struct {
    short_text heading;
    const char *advice;
    bool is_urgent; ///< What is heard is not the cleaned sound
} denoise_guidance;

denoise_guidance denoise_guide_text(const ui_window *ui);

extern const ui_widget_type denoise_guide;

#endif
