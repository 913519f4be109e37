// Takes the place of cuda.c in a build without the CUDA toolkit.
#include "gpu/drivers/driver.h"

static bool list_devices(gpu_device_list *list, gpu_error *error)
{
    list->count = 0;
    return gpu_fail(error, "left out of this build, which had no nvcc");
}

const gpu_driver gpu_cuda_driver = {.backend = BACKEND_CUDA, .list = list_devices};
