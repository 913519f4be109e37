// How one of a session's threads is reached: a lock-free list of messages, and a way to sleep.
#ifndef WARPFX_GPU_SESSION_MAILBOX_H
#define WARPFX_GPU_SESSION_MAILBOX_H

#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    GPU_MESSAGE_ATTACH,
    GPU_MESSAGE_JOB,
    GPU_MESSAGE_DETACH,
    GPU_MESSAGE_BUILT,
    GPU_MESSAGE_STOP
} gpu_message_kind;

/// The sender leaves a posted message alone until the reader has answered it.
typedef struct gpu_message {
    gpu_message_kind kind;
    void *subject; ///< A gpu_client, or the gpu_build that has ended
    struct gpu_message *next;
} gpu_message;

typedef struct {
    _Atomic(gpu_message *) newest;
    _Atomic int64_t hurry_until_ns;
    atomic_bool asleep;  ///< A message or a hurry wakes the reader
    atomic_bool napping; ///< Only a hurry does
    sem_t alarm;
} gpu_mailbox;

void gpu_mailbox_init(gpu_mailbox *box);
void gpu_mailbox_release(gpu_mailbox *box);

/// Real-time safe.
void gpu_mailbox_post(gpu_mailbox *box, gpu_message *message);

/// Keeps the reader spinning until then, since its results are wanted at once. Real-time safe.
void gpu_mailbox_hurry(gpu_mailbox *box, int64_t until_ns);

/// All messages so far, oldest first. Only one thread reads.
gpu_message *gpu_mailbox_take(gpu_mailbox *box);

/// Sleeps until there is a message or a hurry.
void gpu_mailbox_sleep(gpu_mailbox *box);

/// Sleeps for so long, or until a hurry. Messages pile up meanwhile, and cost their senders no
/// system call.
void gpu_mailbox_nap(gpu_mailbox *box, int64_t duration_ns);

#endif
