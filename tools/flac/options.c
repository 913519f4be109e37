#include "tools/flac/options.h"

#include "common/util.h"
#include "tools/batch/batch.h"
#include "tools/flac/additions.h"
#include "tools/flac/seek_points.h"
#include "tools/options.h"
#include "tools/report.h"

#include <getopt.h>
#include <stdlib.h>

enum {
    FIRST_ROW_CODE = 256 // what getopt returns for a long option, beyond any letter
};

typedef enum {
    SWITCH, ///< Sets the field to `least`
    NUMBER, ///< From `least` to `most`
    TEXT,
    PARSED,   ///< By `take`
    NEEDLESS, ///< It asks for what is always so
    LACKING
} option_kind;

typedef struct {
    const char *name;
    char letter;
    option_kind kind;
    size_t field;
    int least, most;
    bool (*take)(flac_request *request, const char *text);
} option_row;

static bool take_backend(flac_request *request, const char *text)
{
    (void)request;
    return option_backend(text);
}

static bool take_either(const char *option, const char *text, const char *no, const char *yes,
                        int *value)
{
    *value = strcmp(text, yes) == 0;
    return *value || strcmp(text, no) == 0 ||
           report_error("%s takes %s or %s, not '%s'", option, no, yes, text);
}

static bool take_dither(flac_request *request, const char *text)
{
    return take_either("--dither", text, "on", "off", &request->omits_dither);
}

static bool take_endian(flac_request *request, const char *text)
{
    return take_either("--endian", text, "little", "big", &request->raw_is_big_endian);
}

static bool take_sign(flac_request *request, const char *text)
{
    return take_either("--sign", text, "signed", "unsigned", &request->raw_is_unsigned);
}

static bool take_input_size(flac_request *request, const char *text)
{
    return flac_parse_count(text, &request->raw_input_bytes) ||
           report_error("--input-size takes a number of bytes, not '%s'", text);
}

static bool take_skip(flac_request *request, const char *text)
{
    return (flac_position_parse(&request->skip, text) && request->skip.sign == 0) ||
           report_error("--skip takes a number of samples or MM:SS.SS, not '%s'", text);
}

static bool take_until(flac_request *request, const char *text)
{
    return flac_position_parse(&request->until, text) ||
           report_error("--until takes a number of samples or MM:SS.SS, with or without a sign, "
                        "not '%s'",
                        text);
}

static bool take_partition_orders(flac_request *request, const char *text)
{
    flac_settings *settings = &request->settings;
    const char *comma = strchr(text, ',');
    char *least = comma ? format_or_exit("%.*s", (int)(comma - text), text) : format_or_exit("0");
    const bool taken =
        option_integer("-r", comma ? comma + 1 : text, 0, FLAC_FORMAT_PARTITION_ORDER,
                       &settings->max_partition_order) &&
        option_integer("-r", least, 0, settings->max_partition_order,
                       &settings->min_partition_order);
    free(least);
    return taken;
}

static bool take_tag(flac_request *request, const char *text)
{
    return additions_take_tag(&request->additions, text, false);
}

static bool take_tag_file(flac_request *request, const char *text)
{
    return additions_take_tag(&request->additions, text, true);
}

static bool take_picture(flac_request *request, const char *text)
{
    return additions_take_picture(&request->additions, text);
}

static bool take_seek_point(flac_request *request, const char *text)
{
    request->has_no_seek_table = strcmp(text, "-") == 0;
    return request->has_no_seek_table || seek_points_take_wish(&request->seek_points, text);
}

#define FIELD(name) offsetof(flac_request, name)
#define LEVEL(number)                                                                              \
    {                                                                                              \
        "compression-level-" #number, '0' + (number), SWITCH, FIELD(settings.level), number        \
    }
#define PAIR(name, letter, field)                                                                  \
    {name, letter, SWITCH, FIELD(field), 1},                                                       \
    {                                                                                              \
        "no-" name, 0, SWITCH, FIELD(field), 0                                                     \
    }

