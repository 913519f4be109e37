// The search and the writer, on each instruction set and each device, against the plain reference.
#include "common/util.h"
#include "flac/coder.h"
#include "flac/pcm.h"
#include "tests/reference/flac.h"
#include "tests/support/audio.h"
#include "tests/support/targets.h"

#include <stdlib.h>

enum {
    MOST_LENGTH = 3 * FLAC_SUBSET_BLOCK,
    MOST_SAMPLES = MOST_LENGTH * FLAC_MAX_CHANNELS,
    MOST_BYTES = 5 * MOST_SAMPLES,
    CASES = 572 ///< Each sound at each level, four times or more
};

typedef enum {
    RESONANCE, ///< Noise through a filter of order 8
    BURSTS,    ///< The same, with leaps in level and digital silence
    NOISE,
    EXTREMES, ///< Highest and lowest in turn, and opposite in the two channels
    HALVES,   ///< Likewise at half the level, where a 33-bit side changes only in its top bit
    FAINT,    ///< A loud ramp, with noise that a float can't hold
    CLICKS,
    SINE,
    TONE, ///< Too high for a fixed predictor
    STEADY,
    WASTED,
    SOUND_COUNT
} sound;

typedef struct {
    flac_stream stream;
    int32_t length;
    int32_t samples[MOST_SAMPLES];
} take;

/// Four resonances in a row. `past` holds their last two outputs each.
static double resonate(double past[8], double x)
{
    static const double turns[] = {0.01, 0.07, 0.19, 0.37};
    for (size_t i = 0; i < COUNT_OF(turns); i++) {
        x += 2 * 0.95 * cos(2 * M_PI * turns[i]) * past[2 * i] - 0.95 * 0.95 * past[2 * i + 1];
        past[2 * i + 1] = past[2 * i];
        past[2 * i] = x;
    }
    return x;
}

static double sound_at(sound kind, int32_t i, int32_t channel, double past[8], uint64_t *seed)
{
    const double noise = random_between(seed, -1, 1);
    const double levels[] = {1, 0.001, 0, 0.05, 0.3};
    switch (kind) {
    case BURSTS:
        return 0.004 * resonate(past, noise) * levels[i / 700 % 5];
    case NOISE:
        return noise;
    case EXTREMES:
        return (i + channel) % 2 == 0 ? 1 : -1;
    case HALVES:
        return (i + channel) % 2 == 0 ? 0.5 : -0.5;
    case FAINT:
        return 0.6 + 1e-6 * i + 10 * 0x1p-31 * noise;
    case CLICKS:
        return fabs(noise) > 0.998 ? 2 * noise : -1 + 1e-6 * noise;
    case SINE:
        return sin(0.003 * i + 2 * channel);
    case TONE:
        return 0.9 * sin(0.0577 * i + 2 * channel);
    case STEADY:
        return 0.5 * channel - 1;
    default:
        return 0.004 * resonate(past, noise);
    }
}

/// Odd channels of the noisy sounds lean on the one before, so that every stereo mode has its turn.
static take *make_take(flac_stream stream, int32_t length, sound kind, uint64_t seed)
{
    take *made = must(calloc(1, sizeof *made));
    made->stream = stream;
    made->length = length;
    const double scale = ldexp(1, stream.format.bits - 1);
    const int32_t wasted_bits = kind == WASTED ? (int32_t)(seed % (uint64_t)stream.format.bits) : 0;
    const double lean = kind <= BURSTS ? random_between(&seed, 0, 1.2) : 0;
    double past[FLAC_MAX_CHANNELS][8] = {0};
    for (int32_t i = 0; i < length * stream.format.channels; i++) {
        const int32_t channel = i % stream.format.channels;
        double x =
            scale * sound_at(kind, i / stream.format.channels, channel, past[channel], &seed);
        x = channel % 2 == 1 ? x + lean * (made->samples[i - 1] - x) : x;
        const int64_t sample = llround(CLAMP(x, -scale, scale - 1));
        made->samples[i] = (int32_t)(sample & -((int64_t)1 << wasted_bits));
    }
    return made;
}

