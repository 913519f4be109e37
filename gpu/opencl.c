// OpenCL 1.2. A kernel may not touch a buffer while it is mapped, so pinned memory is a mapped
// staging buffer, and each job is copied in and out. A buffer may not change through one command
// queue while another uses it, so all lanes share one.
#include "common/util.h"
#include "gpu/driver.h"
#include "gpu/opencl_api.h"

#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CALL(error, name, ...) opencl_succeeded(opencl.name(__VA_ARGS__), #name, error)

/// For the functions that return an object, and their status through the last argument.
#define CREATE(error, object, name, ...)                                                           \
    ((object) = opencl.name(__VA_ARGS__, &status), opencl_succeeded(status, #name, error))

enum {
    MAX_PLATFORMS = 16
};

/// One for each launch, and then one for the batch's last copy.
typedef struct {
    cl_event at[GPU_MAX_STAGES + 1];
    uint32_t count;
} batch_events;

struct gpu_device {
    cl_device_id id;
    cl_context context;
    cl_command_queue job_queue, map_queue;
    batch_events lanes[GPU_LANES];
};

struct gpu_module {
    cl_program program;
    cl_kernel kernels[GPU_MAX_STAGES];
};

static bool started;
static gpu_error start_error;
static gpu_device_list devices;

static void add_device(cl_device_id id)
{
    gpu_device_info info = {.handle = id};
    char name[1024] = "";
    cl_device_type type = 0;
    opencl.clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof name, name, NULL);
    opencl.clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    opencl.clGetDeviceInfo(id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof(cl_ulong), &info.memory_bytes,
                           NULL);
    snprintf(info.name, sizeof info.name, "%.*s", (int)sizeof info.name - 1, name);
    info.is_gpu = type & CL_DEVICE_TYPE_GPU;
    devices.at[devices.count++] = info;
}

static bool find_devices(gpu_error *error)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    if (!CALL(error, clGetPlatformIDs, MAX_PLATFORMS, platforms, &platform_count)) {
        return false;
    }
    for (cl_uint p = 0; p < MIN(platform_count, MAX_PLATFORMS); p++) {
        cl_device_id ids[GPU_MAX_DEVICES];
        cl_uint count = 0;
        if (opencl.clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, GPU_MAX_DEVICES, ids, &count)) {
            continue; // A platform without a device
        }
        for (cl_uint i = 0; i < count && devices.count < GPU_MAX_DEVICES; i++) {
            add_device(ids[i]);
        }
    }
    return devices.count > 0 || gpu_fail(error, "no device");
}

// Drivers that are built on LLVM take over many signals as they load. Those are the host's.
static void start(void)
{
    struct sigaction handlers[SIGSYS + 1];
    for (int number = 1; number <= SIGSYS; number++) {
        sigaction(number, NULL, &handlers[number]);
    }
    started = opencl_open_library(&start_error) && find_devices(&start_error);
    for (int number = 1; number <= SIGSYS; number++) {
        sigaction(number, &handlers[number], NULL);
    }
}

static bool list_devices(gpu_device_list *list, gpu_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    *list = devices;
    *error = start_error;
    return started;
}

static void forget_events(batch_events *events)
{
    for (uint32_t i = 0; i < events->count && events->at[i]; i++) {
        opencl.clReleaseEvent(events->at[i]);
    }
    *events = (batch_events){0};
}

