// The device's schedule: a launch for each stage of the search. The scratch memory holds the
// survey of every signal of every block, and then the finished subframe of every channel.
#include "plugins/flacsize/search_math.h"

/// What a group of the first two stages works on: one of `items` in one block.
typedef struct {
    int32_t block; ///< Counted over the whole job
    int32_t item;
    int32_t start;
    flac_group group;
} group_task;

GPU_INLINE group_task find_task(const flac_job *job, uint32_t group, int32_t items)
{
    group_task task;
    task.block = (int32_t)group / items;
    task.item = (int32_t)group % items;
    const flac_extent extent = flac_block_extent(job, task.block / flac_job_blocks(job),
                                                 task.block % flac_job_blocks(job) + 1);
    task.start = extent.start;
    task.group = flac_group_for((int32_t)gpu_thread(), extent.length);
    return task;
}

GPU_INLINE GPU_GLOBAL flac_survey *block_surveys(const gpu_job *memory, const flac_job *job,
                                                 int32_t block)
{
    return (GPU_GLOBAL flac_survey *)memory->scratch + block * flac_job_signals(job);
}

GPU_INLINE GPU_GLOBAL flac_subframe *block_subframes(const gpu_job *memory, const flac_job *job,
                                                     int32_t block)
{
    const int32_t blocks = flac_job_all_blocks(job);
    return (GPU_GLOBAL flac_subframe *)block_surveys(memory, job, blocks) + block * job->channels;
}

GPU_INLINE int32_t read_sample(const gpu_job *memory, const flac_job *job, int32_t position,
                               int32_t channel)
{
    const GPU_GLOBAL uint32_t *words =
        (const GPU_GLOBAL uint32_t *)memory->input + FLAC_PCM_OFFSET / 4;
    const int32_t bytes = flac_sample_bytes(job->bits);
    const int32_t at = (position * job->channels + channel) * bytes;
    const uint64_t pair = (uint64_t)words[at / 4 + 1] << 32 | words[at / 4];
    return flac_sample_in_word((uint32_t)(pair >> at % 4 * 8), bytes);
}

/// Stores a signal in the group's memory, and returns the bits set in this thread's samples.
GROUP_STEP uint32_t load_signal(GPU_LOCAL flac_signal *to, const gpu_job *memory,
                                const flac_job *job, group_task task, int32_t signal)
{
    uint32_t set_bits = 0;
    GROUP_FOR_EACH (task.group, i, FLAC_MAX_ORDER + task.group.length) {
        const int32_t position = i - FLAC_MAX_ORDER;
        int64_t sample = 0;
        if (position >= 0 && signal < FLAC_SIGNAL_MID) {
            sample = read_sample(memory, job, task.start + position, signal);
        } else if (position >= 0) {
            const int32_t left = read_sample(memory, job, task.start + position, 0);
            const int32_t right = read_sample(memory, job, task.start + position, 1);
            sample = signal == FLAC_SIGNAL_MID ? flac_mid(left, right) : (int64_t)left - right;
        }
        to->upper[flac_signal_slot(position)] = (int32_t)(sample >> 1);
        to->odd[flac_signal_slot(position)] = (uint8_t)(sample & 1);
        set_bits |= (uint32_t)sample;
    }
    return set_bits;
}

GPU_KERNEL(flac_survey_kernel, FLAC_LANES)
{
    GPU_SHARED flac_work work;
    GPU_SHARED uint32_t set_bits;
    GPU_TAKE_JOB(memory);
    const flac_job job = *(const GPU_GLOBAL flac_job *)memory.input;
    const group_task task = find_task(&job, memory.group, flac_job_signals(&job));
    const int32_t signal = flac_surveyed_signal(&job, task.item);
    if (group_leads(task.group)) {
        set_bits = 0;
    }
    group_sync();
    gpu_atomic_or(&set_bits, load_signal(&work.signal, &memory, &job, task, signal));
    group_sync();
    const int32_t wasted_bits = flac_wasted_bits(set_bits);
    if (group_leads(task.group)) {
        work.signal.scale = flac_power_of_two(-wasted_bits);
    }
    flac_survey_signal(&work, &job, task.group, signal, wasted_bits);
    GPU_GLOBAL uint64_t *to =
        (GPU_GLOBAL uint64_t *)(block_surveys(&memory, &job, task.block) + task.item);
    GROUP_FOR_EACH (task.group, word, (int32_t)(sizeof work.survey / sizeof *to)) {
        to[word] = ((GPU_LOCAL uint64_t *)&work.survey)[word];
    }
}

GPU_KERNEL(flac_finish_kernel, FLAC_LANES)
{
    GPU_SHARED flac_work work;
    GPU_TAKE_JOB(memory);
    const flac_job job = *(const GPU_GLOBAL flac_job *)memory.input;
    const group_task task = find_task(&job, memory.group, job.channels);
    const GPU_GLOBAL flac_survey *surveys = block_surveys(&memory, &job, task.block);
    const int32_t stereo_mode = flac_best_stereo_mode(&job, surveys);
    const int32_t signal = flac_coded_signal(stereo_mode, task.item);
    const GPU_GLOBAL flac_survey *survey = surveys + flac_survey_index(&job, signal);
    GROUP_FOR_EACH (task.group, word, (int32_t)(sizeof *survey / sizeof(uint64_t))) {
        ((GPU_LOCAL uint64_t *)&work.survey)[word] = ((const GPU_GLOBAL uint64_t *)survey)[word];
    }
    if (group_leads(task.group)) {
        work.signal.scale = flac_power_of_two(-survey->best.wasted_bits);
    }
    load_signal(&work.signal, &memory, &job, task, signal);
    group_sync();
    flac_finish_signal(&work, &job, task.group, stereo_mode);
    if (group_leads(task.group)) {
        block_subframes(&memory, &job, task.block)[task.item] = work.survey.best;
    }
}

GPU_KERNEL(flac_choose_kernel, FLAC_LANES)
{
    GPU_TAKE_JOB(memory);
    const flac_job job = *(const GPU_GLOBAL flac_job *)memory.input;
    const int32_t span = (int32_t)memory.group;
    flac_choose_blocks(&job, flac_group_for((int32_t)gpu_thread(), 0), span,
                       block_subframes(&memory, &job, span * flac_job_blocks(&job)),
                       (GPU_GLOBAL flac_subframe *)memory.output +
                           span * flac_job_span_subframes(&job));
}
