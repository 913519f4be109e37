// What an open window costs at 30 frames a second, in the host and in an X server with no GPU.
#include "common/util.h"
#include "interfaces/lv2/messages.h"
#include "tests/support/check.h"
#include "tests/support/factory.h"
#include "tests/windows/hand.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    RATE = 48000,
    BLOCK = RATE / DISPLAY_FRAMES_PER_SECOND,
    UNSEEN_FRAMES = 150, // These give FLAC Size a history
    WARM_FRAMES = 8,
    TIMED_FRAMES = 45
};

typedef struct {
    double host_percent, server_percent;
} cost;

static double seconds_on(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

typedef struct {
    const char *label, *settings;
    const char *clicked; ///< A widget, on whichever page it is; or NULL
} scene;

static cost measure(scene wanted, const audio *in, float scale, clockid_t server_clock)
{
    hand *user = hand_new(wanted.label, scale);
    stage *window = user->window;
    rig_set(window->plugin, wanted.settings);
    if (wanted.clicked) {
        hand_click(user, wanted.clicked);
    }
    double host_seconds = 0, server_start = 0;
    for (uint32_t frame = 0; frame < UNSEEN_FRAMES + WARM_FRAMES + TIMED_FRAMES; frame++) {
        const audio block = audio_part(in, frame * BLOCK, BLOCK);
        stage_run(window, &block);
        if (frame < UNSEEN_FRAMES) {
            continue;
        }
        if (frame == UNSEEN_FRAMES + WARM_FRAMES) {
            host_seconds = 0;
            server_start = seconds_on(server_clock);
        }
        const double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
        stage_update(window);
        host_seconds += seconds_on(CLOCK_THREAD_CPUTIME_ID) - start;
        clock_sleep_ns(1000000000 / DISPLAY_FRAMES_PER_SECOND);
    }
    const double percent = 100.0 * DISPLAY_FRAMES_PER_SECOND / TIMED_FRAMES;
    const cost spent = {percent * host_seconds,
                        percent * (seconds_on(server_clock) - server_start)};
    hand_free(user);
    return spent;
}

int main(void)
{
    static const scene cases[] = {
        {"resynth_stereo", "snap=100"},
        {"resynth_stereo", "snap=100 harmony_1_level=0 harmony_2_level=0", "lead_level"},
        {"resynth_stereo", "pitch=5 harmony_1_level=0", "blur"},
        {"bank_stereo", "band_100=6 band_2000=-9"},
        {"bank_stereo", "band_100=6 band_2000=-9", "Peak hold"},
        {"bank_stereo", "dynamics=2 threshold=-50 resolution=3"},
        {"bank_stereo", "dynamics=2 threshold=-60 resolution=24"},
        {"bank_stereo", "dynamics=1 threshold=-50 resolution=24"},
        {"vocoder_stereo", "resolution=24"},
        {"split_stereo", ""},
        {"flacsize_stereo", ""},
    };
    char clip[PATH_MAX];
    snprintf(clip, sizeof clip, "%s/demo/clip.flac", (char *)must(getenv("BUILD")));
    audio music = audio_read(clip, 2, 10), silence = audio_silence(2, music.frames, RATE);
    clockid_t server = 0;
    clock_getcpuclockid(stage_start_server(), &server);
    printf("%% of a core, host + Xvfb%61s%15s\n", "zoom 1", "zoom 2");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const cost plain = measure(cases[i], &music, 1, server);
        const cost large = measure(cases[i], &music, 2, server);
        printf("%-16s %-44s %-10s %5.2f + %4.2f   %5.2f + %4.2f\n", cases[i].label,
               cases[i].settings, cases[i].clicked ? cases[i].clicked : "", plain.host_percent,
               plain.server_percent, large.host_percent, large.server_percent);
    }
    const cost idle = measure((scene){"bank_stereo", ""}, &silence, 1, server);
    printf("%-16s %-55s %5.2f + %4.2f\n", "bank_stereo", "in silence", idle.host_percent,
           idle.server_percent);
    audio_free(&music);
    audio_free(&silence);
    return 0;
}
