#include "interfaces/vst3/chunk.h"

#include "common/c_locale.h"
#include "interfaces/vst3/parameter.h"

#include <stdlib.h>
#include <string.h>

#define HEAD "warpfx 1 "

enum {
    HEAD_BYTES = sizeof HEAD - 1 + 9, // With eight digits and the line's end
    MAX_BODY_BYTES = 2 * STATE_MAX_TEXT_BYTES
};

static bool is_saved(const plugin_class *plugin, uint32_t control)
{
    const port_info *port = &plugin->controls[control];
    return vst3_parameter_is_control(plugin, control) && port->kind == PORT_CONTROL_IN &&
           !(port->flags & PORT_TRIGGER);
}

static bool print_state(void *body, const saved_state *saved)
{
    return fprintf(body, "state=%u %s\n%s", saved->text.version, saved->name, saved->text.bytes) >
           0;
}

static bool print_body(const vst3_plugin *self, FILE *body)
{
    const uint32_t program = self->heard_program;
    if (program > 0) {
        fprintf(body, "program=%s\n", self->presets.at[program - 1].id.text);
    }
    for (uint32_t control = 0; control < self->plugin->control_count; control++) {
        if (is_saved(self->plugin, control)) {
            fprintf(body, "%s=%s\n", self->plugin->controls[control].symbol,
                    number_text(vst3_plugin_latest(self, control)).text);
        }
    }
    state_store *store = instance_state(self->instance);
    return (!store || state_store_save(store, print_state, body)) && !ferror(body);
}

/// Reads or writes exactly so many bytes. Some hosts give a result that means nothing.
static bool transfer(v3_result (*function)(void *, void *, int32_t, int32_t *), void *stream,
                     char *bytes, size_t count)
{
    for (int32_t done = 0; count > 0; count -= (size_t)done, bytes += done) {
        done = 0;
        function(stream, bytes, (int32_t)count, &done);
        if (done <= 0) {
            return false;
        }
    }
    return true;
}

bool vst3_chunk_write(const vst3_plugin *self, struct v3_bstream **stream)
{
    char *text = NULL, head[2 * HEAD_BYTES];
    size_t length = 0;
    FILE *body = open_memstream(&text, &length);
    if (!body) {
        return false;
    }
    const c_locale locale = c_locale_enter();
    bool written = print_body(self, body);
    c_locale_leave(locale);
    written = fclose(body) == 0 && written;
    snprintf(head, sizeof head, HEAD "%08zu\n", length);
    written = written && transfer((*stream)->write, stream, head, HEAD_BYTES) &&
              transfer((*stream)->write, stream, text, length);
    free(text);
    return written;
}

typedef struct {
    float values[PLUGIN_MAX_CONTROLS];
    uint32_t program;
    saved_state state;
} chunk_contents;

static void parse_body(const vst3_plugin *self, char *rest, chunk_contents *found)
{
    while (rest) {
        char *value = strsep(&rest, "\n");
        const char *key = strsep(&value, "=");
        const int control = plugin_find_control(self->plugin, key);
        if (!value) {
            continue;
        }
        if (control >= 0) {
            found->values[control] = strtof(value, NULL);
        } else if (strcmp(key, "program") == 0) {
            const preset *chosen = presets_find(&self->presets, value);
            found->program = chosen ? (uint32_t)(chosen - self->presets.at) + 1 : 0;
        } else if (strcmp(key, "state") == 0 && rest) {
            const uint32_t version = (uint32_t)strtoul(value, &value, 10);
            found->state = (saved_state){{rest, strlen(rest), version}, value + (*value == ' ')};
            return;
        }
    }
}

static void restore(vst3_plugin *self, char *body)
{
    const plugin_class *plugin = self->plugin;
    chunk_contents found = {.state = {{""}, ""}};
    for (uint32_t control = 0; control < plugin->control_count; control++) {
        found.values[control] = plugin->controls[control].initial;
    }
    const c_locale locale = c_locale_enter();
    parse_body(self, body, &found);
    c_locale_leave(locale);

    self->heard_program = self->shown_program = found.program;
    for (uint32_t control = 0; control < plugin->control_count; control++) {
        if (is_saved(plugin, control)) {
            self->shown[control] = port_clean(&plugin->controls[control], found.values[control]);
            self->heard[control] = self->shown[control];
        }
    }
    state_store *store = instance_state(self->instance);
    const state_note note = store ? state_store_restore(store, &found.state) : (state_note){0};
    if (note.failed) {
        fprintf(stderr, "warpfx: %s\n", note.text);
    }
}

bool vst3_chunk_read(vst3_plugin *self, struct v3_bstream **stream)
{
    char head[HEAD_BYTES + 1] = "";
    if (!transfer((*stream)->read, stream, head, HEAD_BYTES) ||
        strncmp(head, HEAD, strlen(HEAD)) != 0) {
        return false;
    }
    const size_t length = strtoul(head + strlen(HEAD), NULL, 10);
    char *body = length <= MAX_BODY_BYTES ? calloc(length + 1, 1) : NULL;
    const bool is_whole = body && transfer((*stream)->read, stream, body, length);
    if (is_whole) {
        restore(self, body);
    }
    free(body);
    return is_whole;
}
