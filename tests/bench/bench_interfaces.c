// Each stereo plugin's first preset through each interface.
#include "common/util.h"
#include "tests/support/factory.h"
#include "tests/support/timing.h"
#include "tests/unit/vst3/host.h"

enum {
    RATE = 48000
};

int main(void)
{
    rig *(*const interfaces[])(const char *, double) = {factory_rig_lv2, rig_new_ladspa,
                                                        rig_new_vst3};
    static const uint32_t block_frames[] = {64, 1024};
    audio in = audio_silence(PLUGIN_MAX_INPUTS, RATE, RATE);
    audio_add_noise(&in, 0.25F, 1);
    printf("ns a frame          block      LV2   LADSPA     VST3\n");
    for (const plugin_class *const *plugin = plugin_bundle; *plugin; plugin++) {
        for (size_t b = 0; b < COUNT_OF(block_frames) && (*plugin)->channels == 2; b++) {
            printf("%-18s %6u", (*plugin)->label, block_frames[b]);
            for (size_t i = 0; i < COUNT_OF(interfaces); i++) {
                rig *host = interfaces[i]((*plugin)->label, RATE);
                factory_apply(host, *plugin, &factory_presets(*plugin)->at[1]);
                rig_set(host, "backend=1");
                printf(" %8.1f", time_rig(host, &in, block_frames[b], NULL).ns_per_frame);
                rig_free(host);
            }
            putchar('\n');
        }
    }
    audio_free(&in);
    return 0;
}
