// The MD5 of a stream's PCM (RFC 1321).
#ifndef WARPFX_FLAC_MD5_H
#define WARPFX_FLAC_MD5_H

#include "flac/format.h"

enum {
    FLAC_MD5_BLOCK_BYTES = 64
};

typedef struct {
    uint32_t state[4];
    uint64_t count; ///< Of bytes
    uint8_t partial[FLAC_MD5_BLOCK_BYTES];
} flac_md5;

#define FLAC_MD5_INITIALIZER                                                                       \
    {                                                                                              \
        {                                                                                          \
            0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476                                         \
        }                                                                                          \
    }

/// Bytes that a hash is still to take.
typedef struct {
    flac_md5 *md5;
    const uint8_t *at;
    size_t count;
    int32_t round;     ///< Of the first block, which may be begun anew
    uint32_t words[4]; ///< Before that round
} flac_md5_backlog;

void flac_md5_add(flac_md5 *md5, const uint8_t *bytes, size_t count);

/// Takes the bytes that fill the hash's block, and leaves the rest as a backlog.
flac_md5_backlog flac_md5_backlog_open(flac_md5 *md5, const uint8_t *bytes, size_t count);

void flac_md5_finish(flac_md5 *md5, uint8_t digest[FLAC_MD5_BYTES]);

#endif