static take *random_take(uint64_t seed)
{
    const int32_t lengths[] = {1,    2,    5,    17,   33,   192,       1152,
                               4095, 4096, 4097, 4608, 6144, 8192 + 96, 9216 + 576};
    const int32_t rates[] = {1, 8000, 39000, 44100, 44101, 96000, 352800, FLAC_MAX_RATE};
    const int32_t channel_counts[] = {2, 2, 2, 2, 1, 1, 3, 8};
    const int32_t level = (int32_t)(seed % 13);
    const sound kind = (sound)(seed % SOUND_COUNT);
    const uint32_t bits = random_next(&seed) % 36 + FLAC_MIN_BITS; // 32 most often
    const int32_t rate = rates[random_next(&seed) % COUNT_OF(rates)];
    const int32_t channels = channel_counts[random_next(&seed) % COUNT_OF(channel_counts)];
    const uint32_t pick = random_next(&seed) % (2 * COUNT_OF(lengths));
    const int32_t length =
        pick < COUNT_OF(lengths) ? lengths[pick] : 1 + (int32_t)(random_next(&seed) % 9000);
    return make_take(
        flac_stream_at_level((flac_format){rate, channels, (int32_t)MIN(bits, FLAC_MAX_BITS)},
                             MIN(level, FLAC_MAX_LEVEL)),
        length, kind, seed);
}

typedef struct {
    flac_coder coder;
    gpu_queue *queue;
} test_coder;

static const flac_writer *writer; ///< Of the latest coder

/// Level 9 with --lax, or else with -e.
static flac_stream freely_cut(flac_format format, bool is_lax)
{
    flac_settings settings = flac_settings_at_level(FLAC_MAX_LEVEL);
    settings.is_lax = is_lax;
    settings.is_exhaustive = !is_lax;
    flac_stream stream;
    assert_int_equal(flac_stream_from_settings(&stream, format, &settings), FLAC_OK);
    return stream;
}

static void init_coder(test_coder *self)
{
    const flac_stream largest =
        flac_stream_at_level((flac_format){48000, FLAC_MAX_CHANNELS, 32}, FLAC_MAX_LEVEL);
    const flac_stream finest = freely_cut(largest.format, true);
    const flac_stream packed = flac_stream_at_level((flac_format){48000, FLAC_MAX_CHANNELS, 24}, 8);
    const flac_job_memory memory = flac_job_memory_for_both(
        flac_job_memory_for_both(flac_job_needs(&largest, MOST_LENGTH, true),
                                 flac_job_needs(&finest, MOST_LENGTH, true)),
        flac_job_needs(&packed, MOST_LENGTH, true));
    self->queue = must(flac_coder_init(&self->coder, memory, 0));
    writer = self->coder.writer;
}

static void release_coder(test_coder *self)
{
    gpu_queue_free(self->queue);
    flac_coder_release(&self->coder);
}

static void pack(uint8_t *pcm, const take *in)
{
    for (int32_t i = 0; i < in->length * in->stream.format.channels; i++) {
        flac_pcm_put(pcm + i * flac_sample_bytes(in->stream.format.bits), in->samples[i]);
    }
}

static int packed_frames; ///< By a device

