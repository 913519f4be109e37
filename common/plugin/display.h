// What a plugin sends to its open window, whatever the interface.
#ifndef WARPFX_COMMON_PLUGIN_DISPLAY_H
#define WARPFX_COMMON_PLUGIN_DISPLAY_H

#include "common/plugin/plugin.h"

enum {
    DISPLAY_FRAMES_PER_SECOND = 30,
    DISPLAY_NOTE_BYTES = 160
};

typedef struct {
    float rate;
    float seconds;                          ///< The audio since the previous frame
    float output_peak[PLUGIN_MAX_CHANNELS]; ///< Of the main outputs in that time; 1 is full scale
    char note[DISPLAY_NOTE_BYTES];          ///< As in backend_status
    state_note state;                       ///< Empty if the plugin has no state
    float display[];                        ///< The engine's display struct
} display_frame;

static inline size_t display_frame_bytes(const plugin_class *plugin)
{
    return sizeof(display_frame) + plugin->engine->display_bytes;
}

#endif
