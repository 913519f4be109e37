// The choices that concern whole frames: the stereo mode, and how a span is split.
#ifndef WARPFX_PLUGINS_FLACSIZE_FRAME_MATH_H
#define WARPFX_PLUGINS_FLACSIZE_FRAME_MATH_H

#include "plugins/flacsize/group.h"

enum {
    FLAC_FRAME_OVERHEAD_BITS = 100 ///< A usual header, the padding and the CRC
};

/// The signal with this place among a block's surveys.
GPU_INLINE int32_t flac_surveyed_signal(const flac_job *job, int32_t index)
{
    return index < job->channels ? index : FLAC_SIGNAL_MID + index - job->channels;
}

GPU_INLINE int32_t flac_survey_index(const flac_job *job, int32_t signal)
{
    return signal < FLAC_SIGNAL_MID ? signal : job->channels + signal - FLAC_SIGNAL_MID;
}

GPU_INLINE int32_t flac_best_stereo_mode(const flac_job *job, const GPU_GLOBAL flac_survey *surveys)
{
    if (job->level.stereo_effort == FLAC_STEREO_NEVER) {
        return FLAC_INDEPENDENT;
    }
    if (job->level.stereo_effort == FLAC_STEREO_GUESS) {
        const int32_t apart = surveys[0].roughness + surveys[1].roughness <
                              surveys[2].roughness + surveys[3].roughness;
        return apart ? FLAC_INDEPENDENT : FLAC_MID_SIDE;
    }
    int32_t best = FLAC_INDEPENDENT;
    int32_t least_bits = 0;
    for (int32_t mode = 0; mode < FLAC_STEREO_MODES; mode++) {
        const int32_t bits =
            surveys[flac_survey_index(job, flac_coded_signal(mode, 0))].best.size_bits +
            surveys[flac_survey_index(job, flac_coded_signal(mode, 1))].best.size_bits;
        if (mode == 0 || bits < least_bits) {
            least_bits = bits;
            best = mode;
        }
    }
    return best;
}

/// `finished` has the channels of each of the span's blocks. Bit b of the result is
/// set if block b is better off as its halves.
GPU_INLINE uint32_t flac_best_splits(const flac_job *job, int32_t span,
                                     const GPU_GLOBAL flac_subframe *finished)
{
    const int32_t blocks = flac_job_blocks(job);
    if (flac_block_extent(job, span, blocks).length == 0) {
        return 0;
    }
    int32_t least_bits[2 << FLAC_MAX_SPLITS];
    uint32_t splits = 0;
    for (int32_t block = blocks; block > 0; block--) {
        int32_t bits = FLAC_FRAME_OVERHEAD_BITS;
        for (int32_t channel = 0; channel < job->channels; channel++) {
            bits += finished[(block - 1) * job->channels + channel].size_bits;
        }
        const int32_t left = 2 * block;
        if (left < blocks && least_bits[left] + least_bits[left + 1] < bits) {
            bits = least_bits[left] + least_bits[left + 1];
            splits |= 1U << block;
        }
        least_bits[block] = bits;
    }
    return splits;
}

/// Copies the subframes of the best blocks to the span's place in the output.
GPU_INLINE void flac_choose_blocks(const flac_job *job, flac_group group, int32_t span,
                                   const GPU_GLOBAL flac_subframe *finished,
                                   GPU_GLOBAL flac_subframe *output)
{
    const uint32_t splits = flac_best_splits(job, span, finished);
    int32_t block = 1;
    do {
        while ((splits >> block & 1) != 0) {
            block *= 2;
        }
        const GPU_GLOBAL uint32_t *from =
            (const GPU_GLOBAL uint32_t *)(finished + (int64_t)(block - 1) * job->channels);
        GROUP_FOR_EACH (group, word, job->channels * (int32_t)(sizeof *output / sizeof *from)) {
            ((GPU_GLOBAL uint32_t *)output)[word] = from[word];
        }
        output += job->channels;
        for (block++; block % 2 == 0;) { // on to the largest block that starts where this one ends
            block /= 2;
        }
    } while (block > 1);
}

#endif
