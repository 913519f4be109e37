#include "tools/flac/request.h"

#include "tools/batch/batch.h"
#include "tools/flac/help.h"
#include "tools/flac/options.h"
#include "tools/report.h"

#include <getopt.h>
#include <stdlib.h>

bool flac_request_reads_raw(const flac_request *request)
{
    return request->mode == FLAC_ENCODE &&
           (request->is_raw || request->raw_channels > 0 || request->raw_bits > 0 ||
            request->raw_rate > 0 || request->raw_is_big_endian != REQUEST_UNSET ||
            request->raw_is_unsigned != REQUEST_UNSET);
}

const char *flac_request_audio_change(const flac_request *request)
{
    return request->skip.is_given    ? "--skip"
           : request->until.is_given ? "--until"
           : request->bits > 0       ? "--bits"
           : request->ignores_sizes  ? "--ignore-chunk-sizes"
                                     : NULL;
}

static bool adds_content(const flac_request *request)
{
    return request->additions.tags.count > 0 || request->additions.blocks.count > 0 ||
           request->cue_sheet_path;
}

bool flac_request_changes_metadata(const flac_request *request)
{
    return adds_content(request) || request->seek_points.count > 0 || request->has_no_seek_table ||
           request->padding_bytes != REQUEST_UNSET;
}

static bool check_raw_format(const flac_request *request)
{
    const bool has_storage =
        request->raw_is_big_endian != REQUEST_UNSET && request->raw_is_unsigned != REQUEST_UNSET;
    const int stated =
        (request->raw_channels > 0) + (request->raw_bits > 0) + (request->raw_rate > 0);
    if (flac_request_reads_raw(request) && (!has_storage || stated < 3)) {
        return report_error(
            "raw input needs --endian, --sign, --channels, --bps and --sample-rate");
    }
    if (request->raw_bits % 8 != 0) {
        return report_error("--bps takes 8, 16, 24 or 32, not %d", request->raw_bits);
    }
    if (request->mode != FLAC_ENCODE && stated > 0) {
        return report_error("--channels, --bps and --sample-rate are for encoding");
    }
    return request->raw_input_bytes == 0 || flac_request_reads_raw(request) ||
           report_error("--input-size is for raw input");
}

static bool check_together(const flac_request *request)
{
    const char *change = flac_request_audio_change(request);
    if (!!request->output + !!request->output_prefix + request->to_standard_output > 1) {
        return report_error("give only one of -o, -c and --output-prefix");
    }
    if (request->is_raw + request->decodes_to_aiff + request->decodes_to_w64 +
            request->decodes_to_rf64 >
        1) {
        return report_error("force only one format");
    }
    if (request->mode == FLAC_TEST && (change || request->deletes_input)) {
        return report_error("-t tests whole files, and takes no %s",
                            change ? change : "--delete-input-file");
    }
    if (request->mode != FLAC_ENCODE && adds_content(request)) {
        return report_error("tags, pictures and cue sheets are for encoding");
    }
    if (change && request->deletes_input) {
        return report_error("%s may change the audio, so it can't go with --delete-input-file",
                            change);
    }
    if (change && request->foreign != FOREIGN_IGNORED) {
        return report_error("%s may change the audio, so it can't go with --keep-foreign-metadata",
                            change);
    }
    return check_raw_format(request);
}

bool flac_request_parse(flac_request *request, bool only_measures, int argc, char **argv)
{
    *request = (flac_request){.processors = batch_count_processors(),
                              .raw_is_big_endian = REQUEST_UNSET,
                              .raw_is_unsigned = REQUEST_UNSET,
                              .keeps_attributes = true,
                              .settings = flac_settings_at_level(FLAC_USUAL_LEVEL),
                              .padding_bytes = REQUEST_UNSET};
    if (!flac_options_take(request, only_measures, argc, argv)) {
        return false;
    }
    if (request->wants_help) {
        flac_print_help(only_measures);
    }
    if (request->wants_help || request->wants_version) {
        return true;
    }
    request->mode = only_measures      ? FLAC_MEASURE
                    : request->tests   ? FLAC_TEST
                    : request->decodes ? FLAC_DECODE
                                       : FLAC_ENCODE;
    request->threads = request->threads > 0 ? request->threads : request->processors;
    request->is_silent |= request->is_totally_silent;
    request->inputs = argv + optind;
    request->input_count = argc - optind;
    if (request->input_count == 0) {
        return report_error("name at least one input; 'warpfx %s --help' says more",
                            only_measures ? "size" : "flac");
    }
    return check_together(request);
}

void flac_request_release(flac_request *request)
{
    flac_metadata_release(&request->additions);
    free(request->seek_points.at);
}
