// A ring of blocks. A thread that has to wait sleeps until half of the ring is ready for it, since
// waking it costs about as much as a light plugin's work on a block. Where blocks come slowly,
// as from a recorder, each is passed on at once.
#include "tools/render/fifo.h"

#include "common/util.h"
#include "tools/report.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    RING_ROWS = 32, // Half a megabyte, which stays in a core's cache
    FEWEST_BLOCKS = 2,
    PATIENCE_NS = 5000000
};

struct block_fifo {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    signal_block storage; ///< The rows of all blocks
    signal_block sent[RING_ROWS];
    uint32_t channels, size, half;
    uint64_t sent_count, received_count;
    uint64_t finished_count; ///< Of those received, the ones that the receiver is done with
    bool closed, starved;
};

block_fifo *fifo_new(uint32_t channels)
{
    const uint32_t size = MAX(RING_ROWS / channels, FEWEST_BLOCKS);
    block_fifo *fifo = allocate_or_exit(1, sizeof *fifo);
    *fifo = (block_fifo){PTHREAD_MUTEX_INITIALIZER,
                         PTHREAD_COND_INITIALIZER,
                         block_new(size * channels),
                         .channels = channels,
                         .size = size,
                         .half = size / 2};
    return fifo;
}

void fifo_free(block_fifo *fifo)
{
    if (fifo) {
        free(fifo->storage.samples);
        free(fifo);
    }
}

static uint64_t free_blocks(const block_fifo *fifo)
{
    return fifo->size - (fifo->sent_count - fifo->finished_count);
}

static uint64_t waiting_blocks(const block_fifo *fifo)
{
    return fifo->sent_count - fifo->received_count;
}

bool fifo_claim(block_fifo *fifo, signal_block *block)
{
    pthread_mutex_lock(&fifo->lock);
    while (free_blocks(fifo) == 0 && !fifo->closed) {
        pthread_cond_wait(&fifo->changed, &fifo->lock);
    }
    const size_t first_row = fifo->sent_count % fifo->size * fifo->channels;
    *block = (signal_block){block_row(&fifo->storage, first_row), fifo->channels, 0};
    const bool claimed = !fifo->closed;
    pthread_mutex_unlock(&fifo->lock);
    return claimed;
}

void fifo_send(block_fifo *fifo, signal_block block)
{
    pthread_mutex_lock(&fifo->lock);
    fifo->sent[fifo->sent_count++ % fifo->size] = block;
    const bool wakes = fifo->starved || waiting_blocks(fifo) == fifo->half;
    pthread_mutex_unlock(&fifo->lock);
    if (wakes) {
        pthread_cond_broadcast(&fifo->changed);
    }
}

static void await_block(block_fifo *fifo)
{
    const struct timespec deadline = clock_timespec(clock_now_ns() + PATIENCE_NS);
    pthread_cond_clockwait(&fifo->changed, &fifo->lock, CLOCK_MONOTONIC, &deadline);
    fifo->starved = true;
    while (waiting_blocks(fifo) == 0 && !fifo->closed) {
        pthread_cond_wait(&fifo->changed, &fifo->lock);
    }
    fifo->starved = false;
}

bool fifo_receive(block_fifo *fifo, signal_block *block)
{
    pthread_mutex_lock(&fifo->lock);
    fifo->finished_count = fifo->received_count;
    if (free_blocks(fifo) == fifo->half) {
        pthread_cond_broadcast(&fifo->changed);
    }
    if (waiting_blocks(fifo) == 0 && !fifo->closed) {
        await_block(fifo);
    }
    const bool received = waiting_blocks(fifo) > 0;
    if (received) {
        *block = fifo->sent[fifo->received_count++ % fifo->size];
    }
    pthread_mutex_unlock(&fifo->lock);
    return received;
}

void fifo_close(block_fifo *fifo)
{
    pthread_mutex_lock(&fifo->lock);
    fifo->closed = true;
    pthread_cond_broadcast(&fifo->changed);
    pthread_mutex_unlock(&fifo->lock);
}
