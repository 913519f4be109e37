#include "tools/flac/cue_sheet.h"

#include "tools/flac/additions.h"
#include "tools/flac/position.h"
#include "tools/report.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

// The block's layout: a head, and for each track a record that those of its indexes follow.
enum {
    CATALOGUE_BYTES = 128,
    LEAD_IN_AT = CATALOGUE_BYTES,
    IS_CD_AT = LEAD_IN_AT + 8,
    TRACK_COUNT_AT = 395,
    HEAD_BYTES = 396,

    NUMBER_AT = 8, // in both records, after the offset
    ISRC_AT = 9,
    ISRC_BYTES = 12,
    FLAGS_AT = 21,
    INDEX_COUNT_AT = 35,
    TRACK_BYTES = 36,
    INDEX_BYTES = 12
};

enum {
    CD_RATE = 44100,
    SECTORS_A_SECOND = 75,
    CD_LEAD_OUT = 170,
    OTHER_LEAD_OUT = 255,
    IS_DATA = 0x80,
    HAS_PRE_EMPHASIS = 0x40
};

typedef struct {
    byte_list *body;
    int rate;
    int64_t length;
    bool is_cd;
    size_t track; ///< The offset of the latest record; 0 before the first
    int64_t latest_position;
    int64_t latest_index;
    int files;
} cue_parser;

static void set_number(uint8_t *at, int64_t number)
{
    const uint64_t swapped = __builtin_bswap64((uint64_t)number);
    memcpy(at, &swapped, sizeof swapped);
}

static const char *next_word(char **line)
{
    const char *word = strtok_r(NULL, " \t\"", line);
    return word ? word : "";
}

static bool lacks_index(const cue_parser *parser)
{
    return parser->track > 0 && parser->body->at[parser->track + INDEX_COUNT_AT] == 0;
}

static uint8_t *append_track(cue_parser *parser, int64_t number)
{
    parser->track = parser->body->count;
    byte_list_append(parser->body, NULL, TRACK_BYTES);
    parser->body->at[TRACK_COUNT_AT]++;
    parser->body->at[parser->track + NUMBER_AT] = (uint8_t)number;
    return parser->body->at + parser->track;
}

// Each of these takes the rest of a command's line, and returns what is wrong with it or NULL.

static const char *take_track(cue_parser *parser, char **line)
{
    int64_t number = 0;
    const int previous = parser->track > 0 ? parser->body->at[parser->track + NUMBER_AT] : 0;
    if (!flac_parse_count(next_word(line), &number) || number <= previous ||
        number > (parser->is_cd ? 99 : OTHER_LEAD_OUT - 1)) {
        return "tracks need rising numbers, up to 99 on a CD";
    }
    if (lacks_index(parser)) {
        return "the track before has no INDEX";
    }
    append_track(parser, number)[FLAGS_AT] =
        strcasecmp(next_word(line), "AUDIO") == 0 ? 0 : IS_DATA;
    return NULL;
}

/// MM:SS:FF in sectors, or unless it is a CD a position as for --skip.
static bool parse_time(const cue_parser *parser, const char *text, int64_t *position)
{
    const char *last_colon = strrchr(text, ':');
    const bool has_sectors = last_colon != strchr(text, ':');
    char *time = format_or_exit(
        "%.*s", (int)(has_sectors ? (size_t)(last_colon - text) : strlen(text)), text);
    flac_position place;
    int64_t sectors = 0;
    const bool parsed =
        flac_position_parse(&place, time) && place.sign == 0 &&
        (has_sectors ? flac_parse_count(last_colon + 1, &sectors) && sectors < SECTORS_A_SECOND
                     : !parser->is_cd);
    free(time);
    *position = parsed ? flac_position_samples(&place, parser->rate) +
                             sectors * parser->rate / SECTORS_A_SECOND
                       : 0;
    return parsed;
}

static const char *take_index(cue_parser *parser, char **line)
{
    int64_t number = 0, position = 0;
    if (!flac_parse_count(next_word(line), &number) ||
        !parse_time(parser, next_word(line), &position)) {
        return "an INDEX needs a number and a time such as 03:25:74";
    }
    uint8_t *track = parser->body->at + parser->track;
    const bool is_first = track[INDEX_COUNT_AT] == 0;
    if (is_first ? number > 1 : number != parser->latest_index + 1 || number >= UINT8_MAX) {
        return "a track's indexes count up from 0 or 1";
    }
    if (position <= parser->latest_position || position >= parser->length) {
        return position < parser->length ? "the times must rise" : "that is past the audio's end";
    }
    if (is_first) {
        set_number(track, position);
    }
    track[INDEX_COUNT_AT]++;
    uint8_t index[INDEX_BYTES] = {[NUMBER_AT] = (uint8_t)number};
    set_number(index, position - (int64_t)number_at(track, 8, true));
    byte_list_append(parser->body, index, sizeof index);
    parser->latest_position = position;
    parser->latest_index = number;
    return NULL;
}

