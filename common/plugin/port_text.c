#include "common/plugin/port_text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_DECIMALS = 12 // Nine digits say any float, and no control is finer than a thousandth
};

static const char *const toggle_names[] = {"off", "on"};

short_text number_text(float value)
{
    short_text number;
    for (int decimals = 0; decimals <= MAX_DECIMALS; decimals++) {
        snprintf(number.text, sizeof number.text, "%.*f", decimals, (double)value);
        if (strtof(number.text, NULL) == value) {
            break;
        }
    }
    return number;
}

short_text port_value_text(const port_info *port, float value)
{
    if (port_is_number(port)) {
        return number_text(value);
    }
    short_text name;
    snprintf(name.text, sizeof name.text, "%s",
             port->choices ? port->choices[port_nearest_choice(port, value)]
                           : toggle_names[value > 0]);
    return name;
}

static void print_choices(FILE *stream, const port_info *port)
{
    const unsigned count = port_choice_count(port);
    for (unsigned choice = 0; choice < count; choice++) {
        if (choice > 0) {
            fputs(choice + 1 < count ? ", " : " or ", stream);
        }
        const short_text number = number_text(port_choice_value(port, choice));
        fputs(port->choices[choice], stream);
        if (strcmp(port->choices[choice], number.text) != 0) {
            fprintf(stream, " (%s)", number.text);
        }
    }
}

void port_print_range(FILE *stream, const port_info *port)
{
    if (port->choices) {
        print_choices(stream, port);
    } else if (port_is_switch(port)) {
        fputs("off or on", stream);
    } else {
        fprintf(stream, "%s to %s%s%s", number_text(port->minimum).text,
                number_text(port->maximum).text, port->unit == UNIT_NONE ? "" : " ",
                port_unit_symbol(port->unit));
    }
}

short_text plugin_family(const plugin_class *plugin)
{
    short_text family;
    const int length = (int)(strrchr(plugin->label, '_') - plugin->label);
    snprintf(family.text, sizeof family.text, "%.*s", length, plugin->label);
    return family;
}

bool plugin_same_family(const plugin_class *a, const plugin_class *b)
{
    return strcmp(plugin_family(a).text, plugin_family(b).text) == 0;
}

static int folded(char letter)
{
    return letter == ' ' || letter == '-' ? '_' : tolower((unsigned char)letter);
}

bool names_match(const char *a, const char *b)
{
    for (; *a && folded(*a) == folded(*b); a++) {
        b++;
    }
    return !*a && !*b;
}

short_text name_symbol(const char *name)
{
    short_text symbol = {""};
    size_t length = 0;
    bool gap = false;
    for (; *name && length + 2 < sizeof symbol.text; name++) {
        const bool kept = isalnum((unsigned char)*name);
        if (kept && gap && length > 0) {
            symbol.text[length++] = '_';
        }
        if (kept) {
            symbol.text[length++] = (char)tolower((unsigned char)*name);
        }
        gap = !kept;
    }
    return symbol;
}

static bool parse_name(const port_info *port, const char *text, float *value)
{
    for (unsigned choice = 0; choice < port_choice_count(port); choice++) {
        if (names_match(text, port->choices[choice])) {
            *value = port_choice_value(port, choice);
            return true;
        }
    }
    *value = names_match(text, toggle_names[1]) ? 1.0F : 0.0F;
    return port_is_switch(port) && (*value > 0 || names_match(text, toggle_names[0]));
}

static bool parse_number(const port_info *port, const char *text, float *value)
{
    char *end = NULL;
    *value = strtof(text, &end);
    const char *unit = end + strspn(end, " ");
    return end != text && (!*unit || strcasecmp(unit, port_unit_symbol(port->unit)) == 0) &&
           port_clean(port, *value) == *value;
}

bool port_read_value(const port_info *port, const char *text, float *value)
{
    return parse_name(port, text, value) || parse_number(port, text, value);
}

bool port_parse_value(const port_info *port, const char *text, float *value, FILE *errors)
{
    if (port_read_value(port, text, value)) {
        return true;
    }
    fprintf(errors, "%s takes %s", port->symbol,
            port->flags & PORT_INTEGER && !port->choices ? "a whole number, " : "");
    port_print_range(errors, port);
    fprintf(errors, ", not '%s'", text);
    return false;
}

int plugin_find_control(const plugin_class *plugin, const char *symbol)
{
    for (uint32_t slot = 0; slot < plugin->control_count; slot++) {
        const port_info *port = &plugin->controls[slot];
        if (port->kind == PORT_CONTROL_IN && names_match(symbol, port->symbol)) {
            return (int)slot;
        }
    }
    return -1;
}

int plugin_parse_symbol(const plugin_class *plugin, const char *symbol, FILE *errors)
{
    const int found = plugin_find_control(plugin, symbol);
    if (found >= 0) {
        return found;
    }
    fprintf(errors, "%s has no control '%s'; it has", plugin_family(plugin).text, symbol);
    for (uint32_t slot = 0; slot < plugin->control_count; slot++) {
        if (plugin->controls[slot].kind == PORT_CONTROL_IN) {
            fprintf(errors, "%s %s", slot > 0 ? "," : "", plugin->controls[slot].symbol);
        }
    }
    return -1;
}
