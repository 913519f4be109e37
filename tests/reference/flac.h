// FLAC as its definition reads: a frame written bit by bit in 64-bit integers, and a search that
// takes one sample at a time.
#ifndef WARPFX_TESTS_REFERENCE_FLAC_H
#define WARPFX_TESTS_REFERENCE_FLAC_H

#include "flac/bitstream/writer.h"

/// Writes a frame of the interleaved `samples` into zeroed memory, and returns its size. Returns 0
/// if the plan breaks a rule of RFC 9639, or doesn't describe the samples.
size_t reference_flac_frame(const flac_stream *stream, const flac_frame *frame,
                            const flac_rice_parameters rice[], const int32_t *samples, uint8_t *to);

/// The bits of the smallest subframe for one channel among all fixed predictors and one of order
/// `lpc_order` under a Tukey window, with the best Rice parameters in up to 32 partitions.
int64_t reference_flac_search(const int32_t *samples, int32_t length, int32_t bits,
                              int32_t lpc_order);

#endif
