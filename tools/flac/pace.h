// What a batch's threads make of its progress: whether the rest is worth a GPU, and
// who makes way for the thread that feeds it. Thread-safe.
#ifndef WARPFX_TOOLS_FLAC_PACE_H
#define WARPFX_TOOLS_FLAC_PACE_H

#include "tools/flac/request.h"

#include <pthread.h>
#include <stdint.h>

typedef struct {
    pthread_mutex_t lock;
    int64_t start_ns;
    bool is_long;

    int processors;
    int running; ///< Threads that work, as opposed to standing back
    int engaged; ///< Those of them that the GPU session works for
    pthread_cond_t disengaged;
} batch_pace;

void pace_init(batch_pace *pace, const flac_request *request);

/// Takes the share of the batch that is done. True once the time left has been worth a GPU.
bool pace_review(batch_pace *pace, double done);

/// Counts a thread as engaged or not; `was_engaged` is that thread's own, and starts as false.
/// True if it must now let go of its work and call pace_stand_back().
bool pace_note_engagement(batch_pace *pace, bool *was_engaged, bool is_engaged);

/// Waits until no thread is engaged.
void pace_stand_back(batch_pace *pace);

#endif
