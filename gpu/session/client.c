#include "gpu/session/client.h"

#include "common/simd/simd.h"
#include "common/util.h"

#include <stdlib.h>
#include <string.h>

static const int64_t SPIN_NS = 200000; // Sleeping overshoots by 50 us or more, so short waits spin
static const int64_t DOZE_NS = 20000;
static const int64_t HURRY_NS = 100000; // Outlasts a doze

gpu_client *gpu_client_new(const gpu_queue_spec *spec)
{
    gpu_client *client = alloc_zeroed(1, sizeof *client);
    if (client) {
        client->spec = *spec;
        client->attach = (gpu_message){GPU_MESSAGE_ATTACH, client};
        client->job = (gpu_message){GPU_MESSAGE_JOB, client};
        client->detach = (gpu_message){GPU_MESSAGE_DETACH, client};
        pthread_mutex_init(&client->closing_lock, NULL);
    }
    return client;
}

void gpu_client_free(gpu_client *client)
{
    pthread_mutex_destroy(&client->closing_lock);
    free(client);
}

gpu_client_state gpu_client_request(gpu_client *client, bool by_name)
{
    const gpu_client_state state = client->state;
    if (state == GPU_CLIENT_IDLE || (state == GPU_CLIENT_DECLINED && by_name)) {
        client->by_name = by_name;
        client->state = GPU_CLIENT_REQUESTED;
        gpu_mailbox_post(&client->session->requests, &client->attach);
        return GPU_CLIENT_REQUESTED;
    }
    if (client->session->failure) {
        return GPU_CLIENT_FAILED;
    }
    if (state == GPU_CLIENT_READY && !by_name && !client->session->device.is_gpu) {
        return GPU_CLIENT_DECLINED;
    }
    return state;
}

bool gpu_client_send(gpu_client *client, const void *input, const gpu_job_size *size)
{
    if (client->slot == GPU_SLOT_BUSY) {
        return false;
    }
    memcpy(client->task.input, input, size->input_bytes);
    client->task.size = *size;
    client->slot = GPU_SLOT_BUSY;
    gpu_mailbox_post(&client->session->jobs, &client->job);
    return true;
}

/// Whether the job is still with a working session.
static bool is_busy(const gpu_client *client)
{
    return client->slot == GPU_SLOT_BUSY && !client->session->failure;
}

const void *gpu_client_await(gpu_client *client, int64_t deadline_ns, bool may_sleep)
{
    gpu_session *session = client->session;
    const int64_t start_ns = is_busy(client) ? clock_now_ns() : deadline_ns;
    int64_t hurried_ns = 0;
    for (int64_t now_ns = start_ns; now_ns < deadline_ns && is_busy(client);
         now_ns = clock_now_ns()) {
        if (now_ns - hurried_ns > DOZE_NS) {
            gpu_mailbox_hurry(&session->jobs, now_ns + HURRY_NS);
            hurried_ns = now_ns;
        }
        if (!may_sleep || now_ns - start_ns < SPIN_NS) {
            simd_pause();
        } else {
            clock_sleep_ns(DOZE_NS);
        }
    }
    return client->slot == GPU_SLOT_DONE && !session->failure ? client->task.output : NULL;
}

const char *gpu_client_note(const gpu_client *client)
{
    const char *failure = client->session->failure;
    const gpu_client_state state = client->state;
    if (failure) {
        return failure;
    }
    if (state == GPU_CLIENT_READY) {
        return client->session->device.name;
    }
    if (state == GPU_CLIENT_FAILED) {
        return client->error.text;
    }
    return state == GPU_CLIENT_DECLINED ? "there is no GPU" : "the device is starting";
}
