// The stages of job.h.
#include "plugins/bank/bank_math.h"

enum {
    SLICES = BANK_THREADS / BANK_COLUMNS
};

// A group for each probe, channel and tick. A thread sums every SLICES-th tap of one column.
GPU_KERNEL(bank_measure, BANK_THREADS)
{
    GPU_SHARED float partial[BANK_MAX_LOOKS][BANK_THREADS];
    GPU_SHARED float squares[BANK_MAX_LOOKS][BANK_COLUMNS];
    GPU_TAKE_JOB(job);
    const GPU_GLOBAL bank_job *in = (const GPU_GLOBAL bank_job *)job.input;
    const uint32_t tick = job.group % in->ticks, channel = job.group / in->ticks % in->channels;
    const bank_probe probe = in->probes[job.group / in->ticks / in->channels];
    const uint32_t thread = gpu_thread(), column = thread % BANK_COLUMNS;
    const uint32_t slice = thread / BANK_COLUMNS;

    const GPU_GLOBAL float *taps = (const GPU_GLOBAL float *)job.constants + probe.taps_at + column;
    const GPU_GLOBAL float *audio = (const GPU_GLOBAL float *)(in + 1) + probe.audio_at +
                                    channel * in->input_stride + tick * probe.looks * probe.hop;
    for (uint32_t look = 0; look < probe.looks; look++, audio += probe.hop) {
        float sum = 0;
#pragma unroll 8
        for (uint32_t n = slice; n < probe.taps; n += SLICES) {
            sum = mul_add(taps[n * BANK_COLUMNS], audio[n], sum);
        }
        partial[look][thread] = sum;
    }
    gpu_barrier();

    if (slice < probe.looks) {
        float sum = 0;
        for (uint32_t i = 0; i < SLICES; i++) {
            sum += partial[slice][i * BANK_COLUMNS + column];
        }
        squares[slice][column] = sum * sum;
    }
    gpu_barrier();

    if (thread < probe.bands) {
        float power = 0;
        for (uint32_t look = 0; look < probe.looks; look++) {
            power += squares[look][thread] + squares[look][thread + BANK_PROBE_BANDS];
        }
        GPU_GLOBAL bank_scratch *scratch = (GPU_GLOBAL bank_scratch *)job.scratch;
        scratch->power[channel][tick][probe.first_band + thread] = power / (float)probe.looks;
    }
}

GPU_INLINE float shifted_power(const GPU_GLOBAL float *power, uint32_t bands, const bank_law law,
                               uint32_t band)
{
    const uint32_t upper = band - (uint32_t)law.shift, lower = upper - 1;
    return bank_blend(upper < bands ? power[upper] : 0, lower < bands ? power[lower] : 0,
                      law.shift_fraction);
}

// A group for each channel, and a thread for each band.
GPU_KERNEL(bank_follow_bands, BANK_THREADS)
{
    GPU_TAKE_JOB(job);
    const GPU_GLOBAL bank_job *in = (const GPU_GLOBAL bank_job *)job.input;
    GPU_GLOBAL bank_scratch *scratch = (GPU_GLOBAL bank_scratch *)job.scratch;
    GPU_GLOBAL bank_result *out = (GPU_GLOBAL bank_result *)job.output;
    const uint32_t band = gpu_thread(), ticks = in->ticks, bands = in->bands;
    const uint32_t channel = job.group, other = in->channels - 1 - channel;

    if (channel == 0 && band < in->meters) {
        float power = 0;
        for (uint32_t i = 0; i < in->channels * ticks; i++) {
            power += scratch->power[i / ticks][i % ticks][BANK_BAND_SLOTS + band];
        }
        out->meter_power[band] = power / (float)(in->channels * ticks);
    }
    if (band >= bands) {
        return;
    }

    const bank_law law = in->law;
    float targets[BANK_MAX_TICKS];
    GPU_UNROLL
    for (uint32_t tick = 0; tick < BANK_MAX_TICKS; tick++) {
        const uint32_t measured = tick < ticks ? tick : 0;
        targets[tick] = bank_target_gain(
            law, (int32_t)band, shifted_power(scratch->power[channel][measured], bands, law, band),
            shifted_power(scratch->power[other][measured], bands, law, band));
    }

    const float place = ((const GPU_GLOBAL float *)job.constants)[in->places_at + band];
    float follower = in->envelopes.follower[channel][band];
    float gain = in->envelopes.gain[channel][band];
    GPU_UNROLL
    for (uint32_t end = 0; end <= BANK_MAX_TICKS; end++) {
        if (end > 0 && end <= ticks) {
            follower = bank_follow(law, follower, targets[end - 1]);
            gain = bank_blend(gain, follower, law.rounding);
        }
        if (end <= ticks) {
            scratch->weights[channel][end][band] =
                gain * bank_scale_at(&in->gains[end], place) - in->gains[end].offset;
        }
    }
    out->envelopes.follower[channel][band] = follower;
    out->envelopes.gain[channel][band] = gain;
}

