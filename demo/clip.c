// clip OUT.flac NOISY.flac: synthesises the piece that the demo and the tests play. It has plucked
// chords, a bass, a lead with vibrato and drums, so that there are tones, glides, attacks and
// noise. The second file has it under hiss and hum, which are alone for its first second.
#include <sndfile.h>

#include <err.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    RATE = 48000,
    STEP_FRAMES = RATE / 4, // An eighth note at 120 beats a minute
    STEPS_PER_BAR = 8,
    BARS = 4,
    FRAMES = (BARS * STEPS_PER_BAR + 2) * STEP_FRAMES
};

typedef struct {
    int harmonics;
    int steps; ///< Its length
    double attack_seconds;
    double decay_per_second; ///< Of the fundamental; higher harmonics fade sooner
    double vibrato;          ///< As a part of the frequency
    double level;
} instrument;

static const instrument PLUCK = {12, 3, 0.003, 4, 0, 0.09};
static const instrument BASS = {5, 3, 0.01, 1.5, 0, 0.13};
static const instrument LEAD = {16, 4, 0.06, 0.2, 0.008, 0.07};

static float frames[FRAMES][2];

static void add_sample(int frame, double sample, double pan)
{
    frames[frame][0] += (float)(sample * sqrt((1 - pan) / 2));
    frames[frame][1] += (float)(sample * sqrt((1 + pan) / 2));
}

static void play_note(const instrument *voice, int step, int midi_note, double pan)
{
    static const double VIBRATO_HZ = 5.5;
    static const double RELEASE_FRAMES = 0.05 * RATE;
    const double hz = 440 * exp2((midi_note - 69) / 12.0);
    const int length = voice->steps * STEP_FRAMES;
    double phase = 0;
    for (int i = 0; i < length; i++) {
        const double seconds = (double)i / RATE;
        phase += 2 * M_PI * hz * (1 + voice->vibrato * sin(2 * M_PI * VIBRATO_HZ * seconds)) / RATE;
        double sample = 0;
        for (int k = 1; k <= voice->harmonics; k++) {
            sample += sin(k * phase) * exp(-voice->decay_per_second * sqrt(k) * seconds) / k;
        }
        const double edges =
            fmin(1, fmin(seconds / voice->attack_seconds, (length - i) / RELEASE_FRAMES));
        add_sample(step * STEP_FRAMES + i, voice->level * edges * sample, pan);
    }
}

static double noise(void)
{
    static uint32_t seed = 1;
    seed = seed * 1664525 + 1013904223;
    return seed * 0x1p-31 - 1;
}

static void play_drums(int step)
{
    for (int i = 0; i < STEP_FRAMES; i++) {
        const double seconds = (double)i / RATE;
        const double hiss = noise();
        const double kick = sin(2 * M_PI * (50 * seconds + 2 * (1 - exp(-40 * seconds))));
        const double drum = step % 4 == 0 ? 0.3 * kick : step % 4 == 2 ? 0.15 * hiss : 0;
        add_sample(step * STEP_FRAMES + i, drum * exp(-28 * seconds), 0);
        add_sample(step * STEP_FRAMES + i, 0.05 * hiss * exp(-70 * seconds), 0.5);
    }
}

static void write_flac(const char *path, const float *samples, sf_count_t count)
{
    SF_INFO format = {0, RATE, 2, SF_FORMAT_FLAC | SF_FORMAT_PCM_16};
    SNDFILE *file = sf_open(path, SFM_WRITE, &format);
    if (!file || sf_writef_float(file, samples, count) != count || sf_close(file) != 0) {
        errx(EXIT_FAILURE, "cannot write %s", path);
    }
}

static void write_noisy(const char *path)
{
    static float noisy[RATE + FRAMES][2];
    for (int i = 0; i < RATE + FRAMES; i++) {
        const double hum = sin(2 * M_PI * 50 * i / RATE) + sin(2 * M_PI * 150 * i / RATE) / 2;
        for (int c = 0; c < 2; c++) {
            noisy[i][c] = (float)(0.01 * (hum + noise())) + (i < RATE ? 0 : frames[i - RATE][c]);
        }
    }
    write_flac(path, &noisy[0][0], RATE + FRAMES);
}

int main(int argc, char **argv)
{
    static const int chords[BARS][3] = {{57, 60, 64}, {53, 57, 60}, {55, 60, 64}, {55, 59, 62}};
    static const int melody[2 * BARS] = {76, 72, 69, 72, 76, 79, 74, 71};
    if (argc != 3) {
        errx(EXIT_FAILURE, "usage: clip OUT.flac NOISY.flac");
    }
    for (int step = 0; step < BARS * STEPS_PER_BAR; step++) {
        const int *chord = chords[step / STEPS_PER_BAR];
        play_note(&PLUCK, step, chord[step % 3], step % 2 ? 0.7 : -0.7);
        play_drums(step);
        if (step % 4 == 0) {
            play_note(&BASS, step, chord[0] - 24, 0);
            play_note(&LEAD, step, melody[step / 4], -0.2);
        }
    }
    write_flac(argv[1], &frames[0][0], FRAMES);
    write_noisy(argv[2]);
    return EXIT_SUCCESS;
}
