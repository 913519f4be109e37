// Each instruction set and each kernel against the plain reference.
#include "plugins/bank/job/builder.h"
#include "plugins/bank/job/job.h"
#include "tests/reference/bank.h"
#include "tests/support/audio.h"
#include "tests/support/targets.h"

#include <stdlib.h>

static void fill_with_noise(float *samples, size_t count, uint64_t *seed)
{
    for (size_t i = 0; i < count; i++) {
        samples[i] = (float)random_between(seed, -0.5, 0.5);
    }
}

static double error_db(const float *got, const float *wanted, size_t count)
{
    double error = 1e-30, power = 1e-20;
    for (size_t i = 0; i < count; i++) {
        error += pow((double)(got[i] - wanted[i]), 2);
        power += pow((double)wanted[i], 2);
    }
    return 10 * log10(error / power);
}

static const void *run_on(const test_target *target, gpu_queue *queue, const gpu_job_size *size)
{
    gpu_queue_submit(queue, size);
    const void *output = gpu_queue_collect(queue);
    assert_int_equal(gpu_queue_status(queue).active, target->backend);
    return output;
}

typedef struct {
    double rate;
    bank_precision precision;
    uint32_t channels;
    int resolution; ///< -1 without dynamics
    bool steady;
    tables_kind kind;
    bool carries; ///< The slider rows and the bands' gains; here, some of the constants
    bool rests;   ///< Dynamic bands have gains of their own, and none moves
} job_case;

/// The threshold lies among the tiers of the noise, so all of the computer is in play.
static void make_up_gains(bank_job *job, const job_case *which, uint64_t *seed)
{
    const float side = random_next(seed) % 2 ? 1 : -1;
    job->computer = (bank_gain_computer){.threshold_db = -42,
                                         .tilt_db = 0.1F,
                                         .side = side,
                                         .slope = 0.8F,
                                         .range_db = 12,
                                         .rising = 0.3F,
                                         .falling = 0.1F,
                                         .smoothing = 0.5F,
                                         .link = 0.6F,
                                         .shift = (int32_t)(random_next(seed) % 49) - 24,
                                         .shift_fraction = 0.3F};
    job->steady = which->steady;
    for (uint32_t band = 0; band < BANK_BAND_SLOTS; band++) {
        job->reference.scale[0][band] = (float)random_between(seed, 0.5, 2);
        job->reference.scale[1][band] = (float)random_between(seed, 0.5, 2);
        job->reference.offset[band] = (float)random_between(seed, 0, 1e-4);
    }
    fill_with_noise((float *)&job->envelopes, sizeof job->envelopes / sizeof(float), seed);
    for (uint32_t knot = 0; knot < bank_knots(job); knot++) {
        fill_with_noise((float *)&job->gains[knot], sizeof(bank_gains) / sizeof(float), seed);
    }
}

/// Denoise's noise lies among the bands' powers, and it shifts none.
static void make_up_suppressor(bank_job *job, uint64_t *seed)
{
    job->computer.shift = 0;
    job->computer.shift_fraction = 0;
    job->suppressor = (bank_suppressor){.renewal = 0.2F, .averaging = 0.1F};
    for (uint32_t i = 0; i < BANK_CHANNELS * BANK_SUPPRESSOR_SLOTS; i++) {
        const uint32_t channel = i % BANK_CHANNELS, band = i / BANK_CHANNELS;
        job->reference.scale[channel][band] = (float)pow(10, random_between(seed, 1, 4));
        job->suppressor.link[band] = (float)random_between(seed, 0, 1);
        job->suppressor.certainty[channel][band] = (float)random_between(seed, 0.5, 2);
        job->envelopes.suppressor[channel].clean[band] = (float)random_between(seed, 0, 3);
        job->envelopes.suppressor[channel].nearby[band] = (float)random_between(seed, 0, 5);
    }
}

/// Round 0 gives both channels new gains, and round 1 only the right. A kept filter must notice.
static void make_up_rest(bank_job *job, uint32_t round, uint64_t *seed)
{
    bank_envelopes *envelopes = &job->envelopes;
    job->computer.rising = job->computer.falling = 0;
    for (uint32_t knot = 1; knot < bank_knots(job); knot++) {
        job->gains[knot] = job->gains[0];
    }
    fill_with_noise(envelopes->gain[round], BANK_BAND_SLOTS, seed);
    if (round == 0) {
        memcpy(envelopes->gain[1], envelopes->gain[0], sizeof envelopes->gain[0]);
    }
    memcpy(envelopes->follower, envelopes->gain, sizeof envelopes->gain);
    memcpy(envelopes->earlier_gain, envelopes->gain, sizeof envelopes->gain);
}

