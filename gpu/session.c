#include "gpu/session.h"

#include "gpu/steward.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static const char FORKED[] = "the driver does not survive a fork";

static const time_t STOP_SECONDS = 3; // A driver that takes longer to stop is left behind

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gpu_session *sessions[GPU_DRIVER_COUNT];
static atomic_bool driver_loaded;
static const char *refusal; // Why no new session may touch a driver, or NULL

static void lock_sessions(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_sessions(void)
{
    pthread_mutex_unlock(&lock);
}

/// Leaves the sessions to their queues, which go on without them. Needs the lock.
static void orphan_sessions(const char *reason)
{
    for (size_t i = 0; i < GPU_DRIVER_COUNT; i++) {
        if (sessions[i]) {
            sessions[i]->failure = reason;
            sessions[i]->orphaned = true;
            sessions[i] = NULL;
        }
    }
}

static void after_fork_in_child(void)
{
    orphan_sessions(FORKED);
    refusal = driver_loaded ? FORKED : NULL;
    unlock_sessions();
}

static void await_thread(pthread_t thread)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += STOP_SECONDS;
    if (pthread_timedjoin_np(thread, NULL, &deadline) != 0) {
        pthread_detach(thread);
    }
}

// A driver's own exit handlers crash a thread that is still inside it.
static void before_exit(void)
{
    pthread_t threads[GPU_DRIVER_COUNT];
    size_t count = 0;
    lock_sessions();
    for (size_t i = 0; i < GPU_DRIVER_COUNT; i++) {
        if (sessions[i]) {
            threads[count++] = sessions[i]->thread;
            sessions[i]->exiting = true;
            gpu_mailbox_post(&sessions[i]->requests, &sessions[i]->stop);
        }
    }
    refusal = "the process is ending";
    orphan_sessions(refusal);
    unlock_sessions();
    while (count > 0) {
        await_thread(threads[--count]);
    }
}

void gpu_session_guard_driver(void)
{
    driver_loaded = true;
    atexit(before_exit); // Handlers run last to first, so this one precedes the driver's so far
}

static void watch_forks(void)
{
    pthread_atfork(lock_sessions, unlock_sessions, after_fork_in_child);
}

/// The thread and the last reference each call this once, in either order.
static void let_go(gpu_session *session)
{
    if (atomic_exchange(&session->half_free, true)) {
        gpu_mailbox_destroy(&session->requests);
        gpu_mailbox_destroy(&session->jobs);
        free(session->steward);
        free(session);
    }
}

static void *run_session(void *session)
{
    gpu_steward_run(((gpu_session *)session)->steward);
    let_go(session);
    return NULL;
}

/// The thread takes none of the host's signals, and not its caller's real-time priority.
static bool start_thread(gpu_session *session)
{
    sigset_t all, former;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    const bool started = pthread_create(&session->thread, NULL, run_session, session) == 0;
    pthread_sigmask(SIG_SETMASK, &former, NULL);
    if (started) {
        pthread_setschedparam(session->thread, SCHED_OTHER, &(struct sched_param){0});
        pthread_setname_np(session->thread, "warpfx-gpu");
    }
    return started;
}

static gpu_session *start_session(const gpu_driver *driver)
{
    gpu_session *session = calloc(1, sizeof *session);
    if (!session) {
        return NULL;
    }
    const char *wish = getenv("WARPFX_DEVICE");
    snprintf(session->device_wish, sizeof session->device_wish, "%s", wish ? wish : "");
    session->driver = driver;
    session->failure = refusal;
    session->stop.kind = GPU_MESSAGE_STOP;
    gpu_mailbox_init(&session->requests);
    gpu_mailbox_init(&session->jobs);
    session->steward = gpu_steward_new(session);
    if (!session->steward || !start_thread(session)) {
        session->failure = "no thread could be started";
        session->orphaned = true;
    }
    return session;
}

gpu_session *gpu_session_acquire(size_t index)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    lock_sessions();
    gpu_session *session = sessions[index] ? sessions[index] : start_session(gpu_drivers[index]);
    if (session) {
        session->references++;
        sessions[index] = session->orphaned ? NULL : session;
    }
    unlock_sessions();
    return session;
}

void gpu_session_release(gpu_session *session, gpu_message *farewell)
{
    lock_sessions();
    gpu_mailbox_post(&session->requests, farewell);
    const bool last = --session->references == 0 && !session->orphaned;
    for (size_t i = 0; last && i < GPU_DRIVER_COUNT; i++) {
        sessions[i] = sessions[i] == session ? NULL : sessions[i];
    }
    unlock_sessions();
    if (last) {
        gpu_mailbox_post(&session->requests, &session->stop);
        await_thread(session->thread);
        let_go(session);
    }
}

bool gpu_session_is_running(const gpu_session *session)
{
    lock_sessions();
    const bool running = !session->orphaned;
    unlock_sessions();
    return running;
}

void gpu_session_log(gpu_session *session, const char *reason)
{
    if (!atomic_exchange(&session->logged, true)) {
        fprintf(stderr, "warpfx: the CPU does the work of %s: %s\n",
                backend_names[session->driver->backend], reason);
    }
}

void gpu_session_fail(gpu_session *session, const char *reason)
{
    session->failure = reason;
    gpu_session_log(session, reason);
}
