// Dynamic programming finds the cheapest frames on a coarse grid. Frames are then halved while that
// pays, and each boundary moves by halving steps, which brings it up to an onset.
//
// A frame's cost is its true size with the first pass's predictors. The search's own estimate
// misjudges clipped audio, where Rice partitions of a few samples pay.
#include "flac/boundaries.h"

#include "common/util.h"

enum {
    PLACES = FLAC_FREE_SPAN / FLAC_FREE_PLACE_LENGTH,
    LEAST_HALF = 4 * FLAC_FREE_PLACE_LENGTH
};

/// A span's frames. Lengths and costs stand at the places where frames start.
typedef struct {
    flac_coder *coder;
    flac_stream stream;
    const uint8_t *pcm;
    int32_t length;
    int32_t ends[PLACES], costs[PLACES];
} span;

static int32_t place_of(int32_t position)
{
    return position / FLAC_FREE_PLACE_LENGTH;
}

/// Returns the true size. Its header is counted as far into a stream.
static int32_t search_with(const span *self, flac_level level, int32_t start, int32_t end,
                           flac_subframe *subframes)
{
    const flac_format *format = &self->stream.format;
    const flac_frame frame = {subframes, self->pcm + flac_pcm_bytes(format, start), 1 << 22};
    level.span_length = level.longest_block;
    level.grid_length = 0;
    self->coder->search_loops->run(self->coder->workspace,
                                   &(flac_job){level, format->channels, format->bits, end - start},
                                   frame.pcm, subframes);
    return (int32_t)flac_coder_pack(self->coder, &self->stream, &frame, NULL);
}

/// The first Rice partition must be longer than the warm-up. Where the latest frame's partitions
/// came near that limit, returns an order that would let them be halved; otherwise 0.
static int32_t order_for_finer_partitions(const span *self)
{
    int32_t order = 0;
    for (int32_t channel = 0; channel < self->stream.format.channels; channel++) {
        const flac_subframe *subframe = &self->coder->writer->subframes[channel];
        const int32_t half = subframe->length >> (subframe->partition_order + 1);
        if (subframe->type == FLAC_LPC && half <= subframe->order) {
            order = MAX(order, (half - 1) / 2 * 2); // least squares take orders in pairs
        }
    }
    return order;
}

static int32_t search_frame(const span *self, flac_level level, int32_t start, int32_t end,
                            flac_subframe *subframes)
{
    int32_t cost = search_with(self, level, start, end, subframes);
    while ((level.first_pass_order = level.max_order = order_for_finer_partitions(self)) > 0) {
        flac_subframe others[FLAC_MAX_CHANNELS];
        const int32_t other_cost = search_with(self, level, start, end, others);
        if (other_cost >= cost) {
            break;
        }
        cost = other_cost;
        memcpy(subframes, others, (size_t)self->stream.format.channels * sizeof *others);
    }
    return cost;
}

static int32_t frame_cost(const span *self, int32_t start, int32_t end)
{
    flac_level first_pass = self->stream.level;
    first_pass.reweightings = MIN(first_pass.reweightings, 1);
    flac_subframe subframes[FLAC_MAX_CHANNELS];
    return search_frame(self, first_pass, start, end, subframes);
}

static void set_frame(span *self, int32_t start, int32_t end, int32_t cost)
{
    self->ends[place_of(start)] = end;
    self->costs[place_of(start)] = cost;
}

static void search_grid(span *self)
{
    const flac_level *level = &self->stream.level;
    const int32_t grid = level->grid_length, cells = (self->length + grid - 1) / grid;
    int32_t cost_to_end[PLACES + 1];
    cost_to_end[cells] = 0;
    for (int32_t cell = cells - 1; cell >= 0; cell--) {
        cost_to_end[cell] = INT32_MAX;
        for (int32_t next = MIN(cell + level->longest_block / grid, cells); next > cell; next--) {
            const int32_t end = MIN(next * grid, self->length);
            const int32_t cost = frame_cost(self, cell * grid, end);
            if (cost + cost_to_end[next] < cost_to_end[cell]) {
                cost_to_end[cell] = cost + cost_to_end[next];
                set_frame(self, cell * grid, end, cost);
            }
        }
    }
}

/// Makes two frames from `start` to `end`, if they are allowed and cost less than `to_beat`.
static bool try_pair(span *self, int32_t start, int32_t middle, int32_t end, int32_t to_beat)
{
    if (middle <= start || middle >= end ||
        MAX(middle - start, end - middle) > self->stream.level.longest_block) {
        return false;
    }
    const int32_t first = frame_cost(self, start, middle), second = frame_cost(self, middle, end);
    if (first + second < to_beat) {
        set_frame(self, start, middle, first);
        set_frame(self, middle, end, second);
    }
    return first + second < to_beat;
}

static void halve_frames(span *self)
{
    for (int32_t start = 0; start < self->length;) {
        const int32_t end = self->ends[place_of(start)];
        const int32_t half = (end - start) / (2 * LEAST_HALF) * LEAST_HALF;
        if (!try_pair(self, start, start + half, end, self->costs[place_of(start)])) {
            start = end;
        }
    }
}

static void move_boundaries(span *self, int32_t step)
{
    for (int32_t start = 0; self->ends[place_of(start)] < self->length;
         start = self->ends[place_of(start)]) {
        const int32_t middle = self->ends[place_of(start)], end = self->ends[place_of(middle)];
        const int32_t cost = self->costs[place_of(start)] + self->costs[place_of(middle)];
        if (!try_pair(self, start, middle + step, end, cost)) {
            try_pair(self, start, middle - step, end, cost);
        }
    }
}

void flac_search_boundaries(flac_coder *coder, const flac_job *job, const uint8_t *pcm,
                            flac_subframe *output)
{
    span self = {coder, {{1, job->channels, job->bits}, job->level}};
    for (int32_t done = 0; done < job->length; done += FLAC_FREE_SPAN) {
        self.pcm = pcm + flac_pcm_bytes(&self.stream.format, done);
        self.length = MIN(job->length - done, FLAC_FREE_SPAN);
        search_grid(&self);
        halve_frames(&self);
        for (int32_t places = place_of(job->level.grid_length) / 2; places > 0; places /= 2) {
            move_boundaries(&self, places * FLAC_FREE_PLACE_LENGTH);
        }
        for (int32_t start = 0; start < self.length; start = self.ends[place_of(start)]) {
            search_frame(&self, job->level, start, self.ends[place_of(start)],
                         output + place_of(done + start) * job->channels);
        }
    }
}
