// The recordings in CORPUS, through the LV2 bundle on each device.
#include "tests/support/take.h"
#include "tests/support/targets.h"

#include <stdio.h>

static const double GPU_SECONDS = 4;
static const double OTHER_SECONDS = 0.5; // A CPU device takes long over each launch

static rig *lv2_rig(const workload *load, double rate)
{
    char uri[64];
    snprintf(uri, sizeof uri, PLUGIN_URI_PREFIX "%s", load->label);
    rig *plugin = must(rig_new_lv2(uri, rate));
    rig_set(plugin, load->settings);
    return plugin;
}

static void recordings_come_out_as_on_the_cpu(void **state)
{
    const test_target *target = *state;
    if (!corpus_path(0)) {
        skip();
    }
    for (size_t w = 0; w < WORKLOAD_COUNT; w++) {
        target_enter(target);
        rig *anchor = lv2_rig(&workloads[w], 48000); // Keeps the device open
        // A GPU takes every recording on every workload; any other device takes turns.
        const size_t step = target->is_gpu ? 1 : WORKLOAD_COUNT;
        for (size_t i = w % step; corpus_path(i); i += step) {
            audio in = audio_read(corpus_path(i), 2, target->is_gpu ? GPU_SECONDS : OTHER_SECONDS);
            target_enter(target);
            take got = take_record(lv2_rig(&workloads[w], in.rate), &in, NULL);
            printf("# %s: %s\n", workloads[w].name, corpus_path(i));
            take_assert_all_on(&got, target->backend);
            take_assert_as_on_the_cpu(&got, &workloads[w], &in);
            audio_free(&in);
        }
        rig_free(anchor);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(recordings_come_out_as_on_the_cpu)};
    return run_on_every_device(tests) != 0;
}
