// Cards that the test machine lacks, made up by the fault driver.
#include "gpu/drivers/cuda_support.h"
#include "tests/support/faults.h"
#include "tests/support/log.h"
#include "tests/support/probe.h"
#include "tests/support/rig.h"

#include <stdio.h>
#include <stdlib.h>

static gpu_device_info *add_card(const char *name, uint64_t gibibytes)
{
    gpu_device_info *card = &faults.made_up.at[faults.made_up.count++];
    *card = (gpu_device_info){.memory_bytes = gibibytes << 30,
                              .max_group_threads = 256,
                              .is_gpu = true,
                              .has_doubles = true};
    snprintf(card->name, sizeof card->name, "%s", name);
    return card;
}

static void begin_without_a_wish(const test_target *target)
{
    faults_begin(target);
    unsetenv("WARPFX_DEVICE");
    log_capture();
}

static void assert_takes_silently(const test_target *target, const char *name)
{
    probe *client = probe_new_at_work(target, 1);
    assert_string_equal(gpu_queue_status(client->queue).note, name);
    probe_free(client);
    assert_int_equal(log_count_lines(), 0);
    assert_int_equal(faults_objects_left(), 0);
}

static void a_discrete_card_comes_before_an_integrated_one_with_more_memory(void **state)
{
    begin_without_a_wish(*state);
    add_card("Processor", 64)->is_gpu = false;
    add_card("Integrated", 29)->is_integrated = true;
    add_card("Small", 4);
    add_card("Large", 8);
    gpu_fail(&add_card("Largest", 16)->unusable, "its driver is too old");
    assert_takes_silently(*state, "Large");
}

static void the_next_card_is_tried_if_one_fails_to_open(void **state)
{
    begin_without_a_wish(*state);
    add_card("Integrated", 29)->is_integrated = true;
    add_card("Broken", 8);
    assert_takes_silently(*state, "Integrated");
}

/// Two instances each give the reason in one line, which is logged once. No context is kept.
static void assert_refused(const test_target *target, const gpu_program *program, const char *words)
{
    probe *clients[] = {probe_new_on(target, program, 1), probe_new_on(target, program, 2)};
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        probe_step_until_note_says(clients[i], words);
        probe_assert_stays_on_the_cpu(clients[i]);
        const char *note = gpu_queue_status(clients[i]->queue).note;
        assert_non_null(strstr(note, faults.made_up.at[0].name));
        assert_null(strchr(note, '\n'));
    }
    assert_int_equal(faults_objects_left(), 0);
    probe_free(clients[0]);
    probe_free(clients[1]);
    assert_int_equal(log_count_lines(), 1);
}

static void a_processor_never_stands_in_for_a_broken_card(void **state)
{
    begin_without_a_wish(*state);
    add_card("Broken", 8);
    add_card("Processor", 64)->is_gpu = false;
    assert_refused(*state, &probe_program, "won't start");
}

static void an_unusable_card_is_named_and_never_opened(void **state)
{
    begin_without_a_wish(*state);
    gpu_fail(&add_card("Card", 8)->unusable, "its driver is too old");
    assert_refused(*state, &probe_program, "too old");
    assert_int_equal(faults.calls[CALL_OPEN], 0);
}

static void small_work_groups_are_found_before_the_compiler_is_asked(void **state)
{
    begin_without_a_wish(*state);
    add_card("Card", 8)->max_group_threads = PROBE_THREADS / 2;
    assert_refused(*state, &probe_program, "work-groups");
    assert_int_equal(faults.calls[CALL_LOAD], 0);
}

static void a_broken_kernel_is_built_once_and_reported_by_its_first_error(void **state)
{
    const test_target *target = *state;
    static const uint64_t no_fatbin[16] = {0};
    const gpu_code code = {"kernel void stir(void) { first_word = 1; second_word = 2; }",
                           no_fatbin};
    gpu_program program = probe_program;
    program.code = &code;
    begin_without_a_wish(target);
    add_card("Card", 8);
    assert_refused(target, &program,
                   target->backend == BACKEND_CUDA ? "CUDA_ERROR_" : "first_word");
    assert_int_equal(faults.calls[CALL_LOAD], 1);
}

