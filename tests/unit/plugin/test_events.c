// MIDI and state in the shared instance, around a toy engine. Its output is one number: its state,
// or the latest note. Note 0 makes it learn a state of 7.5.
#include "common/plugin/instance.h"
#include "common/util.h"
#include "tests/support/check.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FRAMES = 3000
};

typedef struct {
    float level;
    bool has_learnt;
} toy_engine;

static void *toy_new(const plugin_class *plugin, double rate)
{
    (void)plugin, (void)rate;
    return calloc(1, sizeof(toy_engine));
}

static uint32_t toy_reset(void *engine, const float *controls, control_timing timing)
{
    (void)engine, (void)controls, (void)timing;
    return 0;
}

static void toy_process(void *engine, const plugin_block *block)
{
    for (uint32_t i = 0; i < block->frames; i++) {
        block->out[0][i] = ((toy_engine *)engine)->level;
    }
}

static backend_status toy_report(void *engine, float *controls)
{
    controls[PLUGIN_GPU_SHARE] = ((toy_engine *)engine)->level;
    return (backend_status){BACKEND_CPU, 0, ""};
}

static void toy_midi(void *engine, midi_message message)
{
    *(toy_engine *)engine =
        message.data[0] ? (toy_engine){message.data[0]} : (toy_engine){7.5F, true};
}

static bool toy_parse(void *value, const state_source *text, double rate, FILE *errors)
{
    (void)rate;
    char *end = NULL;
    *(float *)value = strtof(text->bytes, &end) * (text->version == 1 ? 0.01F : 1); // Once in %
    fputs(end == text->bytes ? "line 1 is no number" : "", errors);
    return end != text->bytes;
}

static void toy_print(const void *value, FILE *text)
{
    fprintf(text, "%g", (double)*(const float *)value);
}

static void toy_apply(void *engine, const void *value)
{
    ((toy_engine *)engine)->level = *(const float *)value;
}

static bool toy_capture(void *engine, void *value)
{
    toy_engine *self = engine;
    const bool is_new = self->has_learnt;
    *(float *)value = self->level;
    self->has_learnt = false;
    return is_new;
}

static const port_info toy_controls[] = {PLUGIN_STANDARD_CONTROLS(0)};
static const plugin_engine toy_callbacks = {
    toy_new, free, toy_reset, .process = toy_process, .report = toy_report, .midi = toy_midi};
static const plugin_state toy_state = {
    "level",
    .version = 2,
    .value_bytes = sizeof(float),
    .loads_files = true,
    .parse = toy_parse,
    .print = toy_print,
    .apply = toy_apply,
    .capture = toy_capture,
};
static const plugin_class toy = {"toy",
                                 .channels = 1,
                                 .controls = toy_controls,
                                 .control_count = COUNT_OF(toy_controls),
                                 .engine = &toy_callbacks,
                                 .state = &toy_state};

static plugin_instance *instance;
static state_store *store;
static float out[FRAMES];

static int set_up(void **state)
{
    (void)state;
    instance = must(instance_new(&toy, 48000));
    store = instance_state(instance);
    instance_connect(instance, (uint32_t)plugin_find_port(instance_ports(instance), "out"), out);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    instance_free(instance);
    return 0;
}

static float level_heard(void)
{
    instance_run(instance, 1);
    return out[0];
}

static state_note restore(const char *text, uint32_t version)
{
    return state_store_restore(store, &(saved_state){{text, strlen(text), version}, "mine.txt"});
}

static state_note load(const char *text, size_t padding_bytes)
{
    char path[] = "/tmp/warpfx-state-XXXXXX";
    const int file = mkstemp(path);
    assert_int_equal(write(file, text, strlen(text)), strlen(text));
    assert_int_equal(ftruncate(file, (off_t)(strlen(text) + padding_bytes)), 0);
    const state_note note = state_store_load_file(store, path);
    close(file);
    unlink(path);
    return note;
}

static bool describe(void *line, const saved_state *saved)
{
    return snprintf(line, 64, "%u %s %.6s", saved->text.version, saved->text.bytes, saved->name);
}

/// The version, the text and the start of the file's name.
static void assert_saves(const char *wanted)
{
    char line[64];
    assert_true(state_store_save(store, describe, line));
    assert_string_equal(line, wanted);
}

static void a_message_acts_at_its_frame(void **state)
{
    (void)state;
    const uint32_t frames[] = {0, 1, 1023, 1500, 1500, 2999};
    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        instance_run_to(instance, frames[i]);
        instance_midi(instance, (uint8_t[]){0x90, (uint8_t)(i + 1), 64}, 3);
    }
    instance_run(instance, FRAMES);
    for (uint32_t frame = 0, due = 0; frame < FRAMES; frame++) {
        while (due < COUNT_OF(frames) && frames[due] <= frame) {
            due++;
        }
        assert_true(out[frame] == (float)due);
    }
}

static void only_whole_channel_messages_reach_the_engine(void **state)
{
    (void)state;
    instance_midi(instance, (uint8_t[]){0xD0, 5}, 2);
    instance_midi(instance, (uint8_t[]){0x90, 6}, 2);
    instance_midi(instance, (uint8_t[]){0xF0, 7, 0xF7}, 3);
    instance_midi(instance, (uint8_t[]){0x10, 8, 0}, 3);
    assert_true(level_heard() == 5);
}

