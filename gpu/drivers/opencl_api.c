#include "gpu/drivers/opencl_api.h"

#include "common/util.h"
#include "gpu/drivers/driver.h"

#include <CL/cl_ext.h>

#define SYMBOL(name) {#name, &opencl.name},
#define NAMED(status)                                                                              \
    case status:                                                                                   \
        return #status

opencl_functions opencl;

bool opencl_open_library(gpu_error *error)
{
    const gpu_symbol symbols[] = {OPENCL_FUNCTIONS(SYMBOL)};
    return gpu_open_library("libOpenCL.so.1", symbols, COUNT_OF(symbols), error);
}

/// The errors that our calls can meet.
static const char *status_name(cl_int status)
{
    switch (status) {
        NAMED(CL_DEVICE_NOT_AVAILABLE);
        NAMED(CL_COMPILER_NOT_AVAILABLE);
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        NAMED(CL_OUT_OF_RESOURCES);
        NAMED(CL_OUT_OF_HOST_MEMORY);
        NAMED(CL_BUILD_PROGRAM_FAILURE);
        NAMED(CL_MAP_FAILURE);
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        NAMED(CL_INVALID_VALUE);
        NAMED(CL_INVALID_PLATFORM);
        NAMED(CL_INVALID_DEVICE);
        NAMED(CL_INVALID_CONTEXT);
        NAMED(CL_INVALID_COMMAND_QUEUE);
        NAMED(CL_INVALID_MEM_OBJECT);
        NAMED(CL_INVALID_BUILD_OPTIONS);
        NAMED(CL_INVALID_KERNEL_NAME);
        NAMED(CL_INVALID_ARG_SIZE);
        NAMED(CL_INVALID_WORK_GROUP_SIZE);
        NAMED(CL_INVALID_WORK_ITEM_SIZE);
        NAMED(CL_INVALID_OPERATION);
        NAMED(CL_INVALID_BUFFER_SIZE);
        NAMED(CL_INVALID_GLOBAL_WORK_SIZE);
        NAMED(CL_PLATFORM_NOT_FOUND_KHR);
    default:
        return "error";
    }
}

bool opencl_succeeded(cl_int status, const char *call, gpu_error *error)
{
    return status == CL_SUCCESS ||
           gpu_fail(error, "%s: %s (%d)", call, status_name(status), status);
}
