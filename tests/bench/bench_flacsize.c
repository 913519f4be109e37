// FLAC Size: its job on each back end, and the plugin on the CPU. The audio is stereo, from the
// first recording named music in CORPUS, or else a tone in noise.
#include "common/util.h"
#include "flac/coder.h"
#include "flac/quantiser.h"
#include "tests/support/targets.h"
#include "tests/support/timing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    RATE = 48000,
    MANY_SPANS = 32,
    LENGTH = MANY_SPANS * FLAC_SUBSET_BLOCK,
    RUNS = 7
};

static const int32_t LEVELS[] = {5, 8, 9};

static audio load_music(void)
{
    for (size_t i = 0; corpus_path(i); i++) {
        if (strstr(basename(corpus_path(i)), "music")) {
            audio clip = audio_read(corpus_path(i), 2, 5);
            if (clip.frames >= LENGTH) {
                return clip;
            }
            audio_free(&clip);
        }
    }
    audio clip = audio_silence(2, LENGTH, RATE);
    audio_add_sine(&clip, 0.5F, 440);
    audio_add_noise(&clip, 0.01F, 1);
    return clip;
}

/// The median, from submission to the plan in host memory.
static double time_search_ns(flac_coder *coder, gpu_queue *queue, const flac_stream *stream,
                             const uint8_t *pcm, int32_t length)
{
    int64_t times_ns[RUNS];
    for (size_t run = 0; run < RUNS; run++) {
        memcpy(flac_coder_pcm(queue), pcm, flac_pcm_bytes(&stream->format, length));
        const int64_t start_ns = clock_now_ns();
        flac_coder_submit(coder, queue, stream, 0, length, false);
        flac_coder_collect(coder, queue);
        times_ns[run] = clock_now_ns() - start_ns;
    }
    return percentile_ns(times_ns, RUNS, 0.5);
}

static void time_jobs(const test_target *target, const uint8_t *pcm)
{
    target_enter(target);
    const flac_stream largest = flac_stream_at_level((flac_format){RATE, 2, 16}, FLAC_MAX_LEVEL);
    flac_coder coder;
    gpu_queue *queue = flac_coder_init(&coder, flac_job_needs(&largest, LENGTH, false), 0);
    if (!queue) {
        abort();
    }
    printf("%-32.32s", target->name);
    for (size_t i = 0; i < COUNT_OF(LEVELS); i++) {
        const flac_stream stream = flac_stream_at_level((flac_format){RATE, 2, 16}, LEVELS[i]);
        printf("%10.0f", time_search_ns(&coder, queue, &stream, pcm, FLAC_SUBSET_BLOCK) / 1000);
        printf("%10.2f", time_search_ns(&coder, queue, &stream, pcm, LENGTH) / (2 * LENGTH));
    }
    putchar('\n');
    gpu_queue_free(queue);
    flac_coder_release(&coder);
}

static void time_plugin(const audio *music, const char *settings, double rate)
{
    rig *meter = rig_new("flacsize_stereo", rate);
    rig_set(meter, settings);
    const rig_timing timing = time_rig(meter, music, 128, NULL);
    printf("%-16s at %6.0f Hz%12.1f%12.0f\n", settings, rate, timing.ns_per_frame,
           timing.worst_block_ns / 1000);
    rig_free(meter);
}

int main(void)
{
    audio music = load_music();
    static uint8_t pcm[LENGTH * 4 + FLAC_PCM_SLACK];
    flac_quantiser quantiser = {.bits = 16};
    for (size_t i = 0; i < 2 * LENGTH; i++) {
        flac_quantise_samples(&quantiser, &(double){(double)music.at[i % 2][i / 2]}, 1,
                              pcm + 2 * i);
    }
    printf("The search at 16 bits: us for a job of one span, and ns a sample in a job of %d\n",
           MANY_SPANS);
    printf("%-32s%20s%20s%20s\n", "", "level 5", "level 8", "level 9");
    for (const test_target *target = targets_list(); target->name[0]; target++) {
        if (target->present && (target->backend == BACKEND_CPU || target->is_gpu)) {
            time_jobs(target, pcm);
        }
    }

    target_enter(NULL);
    printf("\n%-29s%12s%12s\n", "The plugin, 128-frame blocks", "ns a frame", "worst, us");
    time_plugin(&music, "level=5", RATE);
    time_plugin(&music, "level=5 dither=1", RATE);
    time_plugin(&music, "level=8 bits=24", RATE);
    for (int32_t rate = RATE; rate <= 4 * RATE; rate *= 2) {
        time_plugin(&music, "level=9 bits=24", rate);
    }
    audio silence = audio_silence(2, LENGTH, RATE);
    puts("Digital silence");
    time_plugin(&silence, "level=5", RATE);
    time_plugin(&silence, "level=9 bits=24", RATE);
    audio_free(&silence);
    audio_free(&music);
    return 0;
}
