// cmocka, with the headers that it needs first, and an assertion on a measured figure.
#ifndef WARPFX_TESTS_SUPPORT_CHECK_H
#define WARPFX_TESTS_SUPPORT_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/// These fail on NaN too, and print the figure.
#define assert_between(value, low, high)                                                           \
    check_between((double)(value), (double)(low), (double)(high), #value, __FILE__, __LINE__)
#define assert_at_most(value, limit) assert_between(value, -1e300, limit)
#define assert_at_least(value, limit) assert_between(value, limit, 1e300)

void check_between(double value, double low, double high, const char *text, const char *file,
                   int line);

/// Returns `pointer`, and ends the program if it is NULL.
__attribute__((returns_nonnull)) void *must(void *pointer);

#endif
