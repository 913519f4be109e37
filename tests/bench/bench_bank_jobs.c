// The bank's jobs on each back end, from submission to result.
#include "common/util.h"
#include "plugins/bank/fir/job.h"
#include "tests/support/targets.h"
#include "tests/support/timing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    RATES = 10,
    FILTERS = RATES * 48,
    TAPS = 300,
    STEP_FRAMES = 512
};

extern const gpu_code fir_resident_code;

static fir_bank *make_filters(const audio *noise, uint32_t frames)
{
    fir_filter filters[FILTERS];
    for (uint32_t i = 0; i < FILTERS; i++) {
        filters[i] = (fir_filter){noise->at[0] + i * TAPS, TAPS, .tier = i % RATES, .stride = 1};
    }
    return must(fir_bank_new(filters, FILTERS, frames));
}

static double job_us(const gpu_queue_spec *spec, const void *input, const gpu_job_size *size)
{
    gpu_queue *queue = must(gpu_queue_new(spec));
    const double ns = time_job_ns(queue, input, size);
    gpu_queue_free(queue);
    return ns / 1000;
}

static double general_us(const audio *noise, uint32_t frames)
{
    fir_bank *bank = make_filters(noise, frames);
    const double us = job_us(&bank->spec, noise->at[0], &bank->size);
    fir_bank_free(bank);
    return us;
}

static void needs_a_device(void *context, const void *input, void *output)
{
    (void)context, (void)input, (void)output;
    fputs("the device failed\n", stderr);
    exit(EXIT_FAILURE);
}

static double resident_us(const audio *noise, uint32_t frames)
{
    static const gpu_program program = {
        &fir_resident_code, {{"fir_resident", FIR_THREADS}}, false, needs_a_device};
    fir_bank *bank = make_filters(noise, frames);
    const size_t taps_bytes = bank->spec.constants_bytes,
                 bytes = taps_bytes + bank->size.input_bytes;
    char *constants = must(malloc(bytes));
    memcpy(constants, bank->plan, taps_bytes);
    memcpy(constants + taps_bytes, noise->at[0], bank->size.input_bytes);
    const uint32_t audio_at = (uint32_t)(taps_bytes / sizeof(float));
    const gpu_queue_spec spec = {
        &program, NULL, constants, bytes, sizeof audio_at, sizeof audio_at, bank->size.output_bytes,
        1};
    const double us =
        job_us(&spec, &audio_at, &(gpu_job_size){sizeof audio_at, 0, {bank->size.groups[1]}});
    free(constants);
    fir_bank_free(bank);
    return us;
}

/// A whole step of the plugin, since it waits for each job when it runs this fast.
static double plugin_step_us(const audio *noise, const char *settings)
{
    rig *plugin = rig_new("bank_stereo", noise->rate);
    rig_set(plugin, settings);
    const audio part = audio_part(noise, 0, 32 * STEP_FRAMES);
    audio out = rig_render(plugin, &part, STEP_FRAMES);
    const int64_t start_ns = clock_now_ns();
    rig_run(plugin, &part, &out, STEP_FRAMES);
    const int64_t took_ns = clock_now_ns() - start_ns;
    audio_free(&out);
    rig_free(plugin);
    return (double)took_ns / 32 / 1000;
}

int main(void)
{
    audio noise = audio_silence(1, 3 << 20, 48000);
    audio_add_noise(&noise, 0.25F, 1);
    printf("%-32s%36s%24s\n", "us", "10 rates x 48 filters x 300 taps", "512 frames of stereo");
    printf("%-32s%10s%10s%16s%12s%12s\n", "", "1,024", "16,384", "2^20, resident", "31 bands",
           "240 bands");
    for (const test_target *target = targets_list(); *target->name; target++) {
        if (!target->present) {
            continue;
        }
        target_enter(target);
        printf("%-32.32s%10.1f", target->name, general_us(&noise, 1024));
        printf("%10.1f", general_us(&noise, 16384));
        if (target->is_gpu) {
            printf("%16.0f", resident_us(&noise, 1 << 20));
        } else {
            printf("%16s", "");
        }
        printf("%12.1f", plugin_step_us(&noise, "dynamics=2 threshold=-50"));
        printf("%12.1f\n", plugin_step_us(&noise, "dynamics=2 threshold=-50 resolution=24"));
    }
    audio_free(&noise);
    return 0;
}
