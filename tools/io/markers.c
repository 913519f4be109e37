// The layouts are those of RIFF (cue, plst, ltxt, smpl), ACID, AES46 (cart), AIFF 1.3, CAF, ID3's
// chapter addendum, Vorbis's chapter extension, and RFC 9639, section 8.7.
#include "tools/io/markers.h"

#include "common/util.h"
#include "tools/io/id3.h"
#include "tools/report.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static const char *const UNMOVABLE[] = {"strc", "trns", "r64m", "SYLT", "SYTC", "ETCO"};

/// The body of a chunk, frame or block. A field that does not lie within it reads as 0.
typedef struct {
    uint8_t *at;
    size_t bytes;
    bool is_big_endian;
    double tempo;
} record;

static uint64_t field_at(const record *self, size_t offset, int bytes)
{
    return offset + (size_t)bytes <= self->bytes
               ? number_at(self->at + offset, bytes, self->is_big_endian)
               : 0;
}

static void set_field(const record *self, size_t offset, int bytes, uint64_t value)
{
    for (int i = 0; i < bytes && offset + (size_t)bytes <= self->bytes; i++) {
        self->at[offset + (size_t)(self->is_big_endian ? bytes - 1 - i : i)] =
            (uint8_t)(value >> 8 * i);
    }
}

static uint64_t moved(double time, double tempo, uint64_t most)
{
    return (uint64_t)fmin(round(time / tempo), (double)most);
}

/// A place or a length of 32 bits.
static void move_field(const record *self, size_t offset)
{
    set_field(self, offset, 4, moved((double)field_at(self, offset, 4), self->tempo, UINT32_MAX));
}

static void move_cues(const record *self)
{
    for (size_t cue = 4; cue < self->bytes; cue += 24) {
        move_field(self, cue + 4);
        move_field(self, cue + 20);
    }
}

static void move_playlist(const record *self)
{
    for (size_t segment = 4; segment < self->bytes; segment += 12) {
        move_field(self, segment + 4);
    }
}

/// A loop's end is its last frame.
static void move_loops(const record *self)
{
    const size_t end = MIN(36 + 24 * field_at(self, 28, 4), self->bytes);
    for (size_t loop = 36; loop < end; loop += 24) {
        const double after = (double)field_at(self, loop + 12, 4) + 1;
        move_field(self, loop + 8);
        set_field(self, loop + 12, 4, MAX(moved(after, self->tempo, UINT32_MAX), 1) - 1);
    }
}

static void move_region_lengths(const record *self)
{
    for (size_t at = 4; at + 8 <= self->bytes; at += 8 + round_up(field_at(self, at + 4, 4), 2)) {
        if (memcmp(self->at + at, "ltxt", 4) == 0) {
            move_field(self, at + 12);
        }
    }
}

static void change_acid_tempo(const record *self)
{
    union {
        uint32_t bits;
        float value;
    } bpm = {(uint32_t)field_at(self, 20, 4)};
    bpm.value *= (float)self->tempo;
    set_field(self, 20, 4, bpm.bits);
}

static void move_cart_timers(const record *self)
{
    for (size_t timer = 684; timer < 748; timer += 8) {
        if (field_at(self, timer, 4) != 0) {
            move_field(self, timer + 4);
        }
    }
}

static void move_aiff_markers(const record *self)
{
    for (size_t at = 2; at < self->bytes; at += 6 + round_up(1 + field_at(self, at + 6, 1), 2)) {
        move_field(self, at + 2);
    }
}

/// Those that follow a count at `offset`. Returns where they end.
static size_t move_caf_list(const record *self, size_t offset)
{
    const size_t end = offset + 4 + 28 * field_at(self, offset, 4);
    for (size_t marker = offset + 4; marker < MIN(end, self->bytes); marker += 28) {
        union {
            uint64_t bits;
            double value;
        } frame = {field_at(self, marker + 4, 8)};
        frame.value /= self->tempo;
        set_field(self, marker + 4, 8, frame.bits);
    }
    return end;
}

static void move_caf_markers(const record *self)
{
    move_caf_list(self, 4);
}

static void move_caf_regions(const record *self)
{
    for (size_t region = 8; region < self->bytes;) {
        region = move_caf_list(self, region + 8);
    }
}

static void move_id3_chapter(const record *self)
{
    const size_t start = strnlen((const char *)self->at, self->bytes) + 1;
    move_field(self, start);
    move_field(self, start + 4);
    set_field(self, start + 8, 8, UINT64_MAX); // No offsets in bytes
}

/// Its tracks no longer start on a CD's sectors.
static void move_cue_sheet(const record *self)
{
    set_field(self, 136, 1, 0);
    for (size_t track = 396; track < self->bytes;
         track += 36 + 12 * field_at(self, track + 35, 1)) {
        for (size_t i = 0; i <= field_at(self, track + 35, 1); i++) {
            const size_t at = i == 0 ? track : track + 24 + 12 * i; // Its own, then its indices'
            set_field(self, at, 8, moved((double)field_at(self, at, 8), self->tempo, INT64_MAX));
        }
    }
}

