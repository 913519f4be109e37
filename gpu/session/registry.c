#include "gpu/session/registry.h"

#include "gpu/session/setup.h"

#include <signal.h>
#include <stdlib.h>

/// A session, and what it takes to end it.
typedef struct {
    gpu_session session; ///< First, so that a session's address is its entry's
    gpu_setup setup;
    pthread_t thread;
    gpu_message stop;
    uint32_t clients;
    atomic_bool half_free; ///< Either the thread or the last client has let go
    bool orphaned;         ///< It has no threads in this process
} entry;

static const char FORKED[] = "the driver does not survive a fork";

static const time_t STOP_SECONDS = 3; // A driver that takes longer to stop is left behind

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static entry *entries[GPU_DRIVER_COUNT];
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
        if (entries[i]) {
            entries[i]->session.failure = reason;
            entries[i]->orphaned = true;
            entries[i] = NULL;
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
        if (entries[i]) {
            threads[count++] = entries[i]->thread;
            entries[i]->session.exiting = true;
            gpu_mailbox_post(&entries[i]->session.requests, &entries[i]->stop);
        }
    }
    refusal = "the process is ending";
    orphan_sessions(refusal);
    unlock_sessions();
    while (count > 0) {
        await_thread(threads[--count]);
    }
}

static void guard_exit(void)
{
    driver_loaded = true;
    atexit(before_exit); // Handlers run last to first, so this one precedes the driver's so far
}

static void watch_forks(void)
{
    pthread_atfork(lock_sessions, unlock_sessions, after_fork_in_child);
}

/// The thread and the last client each call this once, in either order.
static void let_go(entry *self)
{
    if (atomic_exchange(&self->half_free, true)) {
        gpu_mailbox_release(&self->session.requests);
        gpu_mailbox_release(&self->session.jobs);
        free(self);
    }
}

static void *run_setup_thread(void *argument)
{
    entry *self = argument;
    gpu_setup_run(&self->setup, &self->session);
    let_go(self);
    return NULL;
}

/// The thread takes none of the host's signals, and not its caller's real-time priority.
static bool start_thread(entry *self)
{
    sigset_t all, former;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    const bool started = pthread_create(&self->thread, NULL, run_setup_thread, self) == 0;
    pthread_sigmask(SIG_SETMASK, &former, NULL);
    if (started) {
        pthread_setschedparam(self->thread, SCHED_OTHER, &(struct sched_param){0});
        pthread_setname_np(self->thread, "warpfx-gpu");
    }
    return started;
}

static entry *entry_new(const gpu_driver *driver)
{
    entry *self = calloc(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    gpu_session *session = &self->session;
    const char *wish = getenv("WARPFX_DEVICE");
    snprintf(session->device_wish, sizeof session->device_wish, "%s", wish ? wish : "");
    session->driver = driver;
    session->failure = refusal;
    session->guard_exit = guard_exit;
    gpu_mailbox_init(&session->requests);
    gpu_mailbox_init(&session->jobs);
    self->stop.kind = GPU_MESSAGE_STOP;
    if (!start_thread(self)) {
        session->failure = "no thread could be started";
        self->orphaned = true;
    }
    return self;
}

gpu_client *gpu_registry_join(size_t driver, const gpu_queue_spec *spec)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    gpu_client *client = gpu_client_new(spec);
    if (!client) {
        return NULL;
    }
    lock_sessions();
    entry *self = entries[driver] ? entries[driver] : entry_new(gpu_drivers[driver]);
    if (self) {
        self->clients++;
        client->session = &self->session;
        entries[driver] = self->orphaned ? NULL : self;
    }
    unlock_sessions();
    if (!self) {
        gpu_client_free(client);
        return NULL;
    }
    return client;
}

/// Returns once the setup thread no longer reads the queue's constants.
static void close_client(const entry *self, gpu_client *client)
{
    client->closed = true;
    lock_sessions();
    const bool has_threads = !self->orphaned;
    unlock_sessions();
    if (has_threads) {
        pthread_mutex_lock(&client->closing_lock);
        pthread_mutex_unlock(&client->closing_lock);
    }
}

void gpu_registry_leave(gpu_client *client)
{
    entry *self = (entry *)client->session;
    close_client(self, client);
    lock_sessions();
    gpu_mailbox_post(&self->session.requests, &client->detach);
    const bool last = --self->clients == 0 && !self->orphaned;
    for (size_t i = 0; last && i < GPU_DRIVER_COUNT; i++) {
        entries[i] = entries[i] == self ? NULL : entries[i];
    }
    unlock_sessions();
    if (last) {
        gpu_mailbox_post(&self->session.requests, &self->stop);
        await_thread(self->thread);
        let_go(self);
    }
}
