#include "tools/flac/pace.h"

#include "common/util.h"

enum {
    LEAST_PROCESSORS_TO_SPARE = 4
};

/// A GPU takes half a second to start and to close, so Auto leaves it alone for a shorter batch.
static const double SECONDS_WORTH_A_GPU = 0.75;

/// Any sooner, the time left can't be told from the time that it takes to begin.
static const double FIRST_ESTIMATE_SECONDS = 0.03;

void pace_init(batch_pace *pace, const flac_request *request)
{
    *pace = (batch_pace){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .start_ns = clock_now_ns(),
        .processors = request->processors,
        .running = request->threads,
        .disengaged = PTHREAD_COND_INITIALIZER,
    };
}

bool pace_review(batch_pace *pace, double done)
{
    const int64_t now_ns = clock_now_ns();
    const double seconds = (double)(now_ns - pace->start_ns) / 1e9;
    const double seconds_left = done > 0 ? seconds * (1 - done) / done : seconds;
    pthread_mutex_lock(&pace->lock);
    pace->is_long |= seconds > FIRST_ESTIMATE_SECONDS && seconds_left > SECONDS_WORTH_A_GPU;
    const bool is_long = pace->is_long;
    pthread_mutex_unlock(&pace->lock);
    return is_long;
}

// With every processor busy, the session's thread is late for each batch, and all workers wait.
bool pace_note_engagement(batch_pace *pace, bool *was_engaged, bool is_engaged)
{
    pthread_mutex_lock(&pace->lock);
    pace->engaged += is_engaged - *was_engaged;
    const bool stands_back = is_engaged && pace->engaged > 1 && pace->running >= pace->processors &&
                             pace->processors >= LEAST_PROCESSORS_TO_SPARE;
    pace->engaged -= stands_back;
    pace->running -= stands_back;
    *was_engaged = is_engaged && !stands_back;
    if (pace->engaged == 0) {
        pthread_cond_broadcast(&pace->disengaged);
    }
    pthread_mutex_unlock(&pace->lock);
    return stands_back;
}

void pace_stand_back(batch_pace *pace)
{
    pthread_mutex_lock(&pace->lock);
    while (pace->engaged > 0) {
        pthread_cond_wait(&pace->disengaged, &pace->lock);
    }
    pace->running++;
    pthread_mutex_unlock(&pace->lock);
}
