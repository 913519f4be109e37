// The CPU's schedule: it takes each block through survey and finish while the block is in the
// cache.
#include "plugins/flacsize/search.h"

#include "common/util.h"
#include "plugins/flacsize/pcm.h"
#include "plugins/flacsize/search_math.h"

enum {
    STRIPS = FLAC_LANES / FLAC_STRIP,
    LEAST_HISTORY = 8 // the shortest correlation reads this far back
};

/// One channel of a block, laid out as a flac_signal.
typedef struct {
    _Alignas(CACHE_LINE_BYTES) int32_t strips[STRIPS][FLAC_MAX_ORDER + FLAC_MAX_ROWS][FLAC_STRIP];
} lane_channel;

typedef struct {
    flac_work work;
    lane_channel channels[FLAC_MAX_CHANNELS];
    flac_survey surveys[FLAC_MAX_CHANNELS];
    flac_subframe finished[FLAC_MAX_CHANNELS << (FLAC_MAX_SPLITS + 1)];
} workspace;

static int32_t history_rows(const flac_job *job)
{
    return MAX(job->level.max_order, LEAST_HISTORY);
}

/// `pcm` is the channel's first sample in the block.
static void cut_into_lanes(lane_channel *to, const flac_job *job, flac_group group,
                           const uint8_t *pcm)
{
    const int32_t bytes = flac_sample_bytes(job->bits);
    const ptrdiff_t stride = bytes * job->channels;
    const int32_t history = history_rows(job);
    for (int32_t strip = 0; strip < group.lanes / FLAC_STRIP; strip++) {
        int32_t(*rows)[FLAC_STRIP] = to->strips[strip] + FLAC_MAX_ORDER;
        ptrdiff_t starts[FLAC_STRIP];
        for (int32_t i = 0; i < FLAC_STRIP; i++) {
            starts[i] = flac_lane_start(group, strip * FLAC_STRIP + i) * stride;
        }
        int32_t next = -history;
        for (; starts[0] + next * stride < 0; next++) { // silence precedes the block
            for (int32_t i = 0; i < FLAC_STRIP; i++) {
                const ptrdiff_t at = starts[i] + next * stride;
                rows[next][i] = at < 0 ? 0 : (int32_t)flac_pcm_word(pcm + at);
            }
        }
        for (; next < group.rows; next++) {
            for (int32_t i = 0; i < FLAC_STRIP; i++) {
                rows[next][i] = (int32_t)flac_pcm_word(pcm + next * stride + starts[i]);
            }
        }
        for (int32_t row = -history; row < group.rows; row++) {
            for (int32_t i = 0; i < FLAC_STRIP; i++) {
                rows[row][i] = flac_sample_in_word((uint32_t)rows[row][i], bytes);
            }
        }
    }
}

static const int32_t *source_rows(const workspace *space, int32_t signal, int32_t which,
                                  int32_t strip, int32_t row)
{
    return &space->channels[flac_source_channel(signal, which)].strips[strip][0][0] +
           (FLAC_MAX_ORDER + row) * FLAC_STRIP;
}

static int32_t find_wasted_bits(const workspace *space, flac_group group, int32_t signal)
{
    uint32_t set_bits = 0;
    for (int32_t strip = 0; strip < group.lanes / FLAC_STRIP && set_bits % 2 == 0; strip++) {
        const int32_t *a = source_rows(space, signal, 0, strip, 0);
        const int32_t *b = source_rows(space, signal, 1, strip, 0);
        for (int32_t i = 0; i < group.rows * FLAC_STRIP; i++) {
            set_bits |= signal == FLAC_SIGNAL_SIDE ? (uint32_t)a[i] - (uint32_t)b[i]
                                                   : (uint32_t)flac_mid(a[i], b[i]);
        }
    }
    return flac_wasted_bits(set_bits);
}

static void load_signal(workspace *space, const flac_job *job, flac_group group, int32_t signal,
                        int32_t wasted_bits)
{
    const int32_t history = history_rows(job);
    for (int32_t strip = 0; strip < group.lanes / FLAC_STRIP; strip++) {
        flac_derive_signal(&space->work.signal.strips[strip][0][0] +
                               (FLAC_MAX_ORDER - history) * FLAC_STRIP,
                           source_rows(space, signal, 0, strip, -history),
                           source_rows(space, signal, 1, strip, -history),
                           (history + group.rows) * FLAC_STRIP, signal, wasted_bits);
    }
}

static void search_block(workspace *space, const flac_job *job, flac_extent extent,
                         const uint8_t *pcm, flac_subframe *finished)
{
    const flac_group group = flac_group_for(0, extent.length);
    for (int32_t channel = 0; channel < job->channels; channel++) {
        const ptrdiff_t sample = (ptrdiff_t)extent.start * job->channels + channel;
        cut_into_lanes(&space->channels[channel], job, group,
                       pcm + sample * flac_sample_bytes(job->bits));
    }
    for (int32_t index = 0; index < flac_job_signals(job); index++) {
        const int32_t signal = flac_surveyed_signal(job, index);
        const int32_t wasted_bits = find_wasted_bits(space, group, signal);
        load_signal(space, job, group, signal, wasted_bits);
        flac_survey_signal(&space->work, job, group, signal, wasted_bits);
        space->surveys[index] = space->work.survey;
    }
    const int32_t stereo_mode = flac_best_stereo_mode(job, space->surveys);
    for (int32_t channel = 0; channel < job->channels; channel++) {
        const int32_t signal = flac_coded_signal(stereo_mode, channel);
        space->work.survey = space->surveys[flac_survey_index(job, signal)];
        load_signal(space, job, group, signal, space->work.survey.best.wasted_bits);
        flac_finish_signal(&space->work, job, group, stereo_mode);
        finished[channel] = space->work.survey.best;
    }
}

static void run(void *memory, const void *input, void *output)
{
    workspace *space = memory;
    const flac_job *job = input;
    for (int32_t span = 0; span < flac_job_spans(job); span++) {
        for (int32_t block = 1; block <= flac_job_blocks(job); block++) {
            const flac_extent extent = flac_block_extent(job, span, block);
            if (extent.length > 0) {
                search_block(space, job, extent, (const uint8_t *)input + FLAC_PCM_OFFSET,
                             space->finished + (block - 1) * job->channels);
            }
        }
        flac_choose_blocks(job, (flac_group){0}, span, space->finished,
                           (flac_subframe *)output + span * flac_job_span_subframes(job));
    }
}

const flac_search_loops SIMD_NAME(flac_search) = {sizeof(workspace), run};
