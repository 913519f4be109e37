// The stages "measure" and "follow" of layout.h.
#include "common/simd/vector.h"
#include "common/util.h"
#include "plugins/bank/bank_math.h"
#include "plugins/bank/job.h"

enum {
    MOST_LOOKS = BANK_CHANNELS * BANK_MAX_TICKS * BANK_MAX_LOOKS,
    MOST_SUMS = 12, // What 16 registers hold beside the audio and a tap
    MOST_SHIFT = 32 // Bands: an octave, and a neighbour
};

/// A probe's audio, dealt out to `hop` rows in turn with the channels interleaved. What one tap
/// meets in all looks then lies side by side, so the lanes hold looks.
typedef struct {
    const float *rows;
    size_t row_floats, channels, hop, hop_shift;
    size_t middle_at, reach; ///< The first look's middle sample in the job, and the taps before it
} dealt_audio;

static dealt_audio deal(float *rows, const bank_job *job, const bank_probe *probe)
{
    const size_t hop = probe->hop, channels = job->channels, looks = job->ticks * probe->looks;
    const size_t row_floats = (looks + probe->taps / hop) * channels;
    const size_t samples = (looks - 1) * hop + probe->taps;
    const float *first = bank_job_audio(job, 0) + probe->audio_at;
    const float *last = bank_job_audio(job, job->channels - 1) + probe->audio_at;
    for (size_t row = 0; row < hop; row++) {
        float *to = rows + row * row_floats;
        for (size_t i = row; i < samples; i += hop, to += channels) {
            to[0] = first[i];
            to[channels - 1] = last[i];
        }
    }
    const size_t hop_shift = (size_t)__builtin_ctzl(hop), reach = probe->taps / 2;
    return (dealt_audio){rows, row_floats, channels, hop, hop_shift, probe->audio_at + reach,
                         reach};
}

/// Neighbouring probes at one level mostly look at the same places.
static bool serves(const dealt_audio *audio, const bank_probe *probe)
{
    const size_t reach = probe->taps / 2;
    return audio->hop == probe->hop && audio->middle_at == probe->audio_at + reach &&
           audio->reach >= reach;
}

static inline const float *under_tap(const dealt_audio *audio, size_t tap)
{
    return audio->rows + (tap & (audio->hop - 1)) * audio->row_floats +
           (tap >> audio->hop_shift) * audio->channels;
}

/// The real or the imaginary parts of `bands` filters, for `tile` vectors of looks. Real taps are
/// symmetric and imaginary ones antisymmetric, so each multiply serves two samples. `middle` points
/// into the row of tap `reach`. The last three arguments must be constants.
GPU_INLINE void filter_looks(float (*parts)[MOST_LOOKS], const dealt_audio *audio, size_t look,
                             const float *middle, size_t reach, bool real, size_t bands,
                             size_t tile)
{
    simd_f32 sum[MOST_SUMS] = {0};
    for (size_t phase = 0; phase < audio->hop && phase < reach; phase++) {
        const float *after = under_tap(audio, audio->reach + reach - phase) + look;
        const float *before = under_tap(audio, audio->reach - reach + phase) + look;
        for (size_t inward = phase; inward < reach; inward += audio->hop) { // Small taps first
            const float *taps = middle + (reach - inward) * BANK_COLUMNS;
            GPU_UNROLL
            for (size_t i = 0; i < bands * tile; i++) {
                const simd_f32 later = simd_load(after + i % tile * SIMD_LANES);
                const simd_f32 earlier = simd_load(before + i % tile * SIMD_LANES);
                sum[i] = simd_mul_add(real ? later + earlier : later - earlier,
                                      simd_splat(taps[i / tile]), sum[i]);
            }
            after -= audio->channels;
            before += audio->channels;
        }
    }
    const float *centre = under_tap(audio, audio->reach);
    GPU_UNROLL
    for (size_t i = 0; i < bands * tile; i++) {
        const size_t at = look + i % tile * SIMD_LANES;
        simd_store(parts[i / tile] + at,
                   simd_mul_add(simd_load(centre + at), simd_splat(middle[i / tile]), sum[i]));
    }
}

/// Fills a row of `parts` for each column of the probe's matrix that holds a band.
GPU_INLINE void filter_probe(float (*parts)[MOST_LOOKS], const dealt_audio *audio, size_t looks,
                             const bank_probe *probe, const float *constants, size_t bands,
                             size_t tile)
{
    const size_t reach = probe->taps / 2;
    const float *middle = constants + probe->taps_at + reach * BANK_COLUMNS;
    for (size_t re = 0; re < probe->bands; re += bands) {
        const size_t im = re + BANK_PROBE_BANDS;
        for (size_t look = 0; look < looks; look += tile * SIMD_LANES) {
            filter_looks(parts + re, audio, look, middle + re, reach, true, bands, tile);
            filter_looks(parts + im, audio, look, middle + im, reach, false, bands, tile);
        }
    }
}

