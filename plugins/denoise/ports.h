// The ports of Denoise.
#ifndef WARPFX_PLUGINS_DENOISE_PORTS_H
#define WARPFX_PLUGINS_DENOISE_PORTS_H

#include "common/plugin/plugin.h"

enum {
    DENOISE_REDUCTION = PLUGIN_FIRST_CONTROL,
    DENOISE_LEARN,
    DENOISE_MODE,
    DENOISE_LISTEN,
    DENOISE_PRECISION, ///< The Filter Bank's Short or Normal
    DENOISE_NOISE,
    DENOISE_CONTROL_TIMING,
    DENOISE_FREEWHEELING,
    DENOISE_CONTROL_COUNT
};

/// The values of DENOISE_MODE.
enum {
    DENOISE_LEARNT,
    DENOISE_ADAPTIVE
};

enum {
    DENOISE_SILENCE_DB = -160, ///< No level is lower; that of the noise, while none is known
    DENOISE_LOUDEST_DB = 24
};

extern const port_info denoise_controls[DENOISE_CONTROL_COUNT];

#endif
