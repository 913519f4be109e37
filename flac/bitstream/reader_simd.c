// Frames are decoded in batches: the bits of each subframe become warm-up samples and residuals,
// synthesis runs over all the subframes at once, and each frame's channels are then restored and
// interleaved.
#include "flac/bitstream/reader.h"

#include "flac/bitstream/bit_reader.h"
#include "flac/bitstream/channels.h"
#include "flac/bitstream/crc.h"

enum {
    LEAST_SUBFRAMES = 16, // in a batch, if there are that many; they fill the lanes
    MOST_SUBFRAMES = 64,
    LEAST_SAMPLES = 1 << 16, // so that blocks of mixed lengths leave few lanes idle
    GAP_BYTES = FLAC_SYNTHESIS_STEP * sizeof(int32_t),
    FIRST_FIXED_CODE = 8,
    FIRST_LPC_CODE = 32
};

typedef struct {
    flac_reader *reader;
    const flac_format *format;
    coded_subframe subframes[MOST_SUBFRAMES];
    int32_t stereo_modes[MOST_SUBFRAMES]; ///< At each frame's first subframe
    int32_t count;
    flac_md5_backlog backlog; ///< Of the batches before
} batch;

static void *samples_of(const flac_reader *reader, const coded_subframe *subframe)
{
    return reader->samples.at + subframe->offset;
}

/// Synthesis reads and writes the gaps on both sides.
static bool reserve_samples(flac_bytes *samples, coded_subframe *subframe)
{
    const size_t bytes =
        round_up((size_t)subframe->length * (subframe->has_33_bits ? 12 : 4), GAP_BYTES);
    if (!flac_bytes_reserve(samples, bytes + 2 * GAP_BYTES)) {
        return false;
    }
    subframe->offset = samples->count + GAP_BYTES;
    samples->count += bytes + 2 * GAP_BYTES;
    return true;
}

static void take_plain(bit_reader *bits, void *to, const coded_subframe *subframe, int32_t count)
{
    for (int32_t i = 0; i < count; i++) {
        const int64_t sample = take_signed(bits, subframe->bits);
        if (subframe->has_33_bits) {
            ((int64_t *)to)[i] = sample;
        } else {
            ((int32_t *)to)[i] = (int32_t)sample;
        }
    }
}

static void take_constant(bit_reader *bits, void *to, const coded_subframe *subframe)
{
    const int64_t sample = take_signed(bits, subframe->bits);
    const int32_t length = subframe->length;
    for (int32_t i = 0; i < length && subframe->has_33_bits; i++) {
        ((int64_t *)to)[i] = sample;
    }
    for (int32_t i = 0, end = subframe->has_33_bits ? 0 : length; i < end; i++) {
        ((int32_t *)to)[i] = (int32_t)sample;
    }
}

static void take_escaped_partition(bit_reader *bits, uint32_t *to, const uint32_t *end)
{
    const int32_t width = take(bits, 5);
    for (; to < end; to++) {
        const int32_t residual = width == 0 ? 0 : (int32_t)take_signed(bits, width);
        *to = (uint32_t)residual << 1 ^ (uint32_t)(residual >> 31);
    }
}

static bool take_residual(bit_reader *bits, uint32_t *codes, int32_t length, int32_t order)
{
    const int32_t parameter_bits = 4 + take(bits, 2);
    const int32_t partition_order = take(bits, 4);
    const int32_t partition_length = length >> partition_order;
    if (parameter_bits > 5 || partition_length << partition_order != length ||
        partition_length < order) {
        return false;
    }
    for (int32_t start = order, end = partition_length; end <= length && !has_overrun(bits);
         start = end, end += partition_length) {
        const int32_t parameter = take(bits, parameter_bits);
        if (parameter == (1 << parameter_bits) - 1) {
            take_escaped_partition(bits, codes + start, codes + end);
        } else {
            take_rice_partition(bits, codes + start, codes + end, parameter);
        }
    }
    return true;
}

static bool take_coefficients(bit_reader *bits, flac_predictor *predictor)
{
    const int32_t precision = take(bits, 4) + 1;
    predictor->shift = (int32_t)take_signed(bits, 5);
    for (int32_t k = 0; k < predictor->order; k++) {
        predictor->coefficients[k] = (int32_t)take_signed(bits, precision);
    }
    return precision <= FLAC_MAX_PRECISION && predictor->shift >= 0;
}

