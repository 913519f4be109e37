#include "tests/support/faults.h"

#include "common/util.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

fault_board faults;

static gpu_driver drivers[GPU_DRIVER_COUNT];
const gpu_driver *const gpu_drivers[GPU_DRIVER_COUNT] = {&drivers[0], &drivers[1]};

static const gpu_driver *real;
static pthread_t test_thread;
static gpu_batch held[GPU_LANES];
static int64_t due_ns[GPU_LANES];

__attribute__((constructor)) static void unwrap(void)
{
    drivers[0] = gpu_cuda_driver;
    drivers[1] = gpu_opencl_driver;
}

static bool may(driver_call call, gpu_error *error)
{
    faults.calls[call]++;
    if (pthread_equal(pthread_self(), test_thread)) {
        faults.called_by_test_thread = true;
    }
    while (faults.hanging[call]) {
        clock_sleep_ns(1000000);
    }
    return !faults.failing[call] || gpu_fail(error, "injected fault %d", (int)call);
}

static bool list_devices(gpu_device_list *list, gpu_error *error)
{
    const bool ok = may(CALL_LIST, error) && real->list(list, error);
    if (ok && faults.made_up.count > 0) {
        void *handle = list->at[0].handle;
        *list = faults.made_up;
        for (uint32_t i = 0; i < list->count; i++) {
            list->at[i].handle = handle;
        }
    }
    for (uint32_t i = 0; ok && i < list->count; i++) {
        list->at[i].is_gpu |= faults.poses_as_gpu;
    }
    return ok;
}

static gpu_device *open_device(const gpu_device_info *info, gpu_error *error)
{
    const bool ok = may(CALL_OPEN, error) && (strstr(info->name, "Broken") != info->name ||
                                              gpu_fail(error, "injected fault"));
    gpu_device *device = ok ? real->open(info, error) : NULL;
    faults.objects += device != NULL;
    return device;
}

static void close_device(gpu_device *device)
{
    real->close(device);
    faults.objects--;
}

static gpu_module *load(gpu_device *device, const gpu_program *program, gpu_error *error)
{
    while (program == faults.hanging_build) {
        clock_sleep_ns(1000000);
    }
    gpu_module *module = may(CALL_LOAD, error) ? real->load(device, program, error) : NULL;
    faults.objects += module != NULL;
    return module;
}

static void unload(gpu_module *module)
{
    real->unload(module);
    faults.objects--;
}

static bool allocate(gpu_device *device, gpu_memory *memory, const void *contents, gpu_error *error)
{
    const bool ok = may((driver_call)(CALL_ALLOCATE_PINNED + memory->kind), error) &&
                    real->allocate(device, memory, contents, error);
    faults.objects += ok;
    return ok;
}

static void release(gpu_device *device, const gpu_memory *memory)
{
    real->release(device, memory);
    faults.objects--;
}

static bool submit(gpu_device *device, uint32_t lane, const gpu_batch *batch, gpu_error *error)
{
    faults.largest_batch = MAX(faults.largest_batch, batch->count);
    due_ns[lane] = clock_now_ns() + faults.delay_ns;
    held[lane] = faults.stalled ? *batch : (gpu_batch){0};
    return may(CALL_SUBMIT, error) &&
           (held[lane].count > 0 || real->submit(device, lane, batch, error));
}

static bool poll(gpu_device *device, uint32_t lane, bool *finished, gpu_error *error)
{
    if (!may(CALL_POLL, error)) {
        return false;
    }
    if (clock_now_ns() < due_ns[lane]) {
        *finished = false;
        return true;
    }
    if (held[lane].count == 0) {
        return real->poll(device, lane, finished, error);
    }
    const gpu_batch batch = held[lane];
    *finished = false;
    return faults.stalled || submit(device, lane, &batch, error);
}

int faults_objects_left(void)
{
    for (int i = 0; i < 30000 && faults.objects > 0; i++) {
        clock_sleep_ns(1000000);
    }
    return faults.objects;
}

void faults_begin(const test_target *target)
{
    faults_objects_left();
    unsetenv("WARPFX_BACKEND");
    unwrap();
    real = target->backend == BACKEND_CUDA ? &gpu_cuda_driver : &gpu_opencl_driver;
    drivers[target->backend - BACKEND_CUDA] = (gpu_driver){
        target->backend, list_devices, open_device, close_device, load,
        unload,          allocate,     release,     submit,       poll,
    };
    memset(&faults, 0, sizeof faults);
    test_thread = pthread_self();
}
