#include "gpu/resources.h"

#include "common/util.h"

static const size_t PINNED_CHUNK_BYTES = (size_t)16 << 20;  // Pinning more would hold up jobs
static const size_t DEVICE_CHUNK_BYTES = (size_t)128 << 20; // Holds a mix; OpenCL allows no less

bool gpu_resources_open(gpu_resources *resources, const gpu_driver *driver,
                        const gpu_device_info *info, gpu_error *error)
{
    gpu_device *device = driver->open(info, error);
    *resources = (gpu_resources){
        .driver = driver,
        .device = device,
        .pinned = {driver, device, GPU_MEMORY_PINNED, PINNED_CHUNK_BYTES},
        .on_device = {driver, device, GPU_MEMORY_DEVICE, DEVICE_CHUNK_BYTES},
        .constants = {driver, device},
    };
    return device != NULL;
}

void gpu_resources_close(gpu_resources *resources)
{
    for (size_t i = 0; i < GPU_MAX_PROGRAMS && resources->loaded[i].program; i++) {
        resources->driver->unload(resources->loaded[i].module);
    }
    if (resources->device) {
        resources->driver->close(resources->device);
    }
}

static gpu_module *find_module(gpu_resources *resources, const gpu_program *program,
                               gpu_error *error)
{
    for (size_t i = 0; i < GPU_MAX_PROGRAMS; i++) {
        if (!resources->loaded[i].program) {
            resources->loaded[i].module =
                resources->driver->load(resources->device, program, error);
            resources->loaded[i].program = resources->loaded[i].module ? program : NULL;
            gpu_session_guard_driver();
            return resources->loaded[i].module;
        }
        if (resources->loaded[i].program == program) {
            return resources->loaded[i].module;
        }
    }
    gpu_fail(error, "more than %d programs", GPU_MAX_PROGRAMS);
    return NULL;
}

static size_t padded(size_t bytes)
{
    return round_up(MAX(bytes, 1), GPU_ALIGNMENT);
}

// Each slot has [input, output] in pinned memory, and [input, output, scratch] on the device.
static bool lease_slots(gpu_resources *resources, gpu_link *link)
{
    const gpu_queue_spec *spec = &link->spec;
    const size_t input_bytes = padded(spec->input_bytes);
    const size_t pinned_bytes = input_bytes + padded(spec->output_bytes);
    const size_t device_bytes = pinned_bytes + padded(spec->scratch_bytes);
    if (!gpu_pool_lease(&resources->pinned, &link->pinned, pinned_bytes,
                        &link->error) ||
        !gpu_pool_lease(&resources->on_device, &link->on_device, device_bytes,
                        &link->error)) {
        return false;
    }
        uint8_t *host = link->pinned.memory->host + link->pinned.at;
        const size_t at = link->on_device.at;
        link->slot.task = (gpu_task){
            .input = host,
            .output = host + input_bytes,
            .input_at = at,
            .output_at = at + input_bytes,
            .scratch_at = at + pinned_bytes,
        };
    return true;
}

bool gpu_resources_reserve(gpu_resources *resources, gpu_link *link)
{
    link->module = find_module(resources, link->spec.program, &link->error);
    if (link->module && lease_slots(resources, link) &&
        gpu_constants_take(&resources->constants, link)) {
        return true;
    }
    gpu_resources_release(resources, link);
    return false;
}

void gpu_resources_release(gpu_resources *resources, gpu_link *link)
{
    gpu_pool_return(&resources->pinned, &link->pinned);
    gpu_pool_return(&resources->on_device, &link->on_device);
    gpu_constants_return(&resources->constants, link);
}
