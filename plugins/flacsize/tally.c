#include "plugins/flacsize/tally.h"

#include "common/util.h"

static const double MOMENT_SECONDS = 0.4; // as for momentary loudness

static void extend_history(flacsize_tally *tally)
{
    if (tally->spans % ((int64_t)1 << tally->point_doublings) != 0) {
        return;
    }
    tally->bytes_after_point[tally->points++] = tally->span_bytes;
    if (tally->points == FLACSIZE_HISTORY_POINTS) {
        tally->points /= 2;
        tally->point_doublings++;
        for (int32_t i = 0; i < tally->points; i++) {
            tally->bytes_after_point[i] = tally->bytes_after_point[2 * i + 1];
        }
    }
}

void flacsize_tally_add(flacsize_tally *tally, const flac_stream *stream, const flac_plan *plan,
                        size_t bytes)
{
    tally->bytes = tally->span_bytes + (int64_t)bytes;
    tally->length = plan->position + plan->length;
    if (plan->length == stream->level.span_length) {
        tally->span_bytes = tally->bytes;
        tally->spans++;
        tally->bytes_before[tally->spans % FLACSIZE_RECENT_SPANS] = tally->span_bytes;
        extend_history(tally);
    }
}

double flacsize_momentary_kbps(const flacsize_tally *tally, const flac_stream *stream)
{
    const int64_t spans = llround(MOMENT_SECONDS * stream->format.rate / stream->level.span_length);
    const int64_t first = MAX(tally->spans - spans, 0);
    return flac_kbps(&stream->format,
                     tally->bytes - tally->bytes_before[first % FLACSIZE_RECENT_SPANS],
                     tally->length - first * stream->level.span_length);
}

void flacsize_show_history(const flacsize_tally *tally, const flac_stream *stream,
                           flacsize_display_data *display)
{
    const int64_t point_length = (int64_t)stream->level.span_length << tally->point_doublings;
    display->history_count = (float)tally->points;
    display->seconds_per_point = (float)point_length / (float)stream->format.rate;
    for (int32_t i = 0; i < tally->points; i++) {
        const int64_t before = i > 0 ? tally->bytes_after_point[i - 1] : 0;
        display->history_kbps[i] =
            (float)flac_kbps(&stream->format, tally->bytes_after_point[i] - before, point_length);
    }
}