static const char *take_isrc(cue_parser *parser, char **line)
{
    size_t count = 0;
    for (const char *at = next_word(line); *at; at++) {
        if (*at != '-' && count++ < ISRC_BYTES) {
            parser->body->at[parser->track + ISRC_AT + count - 1] = (uint8_t)*at;
        }
    }
    return count == ISRC_BYTES ? NULL : "an ISRC has 12 characters";
}

static const char *take_flags(cue_parser *parser, char **line)
{
    for (const char *flag = next_word(line); *flag; flag = next_word(line)) {
        parser->body->at[parser->track + FLAGS_AT] |=
            strcasecmp(flag, "PRE") == 0 ? HAS_PRE_EMPHASIS : 0;
    }
    return NULL;
}

static const char *take_catalogue(cue_parser *parser, char **line)
{
    const char *number = next_word(line);
    if (strlen(number) > CATALOGUE_BYTES) {
        return "the CATALOG number is too long";
    }
    strncpy((char *)parser->body->at, number, CATALOGUE_BYTES);
    return NULL;
}

/// metaflac exports the lead-in as a remark.
static const char *take_remark(cue_parser *parser, char **line)
{
    int64_t samples = 0;
    if (strcmp(next_word(line), "FLAC__lead-in") == 0 &&
        flac_parse_count(next_word(line), &samples)) {
        set_number(parser->body->at + LEAD_IN_AT, samples);
    }
    return NULL;
}

/// The block has no room for titles and the like, so their commands are passed over.
static const char *take_line(cue_parser *parser, char *text)
{
    static const struct {
        const char *name;
        const char *(*take)(cue_parser *parser, char **line);
        bool needs_track;
    } commands[] = {{"TRACK", take_track},       {"INDEX", take_index, true},
                    {"ISRC", take_isrc, true},   {"FLAGS", take_flags, true},
                    {"CATALOG", take_catalogue}, {"REM", take_remark}};
    char *line = NULL;
    const char *name = strtok_r(text, " \t", &line);
    if (name && strcasecmp(name, "FILE") == 0 && ++parser->files > 1) {
        return "a second FILE can't be part of one FLAC file";
    }
    for (size_t i = 0; name && i < sizeof commands / sizeof *commands; i++) {
        if (strcasecmp(name, commands[i].name) == 0) {
            return commands[i].needs_track && parser->track == 0 ? "that comes before any TRACK"
                                                                 : commands[i].take(parser, &line);
        }
    }
    return NULL;
}

bool cue_sheet_read(byte_list *body, const char *path, const flac_format *format, int64_t length)
{
    char *text = additions_read_text(path);
    if (!text) {
        return false;
    }
    cue_parser parser = {body, format->rate, length, .latest_position = -1};
    parser.is_cd = format->rate == CD_RATE && format->channels <= 2 && format->bits == 16 &&
                   length % (CD_RATE / SECTORS_A_SECOND) == 0;
    byte_list_append(body, NULL, HEAD_BYTES);
    set_number(body->at + LEAD_IN_AT, parser.is_cd ? 2 * CD_RATE : 0);
    body->at[IS_CD_AT] = parser.is_cd ? 0x80 : 0;

    const char *problem = NULL;
    int line = 0;
    for (char *rest = text + (strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0); rest && !problem;
         line++) {
        char *end = rest + strcspn(rest, "\r\n");
        char *next = *end == '\0' ? NULL : end + (strncmp(end, "\r\n", 2) == 0 ? 2 : 1);
        *end = '\0';
        problem = take_line(&parser, rest);
        rest = next;
    }
    free(text);
    if (!problem && (parser.track == 0 || lacks_index(&parser))) {
        problem = "it ends before a TRACK with an INDEX";
    }
    set_number(append_track(&parser, parser.is_cd ? CD_LEAD_OUT : OTHER_LEAD_OUT), length);
    return !problem || report_error("%s, line %d: %s", path, line, problem);
}

void cue_sheet_list_indexes(byte_list *positions, const flac_item *block)
{
    const uint8_t *body = (const uint8_t *)block->data;
    for (size_t at = HEAD_BYTES; at + TRACK_BYTES <= block->bytes;) {
        const uint8_t *track = body + at;
        at += TRACK_BYTES;
        for (int i = 0; i < track[INDEX_COUNT_AT] && at + INDEX_BYTES <= block->bytes;
             i++, at += INDEX_BYTES) {
            const int64_t position =
                (int64_t)((number_at(track, 8, true) + number_at(body + at, 8, true)) &
                          FLAC_MAX_LENGTH);
            byte_list_append(positions, &position, sizeof position);
        }
    }
}
