#include "gpu/drivers/devices.h"

#include <stdlib.h>

void gpu_devices_survey(gpu_survey *survey)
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
    gpu_devices_survey(&survey);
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

static int kind_rank(const gpu_device_info *info)
{
    return info->is_gpu ? 2 - info->is_integrated : 0;
}

static bool is_better(const gpu_device_info *a, const gpu_device_info *b)
{
    return kind_rank(a) != kind_rank(b) ? kind_rank(a) > kind_rank(b)
                                        : a->memory_bytes > b->memory_bytes;
}

bool gpu_devices_rank(const gpu_driver *driver, const char *wish, gpu_device_list *ranked,
                      gpu_error *error)
{
    gpu_device_list found = {.count = 1};
    ranked->count = 0;
    if (*wish ? !pick_by_number(driver, wish, found.at, error) : !driver->list(&found, error)) {
        return false;
    }
    for (const gpu_device_info *info = found.at; info < found.at + found.count; info++) {
        if (*info->unusable.text) {
            gpu_fail(error, "%s is unusable: %s", info->name, info->unusable.text);
            continue;
        }
        uint32_t place = ranked->count++;
        for (; place > 0 && is_better(info, &ranked->at[place - 1]); place--) {
            ranked->at[place] = ranked->at[place - 1];
        }
        ranked->at[place] = *info;
    }
    return ranked->count > 0;
}
