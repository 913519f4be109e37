// Words and numbers in one line of a curve's file, as people in any country type them.
#ifndef WARPFX_PLUGINS_BANK_CURVE_SCANNER_H
#define WARPFX_PLUGINS_BANK_CURVE_SCANNER_H

#include <stdbool.h>

typedef struct {
    const char *at, *end;
} line_scanner;

// Each skips the spaces in front. One that returns false has taken nothing else.

bool scanner_is_done(line_scanner *self);

/// Takes these letters in either case, unless another letter follows; or else this punctuation.
bool scanner_take(line_scanner *self, const char *word);

typedef struct {
    double value;
    bool may_be_thousands; ///< It has one point or comma, with three digits behind it
} scanned_number;

/// A finite number, with a decimal point or comma. Of several marks, the others group thousands.
bool scanner_take_number(line_scanner *self, scanned_number *number);

#endif
