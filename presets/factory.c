#include "presets/factory.h"

#include "common/c_locale.h"

#include <stdlib.h>
#include <string.h>

extern const char presets_embedded[]; // From embed.c

static const char SPACES[] = " \t\r\n";

static bool refuse(FILE *errors, const char *reason)
{
    fputs(reason, errors);
    return false;
}

static bool parse_heading(preset_list *presets, const plugin_class *plugin, const char *line,
                          FILE *errors)
{
    if (presets->count == PRESETS_MAX_COUNT) {
        return refuse(errors, "too many presets");
    }
    preset *next = &presets->at[presets->count];
    int length = 0;
    if (sscanf(line, "[%63[a-z0-9_]: %63[^]]] %255[^\r\n] %n", next->id.text, next->name.text,
               next->comment, &length) != 3 ||
        line[length]) {
        return refuse(errors, "expected '[its_id: A short name] One line on what it is for.'");
    }
    if (presets_find(presets, next->id.text) || presets_find(presets, next->name.text)) {
        return refuse(errors, "an earlier preset has this ID or name");
    }
    for (uint32_t slot = 0; slot < plugin->control_count; slot++) {
        next->values[slot] = plugin->controls[slot].initial;
    }
    presets->count++;
    return true;
}

static bool parse_setting(preset *current, const plugin_class *plugin, char *setting, FILE *errors)
{
    const char *symbol = strsep(&setting, "=");
    if (!setting) {
        return refuse(errors, "expected SYMBOL=VALUE, without spaces");
    }
    const int slot = plugin_parse_symbol(plugin, symbol, errors);
    if (slot < 0) {
        return false;
    }
    if (!port_in_presets(&plugin->controls[slot])) {
        return refuse(errors, "presets leave this control alone");
    }
    return port_parse_value(&plugin->controls[slot], setting, &current->values[slot], errors);
}

static bool parse_line(preset_list *presets, const plugin_class *plugin, char *line, FILE *errors)
{
    line += strspn(line, SPACES);
    for (size_t end = strlen(line); end > 0 && strchr(SPACES, line[end - 1]); end--) {
        line[end - 1] = '\0';
    }
    if (*line == '[') {
        return parse_heading(presets, plugin, line, errors);
    }
    char *rest = NULL;
    for (char *word = strtok_r(line, SPACES, &rest); word && *word != '#';
         word = strtok_r(NULL, SPACES, &rest)) {
        if (presets->count == 0) {
            return refuse(errors, "a setting comes before the first [Name]");
        }
        if (!parse_setting(&presets->at[presets->count - 1], plugin, word, errors)) {
            return false;
        }
    }
    return true;
}

bool presets_parse(preset_list *presets, const plugin_class *plugin, const char *text)
{
    char *copy = strdup(text), *rest = copy;
    const c_locale locale = c_locale_enter();
    bool valid = copy;
    presets->count = 0;
    for (unsigned number = 1; valid && rest; number++) {
        valid = parse_line(presets, plugin, strsep(&rest, "\n"), stderr);
        if (!valid) {
            fprintf(stderr, " (presets/%s.txt:%u)\n", plugin_family(plugin).text, number);
        }
    }
    c_locale_leave(locale);
    free(copy);
    return valid;
}

static const char *next_string(const char *text)
{
    return text + strlen(text) + 1;
}

bool presets_read(preset_list *presets, const plugin_class *plugin)
{
    const char *family = presets_embedded;
    while (*family && strcmp(family, plugin_family(plugin).text) != 0) {
        family = next_string(next_string(family));
    }
    return presets_parse(presets, plugin, *family ? next_string(family) : "");
}

const preset *presets_find(const preset_list *presets, const char *name)
{
    const short_text wanted = name_symbol(name);
    for (const preset *entry = presets->at; entry < presets->at + presets->count; entry++) {
        if (strcmp(wanted.text, entry->id.text) == 0 ||
            strcmp(wanted.text, name_symbol(entry->name.text).text) == 0) {
            return entry;
        }
    }
    return NULL;
}