static void a_state_is_heard_from_the_first_frame_and_saved_as_it_came(void **state)
{
    (void)state;
    assert_saves("2  ");
    assert_false(restore("50", 1).failed);
    assert_saves("1 50 mine.t");
    assert_true(level_heard() == 0.5F);
    assert_string_equal(state_store_note(store)->name, "mine.txt");
    assert_false(state_store_take_change(store));
    assert_false(restore("", 1).failed);
    assert_true(level_heard() == 0);
}

static void a_later_releases_state_is_refused_and_not_lost(void **state)
{
    (void)state;
    assert_false(restore("4", 2).failed);
    assert_non_null(strstr(restore("9 and more", 3).text, "later release"));
    assert_true(level_heard() == 0 && state_store_note(store)->failed);
    assert_saves("3 9 and more mine.t");
}

static void a_file_becomes_the_state_and_a_bad_one_changes_nothing(void **state)
{
    (void)state;
    assert_false(load("2.50\r\n", 0).failed);
    assert_true(state_store_take_change(store));
    assert_string_equal(load("words", 0).text, "line 1 is no number");
    assert_string_equal(load("", 0).text, "line 1 is no number");
    assert_string_equal(load("1", STATE_MAX_TEXT_BYTES).text, "it is larger than 4 MB");
    assert_true(state_store_load_file(store, "/").failed);
    assert_true(state_store_load_file(store, "/no/such/file").failed);
    assert_false(state_store_take_change(store));
    assert_true(level_heard() == 2.5F);
    assert_saves("2 2.5 warpfx");
    assert_false(state_store_load_file(store, "").failed);
    assert_true(level_heard() == 0);
}

static void *load_path(void *path)
{
    state_store_load_file(store, path);
    return NULL;
}

static void a_project_is_saved_while_a_slow_file_loads(void **state)
{
    (void)state;
    char path[64];
    snprintf(path, sizeof path, "/tmp/warpfx-slow-%d", getpid());
    assert_int_equal(mkfifo(path, 0600), 0);
    pthread_t loader;
    assert_int_equal(pthread_create(&loader, NULL, load_path, path), 0);
    FILE *file = must(fopen(path, "w")); // Returns once the loader has opened it
    unlink(path);
    assert_saves("2  ");
    fputs("2.5", file);
    fclose(file);
    pthread_join(loader, NULL);
    assert_saves("2 2.5 warpfx");
}

static void what_the_engine_learns_is_saved_until_a_preset_replaces_it(void **state)
{
    (void)state;
    for (int round = 0; round < 2; round++) {
        instance_midi(instance, (uint8_t[]){0x90, 0, 64}, 3);
        assert_true(level_heard() == 7.5F && state_store_take_change(store));
        if (round == 0) {
            assert_saves("2 7.5 ");
        }
    }
    assert_false(restore("3", 2).failed);
    assert_saves("2 3 mine.t");
    assert_true(level_heard() == 3);
}

static void any_of_the_latest_states_can_be_recalled(void **state)
{
    (void)state;
    const uint32_t loaded = load("2.5", 0).revision;
    assert_int_equal(load("words", 0).revision, loaded);
    instance_midi(instance, (uint8_t[]){0x90, 0, 64}, 3);
    assert_true(level_heard() == 7.5F);
    const uint32_t learnt = state_store_note(store)->revision;
    assert_false(state_store_recall(store, loaded).failed);
    assert_saves("2 2.5 warpfx");
    assert_false(state_store_recall(store, STATE_NONE).failed);
    assert_true(level_heard() == 0);
    for (int i = 1; i < STATE_KEPT_REVISIONS; i++) {
        restore("3", 2);
    }
    assert_true(state_store_recall(store, loaded).failed && level_heard() == 3);
    assert_true(!state_store_recall(store, learnt).failed && level_heard() == 7.5F);
}

static void *count_up(void *last)
{
    for (int i = 1; i <= *(int *)last; i++) {
        char text[16];
        snprintf(text, sizeof text, "%d", i);
        restore(text, 2);
    }
    return NULL;
}

static void states_arrive_in_order_while_the_audio_runs(void **state)
{
    (void)state;
    pthread_t host;
    int last = 5000;
    assert_int_equal(pthread_create(&host, NULL, count_up, &last), 0);
    for (int heard = 0; heard < last; heard = (int)out[0]) {
        assert_true(level_heard() >= (float)heard);
    }
    pthread_join(host, NULL);
}

#define TOY_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TOY_TEST(a_message_acts_at_its_frame),
        TOY_TEST(only_whole_channel_messages_reach_the_engine),
        TOY_TEST(a_state_is_heard_from_the_first_frame_and_saved_as_it_came),
        TOY_TEST(a_later_releases_state_is_refused_and_not_lost),
        TOY_TEST(a_file_becomes_the_state_and_a_bad_one_changes_nothing),
        TOY_TEST(a_project_is_saved_while_a_slow_file_loads),
        TOY_TEST(what_the_engine_learns_is_saved_until_a_preset_replaces_it),
        TOY_TEST(any_of_the_latest_states_can_be_recalled),
        TOY_TEST(states_arrive_in_order_while_the_audio_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
