// A client of the session that submits seeded probe jobs and checks each result.
#ifndef WARPFX_TESTS_SUPPORT_PROBE_H
#define WARPFX_TESTS_SUPPORT_PROBE_H

#include "gpu/queue.h"
#include "tests/support/probe_math.h"
#include "tests/support/targets.h"

typedef struct {
    gpu_queue *queue;
    const uint32_t *key; ///< The constants
    uint32_t rounds;
    uint64_t submit_seed, collect_seed;
} probe;

extern const gpu_program probe_program;

/// Probes with even seeds share their constants, and so do those with odd ones.
probe *probe_new(const gpu_program *program, uint32_t seed);

/// The same with these constants, reserving more output and scratch memory than it needs.
probe *probe_new_with(const gpu_program *program, uint32_t seed, const uint32_t *key,
                      size_t padding_bytes);

/// What its queue is made from.
gpu_queue_spec probe_spec(probe *self, const gpu_program *program, size_t padding_bytes);

/// A probe whose back end is the target's, by name.
probe *probe_new_on(const test_target *target, const gpu_program *program, uint32_t seed);

/// The same with the usual program, once a job has run there.
probe *probe_new_at_work(const test_target *target, uint32_t seed);

void probe_free(probe *self);

void probe_submit(probe *self);

/// Whether the pending job's result is right.
bool probe_collect(probe *self);

/// Whether one more job, submitted and collected at once, is right.
bool probe_step(probe *self);

/// Steps until a job has run on `backend`. False if one is wrong, or after a minute.
bool probe_step_until(probe *self, backend_id backend);

// These fail the test if a job is wrong.

/// Steps until the status has these words in its note, for a minute at most.
void probe_step_until_note_says(probe *self, const char *words);

void probe_assert_stays_on_the_cpu(probe *self);

#endif
