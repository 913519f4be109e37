#include "tests/support/targets.h"

#include "common/simd/simd.h"
#include "gpu/drivers/devices.h"

#include <stdio.h>
#include <stdlib.h>

static test_target targets[SIMD_LEVEL_COUNT + GPU_DRIVER_COUNT * GPU_MAX_DEVICES + 1];
static size_t target_count;

static void add_target(test_target target, const char *detail)
{
    snprintf(target.name, sizeof target.name, "%s %s", backend_names[target.backend], detail);
    targets[target_count++] = target;
}

const test_target *targets_list(void)
{
    if (target_count > 0) {
        return targets;
    }
    for (simd_level level = 0; level < SIMD_LEVEL_COUNT; level++) {
        add_target((test_target){"", BACKEND_CPU, level, level <= simd_best_level()},
                   simd_level_name(level));
    }
    static gpu_survey survey;
    gpu_devices_survey(&survey);
    for (size_t d = 0; d < GPU_DRIVER_COUNT; d++) {
        const gpu_driver_survey *found = &survey.drivers[d];
        const backend_id backend = found->driver->backend;
        if (found->devices.count == 0) {
            add_target((test_target){.backend = backend}, "(no device)");
        }
        for (uint32_t i = 0; i < found->devices.count; i++) {
            const gpu_device_info *info = &found->devices.at[i];
            add_target((test_target){"", backend, found->first_number + i, true, info->is_gpu},
                       info->name);
        }
    }
    return targets;
}

void target_enter(const test_target *target)
{
    unsetenv("WARPFX_SIMD");
    unsetenv("WARPFX_DEVICE");
    setenv("WARPFX_BACKEND", backend_names[target ? target->backend : BACKEND_CPU], 1);
    if (target && target->backend == BACKEND_CPU) {
        setenv("WARPFX_SIMD", simd_level_name(target->number), 1);
    } else if (target) {
        char number[16];
        snprintf(number, sizeof number, "%u", target->number);
        setenv("WARPFX_DEVICE", number, 1);
    }
}

static void skipped(void **state)
{
    (void)state;
    skip();
}

static int enter_state(void **state)
{
    target_enter(*state);
    return 0;
}

int targets_run_tests(const struct CMUnitTest *tests, size_t count, backend_id first_backend)
{
    struct CMUnitTest *copies = must(calloc(count, sizeof *copies));
    int failed = 0;
    targets_list();
    for (size_t t = 0; t < target_count; t++) {
        if (targets[t].backend < first_backend) {
            continue;
        }
        for (size_t i = 0; i < count; i++) {
            copies[i] = (struct CMUnitTest){
                .name = tests[i].name,
                .test_func = targets[t].present ? tests[i].test_func : skipped,
                .setup_func = enter_state,
                .initial_state = &targets[t],
            };
        }
        printf("# On %s\n", targets[t].name);
        failed += _cmocka_run_group_tests(targets[t].name, copies, count, NULL, NULL);
    }
    free(copies);
    target_enter(NULL);
    return failed;
}
