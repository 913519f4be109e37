#include "gpu/session/resources.h"

#include "common/util.h"

#include <stdlib.h>

static const size_t PINNED_CHUNK_BYTES = (size_t)16 << 20;  // Pinning more would hold up jobs
static const size_t DEVICE_CHUNK_BYTES = (size_t)128 << 20; // Holds a mix; OpenCL allows no less
static const uint64_t CHUNKS_IN_A_DEVICE = 16; // At least: a small card has a desktop to draw too

void gpu_resources_init(gpu_resources *self, const gpu_session *session, gpu_device *device)
{
    const gpu_driver *driver = session->driver;
    const uint64_t most_bytes = session->device.memory_bytes / CHUNKS_IN_A_DEVICE;
    *self = (gpu_resources){
        .driver = driver,
        .device = device,
        .pinned = {driver, device, GPU_MEMORY_PINNED, MIN(PINNED_CHUNK_BYTES, most_bytes)},
        .on_device = {driver, device, GPU_MEMORY_DEVICE, MIN(DEVICE_CHUNK_BYTES, most_bytes)},
    };
}

static size_t padded(size_t bytes)
{
    return round_up(MAX(bytes, 1), GPU_ALIGNMENT);
}

/// A slot has [input, output] in pinned memory, and [input, output, scratch] on the device.
static bool lease_slot(gpu_resources *self, gpu_client *client)
{
    const gpu_queue_spec *spec = &client->spec;
    const size_t input_bytes = padded(spec->input_bytes);
    const size_t pinned_bytes = input_bytes + padded(spec->output_bytes);
    const size_t device_bytes = pinned_bytes + padded(spec->scratch_bytes);
    if (!gpu_pool_lease(&self->pinned, &client->pinned, pinned_bytes, &client->error) ||
        !gpu_pool_lease(&self->on_device, &client->on_device, device_bytes, &client->error)) {
        return false;
    }
    uint8_t *host = client->pinned.memory->host + client->pinned.at;
    client->task = (gpu_task){
        .input = host,
        .output = host + input_bytes,
        .input_at = client->on_device.at,
        .output_at = client->on_device.at + input_bytes,
        .scratch_at = client->on_device.at + pinned_bytes,
    };
    return true;
}

/// Closed clients don't count: their host memory may be in use again, with other contents.
static gpu_memory *find_constants(const gpu_resources *self, const gpu_queue_spec *spec)
{
    for (const gpu_client *user = self->constants_users; user; user = user->next) {
        if (!user->closed && user->spec.constants == spec->constants &&
            user->spec.constants_bytes == spec->constants_bytes) {
            return user->constants;
        }
    }
    return NULL;
}

static gpu_memory *upload_constants(const gpu_resources *self, const gpu_queue_spec *spec,
                                    gpu_error *error)
{
    gpu_memory *copy = malloc(sizeof *copy);
    if (!copy) {
        gpu_fail(error, "out of memory");
        return NULL;
    }
    *copy = (gpu_memory){.kind = GPU_MEMORY_CONSTANT, .bytes = spec->constants_bytes};
    if (!self->driver->allocate(self->device, copy, spec->constants, error)) {
        free(copy);
        return NULL;
    }
    return copy;
}

static bool lease_constants(gpu_resources *self, gpu_client *client)
{
    if (client->spec.constants_bytes == 0) {
        return true;
    }
    pthread_mutex_lock(&client->closing_lock);
    const bool closed = client->closed;
    if (!closed) {
        gpu_memory *shared = find_constants(self, &client->spec);
        client->constants = shared ? shared : upload_constants(self, &client->spec, &client->error);
    }
    pthread_mutex_unlock(&client->closing_lock);
    if (client->constants) {
        client->next = self->constants_users;
        self->constants_users = client;
    }
    return client->constants || closed; // A closed client sends no job
}

static void return_constants(gpu_resources *self, gpu_client *client)
{
    bool last = client->constants != NULL;
    for (gpu_client **place = &self->constants_users; *place;) {
        if (*place == client) {
            *place = client->next;
        } else {
            last &= (*place)->constants != client->constants;
            place = &(*place)->next;
        }
    }
    if (last) {
        self->driver->release(self->device, client->constants);
        free(client->constants);
    }
    client->constants = NULL;
}

bool gpu_resources_lease(gpu_resources *self, gpu_client *client)
{
    if (lease_slot(self, client) && lease_constants(self, client)) {
        return true;
    }
    gpu_resources_return(self, client);
    return false;
}

void gpu_resources_return(gpu_resources *self, gpu_client *client)
{
    gpu_pool_return(&self->pinned, &client->pinned);
    gpu_pool_return(&self->on_device, &client->on_device);
    return_constants(self, client);
}
