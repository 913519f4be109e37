// The job's stage "measure" on the CPU: envelope detection by the analytic signal (Gabor, "Theory
// of communication", 1946). A complex band-pass filter's squared magnitude is the band's power,
// with no ripple to smooth away. The lanes hold the step's ticks and channels.
#include "common/simd/vector.h"
#include "common/util.h"
#include "plugins/bank/job/job.h"

enum {
    MOST_AT_ONCE = 2, // Readings
    MOST_PARTS = BANK_CHANNELS * BANK_MAX_TICKS,
    FOLDED_VECTORS = MIN(MOST_PARTS / SIMD_LANES, 2) // Their sums fill the registers
};

/// Four rows and a vector of columns at a time. Past the last of the samples, any others will do.
static void decompose_quads(float *to, size_t rows, size_t columns, const bank_job *job,
                            const float *audio, size_t samples)
{
    const size_t channel_bits = job->channels - 1, stride = job->input_stride;
    for (size_t column = 0; column < columns; column += SIMD_LANES) {
        for (size_t row = 0; row < rows; row += 4) {
            simd_f32 block[4];
            SIMD_UNROLL
            for (size_t i = 0; i < 4; i++) {
                const void *quads[SIMD_LANES / 4];
                SIMD_UNROLL
                for (size_t q = 0; q < SIMD_LANES / 4; q++) {
                    const size_t tick = (column + 4 * q + i) >> channel_bits;
                    quads[q] =
                        audio + (i & channel_bits) * stride + MIN(tick * rows + row, samples - 4);
                }
                block[i] = simd_load_quads(quads);
            }
            simd_transpose_quads(block);
            SIMD_UNROLL
            for (size_t i = 0; i < 4; i++) {
                simd_store(to + (row + i) * columns + column, block[i]);
            }
        }
    }
}

SIMD_INLINE void decompose_singly(float *restrict to, size_t rows, size_t columns, size_t channels,
                                  const float *first, const float *last, size_t samples)
{
    for (size_t row = 0; row < rows; row++, to += columns) {
        for (size_t i = 0; i < samples / rows; i++) {
            to[i * channels] = first[i * rows + row];
            to[i * channels + channels - 1] = last[i * rows + row];
        }
    }
}

static void decompose(polyphase_audio *polyphase, const bank_job *job,
                      const bank_detector *detector)
{
    const uint32_t rows = detector->tick_samples, half_length = detector->half_taps,
                   channels = job->channels;
    const uint32_t samples = job->ticks * rows + 2 * half_length;
    const uint32_t columns = (uint32_t)round_up((samples + rows - 1) / rows * channels, SIMD_LANES);
    const uint32_t shift = (uint32_t)__builtin_ctz(rows), first = detector->audio_at - half_length;
    for (uint32_t n = 0; n < rows + 2 * half_length; n++) {
        polyphase->places[n] = (n & (rows - 1)) * columns + (n >> shift) * channels;
    }
    const float *audio = bank_job_audio(job, 0) + first;
    const float *last = bank_job_audio(job, channels - 1) + first;
    if (rows >= 4) {
        decompose_quads(polyphase->rows, rows, columns, job, audio, samples);
    } else if (rows == 1 && channels == 2) { // It has the longest filters
        decompose_singly(polyphase->rows, 1, columns, 2, audio, last, samples);
    } else {
        decompose_singly(polyphase->rows, rows, columns, channels, audio, last, samples);
    }
    polyphase->audio_at = detector->audio_at;
    polyphase->half_length = half_length;
    polyphase->is_folded = false;
}

/// Where a detector's readings lie: the places of the first one's middle sample, and those around
/// it.
typedef struct {
    const float *rows, *matrix;
    const uint32_t *middle;
    ptrdiff_t hop, half_taps;
} readings;

/// Adds the squares of `tile` readings to the powers of so many bands; both must be constants.
SIMD_INLINE void add_readings(simd_f32 *powers, const readings at, size_t bands, size_t tile)
{
    simd_f32 sums[2][BANK_DETECTOR_BANDS][MOST_AT_ONCE] = {0};
    for (ptrdiff_t n = at.half_taps - 1; n >= 0; n--) { // Small taps first
        const float *row = at.matrix + n * BANK_DETECTOR_COLUMNS;
        SIMD_UNROLL
        for (size_t i = 0; i < tile * bands; i++) {
            const size_t reading = i / bands, band = i % bands;
            const uint32_t *middle = at.middle + (ptrdiff_t)reading * at.hop;
            const simd_f32 later = simd_load_once(at.rows + middle[n]);
            const simd_f32 earlier = simd_load_once(at.rows + middle[-n]);
            simd_f32 *re = &sums[0][band][reading], *im = &sums[1][band][reading];
            *re = simd_mul_add(later + earlier, simd_splat(row[band]), *re);
            *im = simd_mul_add(later - earlier, simd_splat(row[band + BANK_DETECTOR_BANDS]), *im);
        }
    }
    SIMD_UNROLL
    for (size_t i = 0; i < tile * bands; i++) {
        const simd_f32 re = sums[0][i % bands][i / bands], im = sums[1][i % bands][i / bands];
        powers[i % bands] += simd_mul_add(re, re, im * im);
    }
}

/// Two readings share the loads of their taps, where the registers hold their sums.
static void add_all_readings(simd_f32 *powers, readings at, const bank_detector *detector)
{
    const bool in_pairs =
        detector->readings > 1 && (SIMD_BYTES == 64 || detector->bands < BANK_DETECTOR_BANDS);
    for (size_t done = 0; done < detector->readings; done += in_pairs ? MOST_AT_ONCE : 1) {
        if (in_pairs) {
            add_readings(powers, at,
                         SIMD_BYTES == 64 ? BANK_DETECTOR_BANDS : BANK_DETECTOR_BANDS - 1,
                         MOST_AT_ONCE);
        } else {
            add_readings(powers, at, BANK_DETECTOR_BANDS, 1);
        }
        at.middle += at.hop * (in_pairs ? MOST_AT_ONCE : 1);
    }
}

