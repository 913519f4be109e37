// The job's stage "follow" on the CPU: each band's power moves its envelope, and that its weight.
#include "common/simd/vector.h"
#include "common/util.h"
#include "plugins/bank/dynamics/gain_math.h"
#include "plugins/bank/dynamics/suppressor.h"
#include "plugins/bank/job/job.h"
#include "plugins/bank/job/weight_math.h"

enum {
    MOST_SHIFT = 32 // Bands: an octave, and a neighbour
};

/// Over the step, for a vector of the powers' slots.
static simd_f32 mean_power(const bank_cpu *cpu, const bank_job *job, uint32_t channel, size_t slot)
{
    simd_f32 sum = {0};
    for (uint32_t tick = 0; tick < job->ticks; tick++) {
        sum += simd_load(cpu->scratch->powers.at[channel][tick] + slot);
    }
    return sum * (1 / (float)job->ticks);
}

static void average(const bank_cpu *cpu, const bank_job *job, bank_result *result)
{
    for (size_t third = 0; third < job->end_meter; third += SIMD_LANES) {
        const simd_f32 left = mean_power(cpu, job, 0, BANK_BAND_SLOTS + third);
        const simd_f32 right = mean_power(cpu, job, job->channels - 1, BANK_BAND_SLOTS + third);
        simd_store(result->meter_power + third, (left + right) / 2);
    }
    for (uint32_t channel = 0; channel < job->channels; channel++) {
        for (size_t band = 0; band < job->bands; band += SIMD_LANES) {
            simd_store(result->mean_power.at[channel] + band, mean_power(cpu, job, channel, band));
        }
    }
}

static void follow_channel(const bank_gain_computer computer, int32_t bands, const float *own,
                           const float *other, float *restrict follower, float *restrict gain)
{
    for (int32_t band = 0; band < bands; band++) {
        const float target = bank_target_gain(
            computer, band, lerp(own[band], own[band - 1], computer.shift_fraction),
            lerp(other[band], other[band - 1], computer.shift_fraction));
        bank_follow(computer, target, &follower[band], &gain[band]);
    }
}

/// Fully linked channels have the same target, which is most of the work.
static void follow_linked(const bank_gain_computer computer, int32_t bands, const float *left,
                          const float *right, bank_envelopes *restrict envelopes)
{
    for (int32_t band = 0; band < bands; band++) {
        const float own = lerp(left[band], left[band - 1], computer.shift_fraction);
        const float other = lerp(right[band], right[band - 1], computer.shift_fraction);
        const float target = fast_cut_to_gain(bank_cut_db(computer, band, MAX(own, other)));
        for (size_t channel = 0; channel < BANK_CHANNELS; channel++) {
            bank_follow(computer, target, &envelopes->follower[channel][band],
                        &envelopes->gain[channel][band]);
        }
    }
}

static void follow_tick(const bank_gain_computer *computer, const bank_reference *reference,
                        uint32_t channels, uint32_t bands, const float *const powers[BANK_CHANNELS],
                        bank_envelopes *envelopes)
{
    // With silence to both sides of the powers, a formant shift is only an offset.
    float padded[BANK_CHANNELS][BANK_BAND_SLOTS + 2 * MOST_SHIFT + SIMD_LANES];
    for (uint32_t channel = 0; channel < channels; channel++) {
        memset(padded[channel], 0, MOST_SHIFT * sizeof(float));
        for (size_t band = 0; band < bands; band++) {
            padded[channel][MOST_SHIFT + band] =
                bank_relative_power(reference, channel, band, powers[channel][band]);
        }
        memset(padded[channel] + MOST_SHIFT + bands, 0, (MOST_SHIFT + SIMD_LANES) * sizeof(float));
    }
    const int32_t first = MOST_SHIFT - computer->shift;
    if (computer->link == 1) {
        follow_linked(*computer, (int32_t)round_up(bands, SIMD_LANES), padded[0] + first,
                      padded[channels - 1] + first, envelopes);
        return;
    }
    for (uint32_t channel = 0; channel < channels; channel++) {
        follow_channel(*computer, (int32_t)round_up(bands, SIMD_LANES), padded[channel] + first,
                       padded[channels - 1 - channel] + first, envelopes->follower[channel],
                       envelopes->gain[channel]);
    }
}

