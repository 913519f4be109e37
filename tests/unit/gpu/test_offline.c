// A queue that lags, on several threads, gives what a live one gives.
#include "tests/support/probe.h"
#include "tests/support/workloads.h"

enum {
    RATE = 48000,
    THREADS = 4,
    BLOCK = 1000,
    BLOCKS = 64,
    SILENCE_FROM_BLOCK = 24,
    SILENT_BLOCKS = 16,
    BLOCKS_BETWEEN_CHANGES = 8,
    MOST_LATENCY_BLOCKS = 64
};

static void play_with_lag(probe *client, uint32_t steps)
{
    const uint32_t lag = gpu_queue_lag(client->queue);
    for (uint32_t step = 0; step < steps; step++) {
        assert_int_equal(gpu_queue_pending(client->queue), step > lag);
        assert_true(step <= lag || probe_collect(client));
        probe_submit(client);
    }
}

static void results_come_in_order_after_the_lag(void **state)
{
    const test_target *target = *state;
    gpu_queues_go_offline(THREADS);
    probe *client = probe_new(&probe_program, 1);
    gpu_queues_go_offline(0);
    client->rounds = 20;
    assert_at_least(gpu_queue_lag(client->queue), THREADS);
    play_with_lag(client, 300);
    assert_int_equal(gpu_queue_status(client->queue).active, target->backend);
    gpu_queue_clear(client->queue);
    client->collect_seed = client->submit_seed;
    play_with_lag(client, 100);
    probe_free(client); // With jobs in flight
}

/// Moves controls at random, but none that would start the engine afresh.
static void automate(rig *plugin, uint64_t *seed)
{
    const plugin_ports *ports = instance_ports(plugin->plugin);
    rig before = *plugin;
    workload_shuffle(plugin, 0.2, seed);
    for (uint32_t i = 0; i < ports->count; i++) {
        const port_info *port = ports->at[i].info;
        if (port->flags & (PORT_SETS_LATENCY | PORT_NOT_IN_PRESETS)) {
            *rig_control(plugin, port->symbol) = *rig_control(&before, port->symbol);
        }
    }
}

/// Plays `in` with automation, and then silence. Returns the latency.
static uint32_t play(const plugin_class *class, uint32_t threads, uint64_t seed, const audio *in,
                     audio *out)
{
    gpu_queues_go_offline(threads);
    rig *plugin = rig_new_of(class, RATE);
    gpu_queues_go_offline(0);
    workload_shuffle(plugin, 0.4, &seed);
    rig_set(plugin, "control_timing=2");
    *out = audio_silence(plugin->outputs, in->frames, RATE);
    uint32_t latency = 0;
    for (uint32_t block = 0; block * BLOCK < BLOCKS * BLOCK + latency; block++) {
        if (block % BLOCKS_BETWEEN_CHANGES == 1 && block < BLOCKS) {
            automate(plugin, &seed);
        }
        const audio part = audio_part(in, block * BLOCK, BLOCK);
        const audio played = audio_part(out, block * BLOCK, BLOCK);
        rig_run(plugin, &part, &played, BLOCK);
        latency = (uint32_t)*rig_control(plugin, "latency");
        assert_at_most(latency, MOST_LATENCY_BLOCKS * BLOCK);
    }
    rig_free(plugin);
    return latency;
}

static bool lags(const plugin_class *class)
{
    uint32_t latencies[2];
    for (uint32_t i = 0; i < COUNT_OF(latencies); i++) {
        gpu_queues_go_offline(i * THREADS);
        rig *plugin = rig_new_of(class, RATE);
        instance_run(plugin->plugin, 0);
        latencies[i] = (uint32_t)*rig_control(plugin, "latency");
        rig_free(plugin);
    }
    gpu_queues_go_offline(0);
    return latencies[1] > latencies[0];
}

static void every_plugin_gives_the_same_samples_as_live(void **state)
{
    (void)state;
    target_enter(NULL);
    audio in = workload_music((BLOCKS + MOST_LATENCY_BLOCKS) * BLOCK, RATE);
    for (uint32_t c = 0; c < in.channels; c++) { // Long enough for jobs to be withheld
        memset(in.at[c] + SILENCE_FROM_BLOCK * BLOCK, 0, sizeof(float[SILENT_BLOCKS][BLOCK]));
    }
    uint32_t compared = 0;
    for (size_t i = 0; plugin_bundle[i]; i++) {
        for (uint64_t seed = 0; seed < (lags(plugin_bundle[i]) ? 3 : 0); seed++, compared++) {
            audio live, offline;
            const uint32_t latency = play(plugin_bundle[i], 0, seed, &in, &live);
            const uint32_t lag = play(plugin_bundle[i], THREADS, seed, &in, &offline) - latency;
            for (uint32_t c = 0; c < live.channels; c++) {
                for (uint32_t n = 0; n < BLOCKS * BLOCK + latency; n++) {
                    assert_between(offline.at[c][n + lag], live.at[c][n], live.at[c][n]);
                }
            }
            audio_free(&live);
            audio_free(&offline);
        }
    }
    assert_at_least(compared, 18);
    audio_free(&in);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(results_come_in_order_after_the_lag)};
    const struct CMUnitTest cpu_tests[] = {
        cmocka_unit_test(every_plugin_gives_the_same_samples_as_live)};
    return run_on_every_target(tests) + cmocka_run_group_tests(cpu_tests, NULL, NULL) != 0;
}
