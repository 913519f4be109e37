// The pieces of Turtle that every generated file uses.
#ifndef WARPFX_TTL_TURTLE_H
#define WARPFX_TTL_TURTLE_H

#include "common/plugin/port_text.h"

/// The notice that the file is generated, and the prefixes.
void turtle_head(FILE *out);

/// `before`, then `text` as a quoted string, then `after`.
void turtle_string(FILE *out, const char *before, const char *text, const char *after);

/// A number with a decimal point, which hosts read as a float.
short_text turtle_decimal(float value);

#endif