static void close_device(gpu_device *device)
{
    for (uint32_t lane = 0; lane < GPU_LANES; lane++) {
        forget_events(&device->lanes[lane]);
    }
    if (device->job_queue) {
        opencl.clReleaseCommandQueue(device->job_queue);
    }
    if (device->map_queue) {
        opencl.clReleaseCommandQueue(device->map_queue);
    }
    if (device->context) {
        opencl.clReleaseContext(device->context);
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
    device->id = info->handle;
    cl_int status = 0;
    if (!CREATE(error, device->context, clCreateContext, NULL, 1, &device->id, NULL, NULL) ||
        !CREATE(error, device->job_queue, clCreateCommandQueue, device->context, device->id, 0) ||
        !CREATE(error, device->map_queue, clCreateCommandQueue, device->context, device->id, 0)) {
        close_device(device);
        return NULL;
    }
    return device;
}

static bool build(const gpu_device *device, cl_program program, gpu_error *error)
{
    if (CALL(error, clBuildProgram, program, 1, &device->id, "-cl-std=CL1.2 -w", NULL, NULL)) {
        return true;
    }
    size_t bytes = 0;
    opencl.clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (log) {
        opencl.clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
        const gpu_error cause = *error;
        gpu_fail(error, "%s\n%s", cause.text, log);
    }
    free(log);
    return false;
}

static void unload(gpu_module *module)
{
    for (uint32_t stage = 0; stage < GPU_MAX_STAGES && module->kernels[stage]; stage++) {
        opencl.clReleaseKernel(module->kernels[stage]);
    }
    if (module->program) {
        opencl.clReleaseProgram(module->program);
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
    const char *source = program->code->opencl_source;
    cl_int status = 0;
    bool ok = CREATE(error, module->program, clCreateProgramWithSource, device->context, 1, &source,
                     NULL) &&
              build(device, module->program, error);
    for (uint32_t stage = 0; ok && stage < gpu_stage_count(program); stage++) {
        ok = CREATE(error, module->kernels[stage], clCreateKernel, module->program,
                    program->stages[stage].kernel);
    }
    if (!ok) {
        unload(module);
        return NULL;
    }
    return module;
}

static bool upload(gpu_device *device, const gpu_memory *memory, size_t at, const void *data,
                   size_t bytes, gpu_error *error)
{
    return CALL(error, clEnqueueWriteBuffer, device->job_queue, memory->handle, CL_TRUE, at, bytes,
                data, 0, NULL, NULL);
}

static bool allocate(gpu_device *device, gpu_memory *memory, gpu_error *error)
{
    const bool pinned = memory->kind == GPU_MEMORY_PINNED;
    cl_int status = 0;
    if (!CREATE(error, memory->handle, clCreateBuffer, device->context,
                CL_MEM_READ_WRITE | (pinned ? CL_MEM_ALLOC_HOST_PTR : 0), memory->bytes, NULL)) {
        return false;
    }
    // Drivers allocate on first use, so use it now, while a shortage harms no job.
    const bool ok =
        pinned ? CREATE(error, memory->host, clEnqueueMapBuffer, device->map_queue, memory->handle,
                        CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, memory->bytes, 0, NULL, NULL)
               : upload(device, memory, 0, "", 1, error);
    if (!ok) {
        opencl.clReleaseMemObject(memory->handle);
    }
    return ok;
}

static void release(gpu_device *device, const gpu_memory *memory)
{
    if (memory->host) {
        opencl.clFinish(
            device->job_queue); // After an error, copies to this memory may still be under way
        opencl.clEnqueueUnmapMemObject(device->map_queue, memory->handle, memory->host, 0, NULL,
                                       NULL);
        opencl.clFinish(device->map_queue);
    }
    opencl.clReleaseMemObject(memory->handle);
}

static bool launch_stages(cl_command_queue queue, const gpu_batch *batch, batch_events *events,
                          gpu_error *error)
{
    gpu_launch launch = gpu_launch_for_batch(batch);
    bool ok = true;
    for (uint32_t stage = 0; ok && stage < gpu_stage_count(batch->program); stage++) {
        cl_kernel kernel = batch->module->kernels[stage];
        const size_t group_threads = batch->program->stages[stage].threads;
        const size_t threads = group_threads * gpu_launch_deal_groups(&launch, batch, stage);
        ok = threads == 0 ||
             (CALL(error, clSetKernelArg, kernel, 0, sizeof(cl_mem), &batch->memory->handle) &&
              CALL(error, clSetKernelArg, kernel, 1, sizeof launch, &launch) &&
              CALL(error, clEnqueueNDRangeKernel, queue, kernel, 1, NULL, &threads, &group_threads,
                   0, NULL, &events->at[events->count++]));
    }
    return ok;
}

static bool submit(gpu_device *device, uint32_t lane, const gpu_batch *batch, gpu_error *error)
{
    cl_command_queue queue = device->job_queue;
    batch_events *events = &device->lanes[lane];
    cl_mem memory = batch->memory->handle;
    forget_events(events);
    bool ok = true;
    for (uint32_t i = 0; ok && i < batch->count; i++) {
        const gpu_task *task = batch->tasks[i];
        ok = CALL(error, clEnqueueWriteBuffer, queue, memory, CL_FALSE, task->input_at,
                  MAX(task->size.input_bytes, 1), task->input, 0, NULL, NULL);
    }
    ok = ok && launch_stages(queue, batch, events, error);
    for (uint32_t i = 0; ok && i < batch->count; i++) {
        const gpu_task *task = batch->tasks[i];
        cl_event *event = i + 1 == batch->count ? &events->at[events->count++] : NULL;
        ok = CALL(error, clEnqueueReadBuffer, queue, memory, CL_FALSE, task->output_at,
                  MAX(task->size.output_bytes, 1), task->output, 0, NULL, event);
    }
    return ok && CALL(error, clFlush, queue);
}

// What follows a failed command is up to the driver, so every launch is asked, last to first.
static bool poll(gpu_device *device, uint32_t lane, bool *finished, gpu_error *error)
{
    const batch_events *events = &device->lanes[lane];
    cl_int state = CL_COMPLETE;
    bool ok = true;
    for (uint32_t i = events->count; ok && state == CL_COMPLETE && i > 0; i--) {
        ok = CALL(error, clGetEventInfo, events->at[i - 1], CL_EVENT_COMMAND_EXECUTION_STATUS,
                  sizeof state, &state, NULL);
    }
    *finished = state == CL_COMPLETE;
    return ok && (state >= 0 || opencl_succeeded(state, "a command", error));
}

// Listing loads every installed driver into the host, those for the CPU too.
static bool rules_out_gpu(void)
{
    glob_t nodes;
    const int result = glob("/dev/{dri/render,nvidia,kfd,dxg,mali}*", GLOB_BRACE, NULL, &nodes);
    globfree(&nodes);
    return result == GLOB_NOMATCH;
}

const gpu_driver gpu_opencl_driver = {
    BACKEND_OPENCL, list_devices, open_device, close_device, load, unload,
    allocate,       release,      upload,      submit,       poll, rules_out_gpu,
};
