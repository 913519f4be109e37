// The job of format.h in two launches. Following a band is so little work that each group of the
// second does it anew for its own bands, which saves the host a launch. Denoise has a
// third between them, since its bands' gains depend on their neighbours.
//
// A step is too small to fill a device, so its time is that of waiting for loads. Each loop
// therefore asks for a batch at once, and past its end repeats the last item rather than branch.
#include "plugins/bank/dynamics/gain_math.h"
#include "plugins/bank/dynamics/suppressor_math.h"
#include "plugins/bank/job/weight_math.h"

enum {
    DETECTOR_BATCH = 8, // Rows
    ROW_BATCH = 16,
    TAP_BATCH = 4, // Quads
    MOST_QUADS = BANK_MAX_HALF_TAPS / 4
};

/// What a group works on: one channel, for the detector or filter with this index.
typedef struct {
    const GPU_GLOBAL bank_job *in;
    const GPU_GLOBAL float *constants;
    const GPU_GLOBAL float *audio; ///< The channel's
    GPU_GLOBAL bank_powers *powers;
    GPU_GLOBAL bank_result *out;
    uint32_t index, channel, tick; ///< A filter has a group for each tick
} task;

/// A weight or a sample at each of a tick's knots.
typedef struct {
    float at[BANK_TICK_KNOTS];
} knots;

/// Four neighbouring taps at each of them.
typedef struct {
    bank_quad at[BANK_TICK_KNOTS];
} knot_quads;

GPU_INLINE task task_of(const gpu_job job, uint32_t most_ticks)
{
    task own;
    own.in = (const GPU_GLOBAL bank_job *)job.input;
    own.constants = (const GPU_GLOBAL float *)job.constants;
    own.powers = (GPU_GLOBAL bank_powers *)job.scratch;
    own.out = (GPU_GLOBAL bank_result *)job.output;
    const uint32_t ticks = min(own.in->ticks, most_ticks);
    own.tick = job.group % ticks;
    own.channel = job.group / ticks % own.in->channels;
    own.index = job.group / ticks / own.in->channels;
    own.audio = (const GPU_GLOBAL float *)(own.in + 1) + own.channel * own.in->input_stride;
    return own;
}

/// Adds every `slices`-th row of a reading, from row `slice` on.
GPU_INLINE void add_slice(float *sums, const task own, const bank_detector detector,
                          uint32_t reading, uint32_t slice, uint32_t slices)
{
    const GPU_GLOBAL float *middle =
        own.audio + detector.audio_at + (reading + 1) * (detector.tick_samples / detector.readings);
    for (uint32_t first = slice; first < detector.half_taps; first += DETECTOR_BATCH * slices) {
        GPU_UNROLL
        for (uint32_t i = 0; i < DETECTOR_BATCH; i++) {
            const uint32_t wanted = first + i * slices, n = min(wanted, detector.half_taps - 1);
            const GPU_GLOBAL float *row =
                own.constants + detector.taps_at + n * BANK_DETECTOR_COLUMNS;
            const float later = middle[n], earlier = *(middle - n), counts = n == wanted ? 1 : 0;
            GPU_UNROLL
            for (uint32_t c = 0; c < BANK_DETECTOR_COLUMNS; c++) {
                const float both = c < BANK_DETECTOR_BANDS ? later + earlier : later - earlier;
                sums[c] = mul_add(both * counts, row[c], sums[c]);
            }
        }
    }
}

// The threads of a reading share its rows. Then there is a thread for each column of each reading,
// and last one for each band of each tick.
GPU_EAGER_KERNEL(bank_measure, BANK_THREADS)
{
    GPU_SHARED float partial[BANK_THREADS][BANK_DETECTOR_COLUMNS];
    GPU_SHARED float squares[BANK_MAX_TICKS * BANK_MAX_READINGS][BANK_DETECTOR_COLUMNS];
    GPU_TAKE_JOB(job);
    const task own = task_of(job, 1);
    const bank_detector detector = own.in->detectors[own.index];
    const uint32_t thread = gpu_thread(), readings = own.in->ticks * detector.readings;
    const uint32_t slices = BANK_THREADS / readings;

    float sums[BANK_DETECTOR_COLUMNS] = {0};
    add_slice(sums, own, detector, thread / slices, thread % slices, slices);
    GPU_UNROLL
    for (uint32_t c = 0; c < BANK_DETECTOR_COLUMNS; c++) {
        partial[thread][c] = sums[c];
    }
    gpu_barrier();

    for (uint32_t i = thread; i < readings * BANK_DETECTOR_COLUMNS; i += BANK_THREADS) {
        const uint32_t reading = i / BANK_DETECTOR_COLUMNS, column = i % BANK_DETECTOR_COLUMNS;
        float sum = 0;
        for (uint32_t slice = 0; slice < slices; slice++) {
            sum += partial[reading * slices + slice][column];
        }
        squares[reading][column] = sum * sum;
    }
    gpu_barrier();

    const uint32_t tick = thread / BANK_DETECTOR_BANDS, band = thread % BANK_DETECTOR_BANDS;
    if (tick < own.in->ticks && band < detector.bands) {
        float power = 0;
        for (uint32_t reading = tick * detector.readings; reading < (tick + 1) * detector.readings;
             reading++) {
            power += squares[reading][band] + squares[reading][band + BANK_DETECTOR_BANDS];
        }
        own.powers->at[own.channel][tick][detector.first_band + band] =
            power / (float)detector.readings;
    }
}

