#include "tests/support/check.h"

#include <stdio.h>
#include <stdlib.h>

void check_between(double value, double low, double high, const char *text, const char *file,
                   int line)
{
    if (!(value >= low && value <= high)) {
        print_error("%s is %g, outside %g to %g\n", text, value, low, high);
        _fail(file, line);
    }
}

void *must(void *pointer)
{
    if (!pointer) {
        fputs("something that the test needs could not be made\n", stderr);
        abort();
    }
    return pointer;
}
