#include "tests/support/probe.h"
#include "tests/support/targets.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char EXIT_MODE[] = "exit-with-jobs-in-flight";

static atomic_int wrong_results;

static void *come_and_go(void *unused)
{
    (void)unused;
    for (uint32_t i = 0; i < 25; i++) {
        probe *client = probe_new(&probe_program, i);
        wrong_results += !probe_step(client);
        probe_submit(client);
        probe_free(client);
    }
    return NULL;
}

static void clients_come_and_go_on_several_threads_while_one_plays(void **state)
{
    (void)state;
    probe *player = probe_new(&probe_program, 1000);
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, come_and_go, NULL), 0);
    }
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        do {
            wrong_results += !probe_step(player);
        } while (pthread_tryjoin_np(threads[i], NULL) != 0);
    }
    probe_free(player);
    assert_int_equal(wrong_results, 0);
}

static void the_back_end_can_change_with_jobs_pending(void **state)
{
    const test_target *target = *state;
    unsetenv("WARPFX_BACKEND");
    probe *client = probe_new(&probe_program, 1);
    gpu_queue_select(client->queue, target->backend);
    assert_true(probe_step_until(client, target->backend));
    probe_submit(client);
    for (int i = 0; i < 200; i++) {
        gpu_queue_select(client->queue, (backend_id)(i / 3 % BACKEND_COUNT));
        assert_true(probe_collect(client));
        probe_submit(client);
    }
    probe_free(client);
}

static void on_signal(int number)
{
    (void)number;
}

static void the_host_keeps_its_signal_handlers(void **state)
{
    (void)state;
    probe *client = probe_new(&probe_program, 1);
    assert_true(probe_step(client));
    probe_free(client);
    assert_true(signal(SIGUSR1, on_signal) == on_signal);
}

static void assert_child_succeeds(pid_t child)
{
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static bool works_on_the_cpu(probe *client)
{
    const bool right = probe_step(client) && gpu_queue_status(client->queue).active == BACKEND_CPU;
    probe_free(client);
    return right;
}

static void a_forked_child_goes_on_with_the_cpu(void **state)
{
    const test_target *target = *state;
    probe *client = probe_new(&probe_program, 1);
    assert_true(probe_step(client));
    probe_submit(client);
    const pid_t child = fork();
    if (child == 0) {
        _exit(!(probe_collect(client) && works_on_the_cpu(client)));
    }
    assert_child_succeeds(child);
    assert_true(probe_collect(client));
    assert_true(probe_step(client));
    assert_int_equal(gpu_queue_status(client->queue).active, target->backend);
    probe_free(client);
}

static void a_forked_child_can_make_new_clients(void **state)
{
    (void)state;
#ifdef __SANITIZE_THREAD__
    skip(); // ThreadSanitizer can't follow a thread that starts after a fork
#endif
    probe *client = probe_new(&probe_program, 1);
    const pid_t child = fork();
    if (child == 0) {
        _exit(!works_on_the_cpu(probe_new(&probe_program, 2)));
    }
    assert_child_succeeds(child);
    probe_free(client);
}

static void *play_for_ever(void *client)
{
    while (probe_step(client)) {
    }
    _exit(1);
}

static int exit_with_jobs_in_flight(void)
{
    static probe *client;
    client = probe_new(&probe_program, 1);
    pthread_t thread;
    if (!probe_step(client) || pthread_create(&thread, NULL, play_for_ever, client) != 0) {
        return 1;
    }
    clock_sleep_ns(20000000);
    return pthread_detach(thread);
}

static void the_process_can_end_with_jobs_in_flight(void **state)
{
    (void)state;
    for (int i = 0; i < 3; i++) {
        const pid_t child = fork();
        if (child == 0) {
            execl("/proc/self/exe", "test_lifetime", EXIT_MODE, (char *)NULL);
            _exit(1);
        }
        assert_child_succeeds(child);
    }
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], EXIT_MODE) == 0) {
        return exit_with_jobs_in_flight();
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clients_come_and_go_on_several_threads_while_one_plays),
        cmocka_unit_test(the_back_end_can_change_with_jobs_pending),
        cmocka_unit_test(the_host_keeps_its_signal_handlers),
        cmocka_unit_test(a_forked_child_goes_on_with_the_cpu),
        cmocka_unit_test(a_forked_child_can_make_new_clients),
        cmocka_unit_test(the_process_can_end_with_jobs_in_flight),
    };
    signal(SIGUSR1, on_signal); // Before any driver loads
    return run_on_every_device(tests) != 0;
}
