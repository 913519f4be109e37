// The job of layout.h in two launches. Following a band is so little work that each group of the
// second does it anew for its own bands, which saves the host a third launch.
#include "plugins/bank/bank_math.h"

enum {
    SLICES = BANK_THREADS / BANK_COLUMNS
};

/// What a group works on: one tick of one channel, for the probe or filter with this index.
typedef struct {
    const GPU_GLOBAL bank_job *in;
    const GPU_GLOBAL float *constants;
    const GPU_GLOBAL float *audio; ///< The channel's
    GPU_GLOBAL bank_powers *powers;
    GPU_GLOBAL bank_result *out;
    uint32_t index, channel, tick;
} task;

/// A weight or a tap, at the start and at the end of a tick.
typedef struct {
    float from, to;
} ramp;

GPU_INLINE task task_of(const gpu_job job)
{
    task own;
    own.in = (const GPU_GLOBAL bank_job *)job.input;
    own.constants = (const GPU_GLOBAL float *)job.constants;
    own.powers = (GPU_GLOBAL bank_powers *)job.scratch;
    own.out = (GPU_GLOBAL bank_result *)job.output;
    own.tick = job.group % own.in->ticks;
    own.channel = job.group / own.in->ticks % own.in->channels;
    own.index = job.group / own.in->ticks / own.in->channels;
    own.audio = (const GPU_GLOBAL float *)(own.in + 1) + own.channel * own.in->input_stride;
    return own;
}

// A thread sums every SLICES-th tap of one column.
GPU_KERNEL(bank_measure, BANK_THREADS)
{
    GPU_SHARED float partial[BANK_MAX_LOOKS][BANK_THREADS];
    GPU_SHARED float squares[BANK_MAX_LOOKS][BANK_COLUMNS];
    GPU_TAKE_JOB(job);
    const task own = task_of(job);
    const bank_probe probe = own.in->probes[own.index];
    const uint32_t thread = gpu_thread(), column = thread % BANK_COLUMNS;
    const uint32_t slice = thread / BANK_COLUMNS;

    const GPU_GLOBAL float *taps = own.constants + probe.taps_at + column;
    const GPU_GLOBAL float *audio = own.audio + probe.audio_at + own.tick * probe.looks * probe.hop;
    for (uint32_t look = 0; look < probe.looks; look++, audio += probe.hop) {
        float sum = 0;
#pragma unroll 8
        for (uint32_t n = slice; n < probe.taps; n += SLICES) {
            sum = mul_add(taps[n * BANK_COLUMNS], audio[n], sum);
        }
        partial[look][thread] = sum;
    }
    gpu_barrier();

    if (slice < probe.looks) { // Now a thread for each look and column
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
        own.powers->at[own.channel][own.tick][probe.first_band + thread] =
            power / (float)probe.looks;
    }
}

GPU_INLINE void average_meter(const task own, uint32_t band)
{
    const uint32_t ticks = own.in->ticks, count = own.in->channels * ticks;
    float power = 0;
    for (uint32_t i = 0; i < count; i++) {
        power += own.powers->at[i / ticks][i % ticks][BANK_BAND_SLOTS + band];
    }
    own.out->meter_power[band] = power / (float)count;
}

GPU_INLINE float shifted_power(const GPU_GLOBAL float *power, uint32_t bands, const bank_law law,
                               uint32_t band)
{
    const uint32_t upper = band - (uint32_t)law.shift, lower = upper - 1;
    return bank_blend(upper < bands ? power[upper] : 0, lower < bands ? power[lower] : 0,
                      law.shift_fraction);
}

