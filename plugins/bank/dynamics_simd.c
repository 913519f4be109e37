// The stages "measure" and "follow" of layout.h.
#include "common/util.h"
#include "plugins/bank/bank_math.h"
#include "plugins/bank/job.h"
#include "plugins/bank/matrix.h"

enum {
    MOST_LOOKS = BANK_CHANNELS * BANK_MAX_TICKS * BANK_MAX_LOOKS,
    MOST_SHIFT = 32 // Bands: an octave, and a neighbour
};

/// The looks of all channels and ticks are vectors for one matrix, taken a tile at a time.
static void measure_probe(bank_cpu *cpu, const bank_job *job, const bank_probe *probe)
{
    const float *looks[MOST_LOOKS];
    uint32_t count = 0;
    for (uint32_t channel = 0; channel < job->channels; channel++) {
        const float *audio = bank_job_audio(job, channel) + probe->audio_at;
        for (size_t i = 0; i < job->ticks * probe->looks; i++) {
            looks[count++] = audio + i * probe->hop;
        }
    }
    for (; count % MATRIX_TILE != 0; count++) {
        looks[count] = looks[0];
    }

    _Alignas(SIMD_BYTES) float sums[MOST_LOOKS][BANK_COLUMNS];
    for (uint32_t i = 0; i < count; i += MATRIX_TILE) {
        matrix_multiply(sums + i, cpu->constants + probe->taps_at, probe->taps, looks + i,
                        MATRIX_TILE);
    }

    const float per_look = 1 / (float)probe->looks;
    const float *sum = sums[0];
    for (uint32_t channel = 0; channel < job->channels; channel++) {
        for (uint32_t tick = 0; tick < job->ticks; tick++) {
            float squares[BANK_COLUMNS] = {0};
            for (uint32_t look = 0; look < probe->looks; look++, sum += BANK_COLUMNS) {
                for (size_t c = 0; c < BANK_COLUMNS; c += SIMD_LANES) {
                    const simd_f32 part = simd_load(sum + c);
                    simd_store(squares + c, simd_mul_add(part, part, simd_load(squares + c)));
                }
            }
            float *power = cpu->powers.at[channel][tick] + probe->first_band;
            for (size_t band = 0; band < probe->bands; band++) {
                power[band] = (squares[band] + squares[band + BANK_PROBE_BANDS]) * per_look;
            }
        }
    }
}

static void measure(bank_cpu *cpu, const bank_job *job)
{
    for (uint32_t i = 0; i < job->probe_count; i++) {
        measure_probe(cpu, job, &job->probes[i]);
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
