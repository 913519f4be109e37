// Every plugin's kernels under Oclgrind, which simulates a small device and
// reports data races, stray accesses and barriers that threads miss. It is an
// interpreter, so each plugin gets only a step or two of audio.
#include "common/util.h"
#include "tests/support/faults.h"
#include "tests/support/probe.h"
#include "tests/support/take.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    RATE = 48000
};

static const char LIBRARY[] = "/usr/lib/oclgrind/liboclgrind-rt-icd.so";

static char log_path[] = "/tmp/warpfx-oclgrind-XXXXXX";

typedef struct {
    workload load;
    uint32_t frames;
    const char *build_options;
} short_take;

// Oclgrind lacks some intrinsics that LLVM makes as it inlines and optimises the FLAC search.
static const char AS_WRITTEN[] = "-Dalways_inline=unused -cl-opt-disable";

// FLAC comes first: after the others in one process, Oclgrind returns a plan of zeros for it.
static short_take takes[] = {
    {{"FLAC Size", "flacsize_stereo", "level=8"}, 4098, AS_WRITTEN},
    {{"Resynth", "resynth_stereo", "pitch=7 voices=2 window=0"}, 258, ""},
    {{"Compressors", "bank_stereo", "precision=0 resolution=6 dynamics=2 threshold=-50"}, 516, ""},
    {{"Equaliser", "bank_mono", "precision=0 band_100=6 meters=0"}, 516, ""},
    {{"Denoise", "denoise_stereo", "precision=0 mode=1"}, 516, ""},
};

/// The headline of the first report, or "". Each OpenCL context starts the log anew. An index past
/// an array inside a struct doesn't count: LLVM writes legal pointer sums that way, and an access
/// that leaves its object has a report of its own.
static const char *first_report(void)
{
    static char headline[256];
    char line[sizeof headline] = "", before[sizeof headline] = "";
    FILE *log = must(fopen(log_path, "r"));
    for (*headline = 0; fgets(line, sizeof line, log); memcpy(before, line, sizeof line)) {
        const bool follows_headline = strstr(line, "\tKernel:") || strstr(line, "\tFunction:");
        if (follows_headline && !*headline && !strstr(before, "exceeds static array size")) {
            memcpy(headline, before, sizeof before);
        }
    }
    fclose(log);
    return headline;
}

/// A take's last job outlives its plugin, and would write into the log of the next test.
static void wait_until_the_device_is_closed(void)
{
    while (faults_objects_left() > 0) {
    }
}

static void nothing_is_reported(void **state)
{
    const short_take *wanted = *state;
    setenv("OCLGRIND_BUILD_OPTIONS", wanted->build_options, 1);
    audio music = workload_music(wanted->frames, RATE);
    take got = take_record(workload_rig(&wanted->load, RATE), &music, NULL);
    take_assert_all_on(&got, BACKEND_OPENCL);
    audio_free(&got.sound);
    audio_free(&music);
    wait_until_the_device_is_closed();
    assert_string_equal(first_report(), "");
}

static void a_planted_race_is_reported(void **state)
{
    (void)state;
    const gpu_code code = {"typedef struct { long at[96]; } jobs;"
                           "kernel void race(global uint *to, global uint *unused, jobs launch)"
                           "{ *to = get_local_id(0); }"};
    gpu_program program = {
        &code, {{"race", PROBE_THREADS}}, .run_on_cpu = probe_program.run_on_cpu};
    probe *client = probe_new(&program, 1);
    probe_step(client);
    probe_free(client);
    assert_non_null(strstr(first_report(), "data race"));
}

int main(void)
{
    faults_begin(&(test_target){.backend = BACKEND_OPENCL}); // It counts the driver's objects
    setenv("WARPFX_BACKEND", "opencl", 1);
    close(mkstemp(log_path));
    setenv("OCL_ICD_VENDORS", LIBRARY, 1);
    setenv("OCLGRIND_LOG", log_path, 1);
    setenv("OCLGRIND_DATA_RACES", "1", 1);
    setenv("OCLGRIND_CHECK_API", "1", 1);
    setenv("OCLGRIND_MAX_ERRORS", "1000000000", 1); // Over a million that do not count come first
    setenv("OCLGRIND_MAX_WGSIZE", "256", 1);
    setenv("OCLGRIND_LOCAL_MEM_SIZE", "32768", 1);
    setenv("OCLGRIND_GLOBAL_MEM_SIZE", "8000000", 1); // Races cost time for each byte of a chunk
    struct CMUnitTest tests[1 + COUNT_OF(takes)] = {
        [COUNT_OF(takes)] = cmocka_unit_test(a_planted_race_is_reported)};
    for (size_t i = 0; i < COUNT_OF(takes); i++) {
        tests[i] = (struct CMUnitTest){takes[i].load.name, nothing_is_reported,
                                       .initial_state = &takes[i]};
    }
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(log_path);
    return failed != 0;
}