/// Searches, counts and writes a take, holding each frame to the reference. Returns the size.
static size_t encode(test_coder *coder, const take *in, uint8_t *to)
{
    static uint8_t wanted[MOST_BYTES];
    pack(flac_coder_pcm(coder->queue), in);
    flac_coder_submit(&coder->coder, coder->queue, &in->stream, 0, in->length, true);
    const flac_plan plan = flac_coder_collect(&coder->coder, coder->queue);
    size_t size = 0;
    int64_t length = 0;
    for (flac_frame frame = {0}; flac_next_frame(&in->stream, &plan, &frame);) {
        const size_t bytes = flac_coder_pack(&coder->coder, &in->stream, &frame, NULL);
        assert_between(bytes + sizeof(uint64_t), 1,
                       flac_pcm_bytes(&in->stream.format, frame.subframes->length) +
                           FLAC_FRAME_EXCESS_BYTES);
        assert_int_equal(flac_coder_pack(&coder->coder, &in->stream, &frame, to + size), bytes);
        memset(wanted, 0, bytes);
        const flac_frame written = {writer->subframes, NULL, frame.position};
        const int32_t *samples = in->samples + frame.position * in->stream.format.channels;
        assert_int_equal(reference_flac_frame(&in->stream, &written, writer->rice, samples, wanted),
                         bytes);
        assert_memory_equal(to + size, wanted, bytes);
        packed_frames += frame.packed && frame.subframes->parameter_bits > 0;
        size += bytes;
        length += frame.subframes->length;
    }
    assert_int_equal(length, in->length);
    return size;
}

static uint64_t hash(const uint8_t *bytes, size_t count)
{
    uint64_t sum = count;
    for (size_t i = 0; i < count; i++) {
        sum = (sum ^ bytes[i]) * 0x100000001B3; // FNV-1a
    }
    return sum;
}

static uint8_t coded[MOST_BYTES];

static void frames_are_legal_and_the_same_bytes_everywhere(void **state)
{
    static uint64_t first_hashes[CASES];
    test_coder coder;
    init_coder(&coder);
    for (uint64_t seed = 0; seed < CASES; seed++) {
        take *in = random_take(seed);
        const uint64_t got = hash(coded, encode(&coder, in, coded));
        first_hashes[seed] = first_hashes[seed] == 0 ? got : first_hashes[seed];
        if (got != first_hashes[seed]) {
            fail_msg("case %u differs from the first target's", (unsigned)seed);
        }
        assert_int_equal(gpu_queue_status(coder.queue).active,
                         ((const test_target *)*state)->backend);
        free(in);
    }
    release_coder(&coder);
}

static void freely_cut_frames_are_legal_and_the_same_bytes_everywhere(void **state)
{
    (void)state;
    static uint64_t first_hashes[4 * SOUND_COUNT];
    test_coder coder;
    init_coder(&coder);
    for (uint64_t seed = 0; seed < COUNT_OF(first_hashes); seed++) {
        take *in = random_take(seed);
        in->stream = freely_cut(in->stream.format, seed % 2 == 0);
        const uint64_t got = hash(coded, encode(&coder, in, coded));
        first_hashes[seed] = first_hashes[seed] == 0 ? got : first_hashes[seed];
        assert_int_equal(got, first_hashes[seed]);
        free(in);
    }
    release_coder(&coder);
}

static void a_device_packs_ordinary_audio(void **state)
{
    test_coder coder;
    init_coder(&coder);
    packed_frames = 0;
    take *in =
        make_take(flac_stream_at_level((flac_format){44100, 2, 16}, 8), 3 * 4096, RESONANCE, 1);
    encode(&coder, in, coded);
    assert_int_equal(packed_frames, ((const test_target *)*state)->backend == BACKEND_CPU ? 0 : 3);
    free(in);
    release_coder(&coder);
}

static void level_5_finds_what_the_plain_search_finds(void **state)
{
    (void)state;
    test_coder coder;
    init_coder(&coder);
    for (int32_t bits = 16; bits <= 32; bits += 8) {
        for (int32_t length = 2501; length <= 4096; length += 4096 - 2501) {
            take *in = make_take(flac_stream_at_level((flac_format){48000, 1, bits}, 5), length,
                                 RESONANCE, 1);
            encode(&coder, in, coded);
            const flac_subframe *found = writer->subframes;
            assert_int_equal(found->order, 8);
            const double plain = (double)reference_flac_search(in->samples, length, bits, 8);
            assert_between(found->size_bits / plain, 0.999, 1.002);
            free(in);
        }
    }
    release_coder(&coder);
}

