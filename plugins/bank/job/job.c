#include "plugins/bank/job/job.h"

#include "plugins/bank/job/builder.h"

#include <stdlib.h>

extern const gpu_code bank_code;

enum {
    MOVING_COST = 2 * BANK_TICK_KNOTS // A filter for each knot, none of them by transforms
};

static bank_cpu *cpu_for(void *context, const gpu_cpu_job *job)
{
    bank_cpu *cpu = context;
    cpu->scratch = job->scratch;
    return cpu;
}

static void measure(void *context, const gpu_cpu_job *job)
{
    bank_cpu *cpu = cpu_for(context, job);
    cpu->detectors->measure(cpu, job->input);
}

static void follow(void *context, const gpu_cpu_job *job)
{
    bank_cpu *cpu = cpu_for(context, job);
    cpu->envelopes->follow(cpu, job->input, job->output);
}

static void filter(void *context, const gpu_cpu_job *job)
{
    bank_cpu *cpu = cpu_for(context, job);
    cpu->envelopes->weigh(cpu, job->input);
    cpu->filters->filter(cpu, job->input, job->output);
}

void bank_job_run(void *context, const void *input, void *output)
{
    const gpu_cpu_job job = {input, &((bank_cpu *)context)->own_scratch, output};
    measure(context, &job);
    follow(context, &job);
    filter(context, &job);
}

void bank_cpu_init(bank_cpu *cpu, const float *constants)
{
    cpu->constants = constants;
    cpu->detectors = SIMD_SELECT(bank_detectors);
    cpu->envelopes = SIMD_SELECT(bank_envelope);
    cpu->filters = SIMD_SELECT(bank_filters);
    overlap_save_plan_init(&cpu->plan, SIMD_SELECT(overlap_save));
}

static void *context_new(const void *context)
{
    bank_cpu *cpu = alloc_zeroed(1, sizeof *cpu);
    if (cpu) {
        bank_cpu_init(cpu, ((const bank_cpu *)context)->constants);
    }
    return cpu;
}

static const gpu_program program = {
    .code = &bank_code,
    .stages = {{"bank_measure", BANK_THREADS},
               {"bank_suppress", BANK_SUPPRESSOR_SLOTS},
               {"bank_follow_and_filter", BANK_THREADS}},
    .run_on_cpu = bank_job_run,
    .context_new = context_new,
    .context_free = free,
    .cpu_parts = {measure, follow, filter},
    .cpu_scratch_bytes = sizeof(bank_scratch),
};

gpu_queue_spec bank_queue_spec(bank_cpu *cpu, const bank_tables *tables, const bank_timing *timing,
                               uint32_t channels)
{
    uint32_t input_floats = 0, output_floats = 0;
    builder_largest(tables, timing->rate, &input_floats, &output_floats);
    return (gpu_queue_spec){
        .program = &program,
        .context = cpu,
        .constants = tables->constants,
        .constants_bytes = tables->floats * sizeof(float),
        .input_bytes =
            sizeof(bank_job) + sizeof(float) * (channels * input_floats + BUILDER_MOST_CARRIED),
        .output_bytes = sizeof(bank_result) + sizeof(float) * channels * output_floats,
        .scratch_bytes = sizeof(bank_powers),
        .jobs_per_second = (float)(timing->rate / timing->step_frames),
    };
}

static uint32_t multiplies_in_a_tick(const bank_job *job)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < job->detector_count; i++) {
        count +=
            job->detectors[i].readings * job->detectors[i].half_taps * 2 * BANK_DETECTOR_COLUMNS;
    }
    for (uint32_t i = 0; i < job->filter_count; i++) {
        const bank_filter *filter = &job->filters[i];
        count += (job->steady ? 1 : MOVING_COST) * filter->half_taps * filter->tick_samples;
        count += filter->dynamic_rows.bands * filter->dynamic_rows.half_taps;
    }
    return count;
}

gpu_job_size bank_job_size(const bank_job *job)
{
    const uint32_t parts = job->channels * job->ticks; // Of each filter
    return (gpu_job_size){
        .input_bytes = sizeof(float) * job->end_at,
        .output_bytes = sizeof(bank_result) + sizeof(float) * job->channels * job->output_stride,
        .groups = {job->detector_count * job->channels, job->suppresses * job->channels,
                   job->filter_count * parts},
        .work = BANK_NS_PER_MULTIPLY * (float)(multiplies_in_a_tick(job) * parts),
    };
}