static void compare_results(const bank_job *job, const bank_result *got, const bank_result *wanted)
{
    const size_t samples = (size_t)job->channels * job->output_stride;
    assert_at_most(error_db((const float *)(got + 1), (const float *)(wanted + 1), samples), -115);
    for (uint32_t band = job->first_meter; band < job->end_meter; band++) {
        assert_between(got->meter_power[band] / wanted->meter_power[band], 0.9999, 1.0001);
    }
    for (uint32_t c = 0; c < job->channels && job->suppresses; c++) {
        const bank_suppressor_state *a = &got->envelopes.suppressor[c];
        const bank_suppressor_state *b = &wanted->envelopes.suppressor[c];
        assert_at_most(error_db(a->clean, b->clean, job->bands), -110);
        assert_at_most(error_db(a->nearby, b->nearby, job->bands), -110);
    }
    for (uint32_t c = 0; c < job->channels && job->bands > 0; c++) {
        const bank_envelopes *a = &got->envelopes, *b = &wanted->envelopes;
        assert_at_most(error_db(got->mean_power.at[c], wanted->mean_power.at[c], job->bands), -99);
        assert_at_most(error_db(a->follower[c], b->follower[c], job->bands), -110);
        assert_at_most(error_db(a->earlier_gain[c], b->earlier_gain[c], job->bands), -110);
        assert_at_most(error_db(a->gain[c], b->gain[c], job->bands), -110);
    }
}

static void check_bank_job(const test_target *target, const job_case *which, uint64_t seed)
{
    const bank_tables *tables = tables_acquire(which->rate, which->kind);
    assert_non_null(tables);
    const bank_timing timing = bank_timing_for(which->rate, which->precision);
    octave_tree trees[2 * BANK_CHANNELS];
    for (size_t i = 0; i < COUNT_OF(trees); i++) {
        assert_true(tree_init(&trees[i], timing.last_tier, timing.step_frames, 4096));
        for (uint32_t tier = 0; tier <= timing.last_tier; tier++) {
            fill_with_noise(trees[i].tiers[tier].samples, trees[i].tiers[tier].length, &seed);
        }
    }
    bank_cpu *cpu = must(alloc_zeroed(1, sizeof *cpu));
    bank_cpu_init(cpu, tables->constants);
    const gpu_queue_spec spec = bank_queue_spec(cpu, tables, &timing, which->channels);
    gpu_queue *queue = must(gpu_queue_new(&spec));

    const band_set *sets = tables->sets[which->precision];
    const builder_request request = {
        .timing = &timing,
        .main = trees,
        .side_chain = seed % 2 ? trees : trees + BANK_CHANNELS,
        .sliders = which->kind == TABLES_SLIDERS ? &tables->sliders[which->precision] : sets,
        .dynamic = which->resolution < 0 ? NULL : &sets[which->resolution],
        .meters = which->kind == TABLES_BARK ? NULL : &tables->meters,
        .suppresses = which->kind == TABLES_BARK,
        .carries_rows = which->carries,
        .band_gains = which->carries ? trees[0].tiers[0].samples : NULL,
    };
    bank_job *job = gpu_queue_input(queue);
    job->ticks = timing.ticks;
    job->channels = which->channels;
    make_up_gains(job, which, &seed);
    if (request.suppresses) {
        make_up_suppressor(job, &seed);
    }
    if (which->rests) {
        make_up_rest(job, 0, &seed);
    }
    builder_fill(&request, job);
    if (which->carries) {
        builder_carry_rows(job, request.sliders, tables->constants, 1);
    }
    const gpu_job_size size = bank_job_size(job);
    assert_true(size.input_bytes <= spec.input_bytes && size.output_bytes <= spec.output_bytes);
    bank_result *wanted = must(malloc(size.output_bytes));
    reference_bank_job(job, tables->constants, wanted);
    compare_results(job, run_on(target, queue, &size), wanted);
    for (uint32_t round = 0; round < BANK_CHANNELS && which->rests; round++) {
        job = memmove(gpu_queue_input(queue), job, size.input_bytes);
        make_up_rest(job, round, &seed);
        reference_bank_job(job, tables->constants, wanted);
        compare_results(job, run_on(target, queue, &size), wanted);
    }

    free(wanted);
    gpu_queue_free(queue);
    free(cpu);
    tables_release(tables);
    for (size_t i = 0; i < COUNT_OF(trees); i++) {
        tree_release(&trees[i]);
    }
}

