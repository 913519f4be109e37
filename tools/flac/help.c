#include "tools/flac/help.h"

#include <stdio.h>

static const char FLAC_HELP[] =
    "Usage: warpfx flac [OPTION]... IN|DIR...\n"
    "Encodes each IN as a FLAC file beside it; '-' goes from standard input to standard output.\n"
    "It takes flac's options, also when it is called through a link named flac.\n\n"
    "  -d, --decode          decode, to WAV unless the output's name says otherwise\n"
    "  -t, --test            decode and check, and write nothing\n"
    "  -o, --output OUT      the file to write, '-', or a folder that mirrors the inputs\n"
    "  -c, --stdout          write to standard output\n"
    "  --output-prefix TEXT  goes before each output's name\n"
    "  -f, --force           replace existing files, and recompress FLAC files in place\n"
    "  -V, --verify          decode and compare, while encoding\n"
    "  --delete-input-file   once its output is verified and on the disk\n"
    "  --no-preserve-modtime give outputs the usual date and mode, not those of the input\n"
    "  --keep-foreign-metadata[-if-present]\n"
    "                        store or restore all other bytes of a WAV or AIFF file\n"
    "  -s, --silent          print only warnings and errors; --totally-silent not even those\n"
    "  -w                    fail on a warning\n"
    "  -v, --version\n\n"
    "  -T, --tag NAME=VALUE  in place of the input's tags of that name\n"
    "  --tag-from-file NAME=FILE\n"
    "  --picture FILE        or [TYPE]|[MIME]|[DESCRIPTION]|[WxHxDEPTH[/COLOURS]]|FILE\n"
    "  --cuesheet FILE       with a seek point at each index, unless --no-cued-seekpoints\n"
    "  -S, --seekpoint P     a sample, Nx, Ns or X (default: 10s); or --no-seektable\n"
    "  -P, --padding BYTES   (default: 8192); or --no-padding\n\n"
    "  --force-raw-format    with --endian little|big and --sign signed|unsigned, and for input\n"
    "                        --channels N, --bps N, --sample-rate HZ and perhaps --input-size "
    "BYTES\n"
    "  --force-aiff-format, --force-rf64-format, --force-wave64-format,\n"
    "  --force-extensible-wave-format\n\n";

static const char SIZE_HELP[] =
    "Usage: warpfx size [OPTION]... IN|DIR...\n"
    "Prints the size of the file that 'warpfx flac' would make of each IN, and writes nothing.\n\n"
    "  --json                an array with an object for each file\n";

static const char COMMON_HELP[] =
    "  -0 ... -9             the level: 0 to 8 as in flac, 9 for the smallest file (default: 5)\n"
    "  -e, -p                search longer, for a smaller file\n"
    "  --lax                 leave the streamable subset, with -9 for a smaller file yet\n"
    "  -b N, -l N, -r [M,]N  the block size, the highest LPC order, the Rice partition orders\n"
    "  -m, -M, --no-mid-side search the stereo modes, guess one, or keep the channels apart\n"
    "  --skip P, --until P   a sample or MM:SS.SS; --until also +P from the start or -P from the "
    "end\n"
    "  --bits N              the depth, 4 to 32: floats need it, integers must fit it exactly\n"
    "  --clip                clip floats over full scale (default: refuse the file)\n"
    "  --dither on|off       for floats that are rounded to 16 bits or fewer (default: on)\n"
    "  --ignore-chunk-sizes  take a cut-off or unfinished input as it is\n"
    "  -j, --threads N       CPU threads (default: one for each processor)\n"
    "  --backend NAME        auto, cpu, cuda or opencl; the bytes are the same\n";

void flac_print_help(bool only_measures)
{
    printf("%s%s", only_measures ? SIZE_HELP : FLAC_HELP, COMMON_HELP);
}
