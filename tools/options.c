#include "tools/options.h"

#include "common/backend.h"
#include "tools/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool option_backend(const char *name)
{
    const backend_id backend = backend_from_name(name);
    if (backend == BACKEND_COUNT) {
        return report_error("--backend takes auto, cpu, cuda or opencl, not '%s'", name);
    }
    if (backend == BACKEND_AUTO) {
        return unsetenv("WARPFX_BACKEND") == 0;
    }
    return setenv("WARPFX_BACKEND", name, 1) == 0;
}

bool option_integer(const char *option, const char *text, int minimum, int maximum, int *value)
{
    double number = 0;
    if (!text_to_number(text, &number) || number < minimum || number > maximum ||
        number != floor(number)) {
        return report_error("%s takes a whole number from %d to %d, not '%s'", option, minimum,
                            maximum, text);
    }
    *value = (int)number;
    return true;
}

bool option_dither(const char *text, bool *omits_dither)
{
    *omits_dither = strcmp(text, "off") == 0;
    return *omits_dither || strcmp(text, "on") == 0 ||
           report_error("--dither takes on or off, not '%s'", text);
}

bool text_to_number(const char *text, double *value)
{
    char *end = NULL;
    *value = strtod(text, &end); // the command never leaves the C locale
    return end != text && *end == '\0' && isfinite(*value);
}

bool text_to_span(const char *text, double span[2])
{
    char *copy = format_or_exit("%s", text);
    char *to = copy;
    const char *from = strsep(&to, ":");
    const bool valid = to && text_to_number(from, &span[0]) && text_to_number(to, &span[1]) &&
                       span[0] >= 0 && span[0] <= span[1];
    free(copy);
    return valid;
}