static const struct {
    const char *name;
    void (*move)(const record *self);
} MOVERS[] = {
    {"cue ", move_cues},           {"plst", move_playlist},     {"smpl", move_loops},
    {"LIST", move_region_lengths}, {"acid", change_acid_tempo}, {"cart", move_cart_timers},
    {"MARK", move_aiff_markers},   {"mark", move_caf_markers},  {"regn", move_caf_regions},
    {"CHAP", move_id3_chapter},
};

/// `type` is NULL for ID3 frames.
static void move_records(audio_metadata *metadata, const container_type *type, double tempo)
{
    byte_list *list = type ? &metadata->chunks.bytes : &metadata->id3_frames.bytes;
    const size_t header = type ? (size_t)(type->name_bytes + type->size_bytes) : ID3_HEADER_BYTES;
    size_t kept = 0;
    for (size_t at = 0, whole; at < list->count; at += whole) {
        uint8_t *start = list->at + at;
        const size_t bytes =
            type ? number_at(start + type->name_bytes, type->size_bytes, type->is_big_endian) -
                       (type->size_counts_header ? header : 0)
                 : id3_from_syncsafe((uint32_t)number_at(start + 4, 4, true));
        whole = round_up(header + bytes, type ? (size_t)type->alignment : 1);
        for (size_t i = 0; i < COUNT_OF(MOVERS); i++) {
            if (memcmp(start, MOVERS[i].name, 4) == 0) {
                MOVERS[i].move(
                    &(record){start + header, bytes, !type || type->is_big_endian, tempo});
            }
        }
        bool stays = true;
        for (size_t i = 0; i < COUNT_OF(UNMOVABLE); i++) {
            if (memcmp(start, UNMOVABLE[i], 4) == 0) {
                metadata_leave_out(metadata, "%s", UNMOVABLE[i]);
                stays = false;
            }
        }
        memmove(list->at + kept, start, stays ? whole : 0);
        kept += stays ? whole : 0;
    }
    list->count = kept;
}

/// HH:MM:SS.mmm
static char *moved_clock(const char *text, double tempo)
{
    double seconds = 0;
    for (int i = 0; i < 3; i++) {
        char *end = NULL;
        seconds = 60 * seconds + strtod(text, &end);
        if (end == text || *end != (i < 2 ? ':' : '\0') || !(seconds >= 0)) {
            return NULL;
        }
        text = end + 1;
    }
    return metadata_clock_text((int64_t)moved(1000 * seconds, tempo, INT64_MAX / 2));
}

/// A tag's new value, for free(), or NULL if it stays as it is.
static char *moved_value(const char *name, const char *value, double tempo)
{
    static const char *const frame_tags[] = {"LOOPSTART",  "LOOPEND",  "LOOPLENGTH",
                                             "LOOP_START", "LOOP_END", "LOOP_LENGTH"};
    if (strncasecmp(name, "CHAPTER", 7) == 0 && name[7 + strspn(name + 7, "0123456789")] == '\0') {
        return moved_clock(value, tempo);
    }
    char *end = NULL;
    const double number = strtod(value, &end);
    if (end == value || *end || !(number >= 0)) {
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(frame_tags); i++) {
        if (strcasecmp(name, frame_tags[i]) == 0) {
            return format_or_exit("%.0f", round(number / tempo));
        }
    }
    return strcasecmp(name, "BPM") == 0 ? format_or_exit("%.5g", number * tempo) : NULL;
}

static void move_tags(audio_metadata *metadata, double tempo)
{
    if (flac_metadata_find_tag(&metadata->flac, "CUESHEET")) {
        flac_metadata_remove_tags(&metadata->flac, "CUESHEET");
        metadata_leave_out(metadata, "the CUESHEET tag");
    }
    flac_metadata before = {.tags = metadata->flac.tags};
    metadata->flac.tags = (flac_items){0};
    for (size_t i = 0; i < before.tags.count; i++) {
        char *value = before.tags.at[i].data;
        const char *name = strsep(&value, "=");
        char *changed = value ? moved_value(name, value, tempo) : NULL;
        flac_metadata_add_tag(&metadata->flac, name, changed ? changed : value ? value : "");
        free(changed);
    }
    flac_metadata_release(&before);
}

void markers_change_tempo(audio_metadata *metadata, const container_type *type, double tempo)
{
    if (type) {
        move_records(metadata, type, tempo);
    }
    move_records(metadata, NULL, tempo);
    move_tags(metadata, tempo);
    for (size_t i = 0; i < metadata->flac.blocks.count; i++) {
        const flac_item *block = &metadata->flac.blocks.at[i];
        if (block->type == FLAC_BLOCK_CUESHEET) {
            move_cue_sheet(&(record){(uint8_t *)block->data, block->bytes, true, tempo});
        }
    }
}
