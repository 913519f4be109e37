#include "plugins/bank/curve/scanner.h"

#include "common/util.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum {
    MOST_DIGITS = 60
};

static bool take_bytes(line_scanner *self, const char *bytes)
{
    const size_t length = strlen(bytes);
    if ((size_t)(self->end - self->at) < length || strncasecmp(self->at, bytes, length) != 0) {
        return false;
    }
    self->at += length;
    return true;
}

/// In UTF-8, wide or narrow, or in Windows' code pages.
static bool take_unbroken_space(line_scanner *self)
{
    return take_bytes(self, "\u00A0") || take_bytes(self, "\u202F") || take_bytes(self, "\xA0");
}

static bool is_at(const line_scanner *self, int (*is_in_class)(int))
{
    return self->at < self->end && is_in_class((unsigned char)*self->at);
}

bool scanner_is_done(line_scanner *self)
{
    while (take_bytes(self, " ") || take_bytes(self, "\t") || take_unbroken_space(self)) {
    }
    return self->at == self->end;
}

bool scanner_take(line_scanner *self, const char *word)
{
    scanner_is_done(self);
    line_scanner rest = *self;
    if (!take_bytes(&rest, word) || (isalpha((unsigned char)*word) && is_at(&rest, isalpha))) {
        return false;
    }
    *self = rest;
    return true;
}

/// Digits with their marks taken out.
typedef struct {
    char text[MOST_DIGITS + 16];
    int length;
    int marks, last_mark_at;
    bool marks_differ, is_misgrouped;
} digit_run;

static void take_digits(line_scanner *self, digit_run *run)
{
    char last_mark = 0;
    while (run->length < MOST_DIGITS) {
        line_scanner rest = *self;
        if (run->length > 0 && run->marks == 0 && take_unbroken_space(&rest) &&
            is_at(&rest, isdigit)) {
            *self = rest;
        }
        if (is_at(self, isdigit)) {
            run->text[run->length++] = *self->at++;
        } else if (take_bytes(self, ".") || take_bytes(self, ",")) {
            run->is_misgrouped |=
                run->marks_differ || (run->marks > 0 && run->length != run->last_mark_at + 3);
            run->marks_differ = run->marks++ > 0 && self->at[-1] != last_mark;
            run->last_mark_at = run->length;
            last_mark = self->at[-1];
        } else {
            return;
        }
    }
}

static bool take_minus(line_scanner *self)
{
    return !take_bytes(self, "+") &&
           (take_bytes(self, "-") || take_bytes(self, "\u2212") || take_bytes(self, "\u2013"));
}

static int take_exponent(line_scanner *self)
{
    int exponent = 0;
    line_scanner rest = *self;
    if (take_bytes(&rest, "e")) {
        const int sign = take_minus(&rest) ? -1 : 1;
        for (; is_at(&rest, isdigit) && abs(exponent) < 1000; *self = rest) {
            exponent = 10 * exponent + sign * (*rest.at++ - '0');
        }
    }
    return exponent;
}

bool scanner_take_number(line_scanner *self, scanned_number *number)
{
    scanner_is_done(self);
    line_scanner rest = *self;
    const bool is_negative = take_minus(&rest);
    digit_run run = {0};
    take_digits(&rest, &run);
    const char *digits_end = rest.at;
    const int behind = run.marks > 0 ? run.length - run.last_mark_at : 0;
    const bool has_fraction = run.marks == 1 || run.marks_differ;
    const int exponent = take_exponent(&rest) - (has_fraction ? behind : 0);
    snprintf(run.text + run.length, sizeof run.text - (size_t)run.length, "e%d", exponent);
    const double size = strtod(run.text, NULL);
    if (run.length == 0 || run.is_misgrouped || (run.marks > 1 && !has_fraction && behind != 3) ||
        is_at(&rest, isdigit) || !isfinite(size)) {
        return false;
    }
    number->value = is_negative ? -size : size;
    number->may_be_thousands =
        run.marks == 1 && behind == 3 && run.last_mark_at > 0 && rest.at == digits_end;
    *self = rest;
    return true;
}
