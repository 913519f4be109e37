#include "ttl/presets.h"

#include "ttl/turtle.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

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
    if (sscanf(line, "[%63[^]]] %255[^\r\n] %n", next->name.text, next->comment, &length) != 2 ||
        line[length]) {
        return refuse(errors, "expected '[A short name] One line on what it is for.'");
    }
    for (const preset *earlier = presets->at; earlier < next; earlier++) {
        if (!strcmp(turtle_symbol(earlier->name.text).text, turtle_symbol(next->name.text).text)) {
            return refuse(errors, "an earlier preset has this name");
        }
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

bool presets_read(preset_list *presets, const plugin_class *plugin, const char *folder)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.txt", folder, plugin_family(plugin).text);
    presets->count = 0;
    FILE *file = fopen(path, "r");
    if (!file) {
        return errno == ENOENT;
    }
    char *line = NULL;
    size_t capacity = 0;
    bool valid = true;
    for (unsigned number = 1; valid && getline(&line, &capacity, file) >= 0; number++) {
        valid = parse_line(presets, plugin, line, stderr);
        if (!valid) {
            fprintf(stderr, " (%s:%u)\n", path, number);
        }
    }
    free(line);
    fclose(file);
    return valid;
}
