// The decoder on each instruction set, against streams from libFLAC and against its decoder.
#include "flac/bitstream/crc.h"
#include "flac/bitstream/frame_header.h"
#include "flac/bytes.h"
#include "flac/decoder.h"
#include "tests/reference/libflac.h"
#include "tests/support/audio.h"
#include "tests/support/targets.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    THREADS = 3,
    STREAMINFO_LENGTH_OFFSET = 22, // the low 32 bits, and then the MD5
    MOST_DECODED_BYTES = 1 << 26
};

typedef struct {
    flac_decoder *decoder;
    flac_bytes pcm;
} decoding;

// NOLINTNEXTLINE(readability-non-const-parameter): the decoder sets the signature
static bool keep_pcm(void *context, uint8_t *pcm, int64_t position, int64_t length)
{
    decoding *self = context;
    const flac_format *format = &flac_decoder_info(self->decoder)->format;
    const bool is_in_order = self->pcm.count == flac_pcm_bytes(format, position);
    flac_bytes_append(&self->pcm, pcm, flac_pcm_bytes(format, length));
    return is_in_order && self->pcm.count < MOST_DECODED_BYTES;
}

static void *work(void *context)
{
    flac_decoder_worker *worker = flac_decoder_worker_new();
    while (flac_decoder_work(((decoding *)context)->decoder, worker, keep_pcm, context)) {
    }
    flac_decoder_worker_free(worker);
    return NULL;
}

/// With 0 threads it is read, in pieces of an odd length. The caller frees the PCM.
static flac_status decode(flac_bytes stream, size_t most_read, int threads, flac_bytes *pcm)
{
    memory_file file = {stream, 0, most_read};
    decoding self = {0};
    flac_status status =
        flac_decoder_new(&self.decoder, &(flac_decoder_spec){memory_file_read, &file}, NULL);
    for (int64_t length = 999; status == FLAC_OK && threads == 0 && length == 999;) {
        const flac_format *format = &flac_decoder_info(self.decoder)->format;
        status = flac_decoder_read(
            self.decoder, must(flac_bytes_reserve(&self.pcm, flac_pcm_bytes(format, length))),
            &length);
        self.pcm.count += flac_pcm_bytes(format, length);
    }
    if (status == FLAC_OK && threads > 0) {
        pthread_t running[THREADS];
        for (int i = 0; i < threads; i++) {
            assert_int_equal(pthread_create(&running[i], NULL, work, &self), 0);
        }
        for (int i = 0; i < threads; i++) {
            pthread_join(running[i], NULL);
        }
        status = flac_decoder_status(self.decoder);
    }
    flac_decoder_free(self.decoder);
    *pcm = self.pcm;
    return status;
}

static flac_status status_of(flac_bytes stream, int threads)
{
    flac_bytes pcm;
    const flac_status status = decode(stream, 0, threads, &pcm);
    free(pcm.at);
    return status;
}

static void assert_decodes_to(flac_bytes stream, const recipe *how, const int32_t *samples,
                              size_t most_read, int threads)
{
    flac_bytes pcm;
    assert_int_equal(decode(stream, most_read, threads, &pcm), FLAC_OK);
    assert_int_equal(pcm.count, flac_pcm_bytes(&how->format, how->length));
    const size_t width = (size_t)flac_sample_bytes(how->format.bits);
    for (size_t i = 0; i < pcm.count / width; i++) {
        if (memcmp(pcm.at + i * width, samples + i, width) != 0) {
            fail_msg("sample %zu differs", i);
        }
    }
    free(pcm.at);
}

/// A resonance of some level, with clicks, wasted bits and channels that lean on each other.
static int32_t *make_samples(const recipe *how, uint64_t seed)
{
    const int32_t channels = how->format.channels;
    int32_t *samples = must(calloc((size_t)how->length * (size_t)channels, sizeof *samples));
    const double scale = ldexp(1, how->format.bits - 1);
    const double level = pow(10, -random_between(&seed, 0, 5)),
                 lean = random_between(&seed, -1, 1.5);
    const int64_t kept_bits = -((int64_t)1 << (seed % 4 == 0 ? seed / 4 % 4 : 0));
    double past[FLAC_MAX_CHANNELS][2] = {0};
    for (int32_t i = 0; i < how->length * channels; i++) {
        double *own = past[i % channels];
        const double noise = random_between(&seed, -1, 1);
        const double x = level * noise + 1.9 * own[0] - 0.98 * own[1];
        own[1] = own[0];
        own[0] = x;
        const double y =
            fabs(noise) > 0.9995 ? noise : x + (i % channels == 1 ? lean * (past[0][0] - x) : 0);
        samples[i] = i / 5000 % 7 == 3
                         ? 0
                         : (int32_t)(llround(CLAMP(y * scale, -scale, scale - 1)) & kept_bits);
    }
    return samples;
}

