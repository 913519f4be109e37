// The device's schedule: a launch for each stage of the search. The scratch memory holds the
// analysis of every signal of every block, and then the subframes that are to be packed.
#include "flac/search/packing_math.h"
#include "flac/search/search_math.h"

/// One signal in one block, and the group that works on it.
typedef struct {
    int32_t signal;
    int32_t start;
    flac_group group;
} group_task;

GPU_INLINE group_task make_task(const flac_job *job, int32_t span, int32_t block, int32_t signal)
{
    const flac_extent extent = flac_block_extent(job, span, block);
    group_task task;
    task.signal = signal;
    task.start = extent.start;
    task.group = flac_group_for(job, (int32_t)gpu_thread(), extent.length);
    return task;
}

/// `which` of the task's two sources, at a position in its block.
GPU_INLINE int32_t read_source(const gpu_job *memory, const flac_job *job, group_task task,
                               int32_t position, int32_t which)
{
    const GPU_GLOBAL uint32_t *words =
        (const GPU_GLOBAL uint32_t *)memory->input + FLAC_PCM_OFFSET / 4;
    const int32_t bytes = flac_sample_bytes(job->bits);
    const int32_t at =
        ((task.start + position) * job->channels + flac_source_channel(task.signal, which)) * bytes;
    const uint64_t pair = (uint64_t)words[at / 4 + 1] << 32 | words[at / 4];
    return (int32_t)((uint32_t)(pair >> at % 4 * 8) << (32 - 8 * bytes)) >> (32 - 8 * bytes);
}

/// Stores a signal in the group's memory, and returns what this thread has seen of it.
GROUP_STEP flac_bits_seen load_signal(GPU_LOCAL flac_signal *to, const gpu_job *memory,
                                      const flac_job *job, group_task task)
{
    const int64_t first = flac_derive(task.signal, read_source(memory, job, task, 0, 0),
                                      read_source(memory, job, task, 0, 1));
    flac_bits_seen seen = {0};
    GROUP_FOR_EACH (task.group, i, FLAC_MAX_ORDER) {
        to->slots[flac_signal_slot(i - FLAC_MAX_ORDER)] = 0;
    }
    GROUP_FOR_EACH (task.group, i, task.group.length) {
        const int32_t a = read_source(memory, job, task, i, 0);
        const int32_t b = task.signal < FLAC_SIGNAL_MID ? a : read_source(memory, job, task, i, 1);
        to->slots[flac_signal_slot(i)] = (float)flac_derive(task.signal, a, b);
        flac_see_sample(&seen, task.signal, a, b, first);
    }
    return seen;
}

/// Those of the analysis in the work.
GROUP_STEP void drop_wasted_bits(GPU_LOCAL flac_work *work, flac_group group)
{
    // NOLINTNEXTLINE(clang-analyzer-core.*): the leader has set it
    const int32_t wasted_bits = work->analysis.best.wasted_bits;
    GROUP_FOR_EACH (group, i, wasted_bits > 0 ? group.length : 0) {
        work->signal.slots[flac_signal_slot(i)] *= fast_power_of_two(-wasted_bits);
    }
}

enum {
    ANALYSIS_WORDS = sizeof(flac_analysis) / sizeof(uint64_t),
    SUBFRAME_WORDS = sizeof(flac_subframe) / sizeof(uint32_t)
};

/// A group for each signal of each block.
GPU_KERNEL(flac_first_pass_kernel, FLAC_LANES)
{
    GPU_SHARED flac_work work;
    GPU_SHARED flac_bits_seen seen;
    GPU_TAKE_JOB(memory);
    const flac_job job = *(const GPU_GLOBAL flac_job *)memory.input;
    const int32_t block = (int32_t)memory.group / flac_job_signals(&job);
    const int32_t index = (int32_t)memory.group % flac_job_signals(&job);
    const group_task task =
        make_task(&job, block / flac_job_blocks(&job), block % flac_job_blocks(&job) + 1,
                  flac_analysed_signal(&job, index));
    if (task.group.length == 0) {
        return;
    }
    if (group_leads(task.group)) {
        seen.set = seen.changed = 0;
    }
    group_sync();
    const flac_bits_seen own = load_signal(&work.signal, &memory, &job, task);
    gpu_atomic_or(&seen.set, own.set);
    gpu_atomic_or(&seen.changed, own.changed);
    group_sync();
    flac_propose_plain(&work, &job, task.group, task.signal, seen);
    group_sync();
    if (seen.changed != 0) {
        drop_wasted_bits(&work, task.group);
        flac_run_first_pass(&work, &job, task.group);
    }
    GPU_GLOBAL uint64_t *to = (GPU_GLOBAL uint64_t *)memory.scratch + memory.group * ANALYSIS_WORDS;
    GROUP_FOR_EACH (task.group, word, ANALYSIS_WORDS) {
        // NOLINTNEXTLINE(clang-analyzer-core.*): what a constant leaves unset is never used
        to[word] = ((GPU_LOCAL uint64_t *)&work.analysis)[word];
    }
}

GPU_INLINE GPU_GLOBAL uint32_t *unpacked_subframes(const gpu_job *memory, const flac_job *job)
{
    return (GPU_GLOBAL uint32_t *)((GPU_GLOBAL flac_analysis *)memory->scratch +
                                   flac_job_analyses(job));
}

