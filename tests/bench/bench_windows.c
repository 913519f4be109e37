// What an open window costs at 30 frames a second: in the host's thread for windows, in an X server
// with no GPU, and in the plugin, which has the display to fill.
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
    WARM_FRAMES = 15,
    TIMED_FRAMES = 45
};

typedef struct {
    double host_percent, server_percent, plugin_percent;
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
    rig *other = factory_rig_lv2(wanted.label, RATE);
    rig_set(other, "backend=1");
    rig_set(other, wanted.settings);
    if (wanted.clicked) {
        hand_click(user, wanted.clicked);
    }
    double host_seconds = 0, server_start = 0, plugin_seconds = 0;
    int64_t due_ns = 0;
    for (uint32_t frame = 0; frame < UNSEEN_FRAMES + WARM_FRAMES + TIMED_FRAMES; frame++) {
        const audio block = audio_part(in, frame * BLOCK, BLOCK);
        const double run_start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
        stage_run(window, &block);
        const double run_end = seconds_on(CLOCK_THREAD_CPUTIME_ID);
        audio unwatched = rig_render(other, &block, BLOCK);
        plugin_seconds += run_end - run_start - (seconds_on(CLOCK_THREAD_CPUTIME_ID) - run_end);
        audio_free(&unwatched);
        if (frame < UNSEEN_FRAMES) {
            continue;
        }
        if (frame == UNSEEN_FRAMES + WARM_FRAMES) {
            host_seconds = plugin_seconds = 0;
            server_start = seconds_on(server_clock);
        }
        const double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
        stage_update(window);
        host_seconds += seconds_on(CLOCK_THREAD_CPUTIME_ID) - start;
        due_ns = MAX(due_ns + 1000000000 / DISPLAY_FRAMES_PER_SECOND, clock_now_ns());
        clock_sleep_ns(MAX(due_ns - clock_now_ns(), 0));
    }
    const double percent = 100.0 * DISPLAY_FRAMES_PER_SECOND / TIMED_FRAMES;
    const cost spent = {percent * host_seconds, percent * (seconds_on(server_clock) - server_start),
                        percent * plugin_seconds};
    rig_free(other);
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
        {"bank_stereo", "dynamics=2 relative_to=2 threshold=0 resolution=24", "Peak hold"},
        {"denoise_stereo", "mode=1"},
        {"vocoder_stereo", "resolution=24"},
        {"split_stereo", ""},
        {"flacsize_stereo", ""},
    };
    char clip[PATH_MAX];
    snprintf(clip, sizeof clip, "%s/demo/clip.flac", (char *)must(getenv("BUILD")));
    audio music = audio_read(clip, 2, 10), silence = audio_silence(2, music.frames, RATE);
    clockid_t server = 0;
    clock_getcpuclockid(stage_start_server(), &server);
    printf("%% of a core, host + Xvfb%67s%15s%9s\n", "zoom 1", "zoom 2", "plugin");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const cost plain = measure(cases[i], &music, 1, server);
        const cost large = measure(cases[i], &music, 2, server);
        printf("%-16s %-50s %-10s %5.2f + %4.2f   %5.2f + %4.2f %8.2f\n", cases[i].label,
               cases[i].settings, cases[i].clicked ? cases[i].clicked : "", plain.host_percent,
               plain.server_percent, large.host_percent, large.server_percent,
               plain.plugin_percent);
    }
    const cost idle = measure((scene){"bank_stereo", ""}, &silence, 1, server);
    printf("%-16s %-61s %5.2f + %4.2f\n", "bank_stereo", "in silence", idle.host_percent,
           idle.server_percent);
    audio_free(&music);
    audio_free(&silence);
    return 0;
}