static recipe random_recipe(uint64_t seed, int32_t most_length)
{
    const int32_t rates[] = {1, 8000, 39000, 44100, 44101, 96000, 352800, 655350};
    const int32_t channel_counts[] = {2, 2, 2, 2, 1, 3, 6, 8};
    const uint32_t block_lengths[] = {16, 19, 192, 256, 1000, 1152, 4096, 4608, 32768, 65535};
    const int32_t bits = FLAC_MIN_BITS + (int32_t)(seed % 34);
    recipe how = {{rates[random_next(&seed) % 8], 0, MIN(bits, FLAC_MAX_BITS)}};
    how.format.channels = channel_counts[random_next(&seed) % 8];
    how.length = 1 + (int32_t)(random_next(&seed) % (uint32_t)most_length) / how.format.channels;
    how.block_length = block_lengths[random_next(&seed) % COUNT_OF(block_lengths)];
    how.order = random_next(&seed) % 33;
    how.partition_order = random_next(&seed) % 16;
    return how;
}

static void streams_of_any_format_decode_exactly(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 136; seed++) {
        const recipe how = random_recipe(seed, 70000);
        int32_t *samples = make_samples(&how, seed);
        const flac_bytes stream = encode_with_libflac(&how, samples);
        for (const test_target *target = targets_list(); target->name[0]; target++) {
            if (target->present && target->backend == BACKEND_CPU) {
                target_enter(target);
                assert_decodes_to(stream, &how, samples, seed % 3 * 4097, (int)(seed % 2));
            }
        }
        free(stream.at);
        free(samples);
    }
    target_enter(NULL);
}

static int32_t *make_noise(const recipe *how)
{
    int32_t *samples = must(calloc((size_t)how->length, sizeof *samples));
    uint64_t seed = 1;
    for (int32_t i = 0; i < how->length; i++) {
        samples[i] = (int32_t)random_next(&seed) >> 24;
    }
    return samples;
}

/// The audio is a FLAC file of the same format, and stays verbatim.
static void threads_are_not_misled_by_frames_inside_frames(void **state)
{
    (void)state;
    recipe how = {{8000, 1, 8}, 3 << 20, 192};
    int32_t *samples = make_noise(&how);
    const flac_bytes inner = encode_with_libflac(&how, samples);
    assert_decodes_to(inner, &how, samples, 0, THREADS);
    for (int32_t i = 0; i < how.length; i++) {
        samples[i] = (int32_t)((uint32_t)inner.at[i] << 24) >> 24;
    }
    how.block_length = 20000;
    const flac_bytes outer = encode_with_libflac(&how, samples);
    assert_non_null(memmem(outer.at, outer.count, inner.at + 1000, 1000));
    assert_decodes_to(outer, &how, samples, 0, THREADS);
    free(inner.at);
    free(outer.at);
    free(samples);
}

static size_t next_frame(flac_bytes stream, size_t after)
{
    return after + 1 +
           flac_find_frame_header(stream.at + after + 1, stream.count - after - 1, NULL);
}

static void forget_length_and_md5(flac_bytes stream)
{
    memset(stream.at + STREAMINFO_LENGTH_OFFSET, 0, sizeof(uint32_t) + FLAC_MD5_BYTES);
}

