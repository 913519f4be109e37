// warpfx bank: recording -> filters -> a file for each band, or a table of their levels.
#include "common/plugin/plugin.h"
#include "tools/bank/filter_file.h"
#include "tools/bank/outputs.h"
#include "tools/commands.h"
#include "tools/options.h"
#include "tools/report.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char USAGE[] =
    "Usage: warpfx bank [OPTION]... IN OUTDIR\n"
    "Writes each band of a recording to a float WAV file at the band's own rate, and lists the\n"
    "files in bands.csv. IN may be - for standard input.\n"
    "\n"
    "  --resolution N   bands an octave: 1, 3 (the default), 6, 12 or 24\n"
    "  --filters FILE   your own FIR filters instead, one to a line: the decimation factor M,\n"
    "                   then the taps h. A band is then scipy's lfilter(h, 1, x)[::M].\n"
    "  --levels         write the bands' levels in dB to levels.csv instead; with - for OUTDIR,\n"
    "                   to standard output\n"
    "  --interval MS    the time that each row of levels covers (default 100)\n"
    "  --backend NAME   auto (the default), cpu, cuda or opencl\n"
    "  --ignore-chunk-sizes\n"
    "                   take a cut-off or unfinished IN as it is\n"
    "  -f, --force      replace files that exist, and move an earlier run's other bands aside\n";

enum {
    DEFAULT_INTERVAL_MS = 100,
    LONGEST_INTERVAL_MS = 86400000
};

typedef struct {
    const char *input, *folder, *filters;
    int per_octave, interval_ms; ///< 0 unless given
    bool levels, replace, ignores_sizes, help;
} bank_request;

static bool take_option(bank_request *request, int option)
{
    switch (option) {
    case 'r':
        return option_integer("--resolution", optarg, 1, 24, &request->per_octave) &&
               (request->per_octave == 1 ||
                (request->per_octave % 3 == 0 && 24 % request->per_octave == 0) ||
                report_error("--resolution must be 1, 3, 6, 12 or 24, not %s", optarg));
    case 'F':
        request->filters = optarg;
        return true;
    case 'l':
        return request->levels = true;
    case 'i':
        return option_integer("--interval", optarg, 1, LONGEST_INTERVAL_MS, &request->interval_ms);
    case 'b':
        return option_backend(optarg);
    case 'f':
        return request->replace = true;
    case 'I':
        return request->ignores_sizes = true;
    case 'h':
        return request->help = true;
    default:
        return false;
    }
}

static bool parse(bank_request *request, int argc, char **argv)
{
    static const struct option options[] = {{"resolution", required_argument, NULL, 'r'},
                                            {"filters", required_argument, NULL, 'F'},
                                            {"levels", no_argument, NULL, 'l'},
                                            {"interval", required_argument, NULL, 'i'},
                                            {"backend", required_argument, NULL, 'b'},
                                            {"force", no_argument, NULL, 'f'},
                                            {"ignore-chunk-sizes", no_argument, NULL, 'I'},
                                            {"help", no_argument, NULL, 'h'},
                                            {NULL, 0, NULL, 0}};
    for (int option = 0; (option = getopt_long(argc, argv, "fh", options, NULL)) != -1;) {
        if (!take_option(request, option)) {
            return false;
        }
    }
    if (request->help) {
        return true;
    }
    if (argc - optind != 2) {
        report_error("bank takes a recording and a folder; 'warpfx bank --help' says more");
        return false;
    }
    request->input = argv[optind];
    request->folder = argv[optind + 1];
    if (request->filters && request->per_octave) {
        return report_error("--resolution is for the bank's own filters, not for --filters");
    }
    if (!request->levels && (request->interval_ms || strcmp(request->folder, "-") == 0)) {
        return report_error("%s needs --levels",
                            request->interval_ms ? "--interval" : "standard output");
    }
    return true;
}

static bool list_bands(const bank_request *request, const audio_reader *input, band_list *bands)
{
    const int rate = input->format.rate;
    if (request->filters) {
        return filter_file_read(bands, request->filters);
    }
    if (rate < PLUGIN_MIN_RATE || rate > PLUGIN_MAX_RATE) {
        return report_error("%s is at %d Hz; the bank's own filters need %d to %d", input->path,
                            rate, PLUGIN_MIN_RATE, PLUGIN_MAX_RATE);
    }
    band_list_design(bands, rate, request->per_octave ? (uint32_t)request->per_octave : 3,
                     request->levels);
    return true;
}

static bool write_folder(const bank_request *request, audio_reader *input, const band_list *bands)
{
    const bool is_stream = strcmp(request->folder, "-") == 0;
    const bool made = !is_stream && mkdir(request->folder, ACCESSPERMS) == 0;
    if (!is_stream && !made && errno != EEXIST) {
        return report_error("cannot make the folder %s: %s", request->folder, strerror(errno));
    }
    analysis source;
    analysis_init(&source, input, bands);
    const int interval_ms = request->interval_ms ? request->interval_ms : DEFAULT_INTERVAL_MS;
    const bool written =
        request->levels
            ? write_levels(&source, request->folder, request->replace, (uint32_t)interval_ms)
            : write_signals(&source, request->folder, request->replace);
    analysis_release(&source);
    if (made && !written) {
        rmdir(request->folder);
    }
    return written;
}

int bank_main(int argc, char **argv)
{
    bank_request request = {0};
    if (!parse(&request, argc, argv)) {
        return EXIT_USAGE;
    }
    if (request.help) {
        fputs(USAGE, stdout);
        return EXIT_SUCCESS;
    }
    audio_reader *input = reader_open(request.input, (reader_options){request.ignores_sizes});
    if (!input) {
        return EXIT_FAILURE;
    }
    band_list *bands = allocate_or_exit(1, sizeof *bands);
    const bool done = list_bands(&request, input, bands) && write_folder(&request, input, bands);
    band_list_free(bands);
    reader_close(input);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