/// A group for each subframe of the output.
GPU_KERNEL(flac_refinement_kernel, FLAC_LANES)
{
    GPU_SHARED flac_work work;
    GPU_TAKE_JOB(memory);
    const flac_job job = *(const GPU_GLOBAL flac_job *)memory.input;
    const int32_t place = (int32_t)memory.group / job.channels;
    const int32_t span = place >> job.level.splits;
    const GPU_GLOBAL flac_analysis *analyses =
        (const GPU_GLOBAL flac_analysis *)memory.scratch +
        span * flac_job_blocks(&job) * flac_job_signals(&job);
    const int32_t block = flac_block_in_place(&job, flac_best_splits(&job, span, analyses),
                                              place - (span << job.level.splits));
    if (block == 0) {
        return;
    }
    analyses += (block - 1) * flac_job_signals(&job);
    const int32_t stereo_mode = flac_best_stereo_mode(&job, analyses);
    const group_task task = make_task(
        &job, span, block, flac_coded_signal(stereo_mode, (int32_t)memory.group % job.channels));
    const GPU_GLOBAL flac_analysis *analysis = analyses + flac_analysis_index(&job, task.signal);
    GROUP_FOR_EACH (task.group, word, ANALYSIS_WORDS) {
        ((GPU_LOCAL uint64_t *)&work.analysis)[word] =
            ((const GPU_GLOBAL uint64_t *)analysis)[word];
    }
    group_sync();
    if (flac_needs_refinement(&job, task.group, &work.analysis)) {
        load_signal(&work.signal, &memory, &job, task);
        drop_wasted_bits(&work, task.group);
        flac_run_refinement(&work, &job, task.group);
    }
    if (group_leads(task.group)) {
        work.analysis.best.stereo_mode = (uint8_t)stereo_mode;
    }
    group_sync();
    GPU_GLOBAL uint32_t *to = job.packed_words > 0 ? unpacked_subframes(&memory, &job)
                                                   : (GPU_GLOBAL uint32_t *)memory.output;
    GROUP_FOR_EACH (task.group, word, SUBFRAME_WORDS) {
        to[memory.group * SUBFRAME_WORDS + word] =
            ((GPU_LOCAL uint32_t *)&work.analysis.best)[word];
    }
}

// NOLINTBEGIN(clang-analyzer-core.*): it can't see what the group's other threads have set

GROUP_STEP void load_integers(GPU_LOCAL flac_packing *work, const gpu_job *memory,
                              const flac_job *job, group_task task)
{
    GROUP_FOR_EACH (task.group, i, task.group.length) {
        const int32_t a = read_source(memory, job, task, i, 0);
        const int32_t b = task.signal < FLAC_SIGNAL_MID ? a : read_source(memory, job, task, i, 1);
        work->samples[flac_packing_slot(i)] =
            (int32_t)flac_derive(task.signal, a, b) >> work->subframe.wasted_bits;
    }
}

/// A group for each subframe, whose frame is a whole span.
GPU_KERNEL(flac_packing_kernel, FLAC_LANES)
{
    GPU_SHARED flac_packing work;
    GPU_TAKE_JOB(memory);
    const flac_job job = *(const GPU_GLOBAL flac_job *)memory.input;
    const int32_t first_word = (int32_t)memory.group * SUBFRAME_WORDS;
    const GPU_GLOBAL uint32_t *from = unpacked_subframes(&memory, &job) + first_word;
    const GPU_GLOBAL flac_subframe *planned = (const GPU_GLOBAL flac_subframe *)from;
    const group_task task =
        make_task(&job, (int32_t)memory.group / job.channels, 1, planned->signal);
    GROUP_FOR_EACH (task.group, word, SUBFRAME_WORDS) {
        ((GPU_LOCAL uint32_t *)&work.subframe)[word] = from[word];
    }
    group_sync();
    if (group_leads(task.group)) {
        work.is_left = work.subframe.parameter_bits = 0;
    }
    group_sync();
    if (planned->type >= FLAC_FIXED) {
        load_integers(&work, &memory, &job, task);
        group_sync();
        flac_find_zigzags(&work, task.group);
        group_sync();
        flac_count_quotients(&work, task.group);
        group_sync();
        flac_place_lanes(&work, task.group, job.packed_words);
        group_sync();
        flac_write_lanes(&work, task.group);
        group_sync();
    }
    GPU_GLOBAL uint32_t *to = (GPU_GLOBAL uint32_t *)memory.output;
    GROUP_FOR_EACH (task.group, word, SUBFRAME_WORDS) {
        to[first_word + word] = ((GPU_LOCAL uint32_t *)&work.subframe)[word];
    }
    to += flac_job_subframes(&job) * SUBFRAME_WORDS + (int32_t)memory.group * job.packed_words;
    const int32_t bits = work.subframe.parameter_bits > 0 ? work.starts[task.group.lanes] : 0;
    GROUP_FOR_EACH (task.group, word, (bits + 31) / 32) {
        to[word] = work.words[word];
    }
}

// NOLINTEND(clang-analyzer-core.*)
