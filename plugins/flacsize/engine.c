// The audio is rounded to the file's integers and gathered into a span. A full span goes to the
// search, and one step later the writer counts its frames for the tally.
//
// A span that isn't full can be searched too, as the short frame that would end the file. That
// happens when the count pauses, and at sample rates where a span would take too long to fill. Its
// samples stay, and the full span later takes its place, so the total is always that of a real
// file.
#include "plugins/flacsize/engine.h"

#include "common/util.h"
#include "flac/coder.h"
#include "flac/quantiser.h"
#include "plugins/flacsize/ports.h"
#include "plugins/flacsize/tally.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static const double LONGEST_STEP_SECONDS = 0.24; // the readings lag by up to two steps

typedef struct {
    gpu_queue *queue;
    flac_coder coder;
    int32_t rate, channels;
    int32_t longest_step;
    bool holding, reset_pressed;
    bool running; ///< The latest audio was counted
    bool has_rolled;
    int32_t silence; ///< The length of the latest run of zeros, up to the longest step
    int32_t level;
    bool dithers;
    flac_stream stream;

    struct { // All zero at the start of a count
        flac_quantiser quantiser;
        int32_t span_filled;
        int32_t since_search;
        int64_t span_position;
        flac_plan plan;    ///< Of the last job,
        size_t plan_bytes; ///< until the tally has them
        flacsize_tally tally;
        int32_t stereo_mode, order; ///< Of the latest frame
        uint32_t all_magnitudes;
        uint32_t recent_magnitudes[2]; ///< Of this longest step, and of the one before
        int32_t recent_length;
    } count;

    double interleaved[PLUGIN_MAX_BLOCK * PLUGIN_MAX_CHANNELS];
    uint8_t span[FLAC_SUBSET_BLOCK * PLUGIN_MAX_CHANNELS * FLACSIZE_MAX_BITS / 8 + FLAC_PCM_SLACK];
} meter;

void flacsize_free(void *engine)
{
    meter *self = engine;
    gpu_queue_free(self->queue);
    flac_coder_release(&self->coder);
    free(self);
}

