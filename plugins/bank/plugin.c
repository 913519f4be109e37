#include "plugins/bank/plugin.h"

#include "common/util.h"
#include "plugins/bank/curve/curve.h"
#include "plugins/bank/engine.h"

static void *create(const plugin_class *plugin, double rate)
{
    bank_kind kind = BANK_EQUALISER;
    if (plugin->controls != bank_controls) {
        kind = plugin->controls == vocoder_controls ? BANK_VOCODER : BANK_SPLITTER;
    }
    return bank_new(kind, plugin->channels, rate);
}

static const plugin_engine engine = {
    .create = create,
    .destroy = bank_free,
    .reset = bank_reset,
    .configure = bank_configure,
    .process = bank_process,
    .report = bank_report,
    .display = bank_display,
    .display_bytes = sizeof(bank_display_data),
};

static const plugin_state curve = {
    .symbol = "curve",
    .name = "Curve",
    .comment = "A file from AutoEq, Equalizer APO or Room EQ Wizard; the sliders add to it",
    .version = 1,
    .value_bytes = sizeof(bank_curve),
    .loads_files = true,
    .parse = curve_parse,
    .print = curve_print,
    .apply = bank_apply_curve,
    .needs_reset = bank_needs_reset,
};

#define CONTROLS(table) .controls = (table), .control_count = COUNT_OF(table), .engine = &engine
#define EXTRA_AUDIO(table) .extra_audio = (table), .extra_audio_count = COUNT_OF(table)

static const char BANK_COMMENT[] = "A linear-phase or zero-latency equaliser of 31 sliders that "
                                   "mean what they say, with band meters, and a gate "
                                   "or compressor on up to 240 bands";
static const char VOCODER_COMMENT[] =
    "A channel vocoder and spectral ducker of up to 240 bands, with no latency";
static const char SPLIT_COMMENT[] = "Ten linear-phase octave outputs that sum to the input";

// clang-format off
const plugin_class bank_mono = {"bank_mono", "Filter Bank Mono", BANK_COMMENT, 5719643,
    PLUGIN_CATEGORY_EQ, 1, CONTROLS(bank_controls), .state = &curve};
const plugin_class bank_stereo = {"bank_stereo", "Filter Bank Stereo", BANK_COMMENT, 5719644,
    PLUGIN_CATEGORY_EQ, 2, CONTROLS(bank_controls), .state = &curve};
const plugin_class vocoder_stereo = {"vocoder_stereo", "Vocoder Stereo", VOCODER_COMMENT, 5719645,
    PLUGIN_CATEGORY_SPECTRAL, 2, EXTRA_AUDIO(vocoder_side_chain), CONTROLS(vocoder_controls)};
const plugin_class split_mono = {"split_mono", "Octave Splitter Mono", SPLIT_COMMENT, 5719646,
    PLUGIN_CATEGORY_FILTER, 1, EXTRA_AUDIO(split_mono_outputs), CONTROLS(split_controls)};
const plugin_class split_stereo = {"split_stereo", "Octave Splitter Stereo", SPLIT_COMMENT, 5719647,
    PLUGIN_CATEGORY_FILTER, 2, EXTRA_AUDIO(split_stereo_outputs), CONTROLS(split_controls)};
// clang-format on
