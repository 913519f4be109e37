// The devices of all drivers in one numbered list, and the order in which a session tries them.
#ifndef WARPFX_GPU_DRIVERS_DEVICES_H
#define WARPFX_GPU_DRIVERS_DEVICES_H

#include "gpu/drivers/driver.h"

typedef struct {
    const gpu_driver *driver;
    gpu_device_list devices;
    uint32_t first_number; ///< Of its first device, as WARPFX_DEVICE counts
    gpu_error why_none;
} gpu_driver_survey;

typedef struct {
    gpu_driver_survey drivers[GPU_DRIVER_COUNT];
} gpu_survey;

/// Loads every driver, which takes a while.
void gpu_devices_survey(gpu_survey *survey);

/// Lists the driver's usable devices, best first: discrete GPUs, integrated ones, then other kinds,
/// and within a kind by memory. A `wish` that is not empty keeps only the device of that number.
/// False, with an empty list, if none is left.
bool gpu_devices_rank(const gpu_driver *driver, const char *wish, gpu_device_list *ranked,
                      gpu_error *error);

#endif
