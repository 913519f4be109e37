// Audio in memory: seeded signals, recordings, and the difference between two.
#ifndef WARPFX_TESTS_SUPPORT_AUDIO_H
#define WARPFX_TESTS_SUPPORT_AUDIO_H

#include "common/plugin/plugin.h"

typedef struct {
    uint32_t channels, frames;
    double rate;
    float *at[PLUGIN_MAX_OUTPUTS];
} audio;

/// The next of a seeded series; any seed will do.
uint32_t random_next(uint64_t *seed);
double random_between(uint64_t *seed, double low, double high);

audio audio_silence(uint32_t channels, uint32_t frames, double rate);
void audio_free(audio *clip);

/// These add to every channel. The noise is white, and differs between channels.
void audio_add_noise(audio *clip, float peak, uint64_t seed);
void audio_add_sine(audio *clip, float peak, double hz);

/// A view of part of a clip, not to be freed.
audio audio_part(const audio *clip, uint32_t first_frame, uint32_t frames);

/// The mean power, in dB.
double audio_level_db(const audio *clip);

/// The power of `got` minus `wanted` relative to that of `wanted`, in dB, where `got` is late by
/// `delay_frames`. It is -300 for equal clips.
double audio_error_db(const audio *got, const audio *wanted, uint32_t delay_frames);

/// The path of the nth recording that libsndfile reads in the CORPUS folder; NULL past the last.
const char *corpus_path(size_t index);

/// At most `seconds` of a file. Its channels are repeated or dropped to make `channels`.
audio audio_read(const char *path, uint32_t channels, double seconds);

#endif
