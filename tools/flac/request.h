// The command line of `warpfx flac` and `warpfx size`.
#ifndef WARPFX_TOOLS_FLAC_REQUEST_H
#define WARPFX_TOOLS_FLAC_REQUEST_H

#include "flac/metadata.h"
#include "flac/stream.h"
#include "tools/flac/position.h"
#include "tools/io/byte_list.h"

enum {
    REQUEST_UNSET = FLAC_AS_LEVEL,
    REQUEST_NONE = -2 ///< For the padding
};

typedef enum {
    FLAC_ENCODE,
    FLAC_DECODE,
    FLAC_TEST,
    FLAC_MEASURE ///< `warpfx size`
} flac_mode;

typedef enum {
    FOREIGN_IGNORED,
    FOREIGN_IF_PRESENT,
    FOREIGN_REQUIRED
} foreign_wish;

/// A switch is an int, so that one table can set any option.
typedef struct {
    flac_mode mode;
    char **inputs;
    int input_count;
    int threads, processors;
    int is_silent, is_totally_silent, fails_on_warnings, prints_json, wants_help, wants_version;

    int ignores_sizes, clips, omits_dither;
    int bits; ///< 0 keeps each input's own depth
    flac_position skip, until;
    int is_raw, raw_is_big_endian, raw_is_unsigned, raw_channels, raw_bits, raw_rate;
    int64_t raw_input_bytes;
    int foreign; ///< A foreign_wish

    const char *output, *output_prefix;
    int decodes, tests, to_standard_output, replaces, deletes_input, keeps_attributes, verifies;
    int decodes_to_aiff, decodes_to_w64, decodes_to_rf64, is_extensible;

    flac_settings settings;
    flac_metadata additions; ///< Tags and pictures
    const char *cue_sheet_path;
    byte_list seek_points; ///< Each a flac_seek_wish
    int padding_bytes, has_no_seek_table, has_no_cued_points;
} flac_request;

/// False if the arguments make no sense, which it has reported. Prints the help or the version if
/// that is asked for. Release the request either way.
bool flac_request_parse(flac_request *request, bool only_measures, int argc, char **argv);

void flac_request_release(flac_request *request);

/// Whether the input is bare samples.
bool flac_request_reads_raw(const flac_request *request);

/// The name of an option that makes the output's audio differ from the input's, or NULL.
const char *flac_request_audio_change(const flac_request *request);

/// Whether the output is to get other metadata than the input has.
bool flac_request_changes_metadata(const flac_request *request);

#endif
