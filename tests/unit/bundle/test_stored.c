// Settings that release 0.2.0 stored still sound as they did. stored_0.2.0.txt holds them, with
// the level that each gave in every octave. A host sets only the ports that it has stored.
//
// `test_stored --record` prints that file again with the levels of the bundle in $BUILD.
#include "common/util.h"
#include "tests/support/check.h"
#include "tests/support/factory.h"

#include <fftw3.h>

#include <math.h>
#include <stdlib.h>

enum {
    RATE = 48000,
    SETTLING_FRAMES = RATE, // Longer than any latency
    MEASURED_FRAMES = 1 << 17,
    OCTAVES = 10,
    MAX_LEVELS = OCTAVES + PLUGIN_MAX_OUTPUTS,
    HELD_RANGE_DB = 30
};

static const char STORED_FILE[] = "tests/unit/bundle/stored_0.2.0.txt";

/// A melody of harmonic notes with vibrato, which take turns between two places in the image.
static void add_melody(audio *clip, uint32_t first_channel, double lowest_hz)
{
    static const int semitones[] = {0, 4, 7, 12, 9, 5, 2, 7};
    double turns = 0;
    for (uint32_t i = 0; i < clip->frames; i++) {
        const double beats = 2.5 * i / RATE, age = fmod(beats, 1);
        const size_t note = (size_t)beats % COUNT_OF(semitones);
        const double hz = lowest_hz * exp2((semitones[note] + 0.2 * sin(14 * beats)) / 12);
        turns += hz / RATE;
        double sum = 0;
        for (int harmonic = 1; harmonic <= 24; harmonic++) {
            sum += sin(2 * M_PI * harmonic * turns) / harmonic;
        }
        const double gain = 0.12 * MIN(MIN(40 * age, 1), 12 * (1 - age));
        clip->at[first_channel + note % 2][i] += (float)(gain * sum);
        clip->at[first_channel + 1 - note % 2][i] += (float)(0.6 * gain * sum);
    }
}

/// A kick on each beat, and a hat between two.
static void add_drums(audio *clip)
{
    uint64_t seed = 1;
    for (uint32_t i = 0; i < clip->frames; i++) {
        const double kick = fmod((double)i / RATE, 0.5), hat = fmod((double)i / RATE + 0.25, 0.5);
        for (uint32_t c = 0; c < clip->channels; c++) {
            clip->at[c][i] +=
                (float)(0.2 * exp(-12 * kick) * sin(2 * M_PI * 55 * kick) +
                        (0.002 + 0.15 * exp(-30 * hat)) * random_between(&seed, -1, 1));
        }
    }
}

/// Two channels of music, and two for a side-chain.
static audio programme(void)
{
    audio clip = audio_silence(4, SETTLING_FRAMES + MEASURED_FRAMES, RATE);
    add_melody(&clip, 0, 146.8);
    add_melody(&clip, 2, 220);
    add_drums(&clip);
    return clip;
}

/// Adds the power of a signal in each octave from 31 Hz up, and returns the sum of them.
static double add_octave_powers(float *samples, double powers[OCTAVES])
{
    static fftwf_complex spectrum[MEASURED_FRAMES / 2 + 1];
    fftwf_plan plan = fftwf_plan_dft_r2c_1d(MEASURED_FRAMES, samples, spectrum, FFTW_ESTIMATE);
    for (uint32_t i = 0; i < MEASURED_FRAMES; i++) {
        samples[i] *= (float)MIN(MIN(i, MEASURED_FRAMES - i) / 4096.0, 1);
    }
    fftwf_execute(plan);
    fftwf_destroy_plan(plan);
    double sum = 0;
    for (uint32_t bin = 1; bin < MEASURED_FRAMES / 2; bin++) {
        const long octave = lround(log2((double)bin * RATE / MEASURED_FRAMES / 31.25));
        const double power =
            pow((double)hypotf(spectrum[bin][0], spectrum[bin][1]) / MEASURED_FRAMES, 2);
        if (octave >= 0 && octave < OCTAVES) {
            powers[octave] += power;
            sum += power;
        }
    }
    return sum;
}

typedef struct {
    double db[MAX_LEVELS]; ///< The main outputs' octaves, then each further output as a whole
    uint32_t count;
} levels;

static levels play(const char *label, const char *defaults, const char *settings, const audio *in)
{
    rig *host = factory_rig_lv2(label, RATE);
    rig_set(host, defaults);
    rig_set(host, settings);
    audio out = rig_render(host, in, 512);
    const uint32_t channels = rig_find_class(label)->channels;
    levels found = {.count = OCTAVES};
    for (uint32_t c = 0; c < out.channels; c++) {
        if (c < channels) {
            add_octave_powers(out.at[c] + SETTLING_FRAMES, found.db);
        } else {
            found.db[found.count++] =
                add_octave_powers(out.at[c] + SETTLING_FRAMES, (double[OCTAVES]){0});
        }
    }
    for (uint32_t i = 0; i < found.count; i++) {
        found.db[i] = 10 * log10(found.db[i] + 1e-15);
    }
    audio_free(&out);
    rig_free(host);
    return found;
}

/// Returns whether the levels that are within range of the loudest hold.
static bool compare(const char *label, const char *id, const levels *found, char *stored_text)
{
    const double limit_db = strstr(label, "resynth") ? 3 : 0.3;
    double stored[MAX_LEVELS], loudest = -HUGE_VAL;
    for (uint32_t i = 0; i < found->count; i++) {
        stored[i] = strtod(stored_text, &stored_text);
        loudest = MAX(loudest, stored[i]);
    }
    bool holds = true;
    for (uint32_t i = 0; i < found->count; i++) {
        if (stored[i] > loudest - HELD_RANGE_DB && !(fabs(found->db[i] - stored[i]) <= limit_db)) {
            print_message("# %s %s: level %u was %.2f dB, and is %.2f\n", label, id, i, stored[i],
                          found->db[i]);
            holds = false;
        }
    }
    return holds;
}

static bool still_has_preset(const char *label, const char *id)
{
    const preset *found = presets_find(factory_presets(rig_find_class(label)), id);
    if (*id != '-' && (!found || strcmp(found->id.text, id) != 0)) {
        print_message("# %s has lost its preset %s\n", label, id);
        return false;
    }
    return true;
}

/// Returns how many of the file's settings have changed.
static int play_stored(bool record)
{
    FILE *file = must(fopen(STORED_FILE, "r"));
    audio in = programme();
    char line[4096], label[32] = "", defaults[sizeof line] = "";
    int changed = 0, played = 0;
    while (fgets(line, sizeof line, file)) {
        char *rest = line;
        const char *id = strsep(&rest, "|"), *settings = strsep(&rest, "|");
        if (!settings) {
            sscanf(line, "[%31[^]]] %4095[^\n]", label, defaults);
            fputs(record ? line : "", stdout);
            continue;
        }
        const levels found = play(label, defaults, settings, &in);
        played++;
        if (record) {
            printf("%s|%s|", id, settings);
            for (uint32_t i = 0; i < found.count; i++) {
                printf("%.2f%c", found.db[i], i + 1 < found.count ? ' ' : '\n');
            }
        } else {
            changed += !compare(label, id, &found, rest) || !still_has_preset(label, id);
        }
    }
    assert_true(played > 0);
    audio_free(&in);
    fclose(file);
    return changed;
}

static void what_0_2_0_stored_keeps_its_level_in_every_octave(void **state)
{
    (void)state;
    assert_int_equal(play_stored(false), 0);
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--record") == 0) {
        return play_stored(true);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_0_2_0_stored_keeps_its_level_in_every_octave),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
