#include "gpu/opencl_devices.h"

#include "common/util.h"
#include "gpu/opencl_api.h"

#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>

enum {
    MAX_PLATFORMS = 16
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

bool opencl_list_devices(gpu_device_list *list, gpu_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    *list = devices;
    *error = start_error;
    return started;
}

// Listing loads every installed driver into the host, those for the CPU too.
bool opencl_rules_out_gpu(void)
{
    glob_t nodes;
    const int result = glob("/dev/{dri/render,nvidia,kfd,dxg,mali}*", GLOB_BRACE, NULL, &nodes);
    globfree(&nodes);
    return result == GLOB_NOMATCH;
}
