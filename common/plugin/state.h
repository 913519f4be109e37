// What a plugin keeps beyond its ports, such as a curve. An engine sees it as a value of fixed
// size, and projects and presets hold it as text with a version.
//
//   project, preset or file -> parse -> value -> apply -> engine
//   project or preset       <- print <- value <- capture <-/
//
// A state_store carries the values between the host's threads and the audio thread. It keeps the
// latest texts as numbered revisions, so that a window can undo a change.
#ifndef WARPFX_COMMON_PLUGIN_STATE_H
#define WARPFX_COMMON_PLUGIN_STATE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum {
    STATE_MAX_TEXT_BYTES = 4 << 20, ///< Of a file, or of what a project holds
    STATE_NOTE_BYTES = 240,
    STATE_KEPT_REVISIONS = 128,
    STATE_NONE = 1 ///< The revision in which there is no state; all others are higher
};

typedef struct {
    const char *bytes; ///< A 0 follows them
    size_t length;
    uint32_t version; ///< That it was printed in; 0 for a user's file, which may hold any bytes
} state_source;

/// A plugin's state. A value of all zeros means that there is none.
typedef struct {
    const char *symbol; ///< "curve": its name in messages, and the option of `warpfx render`
    const char *name;
    const char *comment;
    uint32_t version; ///< Of what `print` writes, from 1; `parse` reads every earlier one too
    size_t value_bytes;
    bool loads_files;

    /// Not on the audio thread; in the C locale. Fills a zeroed value, with all that is too slow
    /// for `apply`. If the text is wrong, it says why on `errors`, without a line end.
    bool (*parse)(void *value, const state_source *text, double rate, FILE *errors);

    /// Not on the audio thread; in the C locale. Writes UTF-8 that holds at any sample rate.
    void (*print)(const void *value, FILE *text);

    /// Audio thread. The engine glides to the value, which stays in place until the next call and
    /// outlasts `reset`. It may come before the first `reset`, which takes it at once.
    void (*apply)(void *engine, const void *value);

    /// Audio thread, after `apply`; NULL if the engine can always glide. If it returns true, the
    /// output fades out and the engine is reset, as for another latency.
    bool (*needs_reset)(const void *engine);

    /// Audio thread, after each run; NULL if the engine never changes its state. If it has done
    /// so since the last call, it fills what `print` needs of `value` and returns true.
    bool (*capture)(void *engine, void *value);
} plugin_state;

/// For the window and for messages.
typedef struct {
    bool failed;
    char text[STATE_NOTE_BYTES]; ///< Why it failed
    char name[STATE_NOTE_BYTES]; ///< Of the file that the present state came from, or ""
    uint32_t revision;           ///< Of the present state
    uint32_t serial;             ///< No two notes have the same
} state_note;

/// What a project holds.
typedef struct {
    state_source text; ///< Empty if there is no state
    const char *name;  ///< Of the file that it came from, or ""
} saved_state;

typedef struct state_store state_store;

/// NULL if memory is short.
state_store *state_store_new(const plugin_state *state, double rate);
void state_store_free(state_store *self);

// Any thread but the audio thread, also while that one runs.

/// Replaces the state with a file's, or with none if the path is empty. A failure changes nothing.
state_note state_store_load_file(state_store *self, const char *path);

/// After a failure the engine has no state, and the text is kept to be saved as it came.
state_note state_store_restore(state_store *self, const saved_state *saved);

/// Makes an earlier revision the state again. It fails if that is no longer kept.
state_note state_store_recall(state_store *self, uint32_t revision);

/// Keeps the state that the engine has made, before it makes the next. Only a recall needs that.
void state_store_collect(state_store *self);

/// Calls `write` with the present state, and returns its result; false if memory is short.
bool state_store_save(state_store *self, bool (*write)(void *context, const saved_state *saved),
                      void *context);

// The audio thread.

/// Gives the engine the latest state, if it lacks it. Returns whether it now needs a reset.
bool state_store_apply(state_store *self, void *engine);

/// Takes a state that the engine has made.
void state_store_capture(state_store *self, void *engine);

/// Whether a file, a recall or the engine has changed the state since the last call.
bool state_store_take_change(state_store *self);

const state_note *state_store_note(const state_store *self);

#endif