void *flacsize_new(const plugin_class *plugin, double rate)
{
    meter *self = alloc_zeroed(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    self->rate = (int32_t)lround(rate);
    self->channels = (int32_t)plugin->channels;
    self->longest_step = (int32_t)(LONGEST_STEP_SECONDS * rate);
    const flac_stream largest = flac_stream_at_level(
        (flac_format){self->rate, self->channels, FLACSIZE_MAX_BITS}, FLAC_MAX_LEVEL);
    self->queue = flac_coder_init(&self->coder, flac_job_needs(&largest, FLAC_SUBSET_BLOCK, false),
                                  (float)rate / FLAC_SUBSET_BLOCK);
    if (!self->queue) {
        flacsize_free(self);
        return NULL;
    }
    return self;
}

static void start_count(meter *self)
{
    gpu_queue_clear(self->queue);
    memset(&self->count, 0, sizeof self->count);
    self->count.quantiser =
        (flac_quantiser){self->stream.format.bits, self->dithers ? self->channels : 0};
}

static void set_format(meter *self, const float *controls)
{
    self->level = (int32_t)controls[FLACSIZE_LEVEL];
    self->dithers = controls[FLACSIZE_DITHER] != 0;
    self->stream = flac_stream_at_level(
        (flac_format){self->rate, self->channels, (int32_t)controls[FLACSIZE_BITS]}, self->level);
    start_count(self);
}

static void build(meter *self)
{
    assert(self->count.span_filled > 0 &&
           self->count.span_filled <= self->stream.level.span_length);
    memcpy(flac_coder_pcm(self->queue), self->span,
           flac_pcm_bytes(&self->stream.format, self->count.span_filled));
}

static void weigh_frames(meter *self)
{
    self->count.plan = flac_coder_collect(&self->coder, self->queue);
    for (flac_frame frame = {0}; flac_next_frame(&self->stream, &self->count.plan, &frame);) {
        self->count.plan_bytes += flac_coder_pack(&self->coder, &self->stream, &frame, NULL);
    }
}

/// Counts the frames of the last job, if there is one.
static void collect(meter *self)
{
    if (gpu_queue_pending(self->queue)) {
        weigh_frames(self);
    }
    if (self->count.plan_bytes == 0) {
        return;
    }
    flacsize_tally_add(&self->count.tally, &self->stream, &self->count.plan,
                       self->count.plan_bytes);
    self->count.plan_bytes = 0;
    const flac_subframe *latest = self->coder.writer->subframes;
    self->count.stereo_mode = latest->stereo_mode;
    self->count.order = MAX(latest[0].order, latest[self->channels - 1].order);
}

static void submit(meter *self)
{
    flac_coder_submit(&self->coder, self->queue, &self->stream, self->count.span_position,
                      self->count.span_filled, false);
    self->count.since_search = 0;
    if (self->count.span_filled == self->stream.level.span_length) {
        self->count.span_position += self->count.span_filled;
        self->count.span_filled = 0;
    }
}

static void step(meter *self)
{
    build(self);
    collect(self);
    submit(self);
}

/// Brings the tally up to the last sample, since no later step may come.
static void close_file(meter *self)
{
    if (self->count.since_search > 0) {
        step(self);
    }
    collect(self);
}

void flacsize_configure(void *engine, const float *controls)
{
    meter *self = engine;
    const bool reset_pressed = controls[FLACSIZE_RESET] != 0;
    if ((reset_pressed && !self->reset_pressed) ||
        (int32_t)controls[FLACSIZE_BITS] != self->stream.format.bits ||
        (int32_t)controls[FLACSIZE_LEVEL] != self->level ||
        (controls[FLACSIZE_DITHER] != 0) != self->dithers) {
        set_format(self, controls);
    }
    self->reset_pressed = reset_pressed;
    gpu_queue_select(self->queue, (backend_id)controls[PLUGIN_BACKEND]);
    self->holding = controls[FLACSIZE_MEASURE] == 0;
    if (self->holding) {
        close_file(self);
    }
}

uint32_t flacsize_reset(void *engine, const float *controls, control_timing timing)
{
    (void)timing; // There is no latency
    meter *self = engine;
    self->has_rolled = self->running = false;
    self->silence = self->longest_step;
    set_format(self, controls);
    flacsize_configure(self, controls);
    return 0;
}

static void note_used_bits(meter *self, int32_t length)
{
    if (self->count.recent_length >= self->longest_step) {
        self->count.recent_magnitudes[1] = self->count.recent_magnitudes[0];
        self->count.recent_magnitudes[0] = 0;
        self->count.recent_length = 0;
    }
    self->count.recent_length += length;
    self->count.recent_magnitudes[0] |= self->count.quantiser.magnitudes;
    self->count.all_magnitudes |= self->count.quantiser.magnitudes;
    self->count.quantiser.magnitudes = 0;
}

/// With a constant `channels`, this becomes vectors.
static inline void interleave(double *to, const float *left, const float *right, int32_t length,
                              int32_t channels)
{
    for (int32_t i = 0; i < length; i++) {
        to[i * channels] = (double)left[i];
        to[(i + 1) * channels - 1] = (double)right[i];
    }
}

/// Cuts each run of zeros in the interleaved audio down to the longest step. Returns the length.
static int32_t drop_silence(meter *self, int32_t length)
{
    const int32_t channels = self->channels;
    int32_t kept = 0;
    for (int32_t i = 0; i < length; i++) {
        const double left = self->interleaved[i * channels];
        const double right = self->interleaved[(i + 1) * channels - 1];
        self->silence = left == 0 && right == 0 ? MIN(self->silence + 1, self->longest_step) : 0;
        if (self->silence < self->longest_step) {
            self->interleaved[kept++ * channels] = left;
            self->interleaved[kept * channels - 1] = right;
        }
    }
    return kept;
}

/// Interleaves the audio that counts, and returns its length.
///
/// JACK hosts often play with a transport that is never started. So until it has rolled, sound
/// counts and only silence is left out; its first start then begins the count again.
static int32_t take_audio(meter *self, const plugin_block *block)
{
    if (self->holding || (block->transport_stopped && self->has_rolled)) {
        return 0;
    }
    if (!block->transport_stopped && !self->has_rolled) {
        self->has_rolled = true;
        start_count(self);
    }
    const float *left = block->in[0], *right = block->in[self->channels - 1];
    const int32_t length = (int32_t)block->frames;
    if (self->channels == 1) {
        interleave(self->interleaved, left, left, length, 1);
    } else {
        interleave(self->interleaved, left, right, length, 2);
    }
    return block->transport_stopped ? drop_silence(self, length) : length;
}

void flacsize_process(void *engine, const plugin_block *block)
{
    meter *self = engine;
    gpu_queue_set_offline(self->queue, block->offline);
    const int32_t length = take_audio(self, block);
    self->running = length > 0;
    if (!self->running) {
        close_file(self);
    }
    for (int32_t done = 0; done < length;) {
        const int32_t to_search = MIN(self->stream.level.span_length - self->count.span_filled,
                                      self->longest_step - self->count.since_search);
        const int32_t piece = MIN(length - done, to_search);
        flac_quantise_samples(&self->count.quantiser, self->interleaved + done * self->channels,
                              (size_t)piece * (size_t)self->channels,
                              self->span +
                                  flac_pcm_bytes(&self->stream.format, self->count.span_filled));
        self->count.span_filled += piece;
        self->count.since_search += piece;
        done += piece;
        if (piece == to_search) {
            step(self);
        }
    }
    note_used_bits(self, length);
    gpu_queue_end_block(self->queue);
    if (gpu_queue_has_turn(self->queue)) {
        weigh_frames(self);
    }
}

backend_status flacsize_report(void *engine, float *controls)
{
    const meter *self = engine;
    const flacsize_tally *tally = &self->count.tally;
    const int64_t bytes = FLAC_LEAST_FILE_BYTES + tally->bytes;
    const double kbps = flac_kbps(&self->stream.format, tally->bytes, tally->length);
    const uint32_t magnitudes = self->count.all_magnitudes;
    controls[FLACSIZE_SIZE_MB] = (float)((double)bytes / 1e6);
    controls[FLACSIZE_SIZE_DIGITS] = (float)(bytes % 1000000);
    controls[FLACSIZE_SECONDS] = (float)((double)tally->length / self->rate);
    controls[FLACSIZE_KBPS] = (float)kbps;
    controls[FLACSIZE_MOMENTARY_KBPS] = (float)flacsize_momentary_kbps(tally, &self->stream);
    controls[FLACSIZE_RATIO] = (float)(100 * kbps / flac_pcm_kbps(&self->stream.format));
    controls[FLACSIZE_HOUR_MB] = (float)(kbps / 8 * 3600 / 1000);
    controls[FLACSIZE_USED_BITS] =
        magnitudes == 0 ? 0 : (float)(self->stream.format.bits - __builtin_ctz(magnitudes));
    controls[FLACSIZE_CLIPPED] = (float)self->count.quantiser.clipped;
    controls[FLACSIZE_STEREO_MODE] = (float)self->count.stereo_mode;
    controls[FLACSIZE_ORDER] = (float)self->count.order;
    return gpu_queue_status(self->queue);
}

/// Any sample but zero needs the sign bit.
static bool uses_bit(uint32_t magnitudes, int32_t bits, int32_t from_top)
{
    return from_top == 0 ? magnitudes != 0 : (magnitudes >> (bits - 1 - from_top) & 1) != 0;
}

void flacsize_display(const void *engine, void *memory)
{
    const meter *self = engine;
    flacsize_display_data *shown = memory;
    *shown = (flacsize_display_data){.pcm_kbps = (float)flac_pcm_kbps(&self->stream.format),
                                     .running = self->running ? 1 : 0};
    flacsize_show_history(&self->count.tally, &self->stream, shown);
    const uint32_t recent = self->count.recent_magnitudes[0] | self->count.recent_magnitudes[1];
    for (int32_t bit = 0; bit < self->stream.format.bits; bit++) {
        shown->bit_use[bit] = uses_bit(recent, self->stream.format.bits, bit) ? 1
                              : uses_bit(self->count.all_magnitudes, self->stream.format.bits, bit)
                                  ? 0.5F
                                  : 0;
    }
}
