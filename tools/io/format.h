// Audio as the reader gives it and the writer takes it, whatever the file.
//
// PCM is interleaved, with the channels in the order of their speakers' bits. An integer is signed,
// aligned to the lowest bit, and in the fewest bytes that hold it, as the FLAC codec has it. Floats
// have a full scale of 1. All is little-endian.
#ifndef WARPFX_TOOLS_IO_FORMAT_H
#define WARPFX_TOOLS_IO_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    AUDIO_MAX_CHANNELS = 1024
};

typedef enum {
    SAMPLES_INTEGER,
    SAMPLES_FLOAT,
    SAMPLES_MU_LAW, ///< G.711's byte in the file, and a 16-bit integer as PCM
    SAMPLES_A_LAW
} sample_kind;

typedef struct {
    int rate, channels;
    int bits; ///< 1 to 32; for floats 32 or 64
    sample_kind kind;
    uint32_t speakers; ///< A WAVE channel mask; 0 if none are named
    int64_t frames;    ///< 0 if there is not even an estimate
    bool frames_are_exact;
    int kbps; ///< Of a lossy codec, or 0
} audio_format;

/// How an uncompressed file stores a sample.
typedef struct {
    int bytes;
    bool is_big_endian, is_unsigned;
    bool is_low_aligned; ///< Its bits stand at the bottom of those bytes, not at the top
} sample_storage;

static inline int audio_sample_bytes(const audio_format *format)
{
    return (format->bits + 7) / 8;
}

/// The size of so many frames of PCM.
static inline size_t audio_pcm_bytes(const audio_format *format, int64_t frames)
{
    return (size_t)(frames * format->channels * audio_sample_bytes(format));
}

static inline bool audio_is_companded(const audio_format *format)
{
    return format->kind == SAMPLES_MU_LAW || format->kind == SAMPLES_A_LAW;
}

#endif
