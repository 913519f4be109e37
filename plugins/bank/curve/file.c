#include "plugins/bank/curve/file.h"

#include <math.h>

const curve_type_name curve_type_names[CURVE_TYPE_NAMES] = {
    {"PK", CURVE_PEAK},        {"PEQ", CURVE_PEAK},       {"Modal", CURVE_PEAK},
    {"LSC", CURVE_LOW_SHELF},  {"LSQ", CURVE_LOW_SHELF},  {"LS", CURVE_LOW_SHELF_BY_CORNER},
    {"HSC", CURVE_HIGH_SHELF}, {"HSQ", CURVE_HIGH_SHELF}, {"HS", CURVE_HIGH_SHELF_BY_CORNER},
    {"LP", CURVE_LOW_PASS},    {"LPQ", CURVE_LOW_PASS},   {"HP", CURVE_HIGH_PASS},
    {"HPQ", CURVE_HIGH_PASS},  {"BP", CURVE_BAND_PASS},   {"NO", CURVE_NOTCH},
    {"AP", CURVE_ALL_PASS},
};

static void print_filter(const curve_filter *filter, FILE *text)
{
    size_t known = 0;
    while (curve_type_names[known].type != filter->type) {
        known++;
    }
    fprintf(text, "Filter: ON %s", curve_type_names[known].name);
    if (filter->slope_db > 0) {
        fprintf(text, " %.9g dB", (double)filter->slope_db);
    }
    fprintf(text, " Fc %.8f Hz Gain %.9g dB", (double)filter->hz, (double)filter->gain_db);
    if (filter->slope_db == 0) {
        fprintf(text, " %s %.9g", filter->q > 0 ? "Q" : "BW Oct",
                (double)(filter->q + filter->octaves));
    }
    fputc('\n', text);
}

void curve_file_print(const curve_file *self, FILE *text)
{
    fprintf(text, "Preamp: %.9g dB\n", (double)self->preamp_db);
    for (uint32_t i = 0; i < self->filter_count; i++) {
        print_filter(&self->filters[i], text);
    }
    for (uint32_t graph = 0, i = 0; graph < self->graph_count; graph++) {
        fputs("GraphicEQ:", text);
        for (; i < self->graph_ends[graph]; i++) {
            fprintf(text, " %.9g %.9g%c", (double)self->points[i].hz, (double)self->points[i].db,
                    i + 1 < self->graph_ends[graph] ? ';' : '\n');
        }
    }
}

static double graph_db(const curve_point *first, const curve_point *last, double hz)
{
    if (hz <= (double)first->hz || hz >= (double)last->hz) {
        return (double)(hz <= (double)first->hz ? first : last)->db;
    }
    while (last - first > 1) {
        const curve_point *middle = first + (last - first) / 2;
        *((double)middle->hz <= hz ? &first : &last) = middle;
    }
    const double part =
        first->hz > 0 ? log(hz / (double)first->hz) / log((double)last->hz / (double)first->hz) : 1;
    return (double)first->db + part * (double)(last->db - first->db);
}

double curve_file_graphs_db(const curve_file *self, double hz)
{
    double db = 0;
    for (uint32_t graph = 0, first = 0; graph < self->graph_count;
         first = self->graph_ends[graph++]) {
        db += graph_db(self->points + first, self->points + self->graph_ends[graph] - 1, hz);
    }
    return db;
}
