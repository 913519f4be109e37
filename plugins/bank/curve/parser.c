#include "plugins/bank/curve/file.h"

#include "common/util.h"
#include "plugins/bank/curve/scanner.h"

#include <ctype.h>
#include <iconv.h>
#include <math.h>
#include <stdlib.h>

// Single gains can be large and cancel each other; curve.c limits their sum.
static const double MOST_GAIN_DB = 100;
static const double LOWEST_POINT_DB = -200;
static const double LOWEST_HZ = 1, HIGHEST_HZ = 192000;
static const double LEAST_WIDTH = 0.001, MOST_WIDTH = 1000;

// APO reads "Fc 1.250" as 1250 Hz, since Room EQ Wizard groups thousands. Nobody means that where
// it would lie above this.
static const double HIGHEST_GROUPED_HZ = 24000;

// For a line that gives no width.
static const float SHELF_SLOPE_DB = 10.8F, NOTCH_Q = 30;

enum {
    QUOTED_BYTES = 70
};

static const char *const OTHER_APO_COMMANDS[] = {
    "Channel", "Convolution", "Copy", "Delay", "Device",  "Else",
    "ElseIf",  "EndIf",       "Eval", "If",    "Include", "LoudnessCorrection",
    "Stage",   "VSTPlugin"};

// The parsers of a line return what is wrong with it, or NULL.

static bool take_within(line_scanner *line, float *value, double lowest, double highest)
{
    scanned_number number;
    if (!scanner_take_number(line, &number) || number.value < lowest || number.value > highest) {
        return false;
    }
    *value = (float)number.value;
    return true;
}

static const char *parse_gain(line_scanner *line, float *db)
{
    if (!take_within(line, db, -MOST_GAIN_DB, MOST_GAIN_DB)) {
        return "a gain must be a number from -100 to 100 dB";
    }
    scanner_take(line, "dB");
    return NULL;
}

static const char *parse_frequency(line_scanner *line, float *hz)
{
    scanned_number number = {0};
    scanner_take_number(line, &number);
    if (scanner_take(line, "kHz") ||
        (number.may_be_thousands && 1000 * number.value <= HIGHEST_GROUPED_HZ)) {
        number.value *= 1000;
    }
    if (number.value < LOWEST_HZ || number.value > HIGHEST_HZ) {
        return "Fc must be a number from 1 to 192000 Hz";
    }
    *hz = (float)number.value;
    scanner_take(line, "Hz");
    return NULL;
}

static const char *parse_width(line_scanner *line, curve_filter *filter, float *width)
{
    if (filter->q + filter->octaves + filter->slope_db > 0) {
        return "the filter has more than one of Q, BW Oct and a slope";
    }
    return take_within(line, width, LEAST_WIDTH, MOST_WIDTH)
               ? NULL
               : "Q, BW Oct or a slope must be a number from 0.001 to 1000";
}

static const char *parse_parameters(line_scanner *line, curve_filter *filter)
{
    const char *error = NULL;
    float decay_ms = 0;
    while (!error && !scanner_is_done(line)) {
        if (filter->hz == 0 && scanner_take(line, "Fc")) {
            error = parse_frequency(line, &filter->hz);
        } else if (isnan(filter->gain_db) && scanner_take(line, "Gain")) {
            error = parse_gain(line, &filter->gain_db);
        } else if (scanner_take(line, "Q")) {
            error = parse_width(line, filter, &filter->q);
        } else if (!curve_is_shelf(filter->type) && scanner_take(line, "BW")) {
            scanner_take(line, "Oct");
            error = parse_width(line, filter, &filter->octaves);
        } else if (!(scanner_take(line, "T60") && scanner_take(line, "target") &&
                     take_within(line, &decay_ms, 0, HUGE_VAL) && scanner_take(line, "ms"))) {
            error = "expected Fc, Gain, Q or BW Oct, each once"; // A mode's Q says what T60 does
        }
    }
    return error;
}

