// The oscillator job against its reference, with each instruction set and on each device.
#include "tests/reference/resynth.h"
#include "tests/support/targets.h"

#include "common/util.h"

enum {
    SHORTEST_HOP = 16,
    HOP_SIZES = 8,
    MAX_OSCILLATORS = 70000
};

static const double ERROR_LIMIT_DB = -106; // Two back ends this close to it agree to -100 dB

static void check_jobs(const test_target *target, const reference_resynth_size *sizes, size_t count)
{
    static double wanted[2 * RESYNTH_MAX_HOP * 2];
    resynth_synth *synth = must(resynth_synth_new(RESYNTH_MAX_HOP, MAX_OSCILLATORS));
    gpu_queue *queue = must(resynth_queue_new(synth, 100, (gpu_step_hooks){0}));
    for (size_t i = 0; i < count; i++) {
        const resynth_builder builder = reference_resynth_random_job(synth, queue, &sizes[i], i);
        const gpu_job_size size = resynth_builder_finish(&builder);
        reference_resynth_run(&builder, wanted);
        gpu_queue_submit(queue, &size);
        const float *got = gpu_queue_collect(queue);
        double error = 0, power = 1e-30;
        for (size_t k = 0; k < size.output_bytes / sizeof *got; k++) {
            error += pow((double)got[k] - wanted[k], 2);
            power += pow(wanted[k], 2);
        }
        assert_at_most(10 * log10(error / power + 1e-30), ERROR_LIMIT_DB);
        assert_int_equal(gpu_queue_status(queue).active, target->backend);
    }
    gpu_queue_free(queue);
    resynth_synth_free(synth);
}

static void every_hop_size_matches(void **state)
{
    reference_resynth_size sizes[2 * HOP_SIZES];
    size_t count = 0;
    for (uint32_t hop = SHORTEST_HOP; hop <= RESYNTH_MAX_HOP; hop *= 2) {
        sizes[count++] = (reference_resynth_size){hop, 3, {50, 17, 1}, 0.5F};
        sizes[count++] = (reference_resynth_size){hop, 1, {50, 0, 9}, 0.5F, .is_narrow = true};
    }
    check_jobs(*state, sizes, count);
}

static void bass_is_as_exact_as_treble(void **state)
{
    static const reference_resynth_size sizes[] = {{256, 1, {1}, 0.0005F}, {256, 2, {40}, 0.002F}};
    check_jobs(*state, sizes, COUNT_OF(sizes));
}

static void any_layer_may_be_empty(void **state)
{
    static const reference_resynth_size sizes[] = {{128, 1, {65, 0, 64}, 0.5F},
                                                   {128, 1, {0, 129, 0}, 0.5F},
                                                   {128, 1, {0, 0, 0}, 0.5F},
                                                   {128, 5, {0, 0, 15}, 0.5F}};
    check_jobs(*state, sizes, COUNT_OF(sizes));
}

static void a_job_with_more_work_than_groups_matches(void **state)
{
    check_jobs(*state, &(reference_resynth_size){16, RESYNTH_UNISON_VOICES, {4100, 3, 300}, 0.5F},
               1);
}

static void a_group_with_more_oscillators_than_threads_matches(void **state)
{
    check_jobs(*state, &(reference_resynth_size){16, 1, {MAX_OSCILLATORS}, 0.5F}, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_hop_size_matches),
        cmocka_unit_test(bass_is_as_exact_as_treble),
        cmocka_unit_test(any_layer_may_be_empty),
        cmocka_unit_test(a_group_with_more_oscillators_than_threads_matches),
        cmocka_unit_test(a_job_with_more_work_than_groups_matches),
    };
    return run_on_every_target(tests);
}
