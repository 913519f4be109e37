// A curve as Equalizer APO's configuration files give it, which AutoEq and Room EQ Wizard also
// write. It holds at any sample rate. The meanings are those of APO's parser.
#ifndef WARPFX_PLUGINS_BANK_CURVE_FILE_H
#define WARPFX_PLUGINS_BANK_CURVE_FILE_H

#include "common/plugin/state.h"

enum {
    CURVE_MAX_FILTERS = 100,
    CURVE_MAX_POINTS = 8192,
    CURVE_MAX_GRAPHS = 16,
    CURVE_TYPE_NAMES = 16
};

typedef enum {
    CURVE_PEAK,
    CURVE_LOW_SHELF,
    CURVE_HIGH_SHELF,
    CURVE_LOW_SHELF_BY_CORNER, ///< Its frequency is where its slope ends, not the middle of that
    CURVE_HIGH_SHELF_BY_CORNER,
    CURVE_LOW_PASS,
    CURVE_HIGH_PASS,
    CURVE_BAND_PASS,
    CURVE_NOTCH,
    CURVE_ALL_PASS
} curve_filter_type;

typedef struct {
    const char *name;
    curve_filter_type type;
} curve_type_name;

/// The first name of each type is the one that is printed.
extern const curve_type_name curve_type_names[CURVE_TYPE_NAMES];

/// A `Filter` line. Just one of the last three is not 0.
typedef struct {
    curve_filter_type type;
    float hz, gain_db;
    float q, octaves, slope_db;
} curve_filter;

typedef struct {
    float hz, db;
} curve_point;

/// Everything in it adds up, in dB.
typedef struct {
    float preamp_db;
    uint32_t filter_count, graph_count;
    curve_filter filters[CURVE_MAX_FILTERS];

    /// Each `GraphicEQ` line's points, which rise in frequency, end at its index here.
    uint32_t graph_ends[CURVE_MAX_GRAPHS];
    curve_point points[CURVE_MAX_POINTS];
} curve_file;

/// Fills a zeroed struct, in the C locale. If the text is wrong, it says where and why on `errors`.
bool curve_file_parse(curve_file *self, const state_source *text, FILE *errors);

/// Writes text that parses to the same.
void curve_file_print(const curve_file *self, FILE *text);

/// The sum of the graphs. Each runs straight over the logarithm of frequency, and holds beyond its
/// ends.
double curve_file_graphs_db(const curve_file *self, double hz);

static inline bool curve_is_shelf(curve_filter_type type)
{
    return type >= CURVE_LOW_SHELF && type <= CURVE_HIGH_SHELF_BY_CORNER;
}

#endif