static void measure_probe(bank_cpu *cpu, const bank_job *job, const bank_probe *probe,
                          const dealt_audio audio)
{
    const size_t in_a_tick = probe->looks * audio.channels, looks = job->ticks * in_a_tick;
    _Alignas(SIMD_BYTES) float parts[BANK_COLUMNS][MOST_LOOKS];
    if (looks <= SIMD_LANES) {
        filter_probe(parts, &audio, looks, probe, cpu->constants, BANK_PROBE_BANDS, 1);
    } else if (probe->bands > BANK_PROBE_BANDS / 2 && probe->bands <= MOST_SUMS / 2) {
        filter_probe(parts, &audio, looks, probe, cpu->constants, MOST_SUMS / 2, 2);
    } else {
        filter_probe(parts, &audio, looks, probe, cpu->constants, BANK_PROBE_BANDS / 2, 2);
    }

    const float per_look = 1 / (float)probe->looks;
    for (size_t band = 0; band < probe->bands; band++) {
        float *squares = parts[band];
        for (size_t i = 0; i < looks; i += SIMD_LANES) {
            const simd_f32 re = simd_load(squares + i);
            const simd_f32 im = simd_load(parts[band + BANK_PROBE_BANDS] + i);
            simd_store(squares + i, simd_mul_add(re, re, im * im) * per_look);
        }
        for (size_t channel = 0; channel < audio.channels; channel++) {
            for (size_t tick = 0, first = 0; first < looks; tick++, first += in_a_tick) {
                float power = 0;
                for (size_t i = channel; i < in_a_tick; i += audio.channels) {
                    power += squares[first + i];
                }
                cpu->powers.at[channel][tick][probe->first_band + band] = power;
            }
        }
    }
}

static void measure(bank_cpu *cpu, const bank_job *job)
{
    dealt_audio audio = {0};
    for (uint32_t i = 0; i < job->probe_count; i++) {
        if (!serves(&audio, &job->probes[i])) {
            audio = deal(cpu->dealt, job, &job->probes[i]);
        }
        measure_probe(cpu, job, &job->probes[i], audio);
    }
}

static void average_meters(const bank_cpu *cpu, const bank_job *job, float *mean)
{
    float sum[BANK_SLIDER_SLOTS] = {0};
    for (uint32_t channel = 0; channel < job->channels; channel++) {
        for (uint32_t tick = 0; tick < job->ticks; tick++) {
            for (size_t band = 0; band < BANK_SLIDER_SLOTS; band++) {
                sum[band] += cpu->powers.at[channel][tick][BANK_BAND_SLOTS + band];
            }
        }
    }
    for (size_t band = 0; band < BANK_SLIDER_SLOTS; band++) {
        mean[band] = sum[band] / (float)(job->channels * job->ticks);
    }
}

static void follow_tick(const bank_law law, int32_t bands, const float *own, const float *other,
                        float *restrict follower, float *restrict gain)
{
    for (int32_t band = 0; band < bands; band++) {
        const float target =
            bank_target_gain(law, band, bank_blend(own[band], own[band - 1], law.shift_fraction),
                             bank_blend(other[band], other[band - 1], law.shift_fraction));
        follower[band] = bank_follow(law, follower[band], target);
        gain[band] = bank_blend(gain[band], follower[band], law.rounding);
    }
}

/// The bands' weights at one end of a tick, from the envelopes as they then are.
static void weigh(bank_cpu *cpu, const bank_job *job, const bank_envelopes *envelopes, uint32_t end)
{
    const bank_gains *gains = &job->gains[end];
    float scale[BANK_BAND_SLOTS];
    for (size_t band = 0; band < job->bands; band++) {
        scale[band] = bank_scale_at(gains, cpu->constants[job->places_at + band]);
    }
    for (uint32_t channel = 0; channel < job->channels; channel++) {
        float *restrict weights = cpu->weights[channel][end];
        for (size_t band = 0; band < job->bands; band++) {
            weights[band] = bank_weight(gains, envelopes->gain[channel][band], scale[band]);
        }
    }
}

static void follow(bank_cpu *cpu, const bank_job *job, bank_result *result)
{
    if (job->meters > 0) {
        average_meters(cpu, job, result->meter_power);
    }
    if (job->bands == 0) {
        return;
    }
    bank_envelopes *envelopes = &result->envelopes;
    *envelopes = job->envelopes;
    weigh(cpu, job, envelopes, 0);

    // With silence to both sides of the powers, a formant shift is only an offset.
    float padded[BANK_CHANNELS][BANK_BAND_SLOTS + 2 * MOST_SHIFT] = {0};
    const int32_t whole_vectors = (int32_t)round_up(job->bands, SIMD_LANES);
    const int32_t first = MOST_SHIFT - job->law.shift;
    for (uint32_t tick = 0; tick < job->ticks; tick++) {
        for (uint32_t channel = 0; channel < job->channels; channel++) {
            memcpy(padded[channel] + MOST_SHIFT, cpu->powers.at[channel][tick],
                   job->bands * sizeof(float));
        }
        for (uint32_t channel = 0; channel < job->channels; channel++) {
            follow_tick(job->law, whole_vectors, padded[channel] + first,
                        padded[job->channels - 1 - channel] + first, envelopes->follower[channel],
                        envelopes->gain[channel]);
        }
        weigh(cpu, job, envelopes, tick + 1);
    }
}

const bank_dynamics_loops SIMD_NAME(bank_dynamics) = {measure, follow};