static double size_at(test_coder *coder, int32_t level, sound kind, int32_t length)
{
    take *in = make_take(flac_stream_at_level((flac_format){44100, 2, 24}, level), length, kind, 7);
    const size_t bytes = encode(coder, in, coded);
    free(in);
    return (double)bytes;
}

static void higher_levels_make_smaller_frames(void **state)
{
    (void)state;
    test_coder coder;
    init_coder(&coder);
    double sizes[FLAC_MAX_LEVEL + 1];
    for (int32_t level = 0; level <= FLAC_MAX_LEVEL; level++) {
        sizes[level] = size_at(&coder, level, BURSTS, MOST_LENGTH);
    }
    assert_at_most(sizes[5] / sizes[2], 0.99);
    assert_at_most(sizes[8] / sizes[5], 0.999);
    assert_at_most(sizes[9] / sizes[8], 0.995);
    assert_at_most(size_at(&coder, 5, STEADY, MOST_LENGTH), 4 * 18);
    // One frame of an odd length could have only one Rice partition.
    assert_at_most(size_at(&coder, 9, BURSTS, 4489) / size_at(&coder, 8, BURSTS, 4489), 1);
    release_coder(&coder);
}

static void level_9_packs_a_loud_pure_tone_tightly(void **state)
{
    (void)state;
    test_coder coder;
    init_coder(&coder);
    assert_at_most(8 * size_at(&coder, 9, TONE, MOST_LENGTH) / (2 * MOST_LENGTH), 3);
    release_coder(&coder);
}

static void faint_detail_in_loud_32_bit_audio_takes_few_bits(void **state)
{
    (void)state;
    test_coder coder;
    init_coder(&coder);
    for (int32_t level = 0; level <= FLAC_MAX_LEVEL; level++) {
        take *in = make_take(flac_stream_at_level((flac_format){48000, 1, 32}, level), MOST_LENGTH,
                             FAINT, 1);
        assert_between(8.0 * (double)encode(&coder, in, coded) / MOST_LENGTH, 4.4, 7);
        free(in);
    }
    release_coder(&coder);
}

static void a_side_that_changes_only_in_its_33rd_bit_is_not_constant(void **state)
{
    (void)state;
    test_coder coder;
    init_coder(&coder);
    take *in = make_take(flac_stream_at_level((flac_format){48000, 2, 32}, 5), 4096, HALVES, 1);
    encode(&coder, in, coded);
    assert_int_not_equal(writer->subframes[1].type, FLAC_CONSTANT);
    free(in);
    release_coder(&coder);
}

static void a_plan_of_zeros_has_no_frames(void **state)
{
    (void)state;
    const flac_stream stream = flac_stream_at_level((flac_format){48000, 1, 16}, 5);
    const flac_plan plan = {&(flac_subframe){0}, coded, .length = 100};
    assert_false(flac_next_frame(&stream, &plan, &(flac_frame){0}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_are_legal_and_the_same_bytes_everywhere),
        cmocka_unit_test(freely_cut_frames_are_legal_and_the_same_bytes_everywhere),
        cmocka_unit_test(a_device_packs_ordinary_audio),
        cmocka_unit_test(level_5_finds_what_the_plain_search_finds),
        cmocka_unit_test(higher_levels_make_smaller_frames),
        cmocka_unit_test(level_9_packs_a_loud_pure_tone_tightly),
        cmocka_unit_test(faint_detail_in_loud_32_bit_audio_takes_few_bits),
        cmocka_unit_test(a_side_that_changes_only_in_its_33rd_bit_is_not_constant),
        cmocka_unit_test(a_plan_of_zeros_has_no_frames),
    };
    return run_on_every_target(tests);
}