static const char *complete_filter(curve_filter *filter)
{
    const curve_filter_type type = filter->type;
    const bool has_gain = type == CURVE_PEAK || curve_is_shelf(type);
    if (filter->hz == 0 || (has_gain && isnan(filter->gain_db))) {
        return filter->hz == 0 ? "the filter has no Fc" : "the filter has no Gain";
    }
    if (!has_gain && fabsf(filter->gain_db) > 0) {
        return "this type of filter can have no Gain";
    }
    filter->gain_db = has_gain ? filter->gain_db : 0;
    if (filter->q + filter->octaves + filter->slope_db > 0) {
        return NULL;
    }
    if (curve_is_shelf(type)) { // Without a width, APO takes no Fc for a corner
        const bool is_low = type == CURVE_LOW_SHELF || type == CURVE_LOW_SHELF_BY_CORNER;
        filter->type = is_low ? CURVE_LOW_SHELF : CURVE_HIGH_SHELF;
        filter->slope_db = SHELF_SLOPE_DB;
    } else {
        filter->q = type == CURVE_NOTCH ? NOTCH_Q : (float)M_SQRT1_2;
    }
    return type == CURVE_PEAK || type == CURVE_ALL_PASS ? "the filter has no Q or BW Oct" : NULL;
}

static const char *parse_filter(curve_file *self, line_scanner *line)
{
    if (scanner_take(line, "OFF")) {
        line->at = line->end;
        return NULL;
    }
    if (!scanner_take(line, "ON")) {
        return "expected ON or OFF";
    }
    if (scanner_take(line, "None")) {
        return NULL;
    }
    size_t known = 0;
    while (known < CURVE_TYPE_NAMES && !scanner_take(line, curve_type_names[known].name)) {
        known++;
    }
    if (known == CURVE_TYPE_NAMES) {
        return "the type must be PK, LS, HS, LSC, HSC, LP, HP, BP, NO, AP or None";
    }
    if (self->filter_count == CURVE_MAX_FILTERS) {
        return "a curve can have at most 100 filters";
    }
    curve_filter *filter = &self->filters[self->filter_count++];
    *filter = (curve_filter){curve_type_names[known].type, .gain_db = NAN};
    if (curve_is_shelf(filter->type) && !parse_width(line, filter, &filter->slope_db) &&
        !scanner_take(line, "dB")) {
        return "expected dB after the slope";
    }
    const char *error = parse_parameters(line, filter);
    return error ? error : complete_filter(filter);
}

static const char *parse_graph(curve_file *self, line_scanner *line)
{
    if (self->graph_count == CURVE_MAX_GRAPHS) {
        return "a curve can have at most 16 GraphicEQ lines";
    }
    const uint32_t first = self->graph_count > 0 ? self->graph_ends[self->graph_count - 1] : 0;
    uint32_t end = first;
    do {
        curve_point point;
        if (!take_within(line, &point.hz, 0, HIGHEST_HZ) ||
            !take_within(line, &point.db, LOWEST_POINT_DB, MOST_GAIN_DB)) {
            return "expected a frequency from 0 to 192000 Hz and a gain from -200 to 100 dB";
        }
        if (end > first && point.hz < self->points[end - 1].hz) {
            return "the frequencies must rise";
        }
        if (end == CURVE_MAX_POINTS) {
            return "a curve can have at most 8192 points";
        }
        self->points[end++] = point;
    } while (scanner_take(line, ";") && !scanner_is_done(line));
    self->graph_ends[self->graph_count++] = end;
    return scanner_is_done(line) ? NULL : "expected a semicolon";
}

static bool take_command(line_scanner *line, const char *name)
{
    line_scanner rest = *line;
    scanned_number label;
    if (!scanner_take(&rest, name)) {
        return false;
    }
    scanner_take_number(&rest, &label);
    if (!scanner_take(&rest, ":")) {
        return false;
    }
    *line = rest;
    return true;
}

typedef struct {
    curve_file *file;
    bool is_in_heading; ///< Room EQ Wizard's: free text, up to the first filter
    bool has_command;
} parser;

