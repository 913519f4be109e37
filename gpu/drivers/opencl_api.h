// OpenCL 1.2's functions, looked up at run time, and its errors by name.
#ifndef WARPFX_GPU_DRIVERS_OPENCL_API_H
#define WARPFX_GPU_DRIVERS_OPENCL_API_H

#include "gpu/drivers/driver.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

// clang-format off
#define OPENCL_FUNCTIONS(X)                                                                        \
    X(clGetPlatformIDs) X(clGetDeviceIDs) X(clGetDeviceInfo) X(clCreateContext)                    \
    X(clReleaseContext) X(clCreateCommandQueue) X(clReleaseCommandQueue)                           \
    X(clCreateProgramWithSource) X(clBuildProgram) X(clGetProgramBuildInfo) X(clReleaseProgram)    \
    X(clCreateKernel) X(clReleaseKernel) X(clSetKernelArg) X(clCreateBuffer)                       \
    X(clReleaseMemObject) X(clEnqueueMapBuffer) X(clEnqueueUnmapMemObject)                         \
    X(clEnqueueWriteBuffer) X(clEnqueueReadBuffer) X(clEnqueueNDRangeKernel) X(clFlush)            \
    X(clFinish) X(clGetEventInfo) X(clGetKernelWorkGroupInfo) X(clReleaseEvent)
// clang-format on

#define OPENCL_DECLARE(name) __typeof__(name) *(name);

typedef struct {
    OPENCL_FUNCTIONS(OPENCL_DECLARE)
} opencl_functions;

extern opencl_functions opencl;

/// Fills in `opencl`. Call it once.
bool opencl_open_library(gpu_error *error);

/// Whether `status` is success; if not, `error` names it and the call.
bool opencl_succeeded(cl_int status, const char *call, gpu_error *error);

#define CALL(error, name, ...) opencl_succeeded(opencl.name(__VA_ARGS__), #name, error)

/// For the functions that return an object, and their status through the last argument.
#define CREATE(error, object, name, ...)                                                           \
    ((object) = opencl.name(__VA_ARGS__, &status), opencl_succeeded(status, #name, error))

#endif
