// CUDA, through the driver API. Pinned memory is mapped into the device's address space, so
// kernels write their results straight to the host, while they compute.
#include "common/util.h"
#include "gpu/drivers/cuda_support.h"

#include <cuda.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

// clang-format off
#define CUDA_FUNCTIONS(X)                                                                          \
    X(cuInit) X(cuGetErrorName) X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName)              \
    X(cuDriverGetVersion) X(cuDeviceGetAttribute)                                                  \
    X(cuDeviceTotalMem) X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxRelease)                   \
    X(cuCtxSetCurrent) X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamQuery)                       \
    X(cuStreamSynchronize) X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction)            \
    X(cuMemAlloc) X(cuMemFree) X(cuMemHostRegister) X(cuMemHostUnregister)                         \
    X(cuMemHostGetDevicePointer) X(cuMemcpyHtoDAsync) X(cuLaunchKernel)
// clang-format on

// cuda.h renames functions to their current versions, so a name is expanded before it is quoted.
#define QUOTE(name) #name
#define DECLARE(name) __typeof__(name) *(name);
#define SYMBOL(name) {QUOTE(name), &api.name},
#define CALL(error, name, ...) succeeded(api.name(__VA_ARGS__), #name, error)

static struct {
    CUDA_FUNCTIONS(DECLARE)
} api;

static bool started;
static gpu_error start_error;
static CUdevice ordinals[GPU_MAX_DEVICES]; // What a device's handle points to

struct gpu_device {
    CUdevice ordinal;
    CUcontext context;
    CUstream streams[GPU_LANES];
    CUstream upload_stream;
};

struct gpu_module {
    CUmodule handle;
    CUfunction kernels[GPU_MAX_STAGES];
};

static bool succeeded(CUresult result, const char *call, gpu_error *error)
{
    if (result == CUDA_SUCCESS) {
        return true;
    }
    const char *name = NULL;
    api.cuGetErrorName(result, &name);
    return gpu_fail(error, "%s: %s", call, name ? name : "unknown error");
}

static CUdeviceptr address_of(const gpu_memory *memory)
{
    return (uintptr_t)memory->handle;
}

static gpu_device_list devices;

static bool read_attribute(int *value, CUdevice_attribute name, CUdevice ordinal, gpu_error *error)
{
    return CALL(error, cuDeviceGetAttribute, value, name, ordinal);
}

static bool describe_device(gpu_device_info *info, CUdevice ordinal, gpu_error *error)
{
    static const cuda_build build = {CUDA_VERSION, CUDA_PTX_ARCH, {CUDA_MACHINE_ARCHS}};
    size_t bytes = 0;
    int driver_version = 0, major = 0, minor = 0, integrated = 0, threads = 0;
    if (!CALL(error, cuDriverGetVersion, &driver_version) ||
        !CALL(error, cuDeviceGetName, info->name, sizeof info->name, ordinal) ||
        !CALL(error, cuDeviceTotalMem, &bytes, ordinal) ||
        !read_attribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, ordinal, error) ||
        !read_attribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, ordinal, error) ||
        !read_attribute(&integrated, CU_DEVICE_ATTRIBUTE_INTEGRATED, ordinal, error) ||
        !read_attribute(&threads, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, ordinal, error)) {
        return false;
    }
    info->memory_bytes = bytes;
    info->max_group_threads = (uint32_t)threads;
    info->is_gpu = info->has_doubles = true;
    info->is_integrated = integrated;
    cuda_check_support(&build, driver_version, 10 * major + minor, &info->unusable);
    return true;
}

static bool find_devices(gpu_error *error)
{
    int count = 0;
    if (!CALL(error, cuInit, 0) || !CALL(error, cuDeviceGetCount, &count)) {
        return false;
    }
    for (int i = 0; i < MIN(count, GPU_MAX_DEVICES); i++) {
        gpu_device_info *info = &devices.at[devices.count++];
        info->handle = &ordinals[i];
        if (!CALL(error, cuDeviceGet, &ordinals[i], i) ||
            !describe_device(info, ordinals[i], error)) {
            return false;
        }
    }
    return count > 0 || gpu_fail(error, "no device");
}

static void start(void)
{
    const gpu_symbol symbols[] = {CUDA_FUNCTIONS(SYMBOL)};
    started = gpu_open_library("libcuda.so.1", symbols, COUNT_OF(symbols), &start_error) &&
              find_devices(&start_error);
}

static bool list_devices(gpu_device_list *list, gpu_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    *list = devices;
    *error = start_error;
    return started;
}

static void close_device(gpu_device *device)
{
    for (uint32_t lane = 0; lane < GPU_LANES && device->streams[lane]; lane++) {
        api.cuStreamDestroy(device->streams[lane]);
    }
    if (device->upload_stream) {
        api.cuStreamDestroy(device->upload_stream);
    }
    if (device->context) {
        api.cuDevicePrimaryCtxRelease(device->ordinal);
    }
    free(device);
}

static gpu_device *open_device(const gpu_device_info *info, gpu_error *error)
{
    gpu_device *device = calloc(1, sizeof *device);
    if (!device) {
        gpu_fail(error, "out of memory");
        return NULL;
    }
    device->ordinal = *(const CUdevice *)info->handle;
    bool ok = CALL(error, cuDevicePrimaryCtxRetain, &device->context, device->ordinal) &&
              CALL(error, cuCtxSetCurrent, device->context) &&
              CALL(error, cuStreamCreate, &device->upload_stream, CU_STREAM_NON_BLOCKING);
    for (uint32_t lane = 0; ok && lane < GPU_LANES; lane++) {
        ok = CALL(error, cuStreamCreate, &device->streams[lane], CU_STREAM_NON_BLOCKING);
    }
    if (!ok) {
        close_device(device);
        return NULL;
    }
    return device;
}

