// What a plugin sends to its open window, whatever the interface.
#ifndef WARPFX_COMMON_PLUGIN_DISPLAY_H
#define WARPFX_COMMON_PLUGIN_DISPLAY_H

enum {
    DISPLAY_FRAMES_PER_SECOND = 30,
    DISPLAY_NOTE_BYTES = 160
};

typedef struct {
    float rate;
    float seconds;                 ///< The audio since the previous frame
    char note[DISPLAY_NOTE_BYTES]; ///< As in backend_status
    float display[];               ///< The engine's display struct
} display_frame;

#endif