/// 0 beyond the bands.
GPU_INLINE float relative_power(const task own, uint32_t channel, uint32_t tick, uint32_t band)
{
    const GPU_GLOBAL float *powers = own.powers->at[channel][tick];
    return band < own.in->bands
               ? bank_relative_power(&own.in->reference, channel, band, powers[band])
               : 0;
}

// A group for each channel, and a thread for each band. The outer bands stand in for the neighbours
// that they lack.
GPU_EAGER_KERNEL(bank_suppress, BANK_SUPPRESSOR_SLOTS)
{
    GPU_SHARED float evidence[BANK_MAX_TICKS][BANK_SUPPRESSOR_SLOTS + 2 * SUPPRESSOR_REACH];
    GPU_TAKE_JOB(job);
    const task own = task_of(job, 1);
    const uint32_t thread = gpu_thread(), band = min(thread, own.in->bands - 1);
    const uint32_t ticks = own.in->ticks, other = own.in->channels - 1 - own.channel;
    const int is_outer = thread == 0 || thread == BANK_SUPPRESSOR_SLOTS - 1;
    float powers[BANK_MAX_TICKS];
    GPU_UNROLL
    for (uint32_t i = 0; i < BANK_MAX_TICKS; i++) {
        const uint32_t tick = min(i, ticks - 1);
        powers[i] =
            suppressor_power(relative_power(own, own.channel, tick, band),
                             relative_power(own, other, tick, band), own.in->suppressor.link[band]);
        evidence[i][SUPPRESSOR_REACH + thread] = suppressor_evidence(powers[i]);
        for (uint32_t side = 0; side < SUPPRESSOR_REACH && is_outer; side++) {
            evidence[i][side + (thread > 0 ? SUPPRESSOR_REACH + BANK_SUPPRESSOR_SLOTS : 0)] =
                suppressor_evidence(powers[i]);
        }
    }
    gpu_barrier();

    const float certainty = own.in->suppressor.certainty[own.channel][band];
    float clean = own.in->envelopes.suppressor[own.channel].clean[band];
    float nearby = own.in->envelopes.suppressor[own.channel].nearby[band];
    GPU_UNROLL
    for (uint32_t tick = 0; tick < BANK_MAX_TICKS; tick++) {
        if (tick < ticks) {
            own.powers->targets[own.channel][tick][thread] =
                suppressor_tick(&own.in->suppressor, certainty, powers[tick],
                                &evidence[tick][SUPPRESSOR_REACH + band], &clean, &nearby);
        }
    }
    own.out->envelopes.suppressor[own.channel].clean[thread] = clean;
    own.out->envelopes.suppressor[own.channel].nearby[thread] = nearby;
}

/// Over the step. `slot` counts as in bank_powers.
GPU_INLINE float mean_power(const task own, uint32_t channel, uint32_t slot)
{
    float power = 0;
    GPU_UNROLL
    for (uint32_t i = 0; i < BANK_MAX_TICKS; i++) { // Fewer count more than once
        power += own.powers->at[channel][i & (own.in->ticks - 1)][slot];
    }
    return power / BANK_MAX_TICKS;
}

GPU_INLINE float shifted_power(const task own, uint32_t channel, uint32_t tick, uint32_t band)
{
    const uint32_t upper = band - (uint32_t)own.in->computer.shift;
    return lerp(relative_power(own, channel, tick, upper),
                relative_power(own, channel, tick, upper - 1), own.in->computer.shift_fraction);
}