static void unload(gpu_module *module)
{
    if (module->handle) {
        api.cuModuleUnload(module->handle);
    }
    free(module);
}

static gpu_module *load(gpu_device *device, const gpu_program *program, gpu_error *error)
{
    gpu_module *module = calloc(1, sizeof *module);
    if (!module) {
        gpu_fail(error, "out of memory");
        return NULL;
    }
    bool ok = CALL(error, cuCtxSetCurrent, device->context) &&
              CALL(error, cuModuleLoadData, &module->handle, program->code->cuda_fatbin);
    for (uint32_t stage = 0; ok && stage < gpu_stage_count(program); stage++) {
        ok = CALL(error, cuModuleGetFunction, &module->kernels[stage], module->handle,
                  program->stages[stage].kernel);
    }
    if (!ok) {
        unload(module);
        return NULL;
    }
    return module;
}

// The pages are our own and only pinned by the driver, so they outlive a lost context.
static bool allocate_pinned(gpu_memory *memory, gpu_error *error)
{
    void *pages =
        mmap(NULL, memory->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) {
        return gpu_fail(error, "out of memory");
    }
    madvise(pages, memory->bytes, MADV_HUGEPAGE);
    madvise(pages, memory->bytes, MADV_DONTFORK); // Copy-on-write would part us from a pinned page
    if (!CALL(error, cuMemHostRegister, pages, memory->bytes, CU_MEMHOSTREGISTER_DEVICEMAP)) {
        munmap(pages, memory->bytes);
        return false;
    }
    memory->host = pages;
    return true;
}

static bool allocate(gpu_device *device, gpu_memory *memory, const void *contents, gpu_error *error)
{
    if (memory->kind == GPU_MEMORY_PINNED) {
        return allocate_pinned(memory, error);
    }
    CUdeviceptr address = 0;
    if (!CALL(error, cuMemAlloc, &address, memory->bytes)) {
        return false;
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr): never followed
    memory->handle = (void *)(uintptr_t)address;
    const bool ok = !contents || (CALL(error, cuMemcpyHtoDAsync, address, contents, memory->bytes,
                                       device->upload_stream) &&
                                  CALL(error, cuStreamSynchronize, device->upload_stream));
    if (!ok) {
        api.cuMemFree(address);
    }
    return ok;
}

static void release(gpu_device *device, const gpu_memory *memory)
{
    for (uint32_t lane = 0; lane < GPU_LANES; lane++) { // After an error, jobs may be under way
        api.cuStreamSynchronize(device->streams[lane]);
    }
    if (memory->kind == GPU_MEMORY_PINNED) {
        api.cuMemHostUnregister(memory->host);
        munmap(memory->host, memory->bytes);
    } else {
        api.cuMemFree(address_of(memory));
    }
}

/// Where the device sees pinned memory, as an offset from `base`.
static bool map_pinned(uint8_t *host, CUdeviceptr base, int64_t *offset, gpu_error *error)
{
    CUdeviceptr address = 0;
    const bool ok = CALL(error, cuMemHostGetDevicePointer, &address, host, 0);
    *offset = (int64_t)(address - base);
    return ok;
}

static bool submit(gpu_device *device, uint32_t lane, const gpu_batch *batch, gpu_error *error)
{
    CUstream stream = device->streams[lane];
    CUdeviceptr base = address_of(batch->memory);
    CUdeviceptr constants = batch->constants ? address_of(batch->constants) : 0;
    gpu_launch launch = gpu_launch_for_batch(batch);
    bool ok = CALL(error, cuCtxSetCurrent, device->context);
    for (uint32_t i = 0; ok && i < batch->count; i++) {
        const gpu_task *task = batch->tasks[i];
        ok = map_pinned(task->output, base, &launch.jobs[i].output, error) &&
             (batch->program->streams_input
                  ? map_pinned(task->input, base, &launch.jobs[i].input, error)
                  : CALL(error, cuMemcpyHtoDAsync, base + task->input_at, task->input,
                         task->size.input_bytes, stream));
    }
    void *arguments[] = {&base, &constants, &launch};
    for (uint32_t stage = 0; ok && stage < gpu_stage_count(batch->program); stage++) {
        const uint32_t groups = gpu_launch_deal_groups(&launch, batch, stage);
        ok = groups == 0 ||
             CALL(error, cuLaunchKernel, batch->module->kernels[stage], groups, 1, 1,
                  batch->program->stages[stage].threads, 1, 1, 0, stream, arguments, NULL);
    }
    return ok;
}

static bool poll(gpu_device *device, uint32_t lane, bool *finished, gpu_error *error)
{
    const CUresult result = api.cuStreamQuery(device->streams[lane]);
    *finished = result == CUDA_SUCCESS;
    return result == CUDA_ERROR_NOT_READY || succeeded(result, "cuStreamQuery", error);
}

const gpu_driver gpu_cuda_driver = {
    .backend = BACKEND_CUDA,
    .list = list_devices,
    .open = open_device,
    .close = close_device,
    .load = load,
    .unload = unload,
    .allocate = allocate,
    .release = release,
    .submit = submit,
    .poll = poll,
};