static void a_card_without_doubles_still_runs_the_programs_that_need_none(void **state)
{
    gpu_code code = *probe_program.code;
    assert_false(code.uses_doubles);
    code.uses_doubles = true;
    gpu_program program = probe_program;
    program.code = &code;
    begin_without_a_wish(*state);
    add_card("Card", 8)->has_doubles = false;
    probe *refused = probe_new_on(*state, &program, 1);
    probe_step_until_note_says(refused, "no double precision");
    probe_free(probe_new_at_work(*state, 2));
    probe_assert_stays_on_the_cpu(refused);
    probe_free(refused);
    assert_int_equal(log_count_lines(), 1);
    assert_int_equal(faults.calls[CALL_LOAD], 1);
}

static void only_flac_needs_doubles(void **state)
{
    for (size_t i = 0; plugin_bundle[i]; i++) {
        begin_without_a_wish(*state);
        add_card("Card", 8)->has_doubles = false;
        faults.failing[CALL_LOAD] = true; // Spares the compiler
        setenv("WARPFX_BACKEND", backend_names[((const test_target *)*state)->backend], 1);
        rig_free(rig_new_of(plugin_bundle[i], 48000));
        assert_int_equal(log_count_lines(), 1);
        assert_int_equal(faults.calls[CALL_LOAD] == 0,
                         strstr(plugin_bundle[i]->label, "flac") != NULL);
    }
}

static void cuda_says_why_a_driver_or_card_cannot_load_a_build(void **state)
{
    (void)state;
    const cuda_build cuda_11 = {11080, 61, {61, 75, 86, 90}};
    const cuda_build cuda_12 = {12040, 61, {61, 75, 86, 90}};
    const cuda_build cuda_13 = {13000, 75, {75, 86, 90, 120}};
    const struct {
        const cuda_build *build;
        int driver, arch;
        const char *reason;
    } cases[] = {
        {&cuda_11, 12020, 61, ""},
        {&cuda_11, 13000, 120, ""},
        {&cuda_11, 12020, 52, "its compute capability is 5.2, and this build needs 6.1"},
        {&cuda_12, 12020, 89, ""},
        {&cuda_12, 12020, 80, "its driver has CUDA 12.2, and this build needs 12.4"},
        {&cuda_13, 12020, 86, "its driver has CUDA 12.2, and this build needs 13.0"},
        {&cuda_13, 13000, 61, "its compute capability is 6.1, and this build needs 7.5"},
        {&cuda_13, 13000, 100, ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gpu_error error = {""};
        const bool ok = cuda_check_support(cases[i].build, cases[i].driver, cases[i].arch, &error);
        assert_string_equal(error.text, cases[i].reason);
        assert_int_equal(ok, !*cases[i].reason);
    }
}

int main(void)
{
    const struct CMUnitTest rules[] = {
        cmocka_unit_test(cuda_says_why_a_driver_or_card_cannot_load_a_build)};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_discrete_card_comes_before_an_integrated_one_with_more_memory),
        cmocka_unit_test(the_next_card_is_tried_if_one_fails_to_open),
        cmocka_unit_test(a_processor_never_stands_in_for_a_broken_card),
        cmocka_unit_test(an_unusable_card_is_named_and_never_opened),
        cmocka_unit_test(small_work_groups_are_found_before_the_compiler_is_asked),
        cmocka_unit_test(a_broken_kernel_is_built_once_and_reported_by_its_first_error),
        cmocka_unit_test(a_card_without_doubles_still_runs_the_programs_that_need_none),
        cmocka_unit_test(only_flac_needs_doubles),
    };
    return cmocka_run_group_tests(rules, NULL, NULL) + run_on_every_device(tests) != 0;
}
