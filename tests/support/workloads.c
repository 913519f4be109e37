#include "tests/support/workloads.h"

#include <math.h>

enum {
    NOTES = 4,
    HARMONICS = 24
};

const workload workloads[WORKLOAD_COUNT] = {
    {"Resynth, 64 voices", "resynth_stereo", "pitch=7 voices=64 detune=20"},
    {"Bank, 240 compressors", "bank_stereo", "resolution=24 dynamics=2 threshold=-50"},
    {"FLAC Size, level 9", "flacsize_stereo", "level=9"},
    {"Resynth, one voice", "resynth_stereo", "pitch=7"},
    {"Bank, EQ and meters", "bank_stereo", "band_100=6 band_1000=-9 band_8000=4"},
    {"FLAC Size, level 5", "flacsize_stereo", ""},
    {"Vocoder", "vocoder_stereo", "precision=1"},
    {"Splitter", "split_stereo", ""},
    {"Denoise", "denoise_stereo", "mode=1"},
};

rig *workload_rig(const workload *load, double rate)
{
    rig *plugin = rig_new(load->label, rate);
    rig_set(plugin, load->settings);
    return plugin;
}

static void add_note(audio *clip, uint64_t *seed)
{
    const double hz = random_between(seed, 80, 400);
    const double pan = random_between(seed, 0.2, 0.8);
    const int harmonics = (int)fmin(HARMONICS, 0.45 * clip->rate / hz);
    for (uint32_t i = 0; i < clip->frames; i++) {
        const double seconds = i / clip->rate;
        const double phase = 2 * M_PI * hz * (seconds + 1e-4 * sin(30 * seconds));
        const double twice_cosine = 2 * cos(phase);
        double sum = 0, below = 0, sine = sin(phase);
        for (int k = 1; k <= harmonics; k++) {
            const double above = twice_cosine * sine - below;
            sum += 0.1 * sine / k;
            below = sine;
            sine = above;
        }
        clip->at[0][i] += (float)(sum * pan);
        clip->at[1][i] += (float)(sum * (1 - pan));
    }
}

audio workload_music(uint32_t frames, double rate)
{
    uint64_t seed = 7;
    audio clip = audio_silence(2, frames, rate);
    audio_add_noise(&clip, 1, seed);
    for (uint32_t i = 0; i < frames; i++) {
        const float level = 0.005F + 0.2F * (float)exp(-60 * fmod(i / rate, 0.25));
        clip.at[0][i] *= level;
        clip.at[1][i] *= level;
    }
    for (int note = 0; note < NOTES; note++) {
        add_note(&clip, &seed);
    }
    return clip;
}

void workload_shuffle(rig *plugin, double chance, uint64_t *seed)
{
    const plugin_ports *ports = instance_ports(plugin->plugin);
    for (uint32_t i = 0; i < ports->count; i++) {
        const port_info *port = ports->at[i].info;
        if (port->kind != PORT_CONTROL_IN || ports->at[i].slot < PLUGIN_FIRST_CONTROL ||
            random_between(seed, 0, 1) >= chance) {
            continue;
        }
        const double place = random_between(seed, -0.2, 1.2); // The ends of a range come up too
        const float value = port->flags & (PORT_TOGGLE | PORT_TRIGGER)
                                ? (float)(place > 0.5)
                                : port->minimum + (float)place * (port->maximum - port->minimum);
        *rig_control(plugin, port->symbol) = port_clean(port, value);
    }
}
