// What passes between a plugin and its open window, whatever the interface.
//
// The window repeats a request. While those come, the plugin sends frames. It stops by itself when
// they don't, since a host may hide or kill a window without a word.
#ifndef WARPFX_COMMON_PLUGIN_DISPLAY_H
#define WARPFX_COMMON_PLUGIN_DISPLAY_H

#include "common/plugin/plugin.h"

#include <math.h>

enum {
    DISPLAY_FRAMES_PER_SECOND = 30,
    DISPLAY_REQUEST_REPEAT_MS = 500,
    DISPLAY_REQUEST_LASTS_MS = 2000, ///< Of audio; a busy host may hold up a few repeats
    DISPLAY_NOTE_BYTES = 160,
    DISPLAY_THIRDS = 31, ///< Of an octave, from 20 Hz to 20 kHz
    DISPLAY_SPECTRUM_POINTS = 16 * DISPLAY_THIRDS,
    DISPLAY_FLOOR_DB = -120
};

typedef struct {
    int32_t is_open; ///< 0 as the window closes
    float solo_hz;   ///< The centre of a third of an octave to hear alone, or 0
} display_request;

/// A full-scale sine in every channel reads 0 in both.
typedef struct {
    float fine_db[DISPLAY_SPECTRUM_POINTS]; ///< The strongest component near each point
    float thirds_db[DISPLAY_THIRDS];        ///< All the power in each
} display_spectrum;

typedef struct {
    uint32_t instance; ///< Numbers the plugins of a process, from 1
    float rate;
    float seconds;                          ///< The audio since the previous frame
    float output_peak[PLUGIN_MAX_CHANNELS]; ///< Of all outputs in that time; 1 is full scale
    char note[DISPLAY_NOTE_BYTES];          ///< As in backend_status
    state_note state;                       ///< Empty if the plugin has no state
    display_spectrum input, output;         ///< Only an equaliser fills these
    float display[];                        ///< The engine's display struct
} display_frame;

/// The points divide the thirds evenly.
static inline double display_point_hz(double point)
{
    return 1000 * exp10(((point + 0.5) * DISPLAY_THIRDS / DISPLAY_SPECTRUM_POINTS - 17.5) / 10);
}

static inline size_t display_frame_bytes(const plugin_class *plugin)
{
    return sizeof(display_frame) + plugin->engine->display_bytes;
}

#endif
