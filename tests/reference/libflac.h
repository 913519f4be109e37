// libFLAC's encoder and decoder, in memory.
#ifndef WARPFX_TESTS_REFERENCE_LIBFLAC_H
#define WARPFX_TESTS_REFERENCE_LIBFLAC_H

#include "flac/bytes.h"
#include "flac/format.h"

/// Bytes to read or write at a position.
typedef struct {
    flac_bytes bytes;
    size_t position;
    size_t most_read; ///< As a pipe has ready; 0 for all
} memory_file;

typedef struct {
    flac_format format;
    int32_t length;
    uint32_t block_length, order, partition_order;
} recipe;

/// As read(), for a memory_file.
ptrdiff_t memory_file_read(void *context, void *bytes, size_t count);

// The caller frees what these return.
flac_bytes encode_with_libflac(const recipe *how, const int32_t *samples);
flac_bytes decode_with_libflac(flac_bytes stream);

#endif
