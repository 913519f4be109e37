#include "tools/io/ffmpeg_tags.h"

#include "common/util.h"
#include "tools/io/id3.h"
#include "tools/io/native_tags.h"
#include "tools/io/trailer.h"

#include <math.h>
#include <stdlib.h>

/// Tags about the file's own structure.
static const char *const STRUCTURAL_TAGS[] = {"major_brand",
                                              "minor_version",
                                              "compatible_brands",
                                              "handler_name",
                                              "vendor_id",
                                              "encoder",
                                              "Encoding Params",
                                              "duration",
                                              "iTunSMPB",
                                              "service_name",
                                              "service_provider",
                                              "BPS",
                                              "NUMBER_OF_FRAMES",
                                              "NUMBER_OF_BYTES",
                                              "_STATISTICS_TAGS",
                                              "_STATISTICS_WRITING_APP",
                                              "_STATISTICS_WRITING_DATE_UTC"};

/// Moves what was found into the metadata's gaps.
static void keep_found(audio_metadata *metadata, audio_metadata *found)
{
    for (size_t i = 0; i < COUNT_OF(STRUCTURAL_TAGS); i++) {
        flac_metadata_remove_tags(&found->flac, STRUCTURAL_TAGS[i]);
    }
    metadata_fill_gaps(metadata, found);
}

static void add_tags(audio_metadata *metadata, const AVDictionary *tags, const char *ignored)
{
    audio_metadata found = {0};
    for (const AVDictionaryEntry *tag = NULL;
         (tag = av->av_dict_get(tags, "", tag, AV_DICT_IGNORE_SUFFIX));) {
        const char *name = strncmp(tag->key, "lyrics-", 7) == 0 ? "lyrics" : tag->key;
        if (!av->av_match_name(name, ignored)) {
            metadata_add_tag(&found, name, tag->value, strlen(tag->value));
        }
    }
    keep_found(metadata, &found);
}

static const char *value_of(const AVDictionary *tags, const char *name)
{
    const AVDictionaryEntry *tag = av->av_dict_get(tags, name, NULL, 0);
    return tag ? tag->value : "";
}

/// The first is taken for the front cover, since most formats don't say.
static void add_cover(audio_metadata *metadata, const AVStream *stream)
{
    const AVCodecDescriptor *codec = av->avcodec_descriptor_get(stream->codecpar->codec_id);
    const char *type = codec && codec->mime_types ? codec->mime_types[0] : "";
    const char *title = value_of(stream->metadata, "title");
    metadata_add_picture(metadata,
                         (flac_picture){metadata->flac.blocks.count == 0 ? FLAC_FRONT_COVER : 0,
                                        {type, strlen(type)},
                                        {title, strlen(title)},
                                        .data = {(const char *)stream->attached_pic.data,
                                                 (size_t)stream->attached_pic.size}});
}

/// As the tags of the Vorbis chapter extension.
static void add_chapter(audio_metadata *metadata, const AVChapter *chapter, unsigned number)
{
    const long long ms = llround((double)chapter->start * av_q2d(chapter->time_base) * 1000);
    char name[32], *time = metadata_clock_text(ms);
    snprintf(name, sizeof name, "CHAPTER%03u", number);
    metadata_add_tag(metadata, name, time, strlen(time));
    free(time);
    snprintf(name, sizeof name, "CHAPTER%03uNAME", number);
    const char *title = value_of(chapter->metadata, "title");
    metadata_add_tag(metadata, name, title, strlen(title));
    if (av->av_dict_count(chapter->metadata) > (*title != '\0')) {
        metadata_leave_out(metadata, "the chapters' tags other than titles");
    }
}

void ffmpeg_tags_read(const media_demuxer *demuxer, audio_metadata *metadata)
{
    const AVFormatContext *context = demuxer->context;
    audio_metadata found = {0};
    if (demuxer->stream->index == 0 && ogg_follower_add_tags(&demuxer->ogg, metadata)) {
        return;
    }
    if (!demuxer->file->is_pipe) {
        native_tags_read(demuxer->file, demuxer->start, &found);
        keep_found(metadata, &found);
    }
    add_tags(metadata, context->metadata, "");
    add_tags(metadata, demuxer->stream->metadata, demuxer->is_ogg ? "" : "language,creation_time");
    if (strcmp(context->iformat->name, "flac") == 0) { // Or our own decoder would have taken it
        metadata_leave_out(metadata, "the unreadable bytes before the first frame");
    }
    for (unsigned i = 0; i < context->nb_chapters; i++) {
        add_chapter(metadata, context->chapters[i], i);
    }
    for (unsigned i = 0; i < context->nb_streams; i++) {
        if (context->streams[i]->disposition & AV_DISPOSITION_ATTACHED_PIC) {
            add_cover(metadata, context->streams[i]);
        } else if (context->streams[i]->codecpar->codec_type == AVMEDIA_TYPE_ATTACHMENT) {
            metadata_leave_out(metadata, "the attached files");
        }
    }
}

void ffmpeg_tags_list_left_out(const media_demuxer *demuxer, audio_metadata *metadata)
{
    metadata->has_other_tracks = demuxer->has_other_streams;
    input_file *file = demuxer->file;
    for (unsigned i = 0; i < demuxer->context->nb_streams; i++) {
        const AVStream *stream = demuxer->context->streams[i];
        if (stream != demuxer->stream && stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO) {
            metadata_leave_out(metadata, "the other sound tracks");
        }
    }
    if (demuxer->ogg.is_chained) {
        metadata_leave_out(metadata, "the tags of all but the first stream");
    }
    if (!file->is_pipe || file->size == INPUT_SIZE_UNKNOWN ||
        file->size < demuxer->start + ID3V1_BYTES + APE_FOOTER_BYTES) {
        return;
    }
    // An ID3v1 tag beside a later version is its short copy.
    const bool has_id3v1 = input_file_matches(file, file->size - ID3V1_BYTES, "TAG");
    const int64_t end = file->size - has_id3v1 * ID3V1_BYTES;
    if ((has_id3v1 && demuxer->start == 0) ||
        input_file_matches(file, end - APE_FOOTER_BYTES, "APETAGEX") ||
        input_file_matches(file, end - (int64_t)strlen("LYRICS200"), "LYRICS200")) {
        metadata_leave_out(metadata, TRAILER_UNREAD);
    }
}