// clang-format off
/// `warpfx size` takes those before "json", and `warpfx flac` all the others.
static const option_row rows[] = {
    {"help", 'h', SWITCH, FIELD(wants_help), 1},
    {"threads", 'j', NUMBER, FIELD(threads), 0, BATCH_MAX_THREADS},
    {"backend", 0, PARSED, .take = take_backend},
    LEVEL(0), LEVEL(1), LEVEL(2), LEVEL(3), LEVEL(4),
    LEVEL(5), LEVEL(6), LEVEL(7), LEVEL(8), LEVEL(9),
    {"fast", 0, SWITCH, FIELD(settings.level), 0},
    {"best", 0, SWITCH, FIELD(settings.level), 8},
    {"blocksize", 'b', NUMBER, FIELD(settings.block_length), FLAC_MIN_BLOCK, FLAC_MAX_BLOCK},
    {"max-lpc-order", 'l', NUMBER, FIELD(settings.max_order), 0, FLAC_MAX_ORDER},
    {"rice-partition-order", 'r', PARSED, .take = take_partition_orders},
    {"mid-side", 'm', SWITCH, FIELD(settings.stereo_effort), FLAC_STEREO_SEARCH},
    {"adaptive-mid-side", 'M', SWITCH, FIELD(settings.stereo_effort), FLAC_STEREO_GUESS},
    {"no-mid-side", 0, SWITCH, FIELD(settings.stereo_effort), FLAC_STEREO_NEVER},
    {"no-adaptive-mid-side", 0, SWITCH, FIELD(settings.stereo_effort), FLAC_STEREO_NEVER},
    PAIR("exhaustive-model-search", 'e', settings.is_exhaustive),
    {"qlp-coeff-precision-search", 'p', SWITCH, FIELD(settings.searches_precision), 1},
    {"no-qlp-coeff-prec-search", 0, SWITCH, FIELD(settings.searches_precision), 0},
    PAIR("lax", 0, settings.is_lax),
    {"bits", 0, NUMBER, FIELD(bits), FLAC_MIN_BITS, FLAC_MAX_BITS},
    {"clip", 0, SWITCH, FIELD(clips), 1},
    {"dither", 0, PARSED, .take = take_dither},
    PAIR("ignore-chunk-sizes", 0, ignores_sizes),
    {"skip", 0, PARSED, .take = take_skip},
    {"until", 0, PARSED, .take = take_until},
    {"json", 0, SWITCH, FIELD(prints_json), 1},

    {"version", 'v', SWITCH, FIELD(wants_version), 1},
    {"decode", 'd', SWITCH, FIELD(decodes), 1},
    {"test", 't', SWITCH, FIELD(tests), 1},
    {"output-name", 'o', TEXT, FIELD(output)},
    {"output", 0, TEXT, FIELD(output)},
    {"output-prefix", 0, TEXT, FIELD(output_prefix)},
    {"stdout", 'c', SWITCH, FIELD(to_standard_output), 1},
    PAIR("force", 'f', replaces),
    PAIR("verify", 'V', verifies),
    PAIR("silent", 's', is_silent),
    {"totally-silent", 0, SWITCH, FIELD(is_totally_silent), 1},
    PAIR("warnings-as-errors", 'w', fails_on_warnings),
    PAIR("delete-input-file", 0, deletes_input),
    PAIR("preserve-modtime", 0, keeps_attributes),
    {"keep-foreign-metadata", 0, SWITCH, FIELD(foreign), FOREIGN_REQUIRED},
    {"keep-foreign-metadata-if-present", 0, SWITCH, FIELD(foreign), FOREIGN_IF_PRESENT},
    {"no-keep-foreign-metadata", 0, SWITCH, FIELD(foreign), FOREIGN_IGNORED},

    {"tag", 'T', PARSED, .take = take_tag},
    {"tag-from-file", 0, PARSED, .take = take_tag_file},
    {"picture", 0, PARSED, .take = take_picture},
    {"cuesheet", 0, TEXT, FIELD(cue_sheet_path)},
    {"seekpoint", 'S', PARSED, .take = take_seek_point},
    {"no-seektable", 0, SWITCH, FIELD(has_no_seek_table), 1},
    {"no-cued-seekpoints", 0, SWITCH, FIELD(has_no_cued_points), 1},
    {"padding", 'P', NUMBER, FIELD(padding_bytes), 0, FLAC_MAX_BLOCK_BYTES},
    {"no-padding", 0, SWITCH, FIELD(padding_bytes), REQUEST_NONE},

    {"force-raw-format", 0, SWITCH, FIELD(is_raw), 1},
    {"endian", 0, PARSED, .take = take_endian},
    {"sign", 0, PARSED, .take = take_sign},
    {"channels", 0, NUMBER, FIELD(raw_channels), 1, FLAC_MAX_CHANNELS},
    {"bps", 0, NUMBER, FIELD(raw_bits), 8, FLAC_MAX_BITS},
    {"sample-rate", 0, NUMBER, FIELD(raw_rate), 1, FLAC_MAX_RATE},
    {"input-size", 0, PARSED, .take = take_input_size},
    {"force-aiff-format", 0, SWITCH, FIELD(decodes_to_aiff), 1},
    {"force-wave64-format", 0, SWITCH, FIELD(decodes_to_w64), 1},
    {"force-rf64-format", 0, SWITCH, FIELD(decodes_to_rf64), 1},
    {"force-extensible-wave-format", 0, SWITCH, FIELD(is_extensible), 1},

    {"no-utf8-convert", 0, NEEDLESS}, {"no-decode-through-errors", 0, NEEDLESS},
    {"no-error-on-compression-fail", 0, NEEDLESS}, {"no-ogg", 0, NEEDLESS},
    {"no-replay-gain", 0, NEEDLESS},

    {"analyze", 'a', LACKING}, {"apodization", 'A', LACKING}, {"cue", 0, LACKING},
    {"decode-through-errors", 'F', LACKING}, {"qlp-coeff-precision", 'q', LACKING},
    {"replay-gain", 0, LACKING}, {"apply-replaygain-which-is-not-lossless", 0, LACKING},
    {"ogg", 0, LACKING}, {"serial-number", 0, LACKING}, {"decode-chained-stream", 0, LACKING},
    {"limit-min-bitrate", 0, LACKING},
    {"force-legacy-wave-format", 0, LACKING}, {"force-aiff-c-none-format", 0, LACKING},
    {"force-aiff-c-sowt-format", 0, LACKING}, {"no-md5-sum", 0, LACKING},
    {"channel-map", 0, LACKING},
};
// clang-format on

