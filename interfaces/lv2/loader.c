#include "interfaces/lv2/loader.h"

#include "common/triple_buffer.h"
#include "common/util.h"

#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

struct lv2_loader {
    state_store *store;
    pthread_t thread;
    sem_t wake;
    atomic_bool is_closing;
    triple_buffer requests;
    char paths[TRIPLE_BUFFER_SLOTS][PATH_MAX + 1]; ///< One that fills its slot is too long to open
};

static void *load_files(void *context)
{
    lv2_loader *self = context;
    while (!atomic_load(&self->is_closing)) {
        if (sem_wait(&self->wake) == 0 && triple_buffer_fetch(&self->requests)) {
            const char *path = self->paths[self->requests.front];
            const state_note note = state_store_load_file(self->store, path);
            if (note.failed) {
                fprintf(stderr, "warpfx: %s: %s\n", path, note.text);
            }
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
    triple_buffer_init(&self->requests);
    if (sem_init(&self->wake, 0, 0) != 0 ||
        pthread_create(&self->thread, NULL, load_files, self) != 0) {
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
    char *slot = self->paths[self->requests.back];
    const size_t length = strnlen(path, MIN(bytes, PATH_MAX));
    memcpy(slot, path, length);
    slot[length] = '\0';
    triple_buffer_publish(&self->requests);
    sem_post(&self->wake);
}
