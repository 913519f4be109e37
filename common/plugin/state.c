// The text is the state: every value that the engine gets is parsed from what a project would
// hold, so a project that is opened again sounds as it did.
#include "common/plugin/state.h"

#include "common/c_locale.h"
#include "common/triple_buffer.h"
#include "common/util.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

typedef struct {
    uint32_t number, version;
    char *text;
    char name[STATE_NOTE_BYTES];
} state_revision;

struct state_store {
    const plugin_state *state;
    double rate;

    /// Guards the next three, and the host's ends of the triple buffers.
    pthread_mutex_t lock;
    state_revision kept[STATE_KEPT_REVISIONS]; ///< A ring
    uint32_t next_kept;
    const state_revision *present;

    triple_buffer to_engine, from_engine;
    void *parsed[TRIPLE_BUFFER_SLOTS], *captured[TRIPLE_BUFFER_SLOTS];
    uint32_t captured_numbers[TRIPLE_BUFFER_SLOTS];

    triple_buffer to_window;
    state_note notes[TRIPLE_BUFFER_SLOTS];
    atomic_bool changed;
};

static const state_note OUT_OF_MEMORY = {true, "out of memory"};
static const state_revision NO_STATE = {STATE_NONE, 1, (char[]){""}};

/// For revisions and notes. All stores share it, since a window may outlive its plugin's store.
static atomic_uint next_number = STATE_NONE + 1;

state_store *state_store_new(const plugin_state *state, double rate)
{
    state_store *self = alloc_zeroed(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    self->state = state;
    self->rate = rate;
    self->present = &NO_STATE;
    pthread_mutex_init(&self->lock, NULL);
    triple_buffer_init(&self->to_engine);
    triple_buffer_init(&self->from_engine);
    triple_buffer_init(&self->to_window);
    bool complete = true;
    for (size_t i = 0; i < TRIPLE_BUFFER_SLOTS; i++) {
        self->notes[i] = (state_note){.revision = STATE_NONE, .serial = next_number++};
        self->parsed[i] = calloc(1, state->value_bytes); // Paged in by the thread that parses
        self->captured[i] = state->capture ? alloc_zeroed(1, state->value_bytes) : NULL;
        complete = complete && self->parsed[i] && (self->captured[i] || !state->capture);
    }
    if (!complete) {
        state_store_free(self);
        return NULL;
    }
    return self;
}

void state_store_free(state_store *self)
{
    if (!self) {
        return;
    }
    for (size_t i = 0; i < TRIPLE_BUFFER_SLOTS; i++) {
        free(self->parsed[i]);
        free(self->captured[i]);
    }
    for (size_t i = 0; i < STATE_KEPT_REVISIONS; i++) {
        free(self->kept[i].text);
    }
    pthread_mutex_destroy(&self->lock);
    free(self);
}

/// Parses into the slot that the engine gets next. After a failure that slot holds no state.
static state_note parse(state_store *self, const state_source *text)
{
    void *value = memset(self->parsed[self->to_engine.back], 0, self->state->value_bytes);
    state_note note = {0};
    FILE *errors = fmemopen(note.text, sizeof note.text - 1, "w");
    if (!errors) {
        return OUT_OF_MEMORY;
    }
    const c_locale locale = c_locale_enter();
    if (text->version > self->state->version) {
        fprintf(errors, "the %s was saved by a later release of warpfx", self->state->symbol);
        note.failed = true;
    } else if (text->length > STATE_MAX_TEXT_BYTES) {
        fprintf(errors, "it is larger than %d MB", STATE_MAX_TEXT_BYTES >> 20);
        note.failed = true;
    } else if (text->length > 0 || text->version == 0) {
        note.failed = !self->state->parse(value, text, self->rate, errors);
    }
    c_locale_leave(locale);
    fclose(errors);
    if (note.failed) {
        memset(value, 0, self->state->value_bytes);
    }
    return note;
}

/// The value's text, for free(); NULL if memory is short.
static char *print(const state_store *self, const void *value)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (!stream) {
        return NULL;
    }
    const c_locale locale = c_locale_enter();
    self->state->print(value, stream);
    c_locale_leave(locale);
    const bool failed = ferror(stream);
    if (fclose(stream) != 0 || failed) {
        free(text);
        return NULL;
    }
    return text;
}

/// Makes a revision of `text`, which it takes over. NULL if that is NULL.
static const state_revision *keep(state_store *self, uint32_t number, char *text, uint32_t version,
                                  const char *name)
{
    if (!text || !*text) {
        const state_revision *none = text ? &NO_STATE : NULL;
        free(text);
        return none;
    }
    state_revision *revision = &self->kept[self->next_kept++ % STATE_KEPT_REVISIONS];
    free(revision->text);
    *revision = (state_revision){number, version, text};
    snprintf(revision->name, sizeof revision->name, "%s", name);
    return revision;
}

/// Takes in the state that the engine has made, if there is one. False if memory is short.
static bool lock_and_collect(state_store *self)
{
    pthread_mutex_lock(&self->lock);
    if (!triple_buffer_fetch(&self->from_engine)) {
        return true;
    }
    const size_t slot = self->from_engine.front;
    const state_revision *made = keep(self, self->captured_numbers[slot],
                                      print(self, self->captured[slot]), self->state->version, "");
    self->present = made ? made : self->present;
    return made;
}

