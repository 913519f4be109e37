// The ports of the Filter Bank, the vocoder and the splitter. Their control tables begin alike.
#ifndef WARPFX_PLUGINS_BANK_PORTS_H
#define WARPFX_PLUGINS_BANK_PORTS_H

#include "common/plugin/plugin.h"
#include "plugins/bank/scale.h"

enum {
    // All three
    BANK_PRECISION = PLUGIN_FIRST_CONTROL,
    BANK_RESOLVED,

    // The Filter Bank and the vocoder
    BANK_RESOLUTION,
    BANK_MODE, ///< `dynamics`, or the vocoder's `mode`
    BANK_THRESHOLD,
    BANK_TILT,
    BANK_RATIO,
    BANK_RANGE,
    BANK_ATTACK,
    BANK_RELEASE,
    BANK_LINK,

    BANK_GAIN,
    BANK_METERS,
    BANK_FIRST_SLIDER,
    BANK_FIRST_LEVEL = BANK_FIRST_SLIDER + BANK_THIRDS,
    BANK_CONTROL_TIMING = BANK_FIRST_LEVEL + BANK_THIRDS,
    BANK_FREEWHEELING,
    BANK_CHANNELS_USED,
    BANK_RELATIVE_TO,
    BANK_LISTEN,
    BANK_CONTROL_COUNT,

    VOCODER_FORMANT = BANK_LINK + 1,
    VOCODER_GAIN,
    VOCODER_MIX,
    VOCODER_CONTROL_TIMING,
    VOCODER_FREEWHEELING,
    VOCODER_LEVEL_FROM,
    VOCODER_UNVOICED,
    VOCODER_RELATIVE_TO,
    VOCODER_CONTROL_COUNT,

    SPLIT_FIRST_MERGE = BANK_RESOLVED + 1, ///< That of the second octave
    SPLIT_CONTROL_TIMING = SPLIT_FIRST_MERGE + BANK_OCTAVES - 1,
    SPLIT_FREEWHEELING,
    SPLIT_CONTROL_COUNT
};

typedef enum {
    BANK_SHORT,
    BANK_NORMAL,
    BANK_FULL,
    BANK_ZERO, ///< Minimum phase, with no job and no tables
    BANK_LINEAR_PRECISIONS = BANK_ZERO
} bank_precision;

typedef enum {
    BANK_BOTH,
    BANK_MID,
    BANK_SIDE,
    BANK_LEFT,
    BANK_RIGHT
} bank_channels;

/// The values of BANK_MODE.
enum {
    BANK_DYNAMICS_OFF = 0,
    BANK_DYNAMICS_GATE = 1,
    BANK_DYNAMICS_COMPRESS = 2,
    VOCODER_MODE_VOCODE = 0,
    VOCODER_MODE_DUCK = 1
};

/// The values of `relative_to`.
enum {
    BANK_FULL_SCALE,
    BANK_LOUDNESS,
    BANK_NEIGHBOURS,
    BANK_NOISE_FLOOR,
    BANK_LASTING_PEAKS,
    BANK_ALL_BANDS,
    BANK_OWN_PAST
};

enum {
    BANK_LOUDEST_DB = 24 ///< The top of a meter
};

extern const port_info bank_controls[BANK_CONTROL_COUNT];
extern const port_info vocoder_controls[VOCODER_CONTROL_COUNT];
extern const port_info split_controls[SPLIT_CONTROL_COUNT];

extern const port_info vocoder_side_chain[2];
extern const port_info split_mono_outputs[BANK_OCTAVES - 1];
extern const port_info split_stereo_outputs[2 * (BANK_OCTAVES - 1)];

#endif
