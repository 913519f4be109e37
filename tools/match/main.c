// warpfx match: the curve that gives one recording another's balance.
#include "tools/commands.h"
#include "tools/match/balance.h"
#include "tools/options.h"
#include "tools/report.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "Usage: warpfx match REFERENCE IN\n\n"
    "Prints the smoothed curve that gives IN the tonal balance of REFERENCE, as a GraphicEQ line\n"
    "for the Filter Bank or Equalizer APO. The curve keeps IN's loudness, stays within 24 dB, and\n"
    "doesn't boost where either recording has only noise. One file may be - for standard input.\n\n"
    "  warpfx match record.flac mix.wav > curve.txt\n"
    "  warpfx render bank mix.wav out.wav --curve curve.txt\n";

static void print_curve(const balance_curve *curve)
{
    fputs("GraphicEQ:", stdout);
    for (int band = 0; band < MATCH_BANDS; band++) {
        const double db = fabs(curve->db[band]) < 0.005 ? 0 : curve->db[band]; // Never "-0.00"
        printf(" %.1f %.2f%c", match_band_hz(band), db, band + 1 < MATCH_BANDS ? ';' : '\n');
    }
}

int match_main(int argc, char **argv)
{
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {NULL}};
    const int option = getopt_long(argc, argv, "h", options, NULL);
    if (option == 'h') {
        fputs(USAGE, stdout);
    }
    if (option != -1) {
        return option == 'h' ? EXIT_SUCCESS : EXIT_USAGE;
    }
    char *const *paths = argv + optind;
    if (argc - optind != 2) {
        report_error("match takes two files: REFERENCE and IN");
        return EXIT_USAGE;
    }
    if (strcmp(paths[0], "-") == 0 && strcmp(paths[1], "-") == 0) {
        report_error("only one of the inputs can be standard input");
        return EXIT_USAGE;
    }
    average_spectrum reference, input;
    if (!spectrum_measure(&reference, paths[0]) || !spectrum_measure(&input, paths[1])) {
        return EXIT_FAILURE;
    }
    const balance_curve curve = balance_match(&reference, &input);
    print_curve(&curve);
    return EXIT_SUCCESS;
}
