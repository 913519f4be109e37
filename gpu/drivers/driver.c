#include "gpu/drivers/driver.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((weak))
const gpu_driver *const gpu_drivers[GPU_DRIVER_COUNT] = {&gpu_cuda_driver, &gpu_opencl_driver};

bool gpu_fail(gpu_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return false;
}

gpu_launch gpu_launch_for_batch(const gpu_batch *batch)
{
    gpu_launch launch = {0};
    for (uint32_t i = 0; i < batch->count; i++) {
        const gpu_task *task = batch->tasks[i];
        launch.jobs[i] = (gpu_launch_entry){
            .input = (int64_t)task->input_at,
            .output = (int64_t)task->output_at,
            .scratch = (int64_t)task->scratch_at,
        };
    }
    return launch;
}

uint32_t gpu_launch_deal_groups(gpu_launch *launch, const gpu_batch *batch, uint32_t stage)
{
    uint32_t groups = 0;
    for (uint32_t i = 0; i < batch->count; i++) {
        launch->jobs[i].first_group = groups;
        groups += batch->tasks[i]->size.groups[stage];
        launch->jobs[i].end_group = groups;
    }
    return groups;
}

uint32_t gpu_stage_count(const gpu_program *program)
{
    uint32_t count = 0;
    while (count < GPU_MAX_STAGES && program->stages[count].kernel) {
        count++;
    }
    return count;
}

bool gpu_open_library(const char *file, const gpu_symbol *symbols, size_t count, gpu_error *error)
{
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!library) {
        return gpu_fail(error, "no driver (%s)", dlerror());
    }
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address) {
            return gpu_fail(error, "the driver is too old (%s lacks %s)", file, symbols[i].name);
        }
        memcpy(symbols[i].function_pointer, &address, sizeof address);
    }
    return true;
}
