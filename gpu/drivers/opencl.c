// OpenCL 1.2. A kernel may not touch a buffer while it is mapped, so pinned memory is a mapped
// staging buffer, and each job is copied in and out. A buffer may not change through one command
// queue while another uses it, so all lanes share one queue, and a second one only prepares buffers
// that no job has seen.
#include "common/util.h"
#include "gpu/drivers/driver.h"
#include "gpu/drivers/opencl_api.h"
#include "gpu/drivers/opencl_devices.h"

#include <stdlib.h>

static const char ENABLE_DOUBLES[] = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
static const int64_t UPLOAD_POLL_NS = 200000;

/// One for each launch, and then one for the batch's last copy.
typedef struct {
    cl_event at[GPU_MAX_STAGES + 1];
    uint32_t count;
} batch_events;

struct gpu_device {
    cl_device_id id;
    cl_context context;
    cl_command_queue job_queue, side_queue;
    batch_events lanes[GPU_LANES];
};

struct gpu_module {
    cl_program program;
    cl_kernel kernels[GPU_MAX_STAGES];
};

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
    if (device->side_queue) {
        opencl.clReleaseCommandQueue(device->side_queue);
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
        !CREATE(error, device->side_queue, clCreateCommandQueue, device->context, device->id, 0)) {
        close_device(device);
        return NULL;
    }
    return device;
}

/// Of a compiler's log, a failure quotes only the first error.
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
        const char *first = strstr(log, "error");
        if (first) {
            gpu_fail(error, "%.*s", (int)strcspn(first, "\r\n"), first);
        }
    }
    free(log);
    return false;
}

/// A kernel that needs many registers can have a lower limit than its device.
static bool check_group(const gpu_device *device, cl_kernel kernel, uint32_t threads,
                        gpu_error *error)
{
    size_t most_threads = 0;
    cl_ulong bytes = 0, most_bytes = 0;
    if (!CALL(error, clGetKernelWorkGroupInfo, kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE,
              sizeof most_threads, &most_threads, NULL) ||
        !CALL(error, clGetKernelWorkGroupInfo, kernel, device->id, CL_KERNEL_LOCAL_MEM_SIZE,
              sizeof bytes, &bytes, NULL) ||
        !CALL(error, clGetDeviceInfo, device->id, CL_DEVICE_LOCAL_MEM_SIZE, sizeof most_bytes,
              &most_bytes, NULL)) {
        return false;
    }
    if (threads > most_threads) {
        return gpu_fail(error, "a work-group fits %zu threads, not %u", most_threads, threads);
    }
    return bytes <= most_bytes || gpu_fail(error, "a work-group has too little local memory");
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
    const char *source[] = {program->code->uses_doubles ? ENABLE_DOUBLES : "\n",
                            program->code->opencl_source};
    cl_int status = 0;
    bool ok = CREATE(error, module->program, clCreateProgramWithSource, device->context, 2, source,
                     NULL) &&
              build(device, module->program, error);
    for (uint32_t stage = 0; ok && stage < gpu_stage_count(program); stage++) {
        ok = CREATE(error, module->kernels[stage], clCreateKernel, module->program,
                    program->stages[stage].kernel) &&
             check_group(device, module->kernels[stage], program->stages[stage].threads, error);
    }
    if (!ok) {
        unload(module);
        return NULL;
    }
    return module;
}

static bool read_state(cl_event event, cl_int *state, gpu_error *error)
{
    return CALL(error, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof *state,
                state, NULL) &&
           (*state >= 0 || opencl_succeeded(*state, "a command", error));
}

/// Writes to the start of a new buffer. NVIDIA's driver spins while it waits, hence the polling.
static bool fill(gpu_device *device, const gpu_memory *memory, const void *data, size_t bytes,
                 gpu_error *error)
{
    cl_event written = NULL;
    if (!CALL(error, clEnqueueWriteBuffer, device->side_queue, memory->handle, CL_FALSE, 0, bytes,
              data, 0, NULL, &written)) {
        return false;
    }
    bool ok = CALL(error, clFlush, device->side_queue);
    for (cl_int state = CL_QUEUED; ok && state != CL_COMPLETE;) {
        clock_sleep_ns(UPLOAD_POLL_NS);
        ok = read_state(written, &state, error);
    }
    if (!ok) {
        opencl.clFinish(device->side_queue); // The driver must be done with `data`
    }
    opencl.clReleaseEvent(written);
    return ok;
}

static bool allocate(gpu_device *device, gpu_memory *memory, const void *contents, gpu_error *error)
{
    const bool pinned = memory->kind == GPU_MEMORY_PINNED;
    cl_int status = 0;
    if (!CREATE(error, memory->handle, clCreateBuffer, device->context,
                CL_MEM_READ_WRITE | (pinned ? CL_MEM_ALLOC_HOST_PTR : 0), memory->bytes, NULL)) {
        return false;
    }
    // Drivers allocate on first use, so use it now, while a shortage harms no job.
    const bool ok =
        pinned
            ? CREATE(error, memory->host, clEnqueueMapBuffer, device->side_queue, memory->handle,
                     CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, memory->bytes, 0, NULL, NULL)
            : fill(device, memory, contents ? contents : "", contents ? memory->bytes : 1, error);
    if (!ok) {
        opencl.clReleaseMemObject(memory->handle);
    }
    return ok;
}

static void release(gpu_device *device, const gpu_memory *memory)
{
    if (memory->host) {
        // After an error, copies to this memory may still be under way.
        opencl.clFinish(device->job_queue);
        opencl.clEnqueueUnmapMemObject(device->side_queue, memory->handle, memory->host, 0, NULL,
                                       NULL);
        opencl.clFinish(device->side_queue);
    }
    opencl.clReleaseMemObject(memory->handle);
}

static bool launch_stages(cl_command_queue queue, const gpu_batch *batch, batch_events *events,
                          gpu_error *error)
{
    cl_mem constants = batch->constants ? batch->constants->handle : NULL;
    gpu_launch launch = gpu_launch_for_batch(batch);
    bool ok = true;
    for (uint32_t stage = 0; ok && stage < gpu_stage_count(batch->program); stage++) {
        cl_kernel kernel = batch->module->kernels[stage];
        const size_t group_threads = batch->program->stages[stage].threads;
        const size_t threads = group_threads * gpu_launch_deal_groups(&launch, batch, stage);
        ok = threads == 0 ||
             (CALL(error, clSetKernelArg, kernel, 0, sizeof(cl_mem), &batch->memory->handle) &&
              CALL(error, clSetKernelArg, kernel, 1, sizeof(cl_mem), &constants) &&
              CALL(error, clSetKernelArg, kernel, 2, sizeof launch, &launch) &&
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
        ok = read_state(events->at[i - 1], &state, error);
    }
    *finished = state == CL_COMPLETE;
    return ok;
}

const gpu_driver gpu_opencl_driver = {
    .backend = BACKEND_OPENCL,
    .list = opencl_list_devices,
    .open = open_device,
    .close = close_device,
    .load = load,
    .unload = unload,
    .allocate = allocate,
    .release = release,
    .submit = submit,
    .poll = poll,
    .rules_out_gpu = opencl_rules_out_gpu,
};
