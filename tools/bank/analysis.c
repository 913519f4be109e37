#include "tools/bank/analysis.h"

#include "tools/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    LONGEST_BLOCK = 32768,  // Long enough that a job's round trip doesn't count
    SHORTEST_BLOCK = 512,   // With very many filters and channels,
    MOST_RESULTS = 1 << 23, // blocks shrink until they give only so many samples
    CHUNK = TREE_MAX_FRAMES // Frames read at a time
};

static void need(bool allocated)
{
    if (!allocated) {
        report_error("out of memory");
        exit(EXIT_FAILURE);
    }
}

void analysis_init(analysis *self, audio_reader *input, const band_list *bands)
{
    *self = (analysis){bands, (uint32_t)input->format.channels, LONGEST_BLOCK, .input = input};
    uint32_t last_tier = 0, longest = 0;
    double results_a_frame = 0;
    for (const fir_filter *filter = bands->filters; filter < bands->filters + bands->count;
         filter++) {
        const uint32_t lookahead = (filter->advance + TREE_LAG) << filter->tier;
        self->lookahead_frames = MAX(self->lookahead_frames, lookahead);
        last_tier = MAX(last_tier, filter->tier);
        longest = MAX(longest, filter->count);
        results_a_frame += (double)self->channels / band_decimation(filter);
    }
    while (self->block_frames * results_a_frame > MOST_RESULTS &&
           self->block_frames > MAX((uint32_t)SHORTEST_BLOCK, 1U << last_tier)) {
        self->block_frames /= 2;
    }

    self->trees = allocate_or_exit(self->channels, sizeof *self->trees);
    for (uint32_t channel = 0; channel < self->channels; channel++) {
        need(tree_init(&self->trees[channel], last_tier,
                       self->block_frames + self->lookahead_frames + CHUNK, longest));
    }
    self->filters = fir_bank_new(bands->filters, bands->count, self->block_frames);
    need(self->filters);
    self->queue = gpu_queue_new(&self->filters->spec);
    need(self->queue);
    self->interleaved = allocate_or_exit(self->channels, CHUNK * sizeof(float));
    self->results = allocate_or_exit(self->channels, self->filters->size.output_bytes);
}

void analysis_release(analysis *self)
{
    gpu_queue_free(self->queue);
    fir_bank_free(self->filters);
    for (uint32_t channel = 0; channel < self->channels; channel++) {
        tree_release(&self->trees[channel]);
    }
    free(self->trees);
    free(self->interleaved);
    free(self->results);
}

static bool feed_chunk(analysis *self)
{
    const bool ended = self->frames_read < self->frames_fed;
    const int64_t frames = ended ? 0 : reader_read_floats(self->input, self->interleaved, CHUNK);
    if (frames < 0) {
        return false;
    }
    for (size_t channel = 0; channel < self->channels; channel++) {
        float samples[CHUNK] = {0};
        for (size_t i = 0; i < (size_t)frames; i++) {
            samples[i] = self->interleaved[i * self->channels + channel];
            if (!islessequal(fabsf(samples[i]), BAND_LIST_LARGEST)) {
                return report_error("%s: frame %" PRIu64 " is not a number, or is larger than %g",
                                    self->input->path, self->frames_read + i,
                                    (double)BAND_LIST_LARGEST);
            }
        }
        ring_write(&self->trees[channel].tiers[0], (uint32_t)self->frames_fed, samples, CHUNK);
        tree_decimate(&self->trees[channel], (uint32_t)self->frames_fed, CHUNK);
    }
    self->frames_read += (uint64_t)frames;
    self->frames_fed += CHUNK;
    return true;
}

static void filter_channel(analysis *self, size_t channel)
{
    const fir_bank *filters = self->filters;
    float *audio = gpu_queue_input(self->queue);
    for (uint32_t i = 0; i < filters->plan->sections; i++) {
        const fir_section *section = &filters->sections[i];
        const fir_segment *segment = &filters->segments[i];
        const uint64_t from = self->first_frame >> segment->tier;
        const uint64_t first_output = (from + section->stride - 1) / section->stride;
        ring_read(&self->trees[channel].tiers[segment->tier],
                  (uint32_t)(first_output * section->stride) - segment->back,
                  audio + section->audio_at, segment->samples);
    }
    gpu_queue_submit(self->queue, &filters->size);
    memcpy((char *)self->results + channel * filters->size.output_bytes,
           gpu_queue_collect(self->queue), filters->size.output_bytes);
}

bool analysis_advance(analysis *self)
{
    const simd_float_mode mode = simd_flush_denormals();
    self->first_frame = self->end_frame;
    bool good = true;
    while (good &&
           self->frames_fed < self->first_frame + self->block_frames + self->lookahead_frames) {
        good = feed_chunk(self);
    }
    self->end_frame = MIN(self->first_frame + self->block_frames, self->frames_read);
    for (uint32_t c = 0; good && c < self->channels && self->end_frame > self->first_frame; c++) {
        filter_channel(self, c);
    }
    simd_restore_float_mode(mode);
    return good;
}

const float *analysis_samples(const analysis *self, uint32_t band, uint32_t channel)
{
    return self->results + channel * (self->filters->size.output_bytes / sizeof(float)) +
           self->filters->output_at[band];
}
