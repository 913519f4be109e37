// Option values that several subcommands take. Each parses its own list with getopt_long, which
// reports an unknown option in one line. A function that returns false has said why.
#ifndef WARPFX_TOOLS_OPTIONS_H
#define WARPFX_TOOLS_OPTIONS_H

#include <stdbool.h>

/// The exit status for a command line that makes no sense; other failures are EXIT_FAILURE.
enum {
    EXIT_USAGE = 2
};

/// Takes the value of --backend (auto, cpu, cuda or opencl) and sets WARPFX_BACKEND from it.
/// Call it before any plugin or queue is made.
bool option_backend(const char *name);

/// Takes the value of `option`: a whole number from `minimum` to `maximum`.
bool option_integer(const char *option, const char *text, int minimum, int maximum, int *value);

/// Takes the value of --dither: on or off.
bool option_dither(const char *text, bool *omits_dither);

/// Whether all of `text` is one finite number with a decimal point, if any. Reports nothing.
bool text_to_number(const char *text, double *value);

/// Whether `text` is FROM:TO, two numbers from 0 up and in order. Reports nothing.
bool text_to_span(const char *text, double span[2]);

#endif