/// Where each of the rows' bands heads in each tick up to the task's, tick after tick.
GPU_INLINE void find_targets(GPU_LOCAL float *targets, const task own, const bank_rows rows)
{
    const uint32_t other = own.in->channels - 1 - own.channel;
    for (uint32_t i = gpu_thread(); i < rows.bands * (own.tick + 1); i += BANK_THREADS) {
        const uint32_t tick = i / rows.bands, band = rows.first_band + i % rows.bands;
        targets[i] = own.in->suppresses
                         ? own.powers->targets[own.channel][tick][band]
                         : bank_target_gain(own.in->computer, (int32_t)band,
                                            shifted_power(own, own.channel, tick, band),
                                            shifted_power(own, other, tick, band));
    }
}

/// Runs a row's envelope from the step's start through the task's tick, and gives its weight.
GPU_INLINE knots follow(const task own, const bank_rows rows, uint32_t row,
                        const GPU_LOCAL float *targets)
{
    const bank_gain_computer computer = own.in->computer;
    const uint32_t band = rows.first_band + row;
    const float place = own.constants[own.in->places_at + band];
    const float band_gain = bank_band_gain(own.in, band);
    const GPU_GLOBAL bank_envelopes *before = &own.in->envelopes;
    float follower = before->follower[own.channel][band];
    knots gain = {{0, before->earlier_gain[own.channel][band], before->gain[own.channel][band]}};
    for (uint32_t tick = 0; tick <= own.tick; tick++) {
        gain.at[0] = gain.at[1], gain.at[1] = gain.at[2];
        // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): other threads wrote it
        bank_follow(computer, targets[tick * rows.bands + row], &follower, &gain.at[2]);
    }
    knots weight;
    GPU_UNROLL
    for (uint32_t k = 0; k < BANK_TICK_KNOTS; k++) {
        const GPU_GLOBAL bank_gains *gains = &own.in->gains[own.tick + k];
        weight.at[k] = bank_weight(gains, gain.at[k], bank_scale_at(gains, place) * band_gain);
    }
    if (own.tick == own.in->ticks - 1) {
        own.out->envelopes.follower[own.channel][band] = follower;
        own.out->envelopes.earlier_gain[own.channel][band] = gain.at[1];
        own.out->envelopes.gain[own.channel][band] = gain.at[2];
    }
    return weight;
}

/// Adds a quad of each row's taps, times the row's weight. A batch of zeros follows the weights.
GPU_INLINE void add_rows(knot_quads *sum, const GPU_GLOBAL float *constants, const bank_rows rows,
                         uint32_t tap, const GPU_LOCAL knots *weights)
{
    const GPU_GLOBAL bank_quad *quads =
        (const GPU_GLOBAL bank_quad *)(constants + rows.taps_at + tap % BANK_COLUMNS +
                                       tap / BANK_COLUMNS * rows.bands * BANK_COLUMNS);
    for (uint32_t first = 0; first < rows.bands && tap < rows.half_taps; first += ROW_BATCH) {
        GPU_UNROLL
        for (uint32_t i = 0; i < ROW_BATCH; i++) {
            const bank_quad quad = quads[min(first + i, rows.bands - 1) * (BANK_COLUMNS / 4)];
            GPU_UNROLL
            for (uint32_t j = 0; j < 4 * BANK_TICK_KNOTS; j++) {
                float *own = &sum->at[j / 4].at[j % 4];
                // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): other threads wrote it
                *own = mul_add(quad.at[j % 4], weights[first + i].at[j / 4], *own);
            }
        }
    }
}

/// One sample through every `slices`-th of the `quads` of taps, from quad `slice` on.
GPU_INLINE knots convolve_slice(const GPU_GLOBAL float *centre, const GPU_LOCAL knot_quads *summed,
                                uint32_t quads, uint32_t slice, uint32_t slices)
{
    knots sums = {{0}};
    for (uint32_t first = slice; first < quads; first += TAP_BATCH * slices) {
        GPU_UNROLL
        for (uint32_t i = 0; i < TAP_BATCH; i++) {
            const uint32_t wanted = first + i * slices, quad = min(wanted, quads - 1);
            const knot_quads taps = summed[quad];
            GPU_UNROLL
            for (uint32_t j = 0; j < 4 * BANK_TICK_KNOTS; j++) {
                const GPU_GLOBAL float *later = centre + 4 * quad, *earlier = centre - 4 * quad;
                const float both =
                    (later[j % 4] + *(earlier - j % 4)) * (quad == wanted ? 1.0F : 0);
                // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): other threads wrote it
                sums.at[j / 4] = mul_add(taps.at[j / 4].at[j % 4], both, sums.at[j / 4]);
            }
        }
    }
    return sums;
}