static void every_cut_every_flipped_bit_and_a_lost_frame_are_noticed(void **state)
{
    (void)state;
    const recipe how = {{44100, 2, 16}, 150, 64, 8, 2};
    int32_t *samples = make_samples(&how, 1);
    flac_bytes stream = encode_with_libflac(&how, samples);
    const size_t first = next_frame(stream, FLAC_LEAST_FILE_BYTES),
                 second = next_frame(stream, first);
    const size_t third = next_frame(stream, second);
    for (size_t count = 0; count < stream.count; count++) {
        assert_int_equal(status_of((flac_bytes){stream.at, count}, (int)(count % 2)),
                         count < 4 ? FLAC_NO_STREAM : FLAC_CUT_OFF);
    }
    stream.at[FLAC_LEAST_FILE_BYTES - 1] ^= 1;
    assert_int_equal(status_of(stream, 0), FLAC_WRONG_MD5);
    stream.at[STREAMINFO_LENGTH_OFFSET + 3] = 128;
    assert_int_equal(status_of(stream, 0), FLAC_LONGER_THAN_STATED);
    forget_length_and_md5(stream);
    for (size_t bit = 8 * first; bit < 8 * stream.count; bit++) {
        stream.at[bit / 8] ^= (uint8_t)(1 << bit % 8);
        assert_int_not_equal(status_of(stream, 0), FLAC_OK);
        stream.at[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    assert_decodes_to((flac_bytes){stream.at + first, stream.count - first}, &how, samples, 1, 0);
    flac_bytes_append(&stream, "TAG and what a tagger leaves", 28);
    assert_decodes_to(stream, &how, samples, 1, 0);
    memmove(stream.at + second, stream.at + third, stream.count - third);
    assert_int_equal(status_of(stream, 0), FLAC_MISSING_FRAME);
    free(stream.at);
    free(samples);
}

static void seal_frame(flac_bytes stream, size_t start)
{
    const uint16_t crc = flac_crc16(stream.at + start, stream.count - start - FLAC_FOOTER_BYTES);
    stream.at[stream.count - 2] = (uint8_t)(crc >> 8);
    stream.at[stream.count - 1] = (uint8_t)crc;
}

/// libFLAC no longer writes these.
static void escaped_partitions_hold_plain_residuals(void **state)
{
    (void)state;
    const int32_t samples[] = {5, 2, 2, 2};
    const recipe how = {{44100, 1, 8}, COUNT_OF(samples)};
    const flac_stream format = flac_stream_at_level(how.format, 0);
    uint8_t frame[64] = {0};
    size_t bits =
        8 * flac_write_frame_header(&format, &(flac_frame){&(flac_subframe){.length = 4}}, frame);
    // Fixed order 1, a warm-up of 5, two partitions: -3 in 3 bits, and zeros in none
    for (const char *at = "00010010 00000101 00 0001 1111 00011 101 1111 00000"; *at; at++) {
        frame[bits / 8] |= (uint8_t)((*at == '1') << (7 - bits % 8));
        bits += *at != ' ';
    }
    const flac_bytes stream = {frame, (bits + 7) / 8 + FLAC_FOOTER_BYTES};
    seal_frame(stream, 0);
    assert_decodes_to(stream, &how, samples, 0, 0);
}

/// One frame is changed and sealed with a new CRC, so that the change gets past that check.
/// FUZZ_CASES in the environment asks for more.
static void a_changed_stream_is_refused_or_decodes_as_in_libflac(void **state)
{
    (void)state;
    const char *wanted = getenv("FUZZ_CASES");
    const uint64_t cases = wanted ? strtoull(wanted, NULL, 10) : 300;
    uint64_t compared = 0;
    for (uint64_t number = 0; number < cases; number++) {
        recipe how = random_recipe(number, 200);
        how.block_length = 256;
        int32_t *samples = make_samples(&how, number);
        const flac_bytes good = encode_with_libflac(&how, samples);
        forget_length_and_md5(good);
        const size_t frame = next_frame(good, FLAC_LEAST_FILE_BYTES);
        for (uint64_t seed = number, trial = 0; trial < 40; trial++) {
            flac_bytes stream = {0}, pcm;
            flac_bytes_append(&stream, good.at, good.count);
            for (uint64_t changes = 1 + trial % 3; changes > 0; changes--) {
                const size_t from = trial % 8 == 0 ? 0 : frame;
                const size_t reach =
                    trial % 2 == 0 ? stream.count - from : MIN(stream.count - from, 24);
                stream.at[from + random_next(&seed) % reach] ^=
                    (uint8_t)(1 << random_next(&seed) % 8);
            }
            seal_frame(stream, frame);
            if (decode(stream, 0, 0, &pcm) == FLAC_OK && memcmp(stream.at, good.at, frame) == 0 &&
                how.format.bits < 32) { // beyond 32 bits, the format defines no sample
                const flac_bytes theirs = decode_with_libflac(stream);
                compared += theirs.count > 0;
                assert_true(theirs.count == 0 || (theirs.count == pcm.count &&
                                                  memcmp(theirs.at, pcm.at, pcm.count) == 0));
                free(theirs.at);
            }
            free(stream.at);
            free(pcm.at);
        }
        free(good.at);
        free(samples);
    }
    assert_true(compared > 4 * cases);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(streams_of_any_format_decode_exactly),
        cmocka_unit_test(threads_are_not_misled_by_frames_inside_frames),
        cmocka_unit_test(every_cut_every_flipped_bit_and_a_lost_frame_are_noticed),
        cmocka_unit_test(escaped_partitions_hold_plain_residuals),
        cmocka_unit_test(a_changed_stream_is_refused_or_decodes_as_in_libflac),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
