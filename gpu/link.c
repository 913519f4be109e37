#include "gpu/link.h"

#include "common/simd/simd.h"
#include "common/util.h"

#include <stdlib.h>
#include <string.h>

static const int64_t SPIN_NS = 200000; // Sleeping overshoots by 50 us or more, so short waits spin
static const int64_t DOZE_NS = 20000;
static const int64_t HURRY_NS = 100000; // Outlasts a doze

gpu_link *gpu_link_open(size_t driver, const gpu_queue_spec *spec)
{
    gpu_link *link = alloc_zeroed(1, sizeof *link);
    if (!link) {
        return NULL;
    }
    link->session = gpu_session_acquire(driver);
    if (!link->session) {
        free(link);
        return NULL;
    }
    link->spec = *spec;
    link->attach = (gpu_message){GPU_MESSAGE_ATTACH, link};
    link->detach = (gpu_message){GPU_MESSAGE_DETACH, link};
    pthread_mutex_init(&link->closing_lock, NULL);
    link->slot.link = link;
    link->slot.message = (gpu_message){GPU_MESSAGE_JOB, &link->slot};
    return link;
}

void gpu_link_close(gpu_link *link)
{
    link->closed = true;
    if (gpu_session_is_running(link->session)) { // The steward may be reading the constants
        pthread_mutex_lock(&link->closing_lock);
        pthread_mutex_unlock(&link->closing_lock);
    }
    gpu_session_release(link->session, &link->detach);
}

gpu_link_state gpu_link_request(gpu_link *link, bool by_name)
{
    const gpu_link_state state = link->state;
    if (state == GPU_LINK_IDLE || (state == GPU_LINK_DECLINED && by_name)) {
        link->by_name = by_name;
        link->state = GPU_LINK_REQUESTED;
        gpu_mailbox_post(&link->session->requests, &link->attach);
        return GPU_LINK_REQUESTED;
    }
    if (link->session->failure) {
        return GPU_LINK_FAILED;
    }
    if (state == GPU_LINK_READY && !by_name && !link->session->device.is_gpu) {
        return GPU_LINK_DECLINED;
    }
    return state;
}

gpu_slot *gpu_link_send(gpu_link *link, const void *input, const gpu_job_size *size)
{
    gpu_slot *slot = &link->slot;
    if (slot->state == GPU_SLOT_BUSY) {
        return NULL;
    }
    memcpy(slot->task.input, input, size->input_bytes);
    slot->task.size = *size;
    slot->state = GPU_SLOT_BUSY;
    gpu_mailbox_post(&link->session->jobs, &slot->message);
    return slot;
}

/// Whether the slot's job is still with a working session.
static bool is_busy(const gpu_slot *slot)
{
    return slot->state == GPU_SLOT_BUSY && !slot->link->session->failure;
}

const void *gpu_slot_await(gpu_slot *slot, int64_t deadline_ns)
{
    gpu_session *session = slot->link->session;
    const int64_t start_ns = is_busy(slot) ? clock_now_ns() : deadline_ns;
    int64_t hurried_ns = 0;
    for (int64_t now_ns = start_ns; now_ns < deadline_ns && is_busy(slot);
         now_ns = clock_now_ns()) {
        if (now_ns - hurried_ns > DOZE_NS) {
            gpu_mailbox_hurry(&session->jobs, now_ns + HURRY_NS);
            hurried_ns = now_ns;
        }
        if (now_ns - start_ns < SPIN_NS) {
            simd_pause();
        } else {
            clock_sleep_ns(DOZE_NS);
        }
    }
    return slot->state == GPU_SLOT_DONE && !session->failure ? slot->task.output : NULL;
}

const char *gpu_link_note(const gpu_link *link)
{
    const char *failure = link->session->failure;
    const gpu_link_state state = link->state;
    if (failure) {
        return failure;
    }
    if (state == GPU_LINK_READY) {
        return link->session->device.name;
    }
    if (state == GPU_LINK_FAILED) {
        return link->error.text;
    }
    return state == GPU_LINK_DECLINED ? "there is no GPU" : "the device is starting";
}