/// One tap of the summed filter, at the start and at the end of a tick.
typedef struct {
    float from, to;
} ramp;

GPU_INLINE ramp add_rows(ramp sum, const GPU_GLOBAL float *constants, const bank_rows rows,
                         uint32_t tap, const GPU_GLOBAL float *from, const GPU_GLOBAL float *to)
{
    const GPU_GLOBAL float *taps = constants + rows.taps_at + tap % BANK_COLUMNS +
                                   tap / BANK_COLUMNS * rows.bands * BANK_COLUMNS;
    const uint32_t bands = tap < rows.half_taps ? rows.bands : 0;
#pragma unroll 8
    for (uint32_t row = 0; row < bands; row++) {
        sum.from = mul_add(taps[row * BANK_COLUMNS], from[rows.first_band + row], sum.from);
        sum.to = mul_add(taps[row * BANK_COLUMNS], to[rows.first_band + row], sum.to);
    }
    return sum;
}

// A group for each filter, channel and tick. Where a tick has fewer samples than the group has
// threads, the threads of a sample share its taps.
GPU_KERNEL(bank_filter_levels, BANK_THREADS)
{
    GPU_SHARED ramp summed[BANK_MAX_HALF_TAPS];
    GPU_SHARED float partial[BANK_THREADS];
    GPU_TAKE_JOB(job);
    const GPU_GLOBAL bank_job *in = (const GPU_GLOBAL bank_job *)job.input;
    const GPU_GLOBAL bank_scratch *scratch = (const GPU_GLOBAL bank_scratch *)job.scratch;
    const GPU_GLOBAL float *constants = (const GPU_GLOBAL float *)job.constants;
    const uint32_t tick = job.group % in->ticks, channel = job.group / in->ticks % in->channels;
    const bank_filter filter = in->filters[job.group / in->ticks / in->channels];
    const uint32_t thread = gpu_thread(), samples = filter.tick_samples;

    for (uint32_t tap = thread; tap < filter.half_taps; tap += BANK_THREADS) {
        ramp sum = {0, 0};
        sum = add_rows(sum, constants, filter.fixed, tap, in->gains[tick].fixed,
                       in->gains[tick + 1].fixed);
        sum = add_rows(sum, constants, filter.dynamic, tap, scratch->weights[channel][tick],
                       scratch->weights[channel][tick + 1]);
        if (tap == 0 && filter.has_dry) {
            sum.from += in->gains[tick].dry;
            sum.to += in->gains[tick + 1].dry;
        }
        summed[tap] = sum;
    }
    gpu_barrier();

    const GPU_GLOBAL float *audio = (const GPU_GLOBAL float *)(in + 1) + filter.audio_at +
                                    channel * in->input_stride + filter.half_taps + tick * samples;
    GPU_GLOBAL float *out = (GPU_GLOBAL float *)((GPU_GLOBAL bank_result *)job.output + 1) +
                            filter.output_at + channel * in->output_stride + tick * samples;
    const uint32_t width = samples < BANK_THREADS ? samples : BANK_THREADS;
    for (uint32_t first = 0; first < samples; first += width) {
        const uint32_t sample = first + thread % width;
        const GPU_GLOBAL float *centre = audio + sample;
        const float part = (float)sample / (float)samples;
        float sum = 0;
#pragma unroll 4
        for (uint32_t tap = thread / width; tap < filter.half_taps; tap += BANK_THREADS / width) {
            const float both = centre[tap] + (tap > 0 ? *(centre - tap) : 0);
            // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): other threads wrote it
            sum = mul_add(bank_blend(summed[tap].from, summed[tap].to, part), both, sum);
        }
        partial[thread] = sum;
        gpu_barrier();
        if (thread < width) {
            for (uint32_t i = thread + width; i < BANK_THREADS; i += width) {
                sum += partial[i];
            }
            out[sample] = sum;
        }
        gpu_barrier();
    }
}
