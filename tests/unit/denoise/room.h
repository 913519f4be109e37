// A room's noise, and Denoise taught with it.
#ifndef WARPFX_TESTS_UNIT_DENOISE_ROOM_H
#define WARPFX_TESTS_UNIT_DENOISE_ROOM_H

#include "tests/support/check.h"
#include "tests/support/rig.h"

#include <math.h>

enum {
    RATE = 48000,
    BLOCK_FRAMES = 1000
};

/// Hiss of the same density at any rate, and a mains buzz.
static inline audio room(uint32_t channels, double seconds, double rate, uint64_t seed)
{
    audio clip = audio_silence(channels, (uint32_t)(seconds * rate), rate);
    audio_add_noise(&clip, 0.003F * (float)sqrt(rate / RATE), seed);
    for (int harmonic = 1; harmonic < 20; harmonic += 2) {
        audio_add_sine(&clip, 0.003F / (float)harmonic, 50 * harmonic);
    }
    return clip;
}

static inline void play_and_free(rig *plugin, audio in)
{
    audio out = rig_render(plugin, &in, BLOCK_FRAMES);
    audio_free(&in);
    audio_free(&out);
}

/// Frees the noise, and starts afresh.
static inline void learn(rig *plugin, audio noise)
{
    const audio after = audio_silence(1, (uint32_t)(noise.rate / 4), noise.rate);
    rig_set(plugin, "learn=1");
    rig_activate(plugin);
    play_and_free(plugin, noise);
    rig_set(plugin, "learn=0");
    play_and_free(plugin, after);
    rig_activate(plugin);
}

static inline rig *taught_rig(const char *label, double rate, const char *settings)
{
    rig *plugin = rig_new(label, rate);
    rig_set(plugin, settings);
    learn(plugin, room(plugin->inputs, 1.5, rate, 1));
    return plugin;
}

static inline uint32_t latency_of(rig *plugin)
{
    return (uint32_t)*rig_control(plugin, "latency");
}

/// How far a stretch of the input has been turned down.
static inline double cut_db(rig *plugin, const audio *in, const audio *out, double from,
                            double seconds)
{
    const uint32_t first = (uint32_t)(from * in->rate), frames = (uint32_t)(seconds * in->rate);
    const audio before = audio_part(in, first, frames);
    const audio after = audio_part(out, first + latency_of(plugin), frames);
    return audio_level_db(&before) - audio_level_db(&after);
}

/// Of more of the same noise. Its sudden start is a click, which is a signal.
static inline double room_cut_db(rig *plugin, double rate)
{
    audio in = room(plugin->inputs, 1.2, rate, 2), out = rig_render(plugin, &in, BLOCK_FRAMES);
    const double db = cut_db(plugin, &in, &out, 0.05, 1);
    assert_at_least(cut_db(plugin, &in, &out, 0, 0.1), db - 4);
    audio_free(&in);
    audio_free(&out);
    return db;
}

static inline void assert_passes_unchanged(rig *plugin)
{
    audio in = room(plugin->inputs, 0.6, RATE, 3), out = rig_render(plugin, &in, BLOCK_FRAMES);
    assert_at_most(audio_error_db(&out, &in, latency_of(plugin)), -299);
    audio_free(&in);
    audio_free(&out);
}

#endif
