// The choices that concern whole frames: the stereo mode, and how a span is split.
#ifndef WARPFX_FLAC_SEARCH_FRAME_MATH_H
#define WARPFX_FLAC_SEARCH_FRAME_MATH_H

#include "flac/search/group.h"

enum {
    FLAC_FRAME_OVERHEAD_BITS = 100 ///< A usual header, the padding and the CRC
};

/// The signal with this place among a block's analyses.
GPU_INLINE int32_t flac_analysed_signal(const flac_job *job, int32_t index)
{
    return index < job->channels ? index : FLAC_SIGNAL_MID + index - job->channels;
}

GPU_INLINE int32_t flac_analysis_index(const flac_job *job, int32_t signal)
{
    return signal < FLAC_SIGNAL_MID ? signal : job->channels + signal - FLAC_SIGNAL_MID;
}

/// `analyses` are those of one block, here and below.
GPU_INLINE int32_t flac_frame_bits(const flac_job *job, const GPU_GLOBAL flac_analysis *analyses,
                                   int32_t stereo_mode)
{
    int32_t bits = FLAC_FRAME_OVERHEAD_BITS;
    for (int32_t channel = 0; channel < job->channels; channel++) {
        const int32_t signal = flac_coded_signal(stereo_mode, channel);
        bits += analyses[flac_analysis_index(job, signal)].best.size_bits;
    }
    return bits;
}

GPU_INLINE int32_t flac_best_stereo_mode(const flac_job *job,
                                         const GPU_GLOBAL flac_analysis *analyses)
{
    if (job->level.stereo_effort == FLAC_STEREO_NEVER) {
        return FLAC_INDEPENDENT;
    }
    if (job->level.stereo_effort == FLAC_STEREO_GUESS) {
        const int32_t apart = analyses[0].roughness + analyses[1].roughness <
                              analyses[2].roughness + analyses[3].roughness;
        return apart ? FLAC_INDEPENDENT : FLAC_MID_SIDE;
    }
    int32_t best = FLAC_INDEPENDENT;
    for (int32_t mode = 1; mode < FLAC_STEREO_MODES; mode++) {
        best = flac_frame_bits(job, analyses, mode) < flac_frame_bits(job, analyses, best) ? mode
                                                                                           : best;
    }
    return best;
}

/// `analyses` are those of all the span's blocks. Bit b of the result is set if block b is better
/// off as its halves.
GPU_INLINE uint32_t flac_best_splits(const flac_job *job, int32_t span,
                                     const GPU_GLOBAL flac_analysis *analyses)
{
    const int32_t blocks = flac_job_blocks(job);
    int32_t least_bits[2 << FLAC_MAX_SPLITS];
    uint32_t splits = 0;
    for (int32_t block = blocks; block > 0 && blocks > 1; block--) {
        const GPU_GLOBAL flac_analysis *own = analyses + (block - 1) * flac_job_signals(job);
        int32_t bits = flac_block_extent(job, span, block).length == 0
                           ? 0
                           : flac_frame_bits(job, own, flac_best_stereo_mode(job, own));
        const int32_t left = 2 * block;
        if (left < blocks && least_bits[left] + least_bits[left + 1] < bits) {
            bits = least_bits[left] + least_bits[left + 1];
            splits |= 1U << block;
        }
        least_bits[block] = bits;
    }
    return splits;
}

/// The block that becomes the frame in one of a span's places; 0 if no frame starts there.
GPU_INLINE int32_t flac_block_in_place(const flac_job *job, uint32_t splits, int32_t place)
{
    const int32_t smallest = (1 << job->level.splits) + place;
    int32_t merges = job->level.splits;
    while (merges > 0 && (splits >> (smallest >> merges) & 1) != 0) {
        merges--;
    }
    return smallest % (1 << merges) == 0 ? smallest >> merges : 0;
}

#endif
