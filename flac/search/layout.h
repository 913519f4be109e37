// The job's memory, for host and kernels alike.
//
// The audio is cut into spans of the level's length, of which only the last may be short. A span
// becomes one frame, or at level 9 the cheapest set of its halves, quarters and so on. These blocks
// are numbered as a heap: 1 is the span, and block b has the halves 2b and 2b + 1. With free
// boundaries (flac/boundaries.h), a span is far longer, and holds frames of any number of places.
#ifndef WARPFX_FLAC_SEARCH_LAYOUT_H
#define WARPFX_FLAC_SEARCH_LAYOUT_H

#include "flac/search/subframe.h"

enum {
    FLAC_LANES = 64, ///< A group's threads, and the most lanes that a block is cut into
    FLAC_MAX_SPLITS = 3,
    FLAC_PACKED_BLOCK = 4096, ///< The most that a device packs
    FLAC_PACKED_BITS = 24,
    FLAC_FREE_SPAN = 1 << 16,
    FLAC_FREE_PLACE_LENGTH = FLAC_LANES, ///< So that all lanes are equal
    FLAC_PCM_OFFSET = 128,               ///< The audio follows the flac_job here
    FLAC_PCM_SLACK = 64 ///< Bytes after the audio, which is read in vectors and written in words
};

typedef enum {
    FLAC_STEREO_NEVER,
    FLAC_STEREO_GUESS, ///< Left and right, or mid and side: whichever pair is smoother
    FLAC_STEREO_SEARCH ///< The smallest of the four modes, by the first pass
} flac_stereo_effort;

/// How hard the search looks.
typedef struct {
    int32_t span_length;
    int32_t stereo_effort;
    int32_t max_order; ///< Of LPC
    int32_t max_partition_order;
    int32_t window_parts;   ///< Windows cover the block, then its halves, up to this many parts
    int32_t fits_precision; ///< Coefficients get only the bits that pay
    int32_t reweightings;   ///< The most rounds of weighted least squares
    int32_t roundings;      ///< How many other roundings of the last round's solution are tried
    int32_t splits;         ///< How often a span may be halved

    /// With the second above 0, the writer searches these partition orders on the true residual.
    int32_t least_exact_order, most_exact_order;

    int32_t first_pass_order; ///< Of its least squares

    int32_t longest_block;
    int32_t grid_length; ///< Where free boundaries are first tried; 0 without them
} flac_level;

/// The input's head. The audio is interleaved, each sample in the fewest bytes that hold it, signed
/// and little-endian: the bytes that FLAC's MD5 covers.
typedef struct {
    flac_level level;
    int32_t channels;
    int32_t bits;
    int32_t length;

    /// Room for each subframe's Rice partitions, after all subframes. With 0, no device packs them.
    int32_t packed_words;
} flac_job;

/// What the first pass finds out about one signal in one block. The scratch memory holds one for
/// each.
typedef struct {
    flac_subframe best;
    double roughness;                           ///< The sum of |x[i] - x[i - 1]|
    double autocorrelation[FLAC_MAX_ORDER + 1]; ///< Under the first window
    float errors[FLAC_LANES];                   ///< Each lane's sum of |residual| with `best`
    int32_t takes_all_windows; ///< The first said too little to choose the stereo mode by
} flac_analysis;

GPU_INLINE int32_t flac_sample_bytes(int32_t bits)
{
    return (bits + 7) >> 3;
}

GPU_INLINE int32_t flac_job_spans(const flac_job *job)
{
    return (job->length + job->level.span_length - 1) / job->level.span_length;
}

/// The blocks of one span.
GPU_INLINE int32_t flac_job_blocks(const flac_job *job)
{
    return (2 << job->level.splits) - 1;
}

/// The signals of one block: the channels, then mid and side if the level tries them.
GPU_INLINE int32_t flac_job_signals(const flac_job *job)
{
    return job->level.stereo_effort == FLAC_STEREO_NEVER ? job->channels : 4;
}

/// The output has a place for each block of the least length, with a subframe for each channel. A
/// frame is in the place where it starts.
GPU_INLINE int32_t flac_place_length(const flac_level *level)
{
    return level->grid_length > 0 ? FLAC_FREE_PLACE_LENGTH : level->span_length >> level->splits;
}

GPU_INLINE int32_t flac_job_places(const flac_job *job)
{
    return (job->length + flac_place_length(&job->level) - 1) / flac_place_length(&job->level);
}

GPU_INLINE int32_t flac_job_analyses(const flac_job *job)
{
    return flac_job_spans(job) * flac_job_blocks(job) * flac_job_signals(job);
}

GPU_INLINE int32_t flac_job_subframes(const flac_job *job)
{
    return flac_job_places(job) * job->channels;
}

/// Where a block lies in the job's audio. They are cut off where that ends, so in a short span some
/// are empty.
typedef struct {
    int32_t start;
    int32_t length;
} flac_extent;

GPU_INLINE flac_extent flac_block_extent(const flac_job *job, int32_t span, int32_t block)
{
    const int32_t depth = 31 - leading_zeros((uint32_t)block);
    const int32_t full_length = job->level.span_length >> depth;
    flac_extent extent;
    extent.start = span * job->level.span_length + (block - (1 << depth)) * full_length;
    const int32_t remaining = job->length > extent.start ? job->length - extent.start : 0;
    extent.length = remaining < full_length ? remaining : full_length;
    return extent;
}

#endif