/// Runs a band's envelope from the step's start through the task's tick, and gives its weight.
GPU_INLINE ramp follow(const task own, uint32_t band)
{
    const bank_law law = own.in->law;
    const uint32_t bands = own.in->bands, other = own.in->channels - 1 - own.channel;
    float targets[BANK_MAX_TICKS];
    GPU_UNROLL
    for (uint32_t i = 0; i < BANK_MAX_TICKS; i++) { // Without a branch, all loads go out at once
        const uint32_t tick = min(i, own.tick);
        targets[i] = bank_target_gain(
            law, (int32_t)band, shifted_power(own.powers->at[own.channel][tick], bands, law, band),
            shifted_power(own.powers->at[other][tick], bands, law, band));
    }

    float follower = own.in->envelopes.follower[own.channel][band];
    ramp gain = {0, own.in->envelopes.gain[own.channel][band]};
    GPU_UNROLL
    for (uint32_t tick = 0; tick < BANK_MAX_TICKS; tick++) {
        if (tick <= own.tick) {
            follower = bank_follow(law, follower, targets[tick]);
            gain.from = gain.to;
            gain.to = bank_blend(gain.to, follower, law.rounding);
        }
    }
    if (own.tick == own.in->ticks - 1) {
        own.out->envelopes.follower[own.channel][band] = follower;
        own.out->envelopes.gain[own.channel][band] = gain.to;
    }

    const float place = own.constants[own.in->places_at + band];
    const GPU_GLOBAL bank_gains *from = &own.in->gains[own.tick], *to = from + 1;
    const ramp weight = {bank_weight(from, gain.from, bank_scale_at(from, place)),
                         bank_weight(to, gain.to, bank_scale_at(to, place))};
    return weight;
}

/// Adds one tap of each row, times the row's weight.
GPU_INLINE ramp add_rows(ramp sum, const GPU_GLOBAL float *constants, const bank_rows rows,
                         uint32_t tap, const GPU_LOCAL ramp *weights)
{
    const GPU_GLOBAL float *taps = constants + rows.taps_at + tap % BANK_COLUMNS +
                                   tap / BANK_COLUMNS * rows.bands * BANK_COLUMNS;
    const uint32_t bands = tap < rows.half_taps ? rows.bands : 0;
#pragma unroll 8
    for (uint32_t row = 0; row < bands; row++) {
        // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): other threads wrote it
        sum.from = mul_add(taps[row * BANK_COLUMNS], weights[row].from, sum.from);
        sum.to = mul_add(taps[row * BANK_COLUMNS], weights[row].to, sum.to);
    }
    return sum;
}

/// The tick's audio through the summed taps. Where it has fewer samples than the group has threads,
/// the threads of a sample share its taps, and add up their sums in `partial`.
GPU_INLINE void convolve(const task own, const bank_filter filter, const GPU_LOCAL ramp *summed,
                         GPU_LOCAL float *partial)
{
    const uint32_t thread = gpu_thread(), samples = filter.tick_samples;
    const uint32_t width = min(samples, (uint32_t)BANK_THREADS);
    const GPU_GLOBAL float *audio =
        own.audio + filter.audio_at + filter.half_taps + own.tick * samples;
    GPU_GLOBAL float *out = (GPU_GLOBAL float *)(own.out + 1) + filter.output_at +
                            own.channel * own.in->output_stride + own.tick * samples;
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

// A thread for each band, then for each tap, then for each sample.
GPU_KERNEL(bank_follow_and_filter, BANK_THREADS)
{
    GPU_SHARED ramp slider_weights[BANK_SLIDER_SLOTS], dynamic_weights[BANK_BAND_SLOTS];
    GPU_SHARED ramp summed[BANK_MAX_HALF_TAPS];
    GPU_SHARED float partial[BANK_THREADS];
    GPU_TAKE_JOB(job);
    const task own = task_of(job);
    const bank_filter filter = own.in->filters[own.index];
    const GPU_GLOBAL bank_gains *from = &own.in->gains[own.tick], *to = from + 1;
    const uint32_t thread = gpu_thread();

    if (job.group == 0 && thread < own.in->meters) {
        average_meter(own, thread);
    }
    if (thread < filter.slider_rows.bands) {
        slider_weights[thread].from = from->slider_weights[filter.slider_rows.first_band + thread];
        slider_weights[thread].to = to->slider_weights[filter.slider_rows.first_band + thread];
    }
    if (thread < filter.dynamic_rows.bands) {
        dynamic_weights[thread] = follow(own, filter.dynamic_rows.first_band + thread);
    }
    gpu_barrier();

    for (uint32_t tap = thread; tap < filter.half_taps; tap += BANK_THREADS) {
        ramp sum = {0, 0};
        sum = add_rows(sum, own.constants, filter.slider_rows, tap, slider_weights);
        sum = add_rows(sum, own.constants, filter.dynamic_rows, tap, dynamic_weights);
        if (tap == 0 && filter.has_dry) {
            sum.from += from->dry;
            sum.to += to->dry;
        }
        summed[tap] = sum;
    }
    gpu_barrier();

    convolve(own, filter, summed, partial);
}
