// run() neither allocates nor locks, and calls no driver. This program replaces the C library's
// entry points with ones that count the calls made from inside run().
#include "interfaces/lv2/messages.h"
#include "tests/support/faults.h"
#include "tests/support/rig_lv2.h"
#include "tests/support/workloads.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    RATE = 48000,
    BLOCK = 16,
    CALLS = 10000,
    CALLS_BETWEEN_CHANGES = 50
};

static _Thread_local volatile bool watching;
static _Thread_local volatile unsigned forbidden_calls;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*,readability-inconsistent-declaration-*)
void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t bytes);
void *__libc_realloc(void *memory, size_t bytes);
void *__libc_memalign(size_t alignment, size_t bytes);
void __libc_free(void *memory);
void *memalign(size_t alignment, size_t bytes);

#pragma GCC visibility push(default)

void *malloc(size_t bytes)
{
    forbidden_calls += watching;
    return __libc_malloc(bytes);
}

void *calloc(size_t count, size_t bytes)
{
    forbidden_calls += watching;
    return __libc_calloc(count, bytes);
}

void *realloc(void *memory, size_t bytes)
{
    forbidden_calls += watching;
    return __libc_realloc(memory, bytes);
}

void *aligned_alloc(size_t alignment, size_t bytes)
{
    forbidden_calls += watching;
    return __libc_memalign(alignment, bytes);
}

void *memalign(size_t alignment, size_t bytes)
{
    return aligned_alloc(alignment, bytes);
}

int posix_memalign(void **memory, size_t alignment, size_t bytes)
{
    *memory = aligned_alloc(alignment, bytes);
    return *memory ? 0 : ENOMEM;
}

void free(void *memory)
{
    forbidden_calls += watching;
    __libc_free(memory);
}

int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    static int (*real)(pthread_mutex_t *);
    if (!real) {
        void *address = dlsym(RTLD_NEXT, "pthread_mutex_lock");
        memcpy(&real, &address, sizeof address);
    }
    forbidden_calls += watching;
    return real(mutex);
}

#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier,cert-dcl*,readability-inconsistent-declaration-*)

static unsigned driver_allocations(void)
{
    return faults.calls[CALL_LOAD] + faults.calls[CALL_ALLOCATE_PINNED] +
           faults.calls[CALL_ALLOCATE_DEVICE] + faults.calls[CALL_ALLOCATE_CONSTANT];
}

static void the_watch_sees_the_librarys_allocations_and_locks(void **state)
{
    (void)state;
    target_enter(NULL);
    rig *plugin = rig_new_of(plugin_bundle[0], RATE);
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    forbidden_calls = 0;
    watching = true;
    pthread_mutex_lock(&mutex);
    const unsigned locks = forbidden_calls;
    rig_free(plugin);
    watching = false;
    assert_int_equal(locks, 1);
    assert_at_least(forbidden_calls, 5);
}

/// A busy machine may take longer to attach a plugin than to make all the calls.
static bool awaits_device(backend_id backend, uint32_t call)
{
    if (backend == BACKEND_CPU || faults.calls[CALL_SUBMIT] > 0 || call > 10 * CALLS) {
        return false;
    }
    clock_sleep_ns(1000000);
    return true;
}

/// Plays with controls on the move, `backend` and `enabled` among them.
static void play_watched(rig *plugin, const audio *music, backend_id backend, uint64_t seed)
{
    audio out = audio_silence(plugin->outputs, BLOCK, RATE);
    forbidden_calls = 0;
    for (uint32_t call = 0; call < CALLS || awaits_device(backend, call); call++) {
        if (call % CALLS_BETWEEN_CHANGES == 0) {
            workload_shuffle(plugin, 0.1, &seed);
            *rig_control(plugin, "enabled") = (float)(random_next(&seed) % 8);
            *rig_control(plugin, "backend") = random_next(&seed) % 4 ? (float)backend : BACKEND_CPU;
        }
        const audio in = audio_part(music, call % CALLS * BLOCK, BLOCK);
        watching = true;
        rig_run(plugin, &in, &out, BLOCK);
        watching = false;
    }
    assert_int_equal(forbidden_calls, 0);
    audio_free(&out);
}

static void ten_thousand_runs_neither_allocate_nor_lock(void **state)
{
    const test_target *target = *state;
    const bool on_device = target->backend != BACKEND_CPU;
    audio music = workload_music(CALLS * BLOCK, RATE);
    for (uint64_t i = 0; plugin_bundle[i]; i++) {
        if (on_device) {
            faults_begin(target);
            setenv("WARPFX_BACKEND", backend_names[target->backend], 1);
        }
        rig *anchor = rig_new_of(plugin_bundle[i], RATE); // The device is up, and the program built
        unsetenv("WARPFX_BACKEND");
        rig *plugin = rig_new_of(plugin_bundle[i], RATE);
        play_watched(plugin, &music, target->backend, i);
        rig_free(plugin);
        rig_free(anchor);
        if (on_device) {
            assert_at_least(faults.calls[CALL_SUBMIT], 1);
            assert_at_most(driver_allocations(), 7); // A program; twice two chunks and constants
            assert_false(faults.called_by_test_thread);
        }
    }
    audio_free(&music);
}

static void ignore_request(void *host)
{
    (void)host;
}

static void an_open_window_and_the_inline_display_add_no_allocation_or_lock(void **state)
{
    (void)state;
    inline_feature strip = {.queue_draw = ignore_request};
    const watch_atom open = {{sizeof open.request, rig_map(WINDOW_URI_WATCH)}, {true}};
    audio music = workload_music(RATE, RATE);
    for (size_t i = 0; plugin_bundle[i]; i++) {
        char uri[64];
        snprintf(uri, sizeof uri, PLUGIN_URI_PREFIX "%s", plugin_bundle[i]->label);
        rig *plugin =
            rig_new_lv2_with(uri, RATE, &(LV2_Feature){INLINE_DISPLAY_QUEUE_DRAW, &strip});
        audio out = audio_silence(plugin->outputs, RATE, RATE);
        rig_lv2_send(plugin, &open.atom);
        forbidden_calls = 0;
        watching = true;
        rig_run(plugin, &music, &out, RATE / 10);
        watching = false;
        assert_int_equal(forbidden_calls, 0);
        assert_non_null(rig_lv2_received(plugin));
        audio_free(&out);
        rig_free(plugin);
    }
    audio_free(&music);
}

int main(void)
{
    const struct CMUnitTest checks[] = {
        cmocka_unit_test(the_watch_sees_the_librarys_allocations_and_locks),
        cmocka_unit_test(an_open_window_and_the_inline_display_add_no_allocation_or_lock)};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ten_thousand_runs_neither_allocate_nor_lock)};
    return cmocka_run_group_tests(checks, NULL, NULL) + run_on_every_target(tests) != 0;
}
