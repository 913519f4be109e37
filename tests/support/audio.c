#include "tests/support/audio.h"

#include "common/util.h"
#include "tests/support/check.h"

#include <glob.h>
#include <limits.h>
#include <math.h>
#include <sndfile.h>
#include <stdio.h>
#include <stdlib.h>

static const double LEAST_POWER = 1e-30;

// SplitMix64.
uint32_t random_next(uint64_t *seed)
{
    uint64_t x = *seed += 0x9E3779B97F4A7C15U;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9U;
    x = (x ^ x >> 27) * 0x94D049BB133111EBU;
    return (uint32_t)(x >> 32);
}

double random_between(uint64_t *seed, double low, double high)
{
    return low + (high - low) * random_next(seed) * 0x1p-32;
}

audio audio_silence(uint32_t channels, uint32_t frames, double rate)
{
    audio clip = {channels, frames, rate};
    for (uint32_t c = 0; c < channels; c++) {
        clip.at[c] = must(alloc_zeroed(frames, sizeof(float)));
    }
    return clip;
}

void audio_free(audio *clip)
{
    for (uint32_t c = 0; c < clip->channels; c++) {
        free(clip->at[c]);
    }
    *clip = (audio){0};
}

void audio_add_noise(audio *clip, float peak, uint64_t seed)
{
    for (uint32_t c = 0; c < clip->channels; c++) {
        for (uint32_t i = 0; i < clip->frames; i++) {
            clip->at[c][i] += peak * (float)random_between(&seed, -1, 1);
        }
    }
}

void audio_add_sine(audio *clip, float peak, double hz)
{
    for (uint32_t i = 0; i < clip->frames; i++) {
        const float sample = peak * (float)sin(2 * M_PI * hz * i / clip->rate);
        for (uint32_t c = 0; c < clip->channels; c++) {
            clip->at[c][i] += sample;
        }
    }
}

audio audio_part(const audio *clip, uint32_t first_frame, uint32_t frames)
{
    audio part = {clip->channels, MIN(frames, clip->frames - first_frame), clip->rate};
    for (uint32_t c = 0; c < clip->channels; c++) {
        part.at[c] = clip->at[c] + first_frame;
    }
    return part;
}

double audio_level_db(const audio *clip)
{
    double sum = 0;
    for (uint32_t c = 0; c < clip->channels; c++) {
        for (uint32_t i = 0; i < clip->frames; i++) {
            sum += (double)clip->at[c][i] * (double)clip->at[c][i];
        }
    }
    return 10 * log10(sum / clip->channels / clip->frames + LEAST_POWER);
}

double audio_error_db(const audio *got, const audio *wanted, uint32_t delay_frames)
{
    assert_true(delay_frames < got->frames);
    double error = 0;
    double signal = LEAST_POWER;
    for (uint32_t c = 0; c < wanted->channels; c++) {
        for (uint32_t i = 0; i < MIN(wanted->frames, got->frames - delay_frames); i++) {
            const double sample = (double)wanted->at[c][i];
            const double difference = (double)got->at[c][i + delay_frames] - sample;
            error += difference * difference;
            signal += sample * sample;
        }
    }
    return 10 * log10(error / signal + LEAST_POWER);
}

const char *corpus_path(size_t index)
{
    static glob_t found;
    const char *folder = getenv("CORPUS");
    if (!found.gl_pathv && folder && *folder) {
        char pattern[PATH_MAX];
        snprintf(pattern, sizeof pattern, "%s/*.{flac,wav,aif,aiff}", folder);
        glob(pattern, GLOB_BRACE, NULL, &found);
    }
    for (size_t i = 0; found.gl_pathv && i < found.gl_pathc; i++) {
        SNDFILE *file = sf_open(found.gl_pathv[i], SFM_READ, &(SF_INFO){0});
        if (file && sf_close(file) == 0 && index-- == 0) {
            return found.gl_pathv[i];
        }
    }
    return NULL;
}

audio audio_read(const char *path, uint32_t channels, double seconds)
{
    SF_INFO info = {0};
    SNDFILE *file = must(sf_open(path, SFM_READ, &info));
    const sf_count_t wanted = MIN(info.frames, (sf_count_t)(seconds * info.samplerate));
    const size_t stride = (size_t)info.channels;
    float *frames = must(alloc_zeroed((size_t)wanted, stride * sizeof(float)));
    audio clip =
        audio_silence(channels, (uint32_t)sf_readf_float(file, frames, wanted), info.samplerate);
    for (uint32_t c = 0; c < channels; c++) {
        for (size_t i = 0; i < clip.frames; i++) {
            clip.at[c][i] = frames[i * stride + c % stride];
        }
    }
    free(frames);
    sf_close(file);
    return clip;
}
