// The Filter Bank's state: a curve from a file, and all that each precision needs of it at one
// sample rate. Working that out is slow, so it is done with the parsing, off the audio thread.
#ifndef WARPFX_PLUGINS_BANK_CURVE_CURVE_H
#define WARPFX_PLUGINS_BANK_CURVE_CURVE_H

#include "plugins/bank/cascade/cascade.h"
#include "plugins/bank/curve/file.h"
#include "plugins/bank/design/tables.h"
#include "plugins/bank/display.h"

enum {
    CURVE_TRANSFORM_FRAMES = 2048,
    CURVE_MOST_DB = 60 ///< That its parts may sum to, at any frequency
};

typedef struct {
    /// For Zero: the file's filters as they are, then bells that follow its graphs.
    svf_section sections[CASCADE_MAX_SECTIONS];
    uint32_t section_count; ///< 0 if there is no curve

    /// For linear phase: its gain in the spectrum of each tier,
    float tier_gains[BANK_MAX_FILTERS][CURVE_TRANSFORM_FRAMES / 2 + 1];
    float band_gains[TABLES_RESOLUTIONS][BANK_BAND_SLOTS]; ///< and over each dynamic band

    float display_db[BANK_RESPONSE_POINTS];
} curve_design;

typedef struct {
    curve_file file;
    curve_design design;
} bank_curve;

/// These are the callbacks of plugin_state.
bool curve_parse(void *curve, const state_source *text, double rate, FILE *errors);
void curve_print(const void *curve, FILE *text);

#endif
