// Control values as people write them: in presets, on the command line and in the manual.
// Inside a host, call these in the C locale: see c_locale.h.
#ifndef WARPFX_COMMON_PLUGIN_PORT_TEXT_H
#define WARPFX_COMMON_PLUGIN_PORT_TEXT_H

#include "common/plugin/plugin.h"

#include <stdio.h>

typedef struct {
    char text[64];
} short_text;

/// The shortest plain decimal that reads back as `value`.
short_text number_text(float value);

/// "on", "Normal" or "-12".
short_text port_value_text(const port_info *port, float value);

/// "off or on", "Live (0), Normal (1) or Fine (2)" or "-24 to 24 st".
void port_print_range(FILE *stream, const port_info *port);

/// The plugin's label without "_mono" or "_stereo".
short_text plugin_family(const plugin_class *plugin);

bool plugin_same_family(const plugin_class *a, const plugin_class *b);

/// Whether two names differ only in letter case and in the choice of space, '-' or '_'.
bool names_match(const char *a, const char *b);

/// A name as a symbol or the end of a URI: "Hum and Hiss" is "hum_and_hiss".
short_text name_symbol(const char *name);

/// Reads a choice's name, "on" or "off", or a number with or without its unit. False if that is
/// no legal value.
bool port_read_value(const port_info *port, const char *text, float *value);

/// The same, but with false it says what is legal on `errors`, without a line end.
bool port_parse_value(const port_info *port, const char *text, float *value, FILE *errors);

/// The input control with this symbol, as an index into the control table, or -1.
int plugin_find_control(const plugin_class *plugin, const char *symbol);

/// The same, but with -1 it lists the symbols there are on `errors`, without a line end.
int plugin_parse_symbol(const plugin_class *plugin, const char *symbol, FILE *errors);

#endif
