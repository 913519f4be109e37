// The CPU's schedule: it takes each span through both stages while it is in the cache. For
// *_simd.c files.
#ifndef WARPFX_FLAC_SEARCH_SCHEDULE_H
#define WARPFX_FLAC_SEARCH_SCHEDULE_H

#include "flac/search/search.h"
#include "flac/search/search_math.h"
#include "flac/unpack.h"

enum {
    LEAD = 32,  // zeros before a signal: no fewer than the order, and whole cache lines
    GLANCE = 64 // samples after which most signals are known to be ordinary
};

typedef struct {
    flac_work work;
    flac_md5_backlog *backlog; ///< For hashing_search_simd.c
    flac_channels channels;
    _Alignas(CACHE_LINE_BYTES) float in_order[LEAD + FLAC_MAX_BLOCK + LEAD];
    flac_analysis analyses[FLAC_MAX_CHANNELS << (FLAC_MAX_SPLITS + 1)];
} workspace;

/// Stops once it has seen a change and an odd sample.
static flac_bits_seen see_bits(flac_sources from, int32_t length)
{
    const int64_t first = flac_derive(from.signal, from.a[0], from.b[0]);
    flac_bits_seen seen = {0};
    for (int32_t i = 0, end = MIN(GLANCE, length); i < end && !(seen.changed && seen.set % 2);
         end = length) {
        for (; i < end; i++) {
            flac_see_sample(&seen, from.signal, from.a[i], from.b[i], first);
        }
    }
    return seen;
}

static void derive_floats(float *restrict to, flac_sources from, const flac_subframe *subframe)
{
    const int32_t *restrict a = from.a, *restrict b = from.b;
    const int32_t length = subframe->length, wasted_bits = subframe->wasted_bits;
    const float scale = fast_power_of_two(-wasted_bits);
    if (from.signal != FLAC_SIGNAL_SIDE) {
        for (int32_t i = 0; i < length; i++) {
            to[i] = (float)flac_mid(a[i], b[i]) * scale;
        }
    } else if (subframe->sample_bits + wasted_bits <= 32) {
        for (int32_t i = 0; i < length; i++) {
            to[i] = (float)(a[i] - b[i]) * scale;
        }
    } else {
        for (int32_t i = 0; i < length; i++) {
            to[i] = (float)((double)a[i] - b[i]) * scale;
        }
    }
}

/// Fills a strip's rows from `first_row` on, four at a time.
static void transpose_strip(flac_signal *signal, const float *samples, flac_group group,
                            int32_t lane, int32_t first_row)
{
    const float *starts[SIMD_LANES];
    for (int32_t i = 0; i < SIMD_LANES; i++) {
        starts[i] = samples + flac_lane_start(group, lane + i);
    }
    for (ptrdiff_t row = first_row; row < group.rows; row += 4) {
        simd_f32 x[4];
        for (int32_t i = 0; i < 4; i++) {
            const void *quads[SIMD_LANES / 4];
            for (int32_t quad = 0; quad < SIMD_LANES / 4; quad++) {
                quads[quad] = starts[4 * quad + i] + row;
            }
            x[i] = simd_load_quads(quads);
        }
        simd_transpose_quads(x);
        for (int32_t i = 0; i < 4; i++) {
            simd_store(signal->rows[FLAC_MAX_ORDER + row + i] + lane, x[i]);
        }
    }
}

/// Loads the signal of the analysis in the work.
static void load_signal(workspace *space, const flac_job *job, flac_group group, flac_sources from)
{
    const int32_t history = MAX((job->level.max_order + 3) / 4 * 4, FLAC_FEW_LAGS - 1);
    derive_floats(space->in_order + LEAD, from, &space->work.analysis.best);
    for (int32_t lane = 0; lane < group.lanes; lane += SIMD_LANES) {
        transpose_strip(&space->work.signal, space->in_order + LEAD, group, lane, -history);
    }
}

static flac_analysis *block_analyses(workspace *space, const flac_job *job, int32_t block)
{
    return space->analyses + (block - 1) * flac_job_signals(job);
}

static void analyse_block(workspace *space, const flac_job *job, int32_t span, int32_t block)
{
    const flac_extent extent = flac_block_extent(job, span, block);
    const flac_group group = flac_group_for(job, 0, extent.length);
    for (int32_t index = 0; index < flac_job_signals(job) && extent.length > 0; index++) {
        const flac_sources from =
            flac_sources_of(&space->channels, flac_analysed_signal(job, index),
                            extent.start % job->level.span_length);
        flac_propose_plain(&space->work, job, group, from.signal, see_bits(from, group.length));
        if (space->work.analysis.best.type != FLAC_CONSTANT) {
            load_signal(space, job, group, from);
            flac_run_first_pass(&space->work, job, group);
        }
        block_analyses(space, job, block)[index] = space->work.analysis;
    }
}

static void refine_block(workspace *space, const flac_job *job, int32_t span, int32_t block,
                         flac_subframe *output)
{
    const flac_extent extent = flac_block_extent(job, span, block);
    const flac_group group = flac_group_for(job, 0, extent.length);
    const flac_analysis *analyses = block_analyses(space, job, block);
    const int32_t stereo_mode = flac_best_stereo_mode(job, analyses);
    output += extent.start / flac_place_length(&job->level) * job->channels;
    for (int32_t channel = 0; channel < job->channels; channel++) {
        const int32_t signal = flac_coded_signal(stereo_mode, channel);
        space->work.analysis = analyses[flac_analysis_index(job, signal)];
        if (flac_needs_refinement(job, group, &space->work.analysis)) {
            load_signal(
                space, job, group,
                flac_sources_of(&space->channels, signal, extent.start % job->level.span_length));
            flac_run_refinement(&space->work, job, group);
        }
        output[channel] = space->work.analysis.best;
        output[channel].stereo_mode = (uint8_t)stereo_mode;
    }
}

static void run(void *memory, const flac_job *job, const uint8_t *pcm, flac_subframe *output)
{
    workspace *space = memory;
    for (int32_t span = 0; span < flac_job_spans(job); span++) {
        const flac_extent whole = flac_block_extent(job, span, 1);
        const ptrdiff_t skipped = (ptrdiff_t)whole.start * job->channels;
        flac_unpack(&space->channels, pcm + skipped * flac_sample_bytes(job->bits), whole.length,
                    job->channels, job->bits);
        for (int32_t block = 1; block <= flac_job_blocks(job); block++) {
            analyse_block(space, job, span, block);
        }
        const uint32_t splits = flac_best_splits(job, span, space->analyses);
        for (int32_t place = 0; place * flac_place_length(&job->level) < whole.length; place++) {
            const int32_t block = flac_block_in_place(job, splits, place);
            if (block > 0) {
                refine_block(space, job, span, block, output);
            }
        }
    }
}

#endif
