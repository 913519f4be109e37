#include "flac/stream.h"

#include "common/util.h"

enum {
    SUBSET_RATE = 48000, // above this, the streamable subset allows any order

    // A grid half as wide gains under 0.04%, in over twice the time.
    SHORT_GRID = 768,
    LONG_GRID = 2048
};

// clang-format off
/// Levels 0 to 8 are libFLAC's.
static const flac_level levels[FLAC_MAX_LEVEL + 1] = {
    // span, stereo, order, partitions, window parts, fits precision, reweightings, roundings, splits,
    // exact partitions
    {1152, FLAC_STEREO_NEVER,   0, 3, 0},
    {1152, FLAC_STEREO_GUESS,   0, 3, 0},
    {1152, FLAC_STEREO_SEARCH,  0, 3, 0},
    {4096, FLAC_STEREO_NEVER,   6, 4, 1},
    {4096, FLAC_STEREO_GUESS,   8, 4, 1},
    {4096, FLAC_STEREO_SEARCH,  8, 5, 1},
    {4096, FLAC_STEREO_SEARCH,  8, 6, 2},
    {4096, FLAC_STEREO_SEARCH, 12, 6, 2},
    {4096, FLAC_STEREO_SEARCH, 12, 6, 3, 1},
    {4608, FLAC_STEREO_SEARCH, 12, 6, 1, 1, 3, 16, 3, 0, FLAC_SUBSET_PARTITION_ORDER},
};
// clang-format on

flac_settings flac_settings_at_level(int32_t level)
{
    return (flac_settings){level,         .block_length = FLAC_AS_LEVEL,
                           FLAC_AS_LEVEL, FLAC_AS_LEVEL,
                           FLAC_AS_LEVEL, FLAC_AS_LEVEL};
}

/// What the highest level makes of a high rate, of -e and of --lax.
static void extend_highest_level(flac_level *level, int32_t rate, const flac_settings *settings)
{
    if (settings->is_lax) {
        level->max_order = FLAC_MAX_ORDER;
    } else if (rate > SUBSET_RATE) {
        level->max_order = FLAC_DEVICE_ORDER; // 32 gained 0.03% at 96 kHz, and takes longer
    }
    if (settings->block_length == FLAC_AS_LEVEL && (settings->is_exhaustive || settings->is_lax)) {
        const bool is_long = settings->is_lax || rate > SUBSET_RATE;
        level->longest_block = is_long ? FLAC_MAX_BLOCK : FLAC_SUBSET_BLOCK;
        level->grid_length = is_long ? LONG_GRID : SHORT_GRID;
        level->span_length = FLAC_FREE_SPAN;
        level->splits = 0;
    } else if (rate > SUBSET_RATE) {
        level->splits--; // the shortest blocks then last as long as at the usual rates
    }
}

static void apply_overrides(flac_level *level, const flac_settings *settings)
{
    if (settings->max_order != FLAC_AS_LEVEL) {
        level->max_order = settings->max_order;
        level->window_parts = settings->max_order > 0 ? MAX(level->window_parts, 1) : 0;
    }
    if (settings->block_length != FLAC_AS_LEVEL) {
        level->span_length = settings->block_length;
        level->splits = 0;
    } else if (settings->level < FLAC_MAX_LEVEL) {
        level->span_length = levels[level->max_order > 0 ? 8 : 0].span_length;
    }
    if (settings->stereo_effort != FLAC_AS_LEVEL) {
        level->stereo_effort = settings->stereo_effort;
    }
    if (settings->max_partition_order != FLAC_AS_LEVEL) {
        const int32_t most = MIN(settings->max_partition_order, FLAC_SUBSET_PARTITION_ORDER);
        level->max_partition_order = MIN(most, FLAC_MAX_PARTITION_ORDER);
        level->least_exact_order = MIN(settings->min_partition_order, most);
        const bool needs_writer = level->most_exact_order > 0 || level->least_exact_order > 0 ||
                                  most > FLAC_MAX_PARTITION_ORDER;
        level->most_exact_order = needs_writer ? most : 0;
    }
}

/// Least squares weigh every order and precision in one factorisation, which is what -e and -p ask
/// for. They take orders in pairs.
static void choose_predictors(flac_level *level, const flac_settings *settings)
{
    if (settings->level < FLAC_MAX_LEVEL &&
        (settings->is_exhaustive || settings->searches_precision)) {
        level->fits_precision = true;
        level->reweightings = levels[FLAC_MAX_LEVEL].reweightings;
    }
    level->roundings += settings->searches_precision ? levels[FLAC_MAX_LEVEL].roundings : 0;
    if (level->max_order < 2) {
        level->reweightings = level->roundings = 0;
    } else if (level->reweightings > 0) {
        level->max_order -= level->max_order % 2;
        // Within the subset's blocks, a higher order would choose hardly better, at thrice the
        // cost.
        const bool takes_all = settings->is_lax || settings->is_exhaustive;
        level->first_pass_order =
            MIN(level->max_order, takes_all ? FLAC_MAX_ORDER : FLAC_SUBSET_ORDER);
    }
}

flac_status flac_stream_from_settings(flac_stream *stream, flac_format format,
                                      const flac_settings *settings)
{
    *stream = (flac_stream){format, levels[settings->level]};
    flac_level *level = &stream->level;
    if (settings->level == FLAC_MAX_LEVEL) {
        extend_highest_level(level, format.rate, settings);
    }
    apply_overrides(level, settings);
    choose_predictors(level, settings);
    if (level->grid_length == 0) {
        level->longest_block = level->span_length;
    }
    if (format.channels != 2) {
        level->stereo_effort = FLAC_STEREO_NEVER;
    }
    const bool is_subset =
        settings->max_partition_order <= FLAC_SUBSET_PARTITION_ORDER &&
        (format.rate > SUBSET_RATE ||
         (settings->max_order <= FLAC_SUBSET_ORDER && settings->block_length <= FLAC_SUBSET_BLOCK));
    return is_subset || settings->is_lax ? FLAC_OK : FLAC_NOT_SUBSET;
}

flac_stream flac_stream_at_level(flac_format format, int32_t level)
{
    const flac_settings settings = flac_settings_at_level(level);
    flac_stream stream;
    flac_stream_from_settings(&stream, format, &settings);
    return stream;
}

bool flac_next_frame(const flac_stream *stream, const flac_plan *plan, flac_frame *frame)
{
    const int32_t done =
        frame->subframes ? (int32_t)(frame->position - plan->position) + frame->subframes->length
                         : 0;
    if (done >= plan->length) {
        return false;
    }
    const int32_t first = done / flac_place_length(&stream->level) * stream->format.channels;
    *frame = (flac_frame){plan->subframes + first,
                          plan->pcm + flac_pcm_bytes(&stream->format, done), plan->position + done};
    if (plan->packed) {
        frame->packed = plan->packed + first * plan->packed_words;
        frame->packed_words = plan->packed_words;
    }
    return frame->subframes->length > 0 && frame->subframes->length <= plan->length - done;
}
