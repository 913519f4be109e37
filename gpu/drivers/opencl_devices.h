// Finds OpenCL's devices: the `list` and `rules_out_gpu` of its driver.
#ifndef WARPFX_GPU_DRIVERS_OPENCL_DEVICES_H
#define WARPFX_GPU_DRIVERS_OPENCL_DEVICES_H

#include "gpu/drivers/driver.h"

bool opencl_list_devices(gpu_device_list *list, gpu_error *error);
bool opencl_rules_out_gpu(void);

#endif
