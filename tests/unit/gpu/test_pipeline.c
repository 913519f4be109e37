// The pipeline under the offline queue, with stages in any order on any number of threads.
#include "common/pipeline.h"
#include "common/util.h"
#include "tests/support/audio.h"
#include "tests/support/check.h"

#include <stdatomic.h>

enum {
    TASKS = 400,
    TASK_NS = 20000
};

typedef struct {
    pipeline_spec spec;
    uint32_t stages_done[TASKS];
    uint64_t next_in_stage[PIPELINE_MAX_STAGES]; ///< Only ordered stages count
    atomic_uint faults, threads_seen;
} ledger;

static void note_stage(void *context, uint32_t thread, uint64_t task, uint32_t stage)
{
    ledger *self = context;
    self->faults += thread >= self->spec.threads || self->stages_done[task]++ != stage;
    self->faults += self->spec.is_ordered[stage] && self->next_in_stage[stage]++ != task;
    self->threads_seen |= 1U << thread;
    if (task % 3 == stage % 3) { // Lets others overtake
        clock_sleep_ns(TASK_NS);
    }
}

static void each_task_has_each_stage_once_and_ordered_ones_in_turn(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < 12; round++) {
        uint64_t seed = round;
        ledger book = {{1 + (uint32_t)round, 1 + random_next(&seed) % PIPELINE_MAX_STAGES,
                        .run = note_stage, .context = &book}};
        for (uint32_t stage = 0; stage < book.spec.stages; stage++) {
            book.spec.is_ordered[stage] = random_between(&seed, 0, 1) < 0.5;
        }
        pipeline *line = must(pipeline_new(&book.spec));
        const uint32_t depth = pipeline_depth(book.spec.threads);
        for (uint64_t task = 0; task < TASKS + depth; task++) {
            if (task >= depth) {
                pipeline_finish(line, task - depth);
                assert_int_equal(book.stages_done[task - depth], book.spec.stages);
            }
            if (task < TASKS) {
                pipeline_push(line);
            }
        }
        pipeline_free(line);
        assert_int_equal(book.faults, 0);
    }
}

static void a_helper_starts_only_when_tasks_pile_up(void **state)
{
    (void)state;
    ledger book = {{8, 2, .run = note_stage, .context = &book}};
    pipeline *line = must(pipeline_new(&book.spec));
    for (uint64_t task = 0; task < TASKS / 2; task++) {
        pipeline_push(line);
        pipeline_finish(line, task);
    }
    assert_int_equal(book.threads_seen, 1);
    for (uint32_t i = 0; i < pipeline_depth(book.spec.threads); i++) {
        pipeline_push(line);
    }
    for (int i = 0; i < 60000 && book.threads_seen == 1; i++) {
        clock_sleep_ns(1000000);
    }
    pipeline_free(line);
    assert_at_least(book.threads_seen, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_task_has_each_stage_once_and_ordered_ones_in_turn),
        cmocka_unit_test(a_helper_starts_only_when_tasks_pile_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