static const char *parse_other(parser *self, line_scanner *line)
{
    line_scanner rest = *line;
    if (take_command(&rest, "Channel") && scanner_take(&rest, "all") && scanner_is_done(&rest)) {
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(OTHER_APO_COMMANDS); i++) {
        rest = *line;
        if (take_command(&rest, OTHER_APO_COMMANDS[i])) {
            return "of Equalizer APO's commands, only Preamp, Filter and GraphicEQ are supported";
        }
    }
    rest = *line;
    self->is_in_heading |= !self->has_command && scanner_take(&rest, "Filter Settings file");
    rest = *line;
    const bool is_broken_filter = scanner_take(&rest, "Filter") && !scanner_take(&rest, "Settings");
    return self->is_in_heading && !is_broken_filter ? NULL
                                                    : "expected a Preamp, Filter or GraphicEQ line";
}

static const char *parse_line(parser *self, line_scanner *line)
{
    const char *error = NULL;
    if (take_command(line, "Filter")) {
        self->is_in_heading = false;
        error = parse_filter(self->file, line);
    } else if (take_command(line, "GraphicEQ")) {
        error = parse_graph(self->file, line);
    } else if (take_command(line, "Preamp")) {
        float db = 0;
        error = parse_gain(line, &db);
        self->file->preamp_db += db;
        if (fabs((double)self->file->preamp_db) > MOST_GAIN_DB) {
            error = "the Preamp lines must sum to a gain from -100 to 100 dB";
        }
    } else {
        return scanner_is_done(line) ? NULL : parse_other(self, line);
    }
    self->has_command = true;
    return error || scanner_is_done(line) ? error : "expected the end of the line";
}

/// Quotes the line, or the end of what was read of a long one.
static void report(FILE *errors, size_t number, const char *start, line_scanner line,
                   const char *error)
{
    const char *first = line.at - start > QUOTED_BYTES ? line.at - QUOTED_BYTES / 2 : start;
    const char *end = line.end - first > QUOTED_BYTES ? first + QUOTED_BYTES : line.end;
    fprintf(errors, "line %zu: %s: \"%s", number, error, first > start ? "..." : "");
    for (const char *at = first; at < end; at++) {
        fputc(isprint((unsigned char)*at) ? *at : (*at == '\t' ? ' ' : '?'), errors);
    }
    fprintf(errors, "%s\"", end < line.end ? "..." : "");
}

static bool parse_lines(curve_file *file, const char *text, FILE *errors)
{
    parser self = {file};
    for (size_t number = 1; *text; number++) {
        line_scanner line = {text, text + strcspn(text, "#\r\n")};
        scanner_take(&line, "\uFEFF"); // Also where files were joined
        const char *start = line.at, *error = parse_line(&self, &line);
        if (error) {
            report(errors, number, start, line, error);
            return false;
        }
        text += strcspn(text, "\r\n");
        text += *text == '\r';
        text += *text == '\n';
    }
    if (!self.has_command) {
        fputs("it has no Preamp, Filter or GraphicEQ line", errors);
    }
    return self.has_command;
}

/// Returns a string for free(), or NULL.
static char *from_utf16(const state_source *text, size_t *length)
{
    size_t in_left = text->length, out_left = 2 * in_left;
    char *converted = calloc(out_left + 1, 1), *out = converted, *in = NULL;
    memcpy(&in, &text->bytes, sizeof in); // iconv only reads it
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (converted && (intptr_t)converter != -1) {
        iconv(converter, &in, &in_left, &out, &out_left);
    }
    if ((intptr_t)converter != -1) {
        iconv_close(converter);
    }
    *length = in_left == 0 ? (size_t)(out - converted) : SIZE_MAX;
    return converted;
}

bool curve_file_parse(curve_file *self, const state_source *text, FILE *errors)
{
    size_t length = text->length;
    const bool is_utf16 =
        strncmp(text->bytes, "\xFF\xFE", 2) == 0 || strncmp(text->bytes, "\xFE\xFF", 2) == 0;
    char *converted = is_utf16 ? from_utf16(text, &length) : NULL;
    const char *bytes = converted ? converted : text->bytes;
    const bool is_text = strlen(bytes) == length;
    if (!is_text) {
        fputs("it is not text in UTF-8, or in UTF-16 with a byte order mark", errors);
    }
    const bool parsed = is_text && parse_lines(self, bytes, errors);
    free(converted);
    return parsed;
}