static void the_plugins_job_equals_filtering_each_band_apart(void **state)
{
    const job_case cases[] = {
        {48000, BANK_NORMAL, 2, -1, .steady = true},
        {44100, BANK_FULL, 1, -1},
        {384000, BANK_FULL, 1, -1, .steady = true},
        {8000, BANK_SHORT, 2, -1, .steady = true},
        {48000, BANK_NORMAL, 2, 3},
        {34000, BANK_FULL, 2, 2},
        {8000, BANK_SHORT, 1, 0},
        {96000, BANK_SHORT, 2, 1},
        {384000, BANK_NORMAL, 1, 3},
        {44100, BANK_NORMAL, 2, -1, .steady = true, .kind = TABLES_SPLITTER},
        {48000, BANK_NORMAL, 2, 1, .kind = TABLES_BARK},
        {11025, BANK_SHORT, 1, 1, .kind = TABLES_BARK},
        {48000, BANK_SHORT, 2, 1, .carries = true},
        {44100, BANK_SHORT, 1, -1, .steady = true, .carries = true},
        {48000, BANK_NORMAL, 2, 3, .rests = true},
        {44100, BANK_FULL, 2, 0, .rests = true},
        {96000, BANK_SHORT, 1, 1, .carries = true, .rests = true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        check_bank_job(*state, &cases[i], i);
    }
}

static void check_fir_job(const test_target *target, const fir_filter *filters, uint32_t count,
                          uint32_t frames, uint32_t stage)
{
    enum {
        MARGIN = 1024,
        TIER_SPACING = 100
    }; // Each tier is another stretch of the noise
    uint64_t seed = frames;
    float *noise = must(malloc((frames + 4 * MARGIN) * sizeof(float)));
    fill_with_noise(noise, frames + 4 * MARGIN, &seed);
    fir_bank *bank = must(fir_bank_new(filters, count, frames));
    assert_true(bank->size.groups[stage] > 0);
    gpu_queue *queue = must(gpu_queue_new(&bank->spec));
    for (uint32_t i = 0; i < bank->plan->sections; i++) {
        const fir_segment *segment = &bank->segments[i];
        memcpy((float *)gpu_queue_input(queue) + bank->sections[i].audio_at,
               noise + MARGIN + segment->tier * TIER_SPACING - segment->back,
               segment->samples * sizeof(float));
    }
    const float *output = run_on(target, queue, &bank->size);
    for (uint32_t i = 0; i < count; i++) {
        const fir_filter *filter = &filters[i];
        for (uint32_t n = 0; n * filter->stride < frames >> filter->tier; n++) {
            const double wanted =
                reference_fir(filter, noise + MARGIN + filter->tier * TIER_SPACING, n);
            assert_between(output[bank->output_at[i] + n], wanted - 1e-5, wanted + 1e-5);
        }
    }
    gpu_queue_free(queue);
    fir_bank_free(bank);
    free(noise);
}

static void the_general_job_takes_any_filters_at_any_rates(void **state)
{
    static float taps[2000];
    uint64_t seed = 1;
    fill_with_noise(taps, COUNT_OF(taps), &seed);
    const uint32_t strides[] = {1, 1, 2, 3, 7, 200, 1000};
    fir_filter filters[140];
    for (uint32_t i = 0; i < COUNT_OF(filters); i++) {
        const uint32_t count = 1 + random_next(&seed) % (i % 2 ? 400 : 9);
        filters[i] = (fir_filter){taps + i * 11, count, random_next(&seed) % count,
                                  random_next(&seed) % 3, strides[i % COUNT_OF(strides)]};
        if (i < 61) { // Several matrices in a section
            filters[i] = (fir_filter){taps + i * 11, 340 + i, .stride = 1};
        }
    }
    check_fir_job(*state, filters, COUNT_OF(filters), 2900, 0);
    check_fir_job(*state, filters, 1, 4, 0);
    check_fir_job(*state, filters + 59, 24, 200004, 1);
}

static void check_limits(const band_set *set, const detector_set *meters, uint32_t most_half_taps)
{
    assert_at_most(set->detectors.count, TABLES_MAX_DETECTORS);
    assert_at_most(set->detectors.count + meters->count, BANK_MAX_DETECTORS);
    for (uint32_t i = 0; i < set->filter_count; i++) {
        assert_at_most(set->rows[i].half_taps, most_half_taps);
    }
    for (uint32_t i = 0; i < set->detectors.count; i++) {
        assert_at_most(set->detectors.detectors[i].half_taps, BANK_MAX_HALF_TAPS);
    }
}

static void the_filters_fit_the_jobs_limits_at_any_rate(void **state)
{
    (void)state;
    for (int i = 0; i <= 60; i++) {
        const double rate =
            PLUGIN_MIN_RATE * pow(PLUGIN_MAX_RATE / (double)PLUGIN_MIN_RATE, i / 60.0);
        const bank_tables *tables = tables_acquire(rate, TABLES_SLIDERS);
        assert_non_null(tables);
        for (size_t n = 0; n < BANK_LINEAR_PRECISIONS * TABLES_RESOLUTIONS; n++) {
            const size_t resolution = n % TABLES_RESOLUTIONS;
            check_limits(&tables->sets[n / TABLES_RESOLUTIONS][resolution], &tables->meters,
                         resolution == 0 ? OVERLAP_SAVE_MAX_SIZE / 2 - 1 : BANK_MAX_HALF_TAPS);
        }
        tables_release(tables);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_plugins_job_equals_filtering_each_band_apart),
        cmocka_unit_test(the_general_job_takes_any_filters_at_any_rates),
    };
    const struct CMUnitTest once[] = {
        cmocka_unit_test(the_filters_fit_the_jobs_limits_at_any_rate)};
    return cmocka_run_group_tests(once, NULL, NULL) + run_on_every_target(tests);
}
