#include "tools/flac/seek_points.h"

#include "common/util.h"
#include "tools/flac/cue_sheet.h"
#include "tools/report.h"

#include <stdlib.h>

enum {
    MOST_SPACED_POINTS = 32768, // for one -S, as in flac
    USUAL_SECONDS = 10,
    ASSUMED_SECONDS = 3600 // of a stream whose length is not known
};

typedef struct {
    char unit; ///< 'x' for a count of points, 's' for seconds between them, 'X', or 0 for a sample
    double number;
} flac_seek_wish;

bool seek_points_take_wish(byte_list *wishes, const char *text)
{
    const size_t length = strcspn(text, "xsX");
    flac_seek_wish wish = {text[length]};
    char *number = format_or_exit("%.*s", (int)length, text);
    int64_t count = 0;
    bool parsed = strlen(text) <= length + 1;
    if (wish.unit == 's') {
        parsed &= flac_parse_seconds(number, &wish.number) && wish.number > 0;
    } else {
        parsed &= wish.unit == 'X' ? length == 0 : flac_parse_count(number, &count);
        wish.number = (double)count;
    }
    free(number);
    byte_list_append(wishes, &wish, sizeof wish);
    return parsed || report_error("-S takes a sample's number, or 100x, 9.5s or X, not '%s'", text);
}

static void add_wish(byte_list *positions, flac_seek_wish wish, const flac_encoder_spec *spec)
{
    const int rate = spec->stream.format.rate;
    const int64_t length = spec->length > 0 ? spec->length : (int64_t)ASSUMED_SECONDS * rate;
    int64_t count = wish.unit == 'x' ? (int64_t)wish.number : 1;
    int64_t interval = 0;
    if (wish.unit == 's') {
        interval = MAX((int64_t)(wish.number * rate), (length - 1) / MOST_SPACED_POINTS + 1);
        count = (length - 1) / interval + 1;
    }
    count = MIN(count, MOST_SPACED_POINTS);
    for (int64_t i = 0; i < count; i++) {
        const int64_t position = wish.unit == 's'   ? i * interval
                                 : wish.unit == 'x' ? i * length / count
                                                    : (int64_t)wish.number;
        byte_list_append(positions, &position, sizeof position);
    }
}

static int compare_positions(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

bool seek_points_plan(flac_seek_plan *plan, byte_list *memory, const flac_request *request,
                      const flac_encoder_spec *spec)
{
    *plan = (flac_seek_plan){0};
    if (request->has_no_seek_table) {
        return true;
    }
    const flac_items *blocks = &spec->metadata->blocks;
    for (size_t i = 0; i < blocks->count && !request->has_no_cued_points; i++) {
        if (blocks->at[i].type == FLAC_BLOCK_CUESHEET) {
            cue_sheet_list_indexes(memory, &blocks->at[i]);
        }
    }
    const flac_seek_wish *wishes = (const void *)request->seek_points.at;
    const size_t wish_count = request->seek_points.count / sizeof *wishes;
    if (wish_count == 0 && memory->count == 0) {
        return false;
    }
    if (wish_count == 0) {
        add_wish(memory, (flac_seek_wish){'s', USUAL_SECONDS}, spec);
    }
    for (size_t i = 0; i < wish_count; i++) {
        plan->placeholders += wishes[i].unit == 'X';
        if (wishes[i].unit != 'X') {
            add_wish(memory, wishes[i], spec);
        }
    }
    byte_list_reserve(memory, 1);
    int64_t *positions = (void *)memory->at;
    const size_t count = memory->count / sizeof *positions;
    qsort(positions, count, sizeof *positions, compare_positions);
    for (size_t i = 0; i < count && (spec->length == 0 || positions[i] < spec->length); i++) {
        if (plan->count == 0 || positions[i] != positions[plan->count - 1]) {
            positions[plan->count++] = positions[i];
        }
    }
    plan->positions = positions;
    return true;
}
