// A level is twice the mean square over an interval and the channels, so a full-scale sine reads 0.
#include "tools/bank/outputs.h"
#include "tools/io/output_file.h"
#include "tools/report.h"

#include <math.h>
#include <stdlib.h>

static const double LEAST_POWER = 1e-20; // Silence reads -200

typedef struct {
    double squares;
    uint64_t samples;
    double level_db; ///< Stays as it is through an interval that holds none of the band's samples
} band_level;

typedef struct {
    const analysis *source;
    output_file *file;
    uint32_t interval_ms;
    uint32_t parts;      ///< Filters for each column
    uint64_t row, frame; ///< Where the sums have got to
    band_level bands[BAND_LIST_MAX];
    char line[32 * (BAND_LIST_MAX + 1)];
} level_table;

static uint64_t row_start(const level_table *table, uint64_t row)
{
    return row * table->interval_ms * (uint64_t)table->source->input->format.rate / 1000;
}

static bool write_line(level_table *table, char *end)
{
    *end++ = '\n';
    return output_file_write(table->file, table->line, (size_t)(end - table->line));
}

static bool write_headings(level_table *table)
{
    const band_list *bands = table->source->bands;
    char *end = stpcpy(table->line, "seconds");
    for (uint32_t band = 0; band < bands->count; band += table->parts) {
        end += bands->centres_hz[band] > 0 ? sprintf(end, ",%.6g", bands->centres_hz[band])
                                           : sprintf(end, ",filter_%03u", band + 1);
    }
    return write_line(table, end);
}

static bool write_row(level_table *table)
{
    char *end = table->line;
    end += sprintf(end, "%.3f", (double)(table->row++ * table->interval_ms) / 1000);
    for (uint32_t band = 0; band < table->source->bands->count / table->parts; band++) {
        band_level *own = &table->bands[band];
        if (own->samples > 0) {
            const double power = 2 * own->squares / (double)own->samples;
            *own = (band_level){.level_db = 10 * log10(fmax(power, LEAST_POWER))};
        }
        end += sprintf(end, ",%.2f", own->level_db);
    }
    return write_line(table, end);
}

static void add_squares(level_table *table, uint64_t end_frame)
{
    const analysis *source = table->source;
    for (uint32_t band = 0; band < source->bands->count; band++) {
        const fir_filter *filter = &source->bands->filters[band];
        const uint64_t block_start = band_samples_before(filter, source->first_frame);
        const size_t first = band_samples_before(filter, table->frame) - block_start;
        const size_t end = band_samples_before(filter, end_frame) - block_start;
        for (uint32_t channel = 0; channel < source->channels; channel++) {
            const float *samples = analysis_samples(source, band, channel);
            double squares = 0;
            for (size_t i = first; i < end; i++) {
                squares += (double)samples[i] * (double)samples[i];
            }
            table->bands[band / table->parts].squares += squares;
            table->bands[band / table->parts].samples += end - first;
        }
    }
    table->frame = end_frame;
}

static bool write_rows(level_table *table, analysis *source)
{
    while (analysis_advance(source)) {
        if (source->end_frame == source->first_frame) {
            return table->frame == row_start(table, table->row) || write_row(table);
        }
        while (row_start(table, table->row + 1) <= source->end_frame) {
            add_squares(table, row_start(table, table->row + 1));
            if (!write_row(table)) {
                return false;
            }
        }
        add_squares(table, source->end_frame);
    }
    return false;
}

bool write_levels(analysis *source, const char *folder, bool replace, uint32_t interval_ms)
{
    char *path =
        strcmp(folder, "-") == 0 ? format_or_exit("-") : format_or_exit("%s/levels.csv", folder);
    level_table *table = allocate_or_exit(1, sizeof *table);
    table->source = source;
    table->file = output_file_open(path, replace);
    table->interval_ms = interval_ms;
    table->parts = source->bands->complex_pairs ? 2 : 1;
    bool good = table->file && write_headings(table) && write_rows(table, source);
    if (good) {
        good = output_file_commit(table->file);
    } else {
        output_file_discard(table->file);
    }
    free(table);
    free(path);
    return good;
}
