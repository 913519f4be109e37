// The stream is cut into segments where a frame seems to start, and any thread decodes a segment.
// The segments are then settled in order. Where the cut was no frame's start, the segment before it
// ends in part of a frame: that is carried over, and the next one is decoded again behind it.
#include "flac/decoder.h"

#include "common/util.h"
#include "flac/bitstream/head.h"
#include "flac/bitstream/reader.h"
#include "flac/input.h"
#include "flac/md5.h"
#include "flac/turnstile.h"

#include <stdatomic.h>

enum {
    SEGMENT_BYTES = 1 << 19,
    CUT_REACH_BYTES = 1 << 15,  // how far before a segment's end the search for a cut begins
    SHARED_PCM_BYTES = 1 << 22, // what a thread decodes before its turn, at most
    MOST_FRAME_BYTES = 1 << 24  // as STREAMINFO can state
};

struct flac_decoder_worker {
    flac_reader reader;
    flac_bytes segment;
    size_t decoded_bytes; ///< Of the segment
    int64_t number;
    bool is_last;
    flac_run run; ///< The frames whose audio the reader holds
};

struct flac_decoder {
    flac_stream_info info;
    bool checks_md5;
    _Atomic flac_status status;

    pthread_mutex_t reading;
    flac_input input;
    int64_t segments;
    bool has_last_segment;

    flac_turnstile settling, delivering;
    flac_bytes carried;
    flac_frame_header last_frame;
    int64_t length;
    bool is_trailing; ///< The frames are over
    flac_md5 md5;
    flac_bytes unhashed; ///< The end of the settled audio, for the next run to hash on the side

    flac_decoder_worker own; ///< For flac_decoder_read()
    size_t own_pcm_read;
    bool own_has_more;
};

/// Keeps the first failure. True if there is none.
static bool note_status(flac_decoder *self, flac_status status)
{
    atomic_compare_exchange_strong(&self->status, &(flac_status){FLAC_OK}, status);
    return self->status == FLAC_OK;
}

flac_status flac_decoder_new(flac_decoder **decoder, const flac_decoder_spec *spec,
                             flac_metadata *metadata)
{
    flac_decoder *self = *decoder = malloc(sizeof *self);
    if (!self) {
        return FLAC_NO_MEMORY;
    }
    *self = (flac_decoder){
        .input = {spec->read, spec->context},
        .reading = PTHREAD_MUTEX_INITIALIZER,
        .settling = FLAC_TURNSTILE_INITIALIZER,
        .delivering = FLAC_TURNSTILE_INITIALIZER,
        .md5 = FLAC_MD5_INITIALIZER,
    };
    flac_input_read_head(&self->input, &self->info, metadata);
    self->checks_md5 = self->info.has_md5 && !spec->skips_md5;
    const flac_status status = self->input.status;
    if (status != FLAC_OK) {
        flac_decoder_free(self);
        *decoder = NULL;
    }
    return status;
}

static void release_worker(flac_decoder_worker *worker)
{
    flac_reader_release(&worker->reader);
    free(worker->segment.at);
}

void flac_decoder_free(flac_decoder *decoder)
{
    if (decoder) {
        release_worker(&decoder->own);
        free(decoder->input.unread.at);
        free(decoder->carried.at);
        free(decoder->unhashed.at);
        free(decoder);
    }
}

flac_decoder_worker *flac_decoder_worker_new(void)
{
    return calloc(1, sizeof(flac_decoder_worker));
}

void flac_decoder_worker_free(flac_decoder_worker *worker)
{
    if (worker) {
        release_worker(worker);
        free(worker);
    }
}

const flac_stream_info *flac_decoder_info(const flac_decoder *decoder)
{
    return &decoder->info;
}

flac_status flac_decoder_status(const flac_decoder *decoder)
{
    return decoder->status;
}

/// Leaves what follows a frame's header near the segment's end unread.
static void cut_segment(flac_decoder *self, flac_bytes *segment)
{
    for (size_t reach = CUT_REACH_BYTES; reach < segment->count; reach *= 2) {
        const uint8_t *from = segment->at + segment->count - reach;
        const size_t found = flac_find_frame_header(from, reach, &self->info.format);
        if (found < reach) {
            flac_bytes_append(&self->input.unread, from + found, reach - found);
            segment->count -= reach - found;
            return;
        }
    }
}

