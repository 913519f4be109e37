// Whether an NVIDIA driver and card can load the kernels of a build, by the rules of NVIDIA's "CUDA
// Compatibility". Versions count as in cuda.h, with 12020 for 12.2, and architectures as in nvcc,
// with 86 for compute capability 8.6.
#ifndef WARPFX_GPU_DRIVERS_CUDA_SUPPORT_H
#define WARPFX_GPU_DRIVERS_CUDA_SUPPORT_H

#include "gpu/drivers/driver.h"

typedef struct {
    int toolkit_version;
    int ptx_arch;
    int machine_archs[16]; ///< Those with machine code, then 0
} cuda_build;

/// Machine code runs on later cards of its generation, with any driver of the toolkit's major
/// version. PTX runs on every later card, but needs a driver as new as the toolkit.
static inline bool cuda_check_support(const cuda_build *build, int driver_version, int arch,
                                      gpu_error *error)
{
    bool has_machine_code = false;
    for (const int *built = build->machine_archs; *built; built++) {
        has_machine_code |= *built / 10 == arch / 10 && *built <= arch;
    }
    if (!has_machine_code && arch < build->ptx_arch) {
        return gpu_fail(error, "its compute capability is %d.%d, and this build needs %d.%d",
                        arch / 10, arch % 10, build->ptx_arch / 10, build->ptx_arch % 10);
    }
    const int toolkit = build->toolkit_version;
    const int needed = toolkit - toolkit % (has_machine_code ? 1000 : 10);
    return driver_version >= needed ||
           gpu_fail(error, "its driver has CUDA %d.%d, and this build needs %d.%d",
                    driver_version / 1000, driver_version % 1000 / 10, needed / 1000,
                    needed % 1000 / 10);
}

#endif
