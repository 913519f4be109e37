#include "tools/options.h"

#include "common/backend.h"
#include "tools/report.h"

#include <math.h>
#include <stdlib.h>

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

bool text_to_number(const char *text, double *value)
{
    char *end = NULL;
    *value = strtod(text, &end); // the command never leaves the C locale
    return end != text && *end == '\0' && isfinite(*value);
}
