#include "gpu/devices.h"

#include <stdlib.h>

void gpu_survey_devices(gpu_survey *survey)
{
    uint32_t number = 0;
    for (size_t i = 0; i < GPU_DRIVER_COUNT; i++) {
        gpu_driver_survey *found = &survey->drivers[i];
        found->driver = gpu_drivers[i];
        found->first_number = number;
        if (!found->driver->list(&found->devices, &found->why_none)) {
            found->devices.count = 0;
        }
        number += found->devices.count;
    }
}

static bool pick_by_number(const gpu_driver *driver, const char *wish, gpu_device_info *picked,
                           gpu_error *error)
{
    char *end = NULL;
    const unsigned long number = strtoul(wish, &end, 10);
    gpu_survey survey;
    gpu_survey_devices(&survey);
    for (size_t i = 0; i < GPU_DRIVER_COUNT; i++) {
        const gpu_driver_survey *found = &survey.drivers[i];
        if (found->driver == driver && found->devices.count == 0) {
            *error = found->why_none;
            return false;
        }
        if (found->driver == driver && !*end &&
            number - found->first_number < found->devices.count) {
            *picked = found->devices.at[number - found->first_number];
            return true;
        }
    }
    return gpu_fail(error, "WARPFX_DEVICE=%s is none of its devices (see `warpfx devices`)", wish);
}

static bool is_better(const gpu_device_info *a, const gpu_device_info *b)
{
    return a->is_gpu != b->is_gpu ? a->is_gpu : a->memory_bytes > b->memory_bytes;
}

bool gpu_pick_device(const gpu_driver *driver, const char *wish, gpu_device_info *picked,
                     gpu_error *error)
{
    if (*wish) {
        return pick_by_number(driver, wish, picked, error);
    }
    gpu_device_list list;
    if (!driver->list(&list, error)) {
        return false;
    }
    *picked = list.at[0];
    for (uint32_t i = 1; i < list.count; i++) {
        if (is_better(&list.at[i], picked)) {
            *picked = list.at[i];
        }
    }
    return true;
}
