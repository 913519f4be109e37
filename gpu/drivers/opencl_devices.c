#include "gpu/drivers/opencl_devices.h"

#include "common/util.h"
#include "gpu/drivers/opencl_api.h"

#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>

enum {
    MAX_PLATFORMS = 16
};

static const char OLDEST_LANGUAGE[] = "OpenCL C 1.2"; // As a device's version string begins

static bool started;
static gpu_error start_error;
static gpu_device_list devices;

// A query that fails leaves its answer at zero.
#define QUERY(id, name, answer) opencl.clGetDeviceInfo(id, name, sizeof(answer), &(answer), NULL)

static void check_usable(cl_device_id id, gpu_error *error)
{
    char version[256] = "";
    cl_bool available = CL_FALSE, has_compiler = CL_FALSE;
    QUERY(id, CL_DEVICE_OPENCL_C_VERSION, version);
    QUERY(id, CL_DEVICE_AVAILABLE, available);
    QUERY(id, CL_DEVICE_COMPILER_AVAILABLE, has_compiler);
    if (!available || !has_compiler) {
        gpu_fail(error, "its driver %s", available ? "has no compiler" : "has it switched off");
    } else if (strcmp(version, OLDEST_LANGUAGE) < 0) {
        gpu_fail(error, "it has %.12s, and the kernels need %s", version, OLDEST_LANGUAGE);
    }
}

static void add_device(cl_device_id id)
{
    char name[1024] = "";
    cl_device_type type = 0;
    cl_ulong memory_bytes = 0;
    cl_bool shares_memory = CL_FALSE;
    cl_device_fp_config doubles = 0;
    size_t group_threads = 0;
    QUERY(id, CL_DEVICE_NAME, name);
    QUERY(id, CL_DEVICE_TYPE, type);
    QUERY(id, CL_DEVICE_GLOBAL_MEM_SIZE, memory_bytes);
    QUERY(id, CL_DEVICE_HOST_UNIFIED_MEMORY, shares_memory);
    QUERY(id, CL_DEVICE_DOUBLE_FP_CONFIG, doubles);
    QUERY(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, group_threads);
    gpu_device_info *info = &devices.at[devices.count++];
    *info = (gpu_device_info){
        .memory_bytes = memory_bytes,
        .max_group_threads = (uint32_t)MIN(group_threads, UINT32_MAX),
        .is_gpu = type & CL_DEVICE_TYPE_GPU,
        .has_doubles = doubles != 0,
        .is_integrated = shares_memory,
        .handle = id,
    };
    snprintf(info->name, sizeof info->name, "%.*s", (int)sizeof info->name - 1, name);
    check_usable(id, &info->unusable);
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