static bool take_predicted(bit_reader *bits, void *to, coded_subframe *subframe, int32_t code)
{
    static const flac_predictor fixed[FLAC_MAX_FIXED_ORDER + 1] = {
        {0}, {1, 0, {1}}, {2, 0, {2, -1}}, {3, 0, {3, -3, 1}}, {4, 0, {4, -6, 4, -1}}};
    flac_predictor *predictor = &subframe->predictor;
    const bool is_lpc = code >= FIRST_LPC_CODE;
    if (!is_lpc && (code < FIRST_FIXED_CODE || code > FIRST_FIXED_CODE + FLAC_MAX_FIXED_ORDER)) {
        return false;
    }
    *predictor =
        is_lpc ? (flac_predictor){code - FIRST_LPC_CODE + 1} : fixed[code - FIRST_FIXED_CODE];
    if (predictor->order > subframe->length) {
        return false;
    }
    take_plain(bits, to, subframe, predictor->order);
    uint32_t *codes = (uint32_t *)to + (subframe->has_33_bits ? 2 * subframe->length : 0);
    if ((is_lpc && !take_coefficients(bits, predictor)) ||
        !take_residual(bits, codes, subframe->length, predictor->order)) {
        return false;
    }
    if (subframe->has_33_bits && !has_overrun(bits)) {
        flac_synthesise_33_bits(to, (const int32_t *)codes, subframe->length, predictor);
    }
    subframe->is_predicted = !subframe->has_33_bits && predictor->order < subframe->length;
    return true;
}

/// False if it is malformed.
static bool take_subframe(bit_reader *bits, void *to, coded_subframe *subframe)
{
    const int32_t code = take(bits, 7); // with the zero before it
    const uint64_t wasted_bits = take(bits, 1) ? take_unary(bits) + 1 : 0;
    if (wasted_bits >= (uint64_t)subframe->bits || code >= 2 * FIRST_LPC_CODE) {
        return false;
    }
    subframe->wasted_bits = (int32_t)wasted_bits;
    subframe->bits -= subframe->wasted_bits;
    if (code == FLAC_CONSTANT) {
        take_constant(bits, to, subframe);
    } else if (code == FLAC_VERBATIM) {
        take_plain(bits, to, subframe, subframe->length);
    } else {
        return take_predicted(bits, to, subframe, code);
    }
    return true;
}

/// Adds a frame to the batch, and leaves its whole size in the header.
static flac_status take_frame(batch *self, flac_frame_header *header, const uint8_t *frame,
                              size_t count)
{
    bit_reader bits = {frame, 8 * header->bytes, 8 * count, &self->backlog};
    for (int32_t channel = 0; channel < self->format->channels; channel++) {
        coded_subframe *subframe = &self->subframes[self->count + channel];
        const bool is_side = flac_coded_signal(header->stereo_mode, channel) == FLAC_SIGNAL_SIDE;
        subframe->length = header->length;
        subframe->bits = self->format->bits + is_side;
        subframe->has_33_bits = subframe->bits > 32;
        subframe->is_predicted = false;
        if (!reserve_samples(&self->reader->samples, subframe)) {
            return FLAC_NO_MEMORY;
        }
        if (!take_subframe(&bits, samples_of(self->reader, subframe), subframe) ||
            has_overrun(&bits)) {
            return has_overrun(&bits) ? FLAC_CUT_OFF : FLAC_BAD_FRAME;
        }
    }
    header->bytes = (bits.position + 7) / 8 + FLAC_FOOTER_BYTES;
    if (header->bytes > count) {
        return FLAC_CUT_OFF;
    }
    if (flac_crc16(frame, header->bytes) != 0) {
        return FLAC_BAD_FRAME;
    }
    self->stereo_modes[self->count] = header->stereo_mode;
    self->count += self->format->channels;
    return FLAC_OK;
}

static bool needs_doubles(const coded_subframe *subframe)
{
    int64_t gain = 0;
    for (int32_t k = 0; k < subframe->predictor.order; k++) {
        gain += abs(subframe->predictor.coefficients[k]);
    }
    return gain << (subframe->bits - 1) > INT32_MAX;
}

