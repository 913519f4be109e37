#include "gpu/driver.h"

const gpu_driver *const gpu_drivers[GPU_DRIVER_COUNT] = {&gpu_cuda_driver, &gpu_opencl_driver};
