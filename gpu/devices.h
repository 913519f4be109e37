// The devices of all drivers in one numbered list, and the choice of one for a session.
#ifndef WARPFX_GPU_DEVICES_H
#define WARPFX_GPU_DEVICES_H

#include "gpu/driver.h"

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
void gpu_survey_devices(gpu_survey *survey);

/// The device whose number is written in `wish`, or with an empty wish the driver's best: a GPU
/// before any other kind, and then the one with the most memory.
bool gpu_pick_device(const gpu_driver *driver, const char *wish, gpu_device_info *picked,
                     gpu_error *error);

#endif