static void synthesise_batch(batch *self)
{
    flac_synthesis waiting[2][MOST_SUBFRAMES];
    int32_t counts[2] = {0};
    for (const coded_subframe *at = self->subframes; at < self->subframes + self->count; at++) {
        if (at->is_predicted) {
            const int32_t is_wide = needs_doubles(at), order = at->predictor.order;
            waiting[is_wide][counts[is_wide]++] =
                (flac_synthesis){&at->predictor, (int32_t *)samples_of(self->reader, at) + order,
                                 at->length - order};
        }
    }
    while (counts[0] % SIMD_LANES != 0 && counts[1] % SIMD_LANES != 0) { // idle lanes cost as much
        waiting[1][counts[1]++] = waiting[0][--counts[0]];
    }
    flac_synthesise(waiting[0], counts[0], false, &self->backlog);
    flac_synthesise(waiting[1], counts[1], true, &self->backlog);
}

/// Appends the batch's audio to the PCM, and empties the batch.
static flac_status finish_batch(batch *self)
{
    flac_reader *reader = self->reader;
    for (int32_t first = 0; first < self->count; first += self->format->channels) {
        const coded_subframe *subframes = self->subframes + first;
        void *channels[FLAC_MAX_CHANNELS];
        for (int32_t channel = 0; channel < FLAC_MAX_CHANNELS; channel++) {
            channels[channel] = samples_of(reader, subframes + channel % self->format->channels);
        }
        restore_channels(channels, subframes, self->format, self->stereo_modes[first]);
        if (!fits_depth(channels, self->format, subframes->length)) {
            return FLAC_SAMPLE_OVERFLOW;
        }
        const size_t bytes = flac_pcm_bytes(self->format, subframes->length);
        uint8_t *to = flac_bytes_reserve(&reader->pcm, bytes + FLAC_PCM_SLACK);
        if (!to) {
            return FLAC_NO_MEMORY;
        }
        interleave(to, channels, self->format, subframes->length);
        reader->pcm.count += bytes;
    }
    self->count = 0;
    reader->samples.count = 0;
    return FLAC_OK;
}

static bool is_full(const batch *self)
{
    return self->count + self->format->channels > MOST_SUBFRAMES ||
           (self->count >= LEAST_SUBFRAMES && self->count % SIMD_LANES == 0 &&
            self->reader->samples.count >= LEAST_SAMPLES * sizeof(int32_t));
}

static void extend_run(batch *self, flac_run *run, const uint8_t *frames, size_t count)
{
    flac_frame_header header;
    run->status = flac_read_frame_header(&header, frames + run->bytes, count - run->bytes);
    if (run->status != FLAC_OK) {
        return;
    }
    if (!flac_frame_has_format(&header, self->format)) {
        run->status = FLAC_FORMAT_CHANGES;
    } else if (run->length > 0 && !flac_frame_follows(&header, &run->last)) {
        run->status = FLAC_MISSING_FRAME;
    } else {
        run->status = take_frame(self, &header, frames + run->bytes, count - run->bytes);
    }
    if (run->status == FLAC_OK) {
        run->first = run->length == 0 ? header : run->first;
        run->last = header;
        run->bytes += header.bytes;
        run->length += header.length;
    }
}

/// What is left to hash before the next batch's audio.
static flac_md5_backlog open_backlog(const flac_reader *reader, size_t hashed_bytes)
{
    if (!reader->md5) {
        return (flac_md5_backlog){0};
    }
    return reader->pcm.count == 0
               ? flac_md5_backlog_open(reader->md5, reader->unhashed->at, reader->unhashed->count)
               : flac_md5_backlog_open(reader->md5, reader->pcm.at + hashed_bytes,
                                       reader->pcm.count - hashed_bytes);
}

static flac_run decode(flac_reader *reader, const flac_format *format, const uint8_t *frames,
                       size_t count, size_t enough_pcm_bytes)
{
    batch self = {reader, format};
    reader->pcm.count = reader->samples.count = 0;
    flac_run run = {FLAC_OK};
    while (run.status == FLAC_OK && run.bytes < count && reader->pcm.count < enough_pcm_bytes) {
        self.backlog = open_backlog(reader, run.hashed_bytes);
        while (run.status == FLAC_OK && run.bytes < count && !is_full(&self)) {
            extend_run(&self, &run, frames, count);
        }
        synthesise_batch(&self);
        if (reader->md5 && reader->pcm.count == 0) {
            flac_md5_add(reader->md5, self.backlog.at, self.backlog.count);
            reader->unhashed->count = 0;
        } else if (reader->md5) {
            run.hashed_bytes = reader->pcm.count - self.backlog.count;
        }
        const flac_status status = finish_batch(&self);
        if (status != FLAC_OK) {
            reader->pcm.count = 0;
            return (flac_run){status};
        }
    }
    return run;
}

const flac_reader_loops SIMD_NAME(flac_reader) = {decode};