/// False after the last. One that `is_shared` is full and cut; another is what the source has
/// ready.
static bool take_segment(flac_decoder *self, flac_decoder_worker *worker, bool is_shared)
{
    if (self->has_last_segment || self->status != FLAC_OK) {
        return false;
    }
    flac_bytes *segment = &worker->segment;
    segment->count = worker->decoded_bytes = 0;
    flac_bytes_append(segment, self->input.unread.at, self->input.unread.count);
    self->input.unread.count = 0;
    const size_t full = segment->count + SEGMENT_BYTES;
    while (flac_input_read(&self->input, segment, full - segment->count) && is_shared &&
           segment->count < full && !self->input.has_ended) {
    }
    if (is_shared && !self->input.has_ended) {
        cut_segment(self, segment);
    }
    const bool lacks_memory = segment->failed || self->input.unread.failed;
    if (!note_status(self, lacks_memory ? FLAC_NO_MEMORY : self->input.status)) {
        return false;
    }
    worker->number = self->segments++;
    worker->is_last = self->has_last_segment = self->input.has_ended;
    return true;
}

/// A worker that `has_turn` to settle can begin to hash.
static void decode_run(flac_decoder *self, flac_decoder_worker *worker, size_t enough_bytes,
                       bool has_turn)
{
    worker->reader.md5 = has_turn && self->checks_md5 ? &self->md5 : NULL;
    worker->reader.unhashed = &self->unhashed;
    worker->run = flac_reader_decode(&worker->reader, &self->info.format,
                                     worker->segment.at + worker->decoded_bytes,
                                     worker->segment.count - worker->decoded_bytes, enough_bytes);
}

/// Puts the carried part of a frame before the segment. False if there is none.
static bool join_carried(flac_decoder *self, flac_decoder_worker *worker)
{
    if (self->carried.count == 0) {
        return false;
    }
    flac_bytes joined = self->carried;
    flac_bytes_append(&joined, worker->segment.at, worker->segment.count);
    flac_bytes_reserve(&joined, FLAC_READ_SLACK);
    self->carried = worker->segment;
    worker->segment = joined;
    self->carried.count = 0;
    return note_status(self, joined.failed ? FLAC_NO_MEMORY : FLAC_OK);
}

static bool starts_with(const uint8_t *bytes, size_t count, const char *text)
{
    return count >= strlen(text) && memcmp(bytes, text, strlen(text)) == 0;
}

/// Taggers leave ID3 and APE tags after the last frame. Nothing that is left there may be audio.
static flac_status settle_rest(flac_decoder *self, const flac_decoder_worker *worker)
{
    const uint8_t *rest = worker->segment.at + worker->decoded_bytes;
    const size_t count = worker->segment.count - worker->decoded_bytes;
    const flac_status status = worker->run.status;
    const bool is_complete = self->length > 0 && self->length == self->info.length;
    const bool is_tag = starts_with(rest, count, "TAG") || starts_with(rest, count, "APETAGEX") ||
                        starts_with(rest, count, "ID3");
    const bool may_go_on = !worker->is_last && count < MOST_FRAME_BYTES &&
                           (status == FLAC_CUT_OFF || count < strlen("APETAGEX"));
    if (!self->is_trailing && may_go_on) {
        flac_bytes_append(&self->carried, rest, count);
        return self->carried.failed ? FLAC_NO_MEMORY : FLAC_OK;
    }
    if (!self->is_trailing && !is_complete && !(is_tag && self->info.length == 0)) {
        return is_tag ? FLAC_CUT_OFF : status;
    }
    self->is_trailing = true;
    self->info.trailing_bytes += (int64_t)count;
    return starts_with(rest, count, FLAC_MARKER) || status == FLAC_FORMAT_CHANGES ||
                   flac_find_frame_header(rest, count, &self->info.format) < count
               ? FLAC_LONGER_THAN_STATED
               : FLAC_OK;
}

static flac_status check_totals(flac_decoder *self)
{
    uint8_t md5[FLAC_MD5_BYTES];
    flac_md5_add(&self->md5, self->unhashed.at, self->unhashed.count);
    flac_md5_finish(&self->md5, md5);
    if (self->length < self->info.length) {
        return FLAC_CUT_OFF;
    }
    return self->checks_md5 && memcmp(md5, self->info.md5, sizeof md5) != 0 ? FLAC_WRONG_MD5
                                                                            : FLAC_OK;
}

