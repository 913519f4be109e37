// The only list of plugins. Hosts see them in this order.
#include "common/plugin/plugin.h"
#include "plugins/bank/plugin.h"
#include "plugins/flacsize/plugin.h"
#include "plugins/resynth/plugin.h"

const plugin_class *const plugin_bundle[] = {
    &resynth_mono, &resynth_stereo, &bank_mono,     &bank_stereo,     &vocoder_stereo,
    &split_mono,   &split_stereo,   &flacsize_mono, &flacsize_stereo, NULL,
};
