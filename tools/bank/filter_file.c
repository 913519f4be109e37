// Cells are parted by semicolons, tabs, commas or spaces. A comma that doesn't part cells is a
// decimal comma. Remarks, empty rows and headings above the first filter are passed over.
#include "tools/bank/filter_file.h"

#include "common/util.h"
#include "tools/io/output_file.h"
#include "tools/options.h"
#include "tools/report.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char PADDING[] = " \t\"";
static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

typedef struct {
    const char *path;
    unsigned line;
    size_t taps_so_far;
    uint32_t factor_column; ///< That of the first filter, since a sheet may have empty ones before
    double cells[1 + FILTER_MAX_TAPS];
} filter_reader;

/// What a line holds.
typedef struct {
    uint32_t numbers;
    double largest;
    const char *first_word; ///< The first cell that is not a number, if any

    /// From 1, or 0 if there is none. An empty column counts only between filled ones.
    uint32_t first_column, word_column, empty_column;
} line_cells;

static char *read_text(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        report_error("cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    const size_t limit = (size_t)FILTER_FILE_MAX_MB * 1000000;
    char *text = allocate_or_exit(limit + 2, 1);
    const size_t length = fread(text, 1, limit + 1, file);
    const bool good =
        (!ferror(file) || report_error("cannot read %s: %s", path, strerror(errno))) &&
        (strlen(text) == length ||
         report_error("%s is not plain text; save it as CSV in UTF-8", path)) &&
        (length <= limit || report_error("%s is larger than %d MB", path, FILTER_FILE_MAX_MB));
    fclose(file);
    if (!good) {
        free(text);
        return NULL;
    }
    return text;
}

static char *trim(char *text)
{
    text += strspn(text, PADDING);
    for (size_t end = strlen(text); end > 0 && strchr(PADDING, text[end - 1]); end--) {
        text[end - 1] = '\0';
    }
    return text;
}

/// Commas part the cells only if one follows the first cell, since that is a whole number.
static char separator_of(const char *line)
{
    const char *first = line + strspn(line, PADDING);
    const char *after = first + strcspn(first, ", \t\"");
    if (strchr(line, ';')) {
        return ';';
    }
    if (after[strspn(after, PADDING)] == ',' && (!strchr(line, '\t') || strchr(line, '.'))) {
        return ',';
    }
    return strchr(line, '\t') && !strchr(first, ' ') ? '\t' : ' ';
}

/// Cuts the next cell off the line; NULL after the last.
static char *next_cell(char **rest, char separator)
{
    char *cell = *rest;
    if (!cell) {
        return NULL;
    }
    cell += separator == ' ' ? strspn(cell, " \t") : 0;
    char *end = cell;
    for (bool quoted = false; *end; end++) {
        quoted ^= *end == '"';
        if (!quoted && (*end == separator || (separator == ' ' && *end == '\t'))) {
            break;
        }
    }
    *rest = *end ? end + 1 : NULL;
    *end = '\0';
    return trim(cell);
}

static bool cell_to_number(char *cell, double *value)
{
    char *comma = strchr(cell, ',');
    if (comma) {
        *comma = '.';
    }
    const bool number = text_to_number(cell, value);
    if (comma) {
        *comma = ',';
    }
    return number;
}

static line_cells split_line(filter_reader *reader, char *line)
{
    line_cells found = {0};
    const char separator = separator_of(line);
    uint32_t column = 1, last_filled = 0;
    for (char *cell = next_cell(&line, separator); cell;
         cell = next_cell(&line, separator), column++) {
        double value = 0;
        if (!*cell) {
            continue;
        }
        if (column > last_filled + 1 && last_filled > 0 && !found.empty_column) {
            found.empty_column = last_filled + 1;
        }
        found.first_column = last_filled > 0 ? found.first_column : column;
        last_filled = column;
        if (cell_to_number(cell, &value)) {
            reader->cells[MIN(found.numbers, FILTER_MAX_TAPS)] = value;
            found.largest = fmax(found.largest, fabs(value));
            found.numbers++;
        } else if (!found.first_word) {
            found.first_word = cell;
            found.word_column = column;
        }
    }
    return found;
}

#define BAD_LINE(reader, format, ...)                                                              \
    report_error("%s, line %u: " format, (reader)->path, (reader)->line, __VA_ARGS__)

static bool check_cells(const filter_reader *reader, const line_cells *found)
{
    const double factor = reader->cells[0];
    if (found->first_word) {
        return BAD_LINE(reader, "'%.40s' in column %u is not a number (a remark starts with '# ')",
                        found->first_word, found->word_column);
    }
    if (found->empty_column) {
        return BAD_LINE(reader, "column %u is empty; write 0 for a tap of zero",
                        found->empty_column);
    }
    if (factor < 1 || factor > FILTER_MAX_FACTOR || factor != floor(factor)) {
        return BAD_LINE(
            reader, "the decimation factor comes first, as a whole number from 1 to %d, not %.10g",
            FILTER_MAX_FACTOR, factor);
    }
    if (found->first_column != reader->factor_column) {
        return BAD_LINE(reader, "it starts in column %u, but the first filter in column %u",
                        found->first_column, reader->factor_column);
    }
    if (found->largest > (double)BAND_LIST_LARGEST) {
        return BAD_LINE(reader, "a tap of size %g is over the limit of %g", found->largest,
                        (double)BAND_LIST_LARGEST);
    }
    if (found->numbers == 1) {
        return BAD_LINE(reader, "no taps follow the factor %.0f; a filter is a row, not a column",
                        factor);
    }
    return found->numbers - 1 <= FILTER_MAX_TAPS ||
           BAD_LINE(reader, "a filter may have at most %d taps", FILTER_MAX_TAPS);
}

/// A remark starts with # or %; after cells, # needs a space behind it. A spreadsheet's #N/A or
/// #DIV/0! is no remark, but a bad cell.
static void cut_remark(char *line)
{
    char *first = line + strspn(line, PADDING), *trailing = strstr(line, "# ");
    const size_t capitals = *first == '#' ? strspn(first + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") : 0;
    const bool failed_cell = capitals > 0 && strspn(first + 1 + capitals, "/!?") > 0;
    if ((*first == '#' && !failed_cell) || *first == '%') {
        *first = '\0';
    } else if (trailing) {
        *trailing = '\0';
    }
}

static bool read_line(filter_reader *reader, char *line, band_list *list)
{
    cut_remark(line);
    const line_cells found = split_line(reader, line);
    if (found.numbers == 0 && (!found.first_word || list->count == 0)) {
        return true;
    }
    if (list->count == 0) {
        reader->factor_column = found.first_column;
    }
    if (!check_cells(reader, &found)) {
        return false;
    }

    uint32_t count = found.numbers - 1;
    while (count > 1 && reader->cells[count] == 0) { // A matrix pads its shorter filters
        count--;
    }
    reader->taps_so_far += count;
    if (list->count == BAND_LIST_MAX || reader->taps_so_far > FILTER_FILE_MAX_TAPS) {
        return BAD_LINE(reader, "a file may have at most %d filters, and %d taps in all",
                        BAND_LIST_MAX, FILTER_FILE_MAX_TAPS);
    }
    float *taps =
        band_list_add(list, (fir_filter){.count = count, .stride = (uint32_t)reader->cells[0]});
    for (uint32_t i = 0; i < count; i++) {
        taps[i] = (float)reader->cells[i + 1];
    }
    return true;
}

bool filter_file_read(band_list *list, const char *path)
{
    output_files_protect(path);
    char *text = read_text(path);
    if (!text) {
        return false;
    }
    filter_reader *reader = allocate_or_exit(1, sizeof *reader);
    reader->path = path;
    const size_t mark = strlen(BYTE_ORDER_MARK);
    bool good = true;
    for (char *line = text + (strncmp(text, BYTE_ORDER_MARK, mark) == 0 ? mark : 0);
         good && *line;) {
        char *end = line + strcspn(line, "\r\n");
        char *next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        reader->line++;
        good = read_line(reader, line, list);
        line = next;
    }
    free(reader);
    free(text);
    return good && (list->count > 0 || report_error("%s holds no filter", path));
}