/// The table in getopt's two forms.
typedef struct {
    struct option options[COUNT_OF(rows) + 1];
    char letters[3 * COUNT_OF(rows) + 1];
} getopt_lists;

static getopt_lists list_options(bool only_measures)
{
    getopt_lists lists = {0};
    struct option *option = lists.options;
    char *letter = lists.letters;
    for (const option_row *row = rows; row < rows + COUNT_OF(rows); row++) {
        const bool is_json = strcmp(row->name, "json") == 0;
        const int argument = row->kind == LACKING                           ? optional_argument
                             : row->kind == SWITCH || row->kind == NEEDLESS ? no_argument
                                                                            : required_argument;
        if (!is_json || only_measures) {
            *option++ =
                (struct option){row->name, argument, NULL, FIRST_ROW_CODE + (int)(row - rows)};
        }
        if (row->letter) {
            *letter++ = row->letter;
            letter = stpcpy(letter, argument == required_argument ? ":" : "");
        }
        if (is_json && only_measures) {
            break;
        }
    }
    return lists;
}

static const option_row *find_row(int code)
{
    const option_row *row = rows + MAX(code - FIRST_ROW_CODE, 0);
    while (code < FIRST_ROW_CODE && row->letter != code) {
        row++;
    }
    return row;
}

static bool take_option(flac_request *request, const option_row *row, bool is_short)
{
    void *field = (char *)request + row->field;
    char name[64];
    is_short ? snprintf(name, sizeof name, "-%c", row->letter)
             : snprintf(name, sizeof name, "--%s", row->name);
    switch (row->kind) {
    case SWITCH:
        *(int *)field = row->least;
        return true;
    case NUMBER:
        return option_integer(name, optarg, row->least, row->most, field);
    case TEXT:
        *(const char **)field = optarg;
        return *optarg != '\0' || row->field == FIELD(output_prefix) ||
               report_error("%s needs a name", name);
    case PARSED:
        return row->take(request, optarg);
    case NEEDLESS:
        return true;
    default:
        return report_error("%s is an option of flac that warpfx lacks", name);
    }
}

/// The last level counts, and getopt would read "-12" as two of them.
static bool names_two_levels(const char *word)
{
    return word[0] == '-' && strspn(word + 1, "0123456789") > 1;
}

bool flac_options_take(flac_request *request, bool only_measures, int argc, char **argv)
{
    const getopt_lists lists = list_options(only_measures);
    int code = 0;
    while ((code = getopt_long(argc, argv, lists.letters, lists.options, NULL)) != -1) {
        if (code >= '0' && code <= '9' && optind < argc && names_two_levels(argv[optind])) {
            return report_error("give one level, from -0 to -9");
        }
        if (code == '?' || !take_option(request, find_row(code), code < FIRST_ROW_CODE)) {
            return false;
        }
    }
    return true;
}
