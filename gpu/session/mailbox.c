#include "gpu/session/mailbox.h"

#include "common/util.h"

#include <sched.h>
#include <time.h>

void gpu_mailbox_init(gpu_mailbox *box)
{
    atomic_init(&box->newest, NULL);
    atomic_init(&box->hurry_until_ns, 0);
    atomic_init(&box->asleep, false);
    atomic_init(&box->napping, false);
    sem_init(&box->alarm, 0, 0);
}

void gpu_mailbox_release(gpu_mailbox *box)
{
    sem_destroy(&box->alarm);
}

static void wake_if(gpu_mailbox *box, atomic_bool *resting)
{
    if (*resting && atomic_exchange(resting, false)) {
        sem_post(&box->alarm);
    }
}

void gpu_mailbox_post(gpu_mailbox *box, gpu_message *message)
{
    gpu_message *newest = box->newest;
    do {
        message->next = newest;
    } while (!atomic_compare_exchange_weak(&box->newest, &newest, message));
    wake_if(box, &box->asleep);
}

void gpu_mailbox_hurry(gpu_mailbox *box, int64_t until_ns)
{
    if (until_ns > box->hurry_until_ns) { // A lost race only ends the hurry early
        box->hurry_until_ns = until_ns;
    }
    wake_if(box, &box->asleep);
    wake_if(box, &box->napping);
}

gpu_message *gpu_mailbox_take(gpu_mailbox *box)
{
    gpu_message *oldest = NULL;
    gpu_message *message = box->newest ? atomic_exchange(&box->newest, NULL) : NULL;
    while (message) {
        gpu_message *older = message->next;
        message->next = oldest;
        oldest = message;
        message = older;
    }
    return oldest;
}

// The reader sets its flag before it looks, so a sender either sees the flag or has been seen.
void gpu_mailbox_sleep(gpu_mailbox *box)
{
    if (clock_now_ns() < box->hurry_until_ns) {
        sched_yield();
        return;
    }
    box->asleep = true;
    if (!box->newest && clock_now_ns() >= box->hurry_until_ns) {
        sem_wait(&box->alarm);
    }
    box->asleep = false;
}

void gpu_mailbox_nap(gpu_mailbox *box, int64_t duration_ns)
{
    const int64_t now_ns = clock_now_ns();
    if (now_ns < box->hurry_until_ns) {
        sched_yield();
        return;
    }
    box->napping = true;
    if (now_ns >= box->hurry_until_ns) {
        const struct timespec until = clock_timespec(now_ns + duration_ns);
        sem_clockwait(&box->alarm, CLOCK_MONOTONIC, &until);
    }
    box->napping = false;
}
