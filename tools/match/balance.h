// The curve that gives one spectrum another's balance, and keeps its loudness.
#ifndef WARPFX_TOOLS_MATCH_BALANCE_H
#define WARPFX_TOOLS_MATCH_BALANCE_H

#include "tools/match/spectrum.h"

enum {
    BALANCE_MOST_DB = 24
};

typedef struct {
    double db[MATCH_BANDS];
} balance_curve;

/// Neither spectrum is silent.
balance_curve balance_match(const average_spectrum *reference, const average_spectrum *input);

#endif
