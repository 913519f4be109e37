#include "tools/flac/request.h"

#include "common/util.h"
#include "flac/stream.h"
#include "tools/options.h"
#include "tools/report.h"

#include <getopt.h>
#include <sched.h>

enum {
    DEFAULT_LEVEL = 5,
    MAX_THREADS = 256
};

static const char FLAC_HELP[] =
    "Usage: warpfx flac [OPTION]... IN...\n"
    "Encodes each IN as a FLAC file beside it; '-' goes from standard input to standard output.\n\n"
    "  -o, --output OUT      the file to write, '-', or a folder for any number of files\n"
    "  -f, --force           replace existing files, but never an input\n"
    "  -V, --verify          decode and compare, while encoding\n";

static const char SIZE_HELP[] =
    "Usage: warpfx size [OPTION]... IN...\n"
    "Prints the size of the file that 'warpfx flac' would make of each IN, and writes nothing.\n\n"
    "  --json                an array with an object for each file\n";

static const char COMMON_HELP[] =
    "  -0 ... -9             the level: 0 to 8 as in flac, 9 for the smallest file (default: 5)\n"
    "  -j, --threads N       CPU threads (default: one for each processor)\n"
    "  --bits N              the depth, 4 to 32: floats need it, integers must fit it exactly\n"
    "  --dither on|off       for floats that are rounded to 16 bits or fewer (default: on)\n"
    "  --ignore-chunk-sizes  take a cut-off or unfinished input as it is\n"
    "  --clip                clip floats over full scale (default: refuse the file)\n"
    "  --backend NAME        auto, cpu, cuda or opencl; the bytes are the same\n";

// clang-format off
#define COMMON_OPTIONS                                                                             \
    {"threads", required_argument, NULL, 'j'},                                                     \
    {"bits", required_argument, NULL, 'b'},                                                        \
    {"clip", no_argument, NULL, 'c'},                                                              \
    {"dither", required_argument, NULL, 'D'},                                                      \
    {"ignore-chunk-sizes", no_argument, NULL, 'I'},                                                \
    {"backend", required_argument, NULL, 'B'},                                                     \
    {"help", no_argument, NULL, 'h'},                                                              \
    {0}
// clang-format on

static const struct option flac_options[] = {
    {"output", required_argument, NULL, 'o'},
    {"force", no_argument, NULL, 'f'},
    {"verify", no_argument, NULL, 'V'},
    COMMON_OPTIONS,
};

static const struct option size_options[] = {{"json", no_argument, NULL, 'J'}, COMMON_OPTIONS};

static int count_processors(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

/// getopt reads "-12" as two options, of which the last would win.
static bool take_level(flac_request *request, int level)
{
    if (request->level >= 0 && request->level != level) {
        return report_error("give one level, from -0 to -9");
    }
    request->level = level;
    return true;
}

static bool take_option(flac_request *request, int option)
{
    switch (option) {
    case 'j':
        return option_integer("-j", optarg, 1, MAX_THREADS, &request->threads);
    case 'b':
        return option_integer("--bits", optarg, FLAC_MIN_BITS, FLAC_MAX_BITS, &request->bits);
    case 'B':
        return option_backend(optarg);
    case 'o':
        request->output = optarg;
        return true;
    case 'c':
        return request->clip = true;
    case 'D':
        return option_dither(optarg, &request->omits_dither);
    case 'I':
        return request->ignores_sizes = true;
    case 'f':
        return request->replace = true;
    case 'V':
        return request->verify = true;
    case 'J':
        return request->json = true;
    case 'h':
        return request->help = true;
    case '?':
        return false;
    default:
        return take_level(request, option - '0');
    }
}

bool flac_request_parse(flac_request *request, bool writes, int argc, char **argv)
{
    const int processors = count_processors();
    *request = (flac_request){writes, .level = -1, .threads = MIN(processors, MAX_THREADS),
                              .processors = processors};
    const char *letters = writes ? "0123456789j:ho:fV" : "0123456789j:h";
    int option = 0;
    while ((option = getopt_long(argc, argv, letters, writes ? flac_options : size_options,
                                 NULL)) != -1) {
        if (!take_option(request, option)) {
            return false;
        }
    }
    if (request->help) {
        printf("%s%s", writes ? FLAC_HELP : SIZE_HELP, COMMON_HELP);
        return true;
    }
    request->level = request->level < 0 ? DEFAULT_LEVEL : request->level;
    request->inputs = argv + optind;
    request->input_count = argc - optind;
    return request->input_count > 0 ||
           report_error("name at least one input; 'warpfx %s --help' says more",
                        writes ? "flac" : "size");
}