static void find_scales(float *restrict scale, const bank_cpu *cpu, const bank_job *job,
                        const bank_gains *gains)
{
    for (size_t band = 0; band < job->bands; band++) {
        scale[band] = bank_scale_at(gains, cpu->constants[job->places_at + band]);
    }
    for (uint32_t band = 0; band < job->bands && job->band_gains_at > 0; band++) {
        scale[band] *= bank_band_gain(job, band);
    }
}

static void weigh(bank_cpu *cpu, const bank_job *job)
{
    float scale[BANK_BAND_SLOTS];
    for (uint32_t knot = 0; knot < bank_knots(job) && job->bands > 0; knot++) {
        const bank_gains *gains = &job->gains[knot];
        if (knot == 0 ||
            !same_floats(gains->dynamic_scale, gains[-1].dynamic_scale, BANK_SLIDER_SLOTS)) {
            find_scales(scale, cpu, job, gains);
        }
        for (uint32_t channel = 0; channel < job->channels; channel++) {
            float *restrict weights = cpu->scratch->weights[channel][knot];
            for (size_t band = 0; band < job->bands; band++) {
                weights[band] = bank_weight(gains, weights[band], scale[band]);
            }
        }
    }
}

/// As a plain loop, it would become many short calls of memcpy().
static void note_gains(bank_cpu *cpu, const bank_job *job, float (*gain)[BANK_BAND_SLOTS],
                       uint32_t knot)
{
    for (uint32_t channel = 0; channel < job->channels; channel++) {
        for (size_t band = 0; band < job->bands; band += SIMD_LANES) {
            simd_store(cpu->scratch->weights[channel][knot] + band,
                       simd_load_once(gain[channel] + band));
        }
    }
}

/// Call it before each tick.
static void remember_gains(const bank_job *job, uint32_t tick, bank_envelopes *envelopes)
{
    if (tick == job->ticks - 1) {
        memcpy(envelopes->earlier_gain, envelopes->gain, sizeof envelopes->gain);
    }
}

static void follow(bank_cpu *cpu, const bank_job *job, bank_result *result)
{
    average(cpu, job, result);
    if (job->bands == 0) {
        return;
    }
    suppressor_input heard[BANK_MAX_TICKS][BANK_CHANNELS];
    for (uint32_t tick = 0; tick < job->ticks && job->suppresses; tick++) {
        hear_tick(heard[tick], job, cpu->scratch->powers.at[0][tick],
                  cpu->scratch->powers.at[job->channels - 1][tick]);
    }
    bank_envelopes *envelopes = &result->envelopes;
    *envelopes = job->envelopes;
    note_gains(cpu, job, envelopes->earlier_gain, 0);
    note_gains(cpu, job, envelopes->gain, 1);
    for (uint32_t tick = 0; tick < job->ticks; tick++) {
        const float *const powers[] = {cpu->scratch->powers.at[0][tick],
                                       cpu->scratch->powers.at[1][tick]};
        remember_gains(job, tick, envelopes);
        if (job->suppresses) {
            for (uint32_t channel = 0; channel < job->channels; channel++) {
                suppress_tick(job, channel, &heard[tick][channel], envelopes);
            }
        } else {
            follow_tick(&job->computer, &job->reference, job->channels, job->bands, powers,
                        envelopes);
        }
        note_gains(cpu, job, envelopes->gain, tick + 2);
    }
}

static void follow_silence(const bank_job *job, bank_envelopes *restrict envelopes)
{
    const bank_gain_computer computer = job->computer;
    const int32_t whole_vectors = (int32_t)round_up(job->bands, SIMD_LANES);
    float targets[BANK_BAND_SLOTS];
    for (int32_t band = 0; band < whole_vectors; band++) {
        targets[band] = bank_target_gain(computer, band, 0, 0);
    }
    for (uint32_t tick = 0; tick < job->ticks; tick++) {
        remember_gains(job, tick, envelopes);
        for (uint32_t channel = 0; channel < job->channels; channel++) {
            for (int32_t band = 0; band < whole_vectors; band++) {
                bank_follow(computer, targets[band], &envelopes->follower[channel][band],
                            &envelopes->gain[channel][band]);
            }
        }
    }
}

const bank_envelope_loops SIMD_NAME(bank_envelope) = {follow, weigh, follow_silence, follow_tick};