/// A reader that hashed on the side is likely to be alone, and to do so in its next run too.
static void hash_rest(flac_decoder *self, const flac_reader *reader, size_t hashed_bytes)
{
    const uint8_t *rest = reader->pcm.at + hashed_bytes;
    flac_md5_add(&self->md5, self->unhashed.at, self->unhashed.count);
    self->unhashed.count = 0;
    if (reader->md5) {
        flac_bytes_append(&self->unhashed, rest, reader->pcm.count - hashed_bytes);
        note_status(self, self->unhashed.failed ? FLAC_NO_MEMORY : FLAC_OK);
    } else {
        flac_md5_add(&self->md5, rest, reader->pcm.count - hashed_bytes);
    }
}

/// Checks and hashes the worker's run, as the next in the stream. True if its segment has more.
static bool settle_run(flac_decoder *self, flac_decoder_worker *worker)
{
    const flac_run *run = &worker->run;
    if (run->length > 0) {
        const int64_t length = self->length + run->length;
        if (self->is_trailing || (self->info.length > 0 && length > self->info.length)) {
            note_status(self, FLAC_LONGER_THAN_STATED);
        } else if (self->length > 0 && !flac_frame_follows(&run->first, &self->last_frame)) {
            note_status(self, FLAC_MISSING_FRAME);
        } else if (self->checks_md5) {
            hash_rest(self, &worker->reader, run->hashed_bytes);
        }
        self->length = length;
        self->last_frame = run->last;
        worker->decoded_bytes += run->bytes;
    }
    if (run->status == FLAC_OK && worker->decoded_bytes < worker->segment.count) {
        return self->status == FLAC_OK;
    }
    if (run->status != FLAC_OK) {
        note_status(self, settle_rest(self, worker));
    }
    if (worker->is_last) {
        note_status(self, check_totals(self));
    }
    return false;
}

/// Leaves the next audio in the decoder's own worker. False at the end.
static bool decode_own_run(flac_decoder *self)
{
    flac_decoder_worker *worker = &self->own;
    if (!self->own_has_more) {
        if (!take_segment(self, worker, false)) {
            return false;
        }
        join_carried(self, worker);
    }
    if (self->status == FLAC_OK) {
        decode_run(self, worker, 1, true);
        self->own_has_more = settle_run(self, worker);
        self->own_pcm_read = 0;
    }
    return self->status == FLAC_OK;
}

flac_status flac_decoder_read(flac_decoder *decoder, uint8_t *pcm, int64_t *length)
{
    const flac_bytes *ready = &decoder->own.reader.pcm;
    const size_t wanted = flac_pcm_bytes(&decoder->info.format, *length);
    size_t done = 0;
    while (done < wanted && decoder->status == FLAC_OK &&
           (decoder->own_pcm_read < ready->count || decode_own_run(decoder))) {
        const size_t piece = MIN(wanted - done, ready->count - decoder->own_pcm_read);
        if (piece > 0) {
            memcpy(pcm + done, ready->at + decoder->own_pcm_read, piece);
        }
        decoder->own_pcm_read += piece;
        done += piece;
    }
    *length = (int64_t)(done / flac_pcm_bytes(&decoder->info.format, 1));
    return decoder->status;
}

bool flac_decoder_work(flac_decoder *decoder, flac_decoder_worker *worker, flac_pcm_taker *take,
                       void *context)
{
    pthread_mutex_lock(&decoder->reading);
    const bool has_segment = take_segment(decoder, worker, true);
    pthread_mutex_unlock(&decoder->reading);
    if (!has_segment) {
        return false;
    }
    const bool has_turn = flac_is_turn(&decoder->settling, worker->number);
    if (!has_turn) {
        decode_run(decoder, worker, SHARED_PCM_BYTES, false);
        flac_await_turn(&decoder->settling, worker->number);
    }
    if (join_carried(decoder, worker) || has_turn) {
        decode_run(decoder, worker, SHARED_PCM_BYTES, true);
    }
    for (bool has_more = true; has_more;) {
        const int64_t position = decoder->length;
        has_more = decoder->status == FLAC_OK && settle_run(decoder, worker);
        if (!has_more) { // the next segment is hashed while this one is delivered
            flac_end_turn(&decoder->settling, worker->number + 1);
        }
        flac_await_turn(&decoder->delivering, worker->number);
        if (decoder->status == FLAC_OK && worker->run.length > 0 &&
            !take(context, worker->reader.pcm.at, position, worker->run.length)) {
            note_status(decoder, FLAC_CALLBACK_FAILED);
        }
        if (has_more) {
            decode_run(decoder, worker, SHARED_PCM_BYTES, true);
        }
    }
    flac_end_turn(&decoder->delivering, worker->number + 1);
    return !worker->is_last && decoder->status == FLAC_OK;
}
