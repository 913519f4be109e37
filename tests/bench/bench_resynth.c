// Resynth on one core beside Rubber Band's plugin: stereo noise at 48 kHz, which costs most,
// and the music under CORPUS.
#include "common/util.h"
#include "tests/support/timing.h"

#include <stdio.h>
#include <string.h>

#define RESYNTH PLUGIN_URI_PREFIX "resynth_stereo"
#define HARMONIES "harmony_1_level=0 harmony_2_level=0 harmony_3_level=0"

static const double RATE = 48000, MUSIC_SECONDS = 2;

static const struct {
    const char *name, *uri, *settings;
    bool is_silent, holds_keys;
} CONTENDERS[] = {
    {"Unchanged", RESYNTH, "backend=1"},
    {"One voice", RESYNTH, "backend=1 pitch=5"},
    {"  Rubber Band R2", "http://breakfastquay.com/rdf/lv2-rubberband#stereo", "semitones=5"},
    {"One voice, mono", PLUGIN_URI_PREFIX "resynth_mono", "backend=1 pitch=5"},
    {"One voice, in silence", RESYNTH, "backend=1 pitch=5", true},
    {"One voice, Live", RESYNTH, "backend=1 pitch=5 window=0"},
    {"One voice, Fine", RESYNTH, "backend=1 pitch=5 window=2"},
    {"With formants", RESYNTH, "backend=1 pitch=5 formant=1"},
    {"Three harmonies", RESYNTH, "backend=1 pitch=-5 formant=1 snap=100 " HARMONIES},
    {"Natural Tune", RESYNTH, "backend=1 snap=100 retune=60 formant=1"},
    {"Eight keys", RESYNTH, "backend=1 midi=2 formant=1", .holds_keys = true},
    {"Live Octaver", RESYNTH, "backend=1 window=0 align_dry=0 harmony_1_level=0 harmony_2_level=0"},
    {"Doubler", RESYNTH, "backend=1 voices=2 humanise=100"},
    {"Choir", RESYNTH, "backend=1 voices=12 humanise=100 formant=1 harmony_2_level=0"},
    {"Blur", RESYNTH, "backend=1 blur=2"},
    {"64 voices", RESYNTH, "backend=1 voices=64"},
    {"The heaviest", RESYNTH,
     "backend=1 pitch=7 voices=64 window=2 blur=0.2 formant=1 snap=100 " HARMONIES},
};

static void press_keys(rig *plugin, uint32_t frame)
{
    for (uint8_t key = 56; key < 64 && frame == 0; key++) {
        instance_midi(plugin->plugin, (const uint8_t[]){0x90, key, 100}, 3);
    }
}

/// The mean over each recording's first seconds; 0 if there is no music.
static double ns_on_music(rig *plugin, void (*before_block)(rig *plugin, uint32_t frame))
{
    double sum = 0, count = 0;
    for (size_t i = 0; corpus_path(i); i++) {
        if (strstr(corpus_path(i), "music")) {
            audio music = audio_read(corpus_path(i), 2, MUSIC_SECONDS);
            sum += time_rig(plugin, &music, 64, before_block).ns_per_frame;
            count++;
            audio_free(&music);
        }
    }
    return count > 0 ? sum / count : 0;
}

int main(void)
{
    audio noise = audio_silence(2, 1 << 16, RATE);
    audio silence = audio_silence(2, noise.frames, RATE);
    audio_add_noise(&noise, 0.25F, 1);
    printf("%-24s%14s%14s%22s%14s\n", "", "ns a frame", "% of a core", "worst 64 frames, us",
           "ns on music");
    for (size_t i = 0; i < COUNT_OF(CONTENDERS); i++) {
        const bool holds_keys = CONTENDERS[i].holds_keys;
        rig *plugin =
            holds_keys ? rig_new("resynth_stereo", RATE) : rig_new_lv2(CONTENDERS[i].uri, RATE);
        printf("%-24s", CONTENDERS[i].name);
        if (!plugin) {
            puts("not installed");
            continue;
        }
        rig_set(plugin, CONTENDERS[i].settings);
        const rig_timing timing = time_rig(plugin, CONTENDERS[i].is_silent ? &silence : &noise, 64,
                                           holds_keys ? press_keys : NULL);
        printf("%14.1f%14.2f%22.1f%14.1f\n", timing.ns_per_frame, timing.ns_per_frame * RATE / 1e7,
               timing.worst_block_ns / 1000, ns_on_music(plugin, holds_keys ? press_keys : NULL));
        rig_free(plugin);
    }
    audio_free(&noise);
    audio_free(&silence);
    return 0;
}
