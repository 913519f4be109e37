// Lets threads through in the order of their places in a stream.
#ifndef WARPFX_FLAC_TURNSTILE_H
#define WARPFX_FLAC_TURNSTILE_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t moved;
    int64_t next;
} flac_turnstile;

#define FLAC_TURNSTILE_INITIALIZER                                                                 \
    {                                                                                              \
        PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER                                        \
    }

static inline bool flac_is_turn(flac_turnstile *gate, int64_t place)
{
    pthread_mutex_lock(&gate->lock);
    const bool is_turn = gate->next == place;
    pthread_mutex_unlock(&gate->lock);
    return is_turn;
}

static inline void flac_await_turn(flac_turnstile *gate, int64_t place)
{
    pthread_mutex_lock(&gate->lock);
    while (gate->next != place) {
        pthread_cond_wait(&gate->moved, &gate->lock);
    }
    pthread_mutex_unlock(&gate->lock);
}

static inline void flac_end_turn(flac_turnstile *gate, int64_t next)
{
    pthread_mutex_lock(&gate->lock);
    gate->next = next;
    pthread_cond_broadcast(&gate->moved);
    pthread_mutex_unlock(&gate->lock);
}

#endif
