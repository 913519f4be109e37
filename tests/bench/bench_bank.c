// The Filter Bank family beside its peers: stereo noise at 48 kHz, sliders at +12 and -12 dB in
// turn.
#include "common/util.h"
#include "plugins/bank/ports.h"
#include "tests/support/timing.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define LSP "http://lsp-plug.in/plugins/lv2/graph_equalizer_x32_"

static const double RATE = 48000;

typedef struct {
    const char *name, *uri, *settings;
} contender;

static const contender CONTENDERS[] = {
    {"EQ, meters off", PLUGIN_URI_PREFIX "bank_stereo", "backend=1 meters=0"},
    {"EQ at Full, meters off", PLUGIN_URI_PREFIX "bank_stereo", "backend=1 meters=0 precision=2"},
    {"  LSP graphic EQ, FFT", LSP "stereo", "mode=2 slope=4"},
    {"EQ at Zero, meters off", PLUGIN_URI_PREFIX "bank_stereo", "precision=3 meters=0"},
    {"EQ at Zero, meters on", PLUGIN_URI_PREFIX "bank_stereo", "precision=3"},
    {"  LSP graphic EQ, IIR", LSP "stereo", "mode=0 slope=4"},
    {"Mono EQ at Zero, meters off", PLUGIN_URI_PREFIX "bank_mono", "precision=3 meters=0"},
    {"Mono EQ at Zero, meters on", PLUGIN_URI_PREFIX "bank_mono", "precision=3"},
    {"  LSP mono graphic EQ, IIR", LSP "mono", "mode=0 slope=4"},
    {"EQ, meters on", PLUGIN_URI_PREFIX "bank_stereo", "backend=1"},
    {"  x42 third-octave meter", "http://gareus.org/oss/lv2/meters#spectr30stereo", ""},
    {"Vocoder at Zero, 31 bands", PLUGIN_URI_PREFIX "vocoder_stereo", ""},
    {"Vocoder at Zero, 240 bands", PLUGIN_URI_PREFIX "vocoder_stereo", "resolution=24"},
    {"Vocoder at Normal, 31 bands", PLUGIN_URI_PREFIX "vocoder_stereo", "backend=1 precision=1"},
    {"  Calf vocoder, 32 bands", "http://calf.sourceforge.net/plugins/Vocoder", "bands=4 order=4"},
    {"Compressor at Zero, 31 bands", PLUGIN_URI_PREFIX "bank_stereo",
     "precision=3 dynamics=2 threshold=-50"},
    {"Compressor at Zero, 60 bands", PLUGIN_URI_PREFIX "bank_stereo",
     "precision=3 dynamics=2 threshold=-50 resolution=6"},
    {"Compressor, 31 bands", PLUGIN_URI_PREFIX "bank_stereo", "backend=1 dynamics=2 threshold=-50"},
    {"Compressor, 240 bands", PLUGIN_URI_PREFIX "bank_stereo",
     "backend=1 dynamics=2 threshold=-50 resolution=24"},
    {"Compressor, 240 bands at Full", PLUGIN_URI_PREFIX "bank_stereo",
     "backend=1 dynamics=2 threshold=-50 resolution=24 precision=2"},
    {"Splitter", PLUGIN_URI_PREFIX "split_stereo", "backend=1"},
};

/// Returns whether the plugin has such a slider, of ours or of LSP's.
static bool set_slider(rig *plugin, uint32_t third, float db)
{
    char symbol[16];
    snprintf(symbol, sizeof symbol, "g_%u", third);
    float *theirs = rig_find_control(plugin, symbol);
    float *ours = rig_find_control(plugin, bank_controls[BANK_FIRST_SLIDER + third].symbol);
    if (ours) {
        *ours = db;
    } else if (theirs) {
        *theirs = powf(10, db / 20);
    }
    return ours || theirs;
}

static void move_a_slider(rig *plugin, uint32_t frame)
{
    set_slider(plugin, 17, 12 * sinf((float)frame / 5000));
}

typedef struct {
    audio noise, silence, denormal;
} signals;

/// The last is noise that fades from where its squares are denormal to the least denormal number.
static signals make_signals(uint32_t frames)
{
    signals made = {audio_silence(2, frames, RATE), audio_silence(2, frames, RATE),
                    audio_silence(2, frames, RATE)};
    audio_add_noise(&made.noise, 0.25F, 1);
    for (uint32_t i = 0; i < frames; i++) {
        const double gain = pow(10, -18 - 26.0 * i / frames);
        for (size_t channel = 0; channel < 2; channel++) {
            made.denormal.at[channel][i] = (float)(gain * (double)made.noise.at[channel][i]);
        }
    }
    return made;
}

static void time_contender(const contender *which, const signals *in)
{
    const audio *noise = &in->noise;
    rig *plugin = rig_new_lv2(which->uri, RATE);
    printf("%-32s", which->name);
    if (!plugin) {
        puts("not installed");
        return;
    }
    rig_set(plugin, which->settings);
    bool has_sliders = false;
    for (uint32_t third = 0; third < BANK_THIRDS; third++) {
        has_sliders = set_slider(plugin, third, third % 2 ? -12 : 12);
    }
    const rig_timing at_64 = time_rig(plugin, noise, 64, NULL);
    printf("%9.1f%9.1f%9.1f%9.1f%9.1f%9.1f%9.1f%9.1f",
           time_rig(plugin, noise, 32, NULL).ns_per_frame, at_64.ns_per_frame,
           time_rig(plugin, noise, 256, NULL).ns_per_frame,
           time_rig(plugin, noise, 1024, NULL).ns_per_frame,
           time_rig(plugin, &in->silence, 256, NULL).ns_per_frame,
           time_rig(plugin, &in->denormal, 256, NULL).ns_per_frame, at_64.first_block_ns / 1000,
           at_64.worst_block_ns / 1000);
    if (has_sliders) {
        const audio part = audio_part(noise, 0, 12800); // LSP redesigns its filter at every block
        const audio *moved = strstr(which->uri, LSP) ? &part : noise;
        printf("%9.1f", time_rig(plugin, moved, 64, move_a_slider).worst_block_ns / 1000);
    }
    putchar('\n');
    rig_free(plugin);
}

/// An argument keeps only the contenders whose names hold it.
int main(int argc, char **argv)
{
    signals in = make_signals(1 << 16);
    printf("%-32s%36s%18s%27s\n", "", "ns a frame, by block", "at 256", "worst 64 frames, us");
    printf("%-32s%9d%9d%9d%9d%9s%9s%9s%9s%9s\n", "", 32, 64, 256, 1024, "silent", "denormal",
           "first", "at rest", "moving");
    for (size_t i = 0; i < COUNT_OF(CONTENDERS); i++) {
        if (argc < 2 || strstr(CONTENDERS[i].name, argv[1])) {
            time_contender(&CONTENDERS[i], &in);
        }
    }
    audio_free(&in.noise);
    audio_free(&in.silence);
    audio_free(&in.denormal);
    return 0;
}
