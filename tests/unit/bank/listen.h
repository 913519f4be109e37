// What the tests of the Filter Bank family share.
#ifndef WARPFX_TESTS_UNIT_BANK_LISTEN_H
#define WARPFX_TESTS_UNIT_BANK_LISTEN_H

#include "common/util.h"
#include "plugins/bank/display.h"
#include "plugins/bank/ports.h"
#include "tests/support/check.h"
#include "tests/support/rig.h"
#include "tests/support/tone.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_FRAMES = 1000
};

static const double STUDIO_RATES[] = {44100, 48000, 96000, 192000};
static const double ODD_RATES[] = {8000, 11025, 22050, 34000, 39000, 384000};

static inline double third_hz(uint32_t third)
{
    return bank_centre_hz(3, third);
}

static inline float *slider(rig *plugin, uint32_t third)
{
    return rig_control(plugin, bank_controls[BANK_FIRST_SLIDER + third].symbol);
}

/// Seed 0 alternates; other odd seeds are at either extreme, and even ones anywhere between.
static inline void scatter_sliders(rig *plugin, uint64_t seed, float most_db)
{
    const uint64_t pattern = seed;
    for (uint32_t third = 0; third < BANK_THIRDS; third++) {
        const float part = (float)random_between(&seed, -1, 1);
        const float sign = pattern == 0 ? (float)(third % 2) - 0.5F : part;
        *slider(plugin, third) =
            pattern == 0 || pattern % 2 ? copysignf(most_db, sign) : most_db * part;
    }
}

/// Starts afresh with these settings on top of the present ones, and returns the latency.
static inline uint32_t restart(rig *plugin, const char *settings)
{
    rig_set(plugin, settings);
    rig_activate(plugin);
    instance_run(plugin->plugin, 0);
    return (uint32_t)*rig_control(plugin, "latency");
}

/// The response from a fresh start, for twice the latency and so many seconds more.
static inline audio ringing_response(rig *plugin, double rate, double seconds)
{
    audio in = audio_silence(1, 2 * restart(plugin, "") + (uint32_t)(seconds * rate), rate);
    in.at[0][0] = 1;
    const audio out = rig_render(plugin, &in, BLOCK_FRAMES);
    audio_free(&in);
    return out;
}

/// The whole response of linear-phase filters.
static inline audio impulse_response(rig *plugin, double rate)
{
    return ringing_response(plugin, rate, 0);
}

/// Plays a sine from a fresh start, and measures the first output once it is steady.
static inline tone_fit play_sine(rig *plugin, double rate, double hz, double level_db)
{
    const uint32_t settled = 2 * restart(plugin, "") + (uint32_t)(0.2 * rate);
    audio in = audio_silence(1, settled + (uint32_t)(0.2 * rate), rate);
    audio_add_sine(&in, (float)pow(10, level_db / 20), hz);
    audio out = rig_render(plugin, &in, BLOCK_FRAMES);
    const audio steady = audio_part(&out, settled, out.frames - settled);
    const tone_fit fit = tone_measure(&steady, 0, hz);
    audio_free(&in);
    audio_free(&out);
    return fit;
}

#endif
