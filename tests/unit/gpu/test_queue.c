#include "common/util.h"
#include "tests/support/probe.h"
#include "tests/support/targets.h"

static void jobs_come_back_in_order_from_the_chosen_back_end(void **state)
{
    const test_target *target = *state;
    probe *client = probe_new(&probe_program, 1);
    client->rounds = 5;
    for (int i = 0; i < 100; i++) {
        probe_submit(client);
        assert_true(gpu_queue_pending(client->queue));
        assert_true(probe_collect(client));
    }
    assert_int_equal(gpu_queue_status(client->queue).active, target->backend);
    assert_true(gpu_queue_status(client->queue).gpu_share == (target->backend != BACKEND_CPU));
    probe_free(client);
}

static void input_streamed_from_the_host_gives_the_same_result(void **state)
{
    (void)state;
    gpu_program program = probe_program;
    program.streams_input = true;
    probe *client = probe_new(&program, 2);
    for (int i = 0; i < 20; i++) {
        assert_true(probe_step(client));
    }
    probe_free(client);
}

static void many_clients_each_get_their_own_results(void **state)
{
    const test_target *target = *state;
    probe *clients[3 * GPU_MAX_BATCH];
    for (uint32_t i = 0; i < COUNT_OF(clients); i++) {
        clients[i] = probe_new(&probe_program, i);
    }
    for (int round = 0; round < 5; round++) {
        for (size_t i = 0; i < COUNT_OF(clients); i++) {
            probe_submit(clients[i]);
        }
        for (size_t i = 0; i < COUNT_OF(clients); i++) {
            assert_true(probe_collect(clients[i]));
            assert_int_equal(gpu_queue_status(clients[i]->queue).active, target->backend);
        }
    }
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        probe_free(clients[i]);
    }
}

static void cleared_jobs_never_come_back(void **state)
{
    const test_target *target = *state;
    probe *client = probe_new(&probe_program, 3);
    for (int i = 0; i < 20; i++) {
        probe_submit(client);
        gpu_queue_clear(client->queue);
        assert_false(gpu_queue_pending(client->queue));
        client->collect_seed = client->submit_seed;
        assert_true(probe_step(client));
        assert_int_equal(gpu_queue_status(client->queue).active, target->backend);
    }
    probe_submit(client); // Still in flight when the queue goes
    probe_free(client);
}

static unsigned cpu_jobs;

static void count_job(void *context, const void *input, void *output)
{
    cpu_jobs++;
    probe_program.run_on_cpu(context, input, output);
}

static void the_cpus_jobs_are_spread_over_the_blocks_of_a_step(void **state)
{
    (void)state;
    gpu_program program = probe_program;
    program.run_on_cpu = count_job;
    target_enter(NULL);
    probe *clients[14];
    for (uint32_t i = 0; i < COUNT_OF(clients); i++) {
        clients[i] = probe_new(&program, i);
    }
    for (int block = 0; block < 32; block++) {
        uint32_t turns = cpu_jobs = 0;
        for (size_t i = 0; i < COUNT_OF(clients); i++) {
            if (block % 8 == 0) {
                probe_submit(clients[i]);
            }
            gpu_queue_end_block(clients[i]->queue);
            if (gpu_queue_has_turn(clients[i]->queue)) {
                assert_true(probe_collect(clients[i]));
                turns++;
            }
        }
        assert_int_equal(turns, cpu_jobs);
        if (block >= 8) { // The first step tells a queue how long one is
            assert_in_range(cpu_jobs, block % 8 ? 1 : 0, block % 8 ? 3 : 0);
        }
    }
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        probe_free(clients[i]);
    }
}

static void build_empty_job(void *builds, gpu_thread thread, gpu_step *step)
{
    (void)thread;
    ++*(uint32_t *)builds;
    *(probe_input *)step->input = (probe_input){.count = PROBE_THREADS};
    step->size = (gpu_job_size){sizeof(probe_input), PROBE_THREADS * sizeof(uint32_t), {1, 1}};
}

static void a_devices_jobs_are_built_over_the_first_half_of_a_step(void **state)
{
    const bool on_device = ((const test_target *)*state)->backend != BACKEND_CPU;
    uint32_t builds = 0;
    probe *model = probe_new(&probe_program, 0);
    gpu_queue_spec spec = probe_spec(model, &probe_program, 0);
    spec.hooks = (gpu_step_hooks){&builds, {{build_empty_job}}};
    gpu_queue *queues[12];
    for (size_t i = 0; i < COUNT_OF(queues); i++) {
        queues[i] = must(gpu_queue_new(&spec));
    }
    for (int block = 0; block < 16; block++) {
        builds = 0;
        for (size_t i = 0; i < COUNT_OF(queues); i++) {
            if (block % 4 == 0) {
                gpu_queue_build(queues[i]);
                assert_true(block == 0 || gpu_queue_collect(queues[i]));
                gpu_queue_submit(queues[i], NULL);
            }
            gpu_queue_end_block(queues[i]);
        }
        if (block >= 8 && on_device) {
            assert_in_range(builds, block % 4 < 3 ? 3 : 0, block % 4 < 3 ? 5 : 0);
        } else if (block >= 8) {
            assert_int_equal(builds, block % 4 ? 0 : COUNT_OF(queues));
        }
    }
    for (size_t i = 0; i < COUNT_OF(queues); i++) {
        gpu_queue_free(queues[i]);
    }
    probe_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jobs_come_back_in_order_from_the_chosen_back_end),
        cmocka_unit_test(input_streamed_from_the_host_gives_the_same_result),
        cmocka_unit_test(many_clients_each_get_their_own_results),
        cmocka_unit_test(cleared_jobs_never_come_back),
        cmocka_unit_test(a_devices_jobs_are_built_over_the_first_half_of_a_step),
    };
    const struct CMUnitTest cpu_tests[] = {
        cmocka_unit_test(the_cpus_jobs_are_spread_over_the_blocks_of_a_step)};
    return run_on_every_target(tests) + cmocka_run_group_tests(cpu_tests, NULL, NULL) != 0;
}