/// Makes a revision the state of both the project and the engine.
static state_note install(state_store *self, const state_revision *revision)
{
    if (!revision) {
        return OUT_OF_MEMORY;
    }
    self->present = revision;
    triple_buffer_fetch(&self->from_engine); // What the engine made meanwhile is outdated
    const state_note note =
        parse(self, &(state_source){revision->text, strlen(revision->text), revision->version});
    triple_buffer_publish(&self->to_engine);
    return note;
}

static state_note show_and_unlock(state_store *self, state_note note)
{
    memcpy(note.name, self->present->name, sizeof note.name);
    note.revision = self->present->number;
    note.serial = next_number++;
    self->notes[self->to_window.back] = note;
    triple_buffer_publish(&self->to_window);
    pthread_mutex_unlock(&self->lock);
    return note;
}

static state_note end_edit(state_store *self, state_note note)
{
    if (!note.failed) {
        atomic_store(&self->changed, true);
    }
    return show_and_unlock(self, note);
}

/// Reads a byte more than the limit at most. Returns the length, or -1 with errno set.
static ssize_t read_file(const char *path, char *bytes)
{
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return -1;
    }
    const size_t length = fread(bytes, 1, STATE_MAX_TEXT_BYTES + 1, file);
    const int error = ferror(file) ? errno : 0;
    fclose(file);
    errno = error;
    return error ? -1 : (ssize_t)length;
}

static state_note load(state_store *self, const char *path, const state_source *file)
{
    const state_note note = parse(self, file);
    if (note.failed) {
        return note;
    }
    char *text = print(self, self->parsed[self->to_engine.back]);
    char name[STATE_NOTE_BYTES];
    snprintf(name, sizeof name, "%s", basename(path));
    text_make_printable(name);
    return install(self, keep(self, next_number++, text, self->state->version, name));
}

// The file is read before the lock is taken, so that a slow one holds up no save.
state_note state_store_load_file(state_store *self, const char *path)
{
    char *bytes = calloc(STATE_MAX_TEXT_BYTES + 2, 1);
    const ssize_t length = !bytes ? -1 : *path ? read_file(path, bytes) : 0;
    const int error = errno;
    lock_and_collect(self);
    state_note note = {.failed = true};
    if (length < 0) {
        snprintf(note.text, sizeof note.text, "%s", strerror(error));
    } else {
        note = *path ? load(self, path, &(state_source){bytes, (size_t)length, 0})
                     : install(self, &NO_STATE);
    }
    free(bytes);
    return end_edit(self, note);
}

state_note state_store_recall(state_store *self, uint32_t revision)
{
    lock_and_collect(self);
    const state_revision *found = revision == STATE_NONE ? &NO_STATE : NULL;
    for (size_t i = 0; i < STATE_KEPT_REVISIONS; i++) {
        found = self->kept[i].text && self->kept[i].number == revision ? &self->kept[i] : found;
    }
    return end_edit(self,
                    found ? install(self, found) : (state_note){true, "it is no longer kept"});
}

void state_store_collect(state_store *self)
{
    lock_and_collect(self);
    pthread_mutex_unlock(&self->lock);
}

state_note state_store_restore(state_store *self, const saved_state *saved)
{
    char *text = strndup(saved->text.bytes, saved->text.length);
    const uint32_t version = MAX(saved->text.version, 1);
    lock_and_collect(self);
    return show_and_unlock(self,
                           install(self, keep(self, next_number++, text, version, saved->name)));
}

bool state_store_save(state_store *self, bool (*write)(void *context, const saved_state *saved),
                      void *context)
{
    bool complete = lock_and_collect(self);
    const state_revision *present = self->present;
    const uint32_t version = *present->text ? present->version : self->state->version;
    const saved_state saved = {{present->text, strlen(present->text), version}, present->name};
    complete = complete && write(context, &saved);
    pthread_mutex_unlock(&self->lock);
    return complete;
}

bool state_store_apply(state_store *self, void *engine)
{
    const bool is_new = triple_buffer_fetch(&self->to_engine);
    if (is_new) {
        self->state->apply(engine, self->parsed[self->to_engine.front]);
    }
    triple_buffer_fetch(&self->to_window);
    return is_new && self->state->needs_reset && self->state->needs_reset(engine);
}

void state_store_capture(state_store *self, void *engine)
{
    const plugin_state *state = self->state;
    if (state->capture && state->capture(engine, self->captured[self->from_engine.back])) {
        const uint32_t number = next_number++;
        self->captured_numbers[self->from_engine.back] = number;
        triple_buffer_publish(&self->from_engine);
        self->notes[self->to_window.front] = (state_note){.revision = number, .serial = number};
        atomic_store(&self->changed, true);
    }
}

bool state_store_take_change(state_store *self)
{
    return atomic_load(&self->changed) && atomic_exchange(&self->changed, false);
}

const state_note *state_store_note(const state_store *self)
{
    return &self->notes[self->to_window.front];
}
