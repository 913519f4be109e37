#include "interfaces/lv2/loader.h"

#include "common/triple_buffer.h"
#include "common/util.h"

#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

typedef struct {
    uint32_t revision;       ///< To recall; 0 for a file
    char path[PATH_MAX + 1]; ///< One that fills this is too long to open
} load_request;

struct lv2_loader {
    state_store *store;
    pthread_t thread;
    sem_t wake;
    atomic_bool is_closing;
    triple_buffer to_thread;
    load_request requests[TRIPLE_BUFFER_SLOTS];
};

static void serve(state_store *store, const load_request *request)
{
    if (request->revision) {
        state_store_recall(store, request->revision);
        return;
    }
    const state_note note = state_store_load_file(store, request->path);
    if (note.failed) {
        fprintf(stderr, "warpfx: %s: %s\n", request->path, note.text);
    }
}

static void *serve_requests(void *context)
{
    lv2_loader *self = context;
    while (!atomic_load(&self->is_closing)) {
        sem_wait(&self->wake);
        state_store_collect(self->store);
        if (triple_buffer_fetch(&self->to_thread)) {
            serve(self->store, &self->requests[self->to_thread.front]);
        }
    }
    return NULL;
}

lv2_loader *lv2_loader_new(state_store *store)
{
    lv2_loader *self = alloc_zeroed(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    self->store = store;
    triple_buffer_init(&self->to_thread);
    if (sem_init(&self->wake, 0, 0) != 0 ||
        pthread_create(&self->thread, NULL, serve_requests, self) != 0) {
        free(self);
        return NULL;
    }
    return self;
}

void lv2_loader_free(lv2_loader *self)
{
    if (!self) {
        return;
    }
    atomic_store(&self->is_closing, true);
    sem_post(&self->wake);
    pthread_join(self->thread, NULL);
    sem_destroy(&self->wake);
    free(self);
}

void lv2_loader_request(lv2_loader *self, const char *path, size_t bytes)
{
    load_request *request = &self->requests[self->to_thread.back];
    const size_t length = strnlen(path, MIN(bytes, PATH_MAX));
    memcpy(request->path, path, length);
    request->path[length] = '\0';
    request->revision = 0;
    triple_buffer_publish(&self->to_thread);
    sem_post(&self->wake);
}

void lv2_loader_recall(lv2_loader *self, uint32_t revision)
{
    self->requests[self->to_thread.back].revision = MAX(revision, STATE_NONE);
    triple_buffer_publish(&self->to_thread);
    sem_post(&self->wake);
}

void lv2_loader_collect(lv2_loader *self)
{
    sem_post(&self->wake);
}
