#include "tests/support/live.h"

#include "common/util.h"
#include "tests/support/check.h"
#include "tests/support/timing.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    MAX_THREADS = 64,
    STAGGER_BLOCKS = 37 // Between the places where neighbouring plugins read the input
};

typedef struct {
    const live_run *run;
    pthread_t id;
    uint32_t first_plugin, end_plugin, blocks;
    uint32_t switches;
    int64_t start_ns;
    int64_t *times_ns; ///< Of each block
    int64_t cpu_ns;
    double share_sum;
} host_thread;

static void play_block(host_thread *self, uint32_t block, const audio *out)
{
    const live_run *run = self->run;
    for (uint32_t p = self->first_plugin; p < self->end_plugin; p++) {
        rig *plugin = run->plugins[p];
        const backend_id former = instance_backend(plugin->plugin).active;
        const uint32_t place = (block + p * STAGGER_BLOCKS) % (run->input->frames / LIVE_BLOCK);
        const audio in = audio_part(run->input, place * LIVE_BLOCK, LIVE_BLOCK);
        rig_run(plugin, &in, out, LIVE_BLOCK);
        const backend_status status = instance_backend(plugin->plugin);
        self->share_sum += (double)status.gpu_share;
        self->switches += status.active != former;
    }
}

static void *play(void *argument)
{
    host_thread *self = argument;
    audio out = audio_silence(PLUGIN_MAX_OUTPUTS, LIVE_BLOCK, LIVE_RATE);
    int64_t due_ns = self->start_ns;
    for (uint32_t block = 0; block < self->blocks; block++) {
        if (!self->run->offline) {
            const struct timespec due = clock_timespec(due_ns);
            clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        }
        const int64_t start_ns = clock_now_ns();
        play_block(self, block, &out);
        self->times_ns[block] = clock_now_ns() - start_ns;
        do { // A sound card doesn't wait for a block that was missed
            due_ns += LIVE_PERIOD_NS;
        } while (due_ns < start_ns);
    }
    audio_free(&out);
    self->cpu_ns = clock_thread_ns();
    return NULL;
}

static live_result play_for(const live_run *run, double seconds)
{
    const uint32_t blocks = (uint32_t)(seconds * LIVE_RATE / LIVE_BLOCK) + 1;
    const double duration_ns = (double)blocks * LIVE_PERIOD_NS;
    live_result result = {.blocks = blocks * run->thread_count};
    int64_t *times_ns = must(alloc_zeroed(result.blocks, sizeof *times_ns));
    host_thread threads[MAX_THREADS];
    const int64_t start_ns = clock_now_ns() + LIVE_PERIOD_NS;
    int64_t others_ns = clock_thread_ns() - process_time_ns();
    for (uint32_t t = 0; t < run->thread_count; t++) {
        threads[t] = (host_thread){
            .run = run,
            .first_plugin = t * run->plugin_count / run->thread_count,
            .end_plugin = (t + 1) * run->plugin_count / run->thread_count,
            .blocks = blocks,
            .start_ns = start_ns,
            .times_ns = times_ns + (size_t)t * blocks,
        };
        assert_int_equal(pthread_create(&threads[t].id, NULL, play, &threads[t]), 0);
    }
    for (uint32_t t = 0; t < run->thread_count; t++) {
        pthread_join(threads[t].id, NULL);
        others_ns -= threads[t].cpu_ns;
        result.gpu_share += threads[t].share_sum / blocks / run->plugin_count;
        result.switches += threads[t].switches;
    }
    result.session_load =
        (double)MAX(others_ns + process_time_ns() - clock_thread_ns(), 0) / duration_ns;
    for (uint32_t i = 0; i < result.blocks; i++) {
        result.host_load += (double)times_ns[i] / duration_ns;
        result.late_blocks += times_ns[i] > LIVE_PERIOD_NS;
    }
    result.median_us = percentile_ns(times_ns, result.blocks, 0.5) / 1000;
    result.p999_us = percentile_ns(times_ns, result.blocks, 0.999) / 1000;
    result.worst_us = percentile_ns(times_ns, result.blocks, 1) / 1000;
    free(times_ns);
    return result;
}

live_result live_play(const live_run *run)
{
    assert_in_range(run->thread_count, 1, MAX_THREADS);
    play_for(run, run->warm_up_seconds);
    return play_for(run, run->seconds);
}