/// The tick's audio through the summed taps. Where it has fewer samples than the group has threads,
/// the threads of a sample share its taps, and add up their sums in `partial`.
GPU_INLINE void convolve(const task own, const bank_filter filter,
                         const GPU_LOCAL knot_quads *summed, GPU_LOCAL float *partial)
{
    const uint32_t thread = gpu_thread(), samples = filter.tick_samples;
    const uint32_t width = min(samples, (uint32_t)BANK_THREADS);
    const GPU_GLOBAL float *audio = own.audio + filter.audio_at + own.tick * samples;
    GPU_GLOBAL float *out = (GPU_GLOBAL float *)(own.out + 1) + filter.output_at +
                            own.channel * own.in->output_stride + own.tick * samples;
    for (uint32_t first = 0; first < samples; first += width) {
        const uint32_t sample = first + thread % width;
        const knots sums = convolve_slice(audio + sample, summed, filter.half_taps / 4,
                                          thread / width, BANK_THREADS / width);
        const float part = (float)sample / (float)samples;
        partial[thread] = bank_spline(sums.at[0], sums.at[1], sums.at[2], part);
        gpu_barrier();
        if (thread < width) {
            float sum = 0;
            for (uint32_t slice = 0; slice < BANK_THREADS / width; slice++) {
                sum += partial[slice * width + thread];
            }
            out[sample] = sum;
        }
        gpu_barrier();
    }
}

// A thread for each band and tick, then for each band, each quad of taps, and each sample.
GPU_EAGER_KERNEL(bank_follow_and_filter, BANK_THREADS)
{
    GPU_SHARED knots slider_weights[BANK_SLIDER_ROWS + ROW_BATCH], dynamic_weights[BANK_THREADS];
    GPU_SHARED knot_quads summed[MOST_QUADS];
    GPU_SHARED float partial[BANK_THREADS];
    GPU_TAKE_JOB(job);
    const task own = task_of(job, BANK_MAX_TICKS);
    const bank_filter filter = own.in->filters[own.index];
    const uint32_t thread = gpu_thread();

    GPU_LOCAL float *targets = (GPU_LOCAL float *)summed; // Which is not needed yet
    find_targets(targets, own, filter.dynamic_rows);
    const uint32_t slot = BANK_THREADS - 1 - thread; // These threads have the least to do
    if (job.group == 0 && slot >= own.in->first_meter && slot < own.in->end_meter) {
        own.out->meter_power[slot] =
            (mean_power(own, 0, BANK_BAND_SLOTS + slot) +
             mean_power(own, own.in->channels - 1, BANK_BAND_SLOTS + slot)) /
            2;
    }
    if (own.index == 0 && own.tick == 0 && thread < own.in->bands) {
        own.out->mean_power.at[own.channel][thread] = mean_power(own, own.channel, thread);
    }
    for (uint32_t k = 0; k < BANK_TICK_KNOTS && slot < BANK_SLIDER_ROWS + ROW_BATCH; k++) {
        const bank_rows rows = filter.slider_rows;
        const GPU_GLOBAL bank_gains *gains = bank_gains_at(own.in, own.tick + k);
        slider_weights[slot].at[k] =
            slot < rows.bands ? gains->slider_weights[rows.first_band + slot] : 0;
    }
    gpu_barrier();

    const knots none = {{0}};
    dynamic_weights[thread] = thread < filter.dynamic_rows.bands
                                  ? follow(own, filter.dynamic_rows, thread, targets)
                                  : none;
    gpu_barrier();

    for (uint32_t quad = thread; quad < filter.half_taps / 4; quad += BANK_THREADS) {
        knot_quads sum = {{{{0}}}};
        add_rows(&sum, bank_slider_taps(own.in, own.constants), filter.slider_rows, 4 * quad,
                 slider_weights);
        add_rows(&sum, own.constants, filter.dynamic_rows, 4 * quad, dynamic_weights);
        GPU_UNROLL
        for (uint32_t k = 0; k < BANK_TICK_KNOTS && quad == 0; k++) { // It meets its sample twice
            const float dry = filter.has_dry ? bank_gains_at(own.in, own.tick + k)->dry : 0;
            sum.at[k].at[0] = (sum.at[k].at[0] + dry) / 2;
        }
        summed[quad] = sum;
    }
    gpu_barrier();

    convolve(own, filter, summed, partial);
}