/// Each band's power in each tick and channel.
typedef struct {
    float at[BANK_DETECTOR_BANDS][MOST_PARTS];
} detector_powers;

static void read_polyphase(detector_powers *powers, const bank_cpu *cpu,
                           const bank_detector *detector, size_t parts)
{
    const polyphase_audio *polyphase = &cpu->polyphase;
    const uint32_t hop = detector->tick_samples / detector->readings;
    for (size_t first = 0; first < parts; first += SIMD_LANES) {
        simd_f32 sums[BANK_DETECTOR_BANDS] = {0};
        const readings at = {polyphase->rows + first, cpu->constants + detector->taps_at,
                             polyphase->places + polyphase->half_length + hop, hop,
                             detector->half_taps};
        add_all_readings(sums, at, detector);
        for (size_t band = 0; band < BANK_DETECTOR_BANDS; band++) {
            simd_store(powers->at[band] + first, sums[band] * (1 / (float)detector->readings));
        }
    }
}

static void fold(folded_audio *to, const polyphase_audio *from, uint32_t tick_samples)
{
    const uint32_t *middle = from->places + from->half_length + tick_samples;
    for (ptrdiff_t n = 0; n < from->half_length; n++) {
        for (size_t part = 0; part < MOST_PARTS; part += SIMD_LANES) {
            const simd_f32 later = simd_load(from->rows + middle[n] + part);
            const simd_f32 earlier = simd_load(from->rows + middle[-n] + part);
            simd_store(to->at[n][0] + part, later + earlier);
            simd_store(to->at[n][1] + part, later - earlier);
        }
    }
}

/// Adds a row's real or imaginary parts.
SIMD_INLINE void add_folded(simd_f32 sums[FOLDED_VECTORS][BANK_DETECTOR_BANDS], const float *audio,
                            const float *taps)
{
    simd_f32 both[FOLDED_VECTORS];
    SIMD_UNROLL
    for (size_t v = 0; v < FOLDED_VECTORS; v++) {
        both[v] = simd_load_once(audio + v * SIMD_LANES);
    }
    SIMD_UNROLL
    for (size_t i = 0; i < BANK_DETECTOR_BANDS * FOLDED_VECTORS; i++) {
        const size_t band = i / FOLDED_VECTORS, v = i % FOLDED_VECTORS;
        sums[v][band] = simd_mul_add(both[v], simd_splat(taps[band]), sums[v][band]);
    }
}

/// The same sums as read_polyphase(), with half the loads.
static void read_folded(detector_powers *powers, const bank_cpu *cpu, const bank_detector *detector)
{
    for (size_t first = 0; first < MOST_PARTS; first += FOLDED_VECTORS * SIMD_LANES) {
        simd_f32 re[FOLDED_VECTORS][BANK_DETECTOR_BANDS] = {0},
                 im[FOLDED_VECTORS][BANK_DETECTOR_BANDS] = {0};
        for (size_t n = detector->half_taps; n-- > 0;) {
            const float *row = cpu->constants + detector->taps_at + n * BANK_DETECTOR_COLUMNS;
            add_folded(re, cpu->folded.at[n][0] + first, row);
            add_folded(im, cpu->folded.at[n][1] + first, row + BANK_DETECTOR_BANDS);
        }
        SIMD_UNROLL
        for (size_t i = 0; i < BANK_DETECTOR_BANDS * FOLDED_VECTORS; i++) {
            const size_t band = i / FOLDED_VECTORS, v = i % FOLDED_VECTORS;
            simd_store(powers->at[band] + first + v * SIMD_LANES,
                       simd_mul_add(re[v][band], re[v][band], im[v][band] * im[v][band]));
        }
    }
}

static void measure_detector(bank_cpu *cpu, const bank_job *job, const bank_detector *detector)
{
    polyphase_audio *polyphase = &cpu->polyphase;
    const uint32_t parts = job->ticks * job->channels;
    const bool is_dynamic = detector->first_band < BANK_BAND_SLOTS; // Meters have no tier to share
    detector_powers powers;
    if (is_dynamic && detector->readings == 1 && parts == MOST_PARTS &&
        polyphase->half_length <= BANK_MOST_FOLDED) {
        if (!polyphase->is_folded) {
            fold(&cpu->folded, polyphase, detector->tick_samples);
        }
        polyphase->is_folded = true;
        read_folded(&powers, cpu, detector);
    } else {
        read_polyphase(&powers, cpu, detector, parts);
    }
    const size_t channel_bits = job->channels - 1;
    for (size_t part = 0; part < parts; part++) {
        float *to = cpu->scratch->powers.at[part & channel_bits][part >> channel_bits] +
                    detector->first_band;
        for (size_t band = 0; band < detector->bands; band++) {
            to[band] = powers.at[band][part];
        }
    }
}

static void measure(bank_cpu *cpu, const bank_job *job)
{
    cpu->polyphase.half_length = 0;
    for (const bank_detector *detector = job->detectors;
         detector < job->detectors + job->detector_count; detector++) {
        if (cpu->polyphase.audio_at != detector->audio_at ||
            cpu->polyphase.half_length < detector->half_taps) {
            decompose(&cpu->polyphase, job, detector);
        }
        measure_detector(cpu, job, detector);
    }
}

const bank_detector_loops SIMD_NAME(bank_detectors) = {measure};
