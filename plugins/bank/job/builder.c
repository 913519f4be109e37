// A job is a pure function, so it carries all the audio that its filters read: a segment on each
// tier of the tree. The segments are sized first, then the filters and detectors are pointed at
// them, and then they are filled.
//
// A transform wastes less on a longer run, and only the lowest tier needs all of the lookahead. So
// while the gains rest, the other filters take turns at working several steps ahead. A job in which
// gains move does its own step again.
#include "plugins/bank/job/builder.h"

/// The stretch of one tier that is copied into a job: a step, and `half_length` samples to both
/// sides.
typedef struct {
    uint32_t half_length; ///< 0 if nothing reads it
    uint32_t ahead;       ///< Samples of later steps that come on top
    uint32_t step_at;     ///< In a channel's audio
} segment;

enum {
    FOR_FILTERS,
    FOR_SIDE_CHAIN,
    FOR_LATE_METERS, ///< Those that are longer than the latency allows read older audio
    SEGMENT_GROUPS
};

typedef struct {
    segment at[SEGMENT_GROUPS][TREE_MAX_TIERS];
    uint32_t detectors_group; ///< That of the filters, if they listen to the main input
    uint32_t floats;          ///< In all of a channel's segments
} segments;

/// Whether any of the rows has a weight other than 0 within the step.
static bool has_weight(const bank_job *job, const bank_rows *rows)
{
    uint32_t found = 0;
    for (uint32_t knot = 0; knot < bank_own_knots(job); knot++) {
        for (uint32_t row = 0; row < rows->bands; row++) {
            found |= job->gains[knot].slider_weights[rows->first_band + row] != 0;
        }
    }
    return found;
}

/// How many steps a filter does in this job; 0 if it has no rows, or has done this one already.
static uint32_t steps_of(const builder_request *request, const bank_job *job, uint32_t number)
{
    if (!request->dynamic && request->sliders->rows[number].bands == 0) {
        return 0;
    }
    const bank_timing *timing = request->timing;
    const uint32_t tier = request->sliders->tiers[number];
    const uint32_t half_frames = (request->sliders->rows[number].half_taps + TREE_LAG) << tier;
    const uint32_t ahead_frames = (timing->span_steps - 1) * timing->step_frames;
    if (!job->steady || tier == timing->depth ||
        half_frames + ahead_frames > timing->lookahead_frames) {
        return 1;
    }
    const uint32_t since_turn = (request->now / timing->step_frames + number) % timing->span_steps;
    return since_turn == 0 ? timing->span_steps : since_turn > request->steady_steps;
}

/// All but their `audio_at`.
static void add_filters(const builder_request *request, bank_job *job)
{
    const band_set *sliders = request->sliders;
    job->filter_count = job->output_stride = 0;
    for (uint32_t i = 0; i < sliders->filter_count; i++) {
        const uint32_t tick_frames = steps_of(request, job, i) * request->timing->tick_frames;
        if (tick_frames == 0) {
            continue;
        }
        bank_filter *filter = &job->filters[job->filter_count++];
        *filter = (bank_filter){.has_dry = sliders->per_octave > 1 && i == 0,
                                .tick_samples = tick_frames >> sliders->tiers[i],
                                .output_at = job->output_stride,
                                .number = i};
        if (request->has_residual || has_weight(job, &sliders->rows[i])) {
            filter->slider_rows = sliders->rows[i];
        }
        if (request->dynamic) {
            filter->dynamic_rows = request->dynamic->rows[i];
        }
        filter->half_taps = MAX(filter->slider_rows.half_taps, filter->dynamic_rows.half_taps);
        filter->half_taps = MAX(filter->half_taps, BANK_HALF_TAPS_UNIT);
        job->output_stride += job->ticks * filter->tick_samples;
    }
}

/// The meters of narrow bands skip steps. Those that are due come last in their set.
static uint32_t first_meter_detector(const builder_request *request)
{
    uint32_t first = 0;
    while (request->now % request->meters->period_frames[first] != 0) {
        first++;
    }
    return first;
}

/// How far a segment's step ends before the newest input, in its own samples.
static uint32_t lag_of(const builder_request *request, uint32_t tier, uint32_t half_length)
{
    return MAX(request->timing->lookahead_frames >> tier, half_length + TREE_LAG);
}

static segment *segment_for(const builder_request *request, segments *all, const detector_set *set,
                            uint32_t i)
{
    const uint32_t tier = set->tiers[i];
    const bool late = lag_of(request, tier, set->detectors[i].half_taps) >
                      request->timing->lookahead_frames >> tier;
    return &all->at[late ? FOR_LATE_METERS : all->detectors_group][tier];
}

/// Also for those that are not due, since a late segment's lag must not vary.
static void widen_for_detectors(const builder_request *request, segments *all,
                                const detector_set *set)
{
    for (uint32_t i = 0; i < set->count; i++) {
        segment *own = segment_for(request, all, set, i);
        const uint32_t lead = set->lead_frames >> set->tiers[i];
        own->half_length = MAX(own->half_length, set->detectors[i].half_taps + lead);
    }
}

/// `shared` says that the detectors listen to the main input.
static void place_segments(const builder_request *request, const bank_job *job, bool shared,
                           segments *all)
{
    *all = (segments){.detectors_group = shared ? FOR_FILTERS : FOR_SIDE_CHAIN};
    for (const bank_filter *filter = job->filters; filter < job->filters + job->filter_count;
         filter++) {
        const uint32_t tier = request->sliders->tiers[filter->number];
        const uint32_t ahead =
            job->ticks * filter->tick_samples - (request->timing->step_frames >> tier);
        segment *own = &all->at[FOR_FILTERS][tier];
        own->half_length = MAX(own->half_length, filter->half_taps);
        own->ahead = MAX(own->ahead, ahead);
    }
    if (request->dynamic) {
        widen_for_detectors(request, all, &request->dynamic->detectors);
    }
    if (request->meters) {
        widen_for_detectors(request, all, request->meters);
    }
    for (uint32_t group = 0; group < SEGMENT_GROUPS; group++) {
        for (uint32_t tier = 0; tier <= request->timing->last_tier; tier++) {
            segment *own = &all->at[group][tier];
            own->step_at = all->floats + own->half_length;
            if (own->half_length > 0) {
                const uint32_t length =
                    (request->timing->step_frames >> tier) + 2 * own->half_length + own->ahead;
                all->floats += (uint32_t)round_up(length, SIMD_MAX_LANES);
            }
        }
    }
}

static void copy_segment(const builder_request *request, const octave_tree *trees, uint32_t tier,
                         segment own, bank_job *job)
{
    const uint32_t step = request->timing->step_frames >> tier;
    const uint32_t lag = lag_of(request, tier, own.half_length);
    const uint32_t first = (request->now >> tier) - lag - step - own.half_length;
    for (uint32_t channel = 0; channel < job->channels; channel++) {
        float *to =
            (float *)(job + 1) + channel * job->input_stride + (own.step_at - own.half_length);
        ring_read(&trees[channel].tiers[tier], first, to, step + 2 * own.half_length + own.ahead);
    }
}

static void add_detectors(const builder_request *request, segments *all,
                          const detector_set *detectors, uint32_t first, bank_job *job)
{
    for (uint32_t i = first; i < detectors->count; i++) {
        bank_detector *detector = &job->detectors[job->detector_count++];
        *detector = detectors->detectors[i];
        detector->audio_at = segment_for(request, all, detectors, i)->step_at +
                             (detectors->lead_frames >> detectors->tiers[i]);
    }
}

static uint32_t floats_of(const bank_rows *rows)
{
    return (uint32_t)round_up(rows->half_taps, BANK_COLUMNS) * rows->bands;
}

/// Call it once the filters and the audio have their places.
static void add_carried(const builder_request *request, bank_job *job)
{
    const size_t floats = sizeof *job / sizeof(float) + job->channels * job->input_stride;
    job->end_at = (uint32_t)round_up(floats, BANK_COLUMNS);
    job->band_gains_at = request->band_gains ? job->end_at : 0;
    if (request->band_gains) {
        memcpy((float *)job + job->end_at, request->band_gains, BANK_BAND_SLOTS * sizeof(float));
        job->end_at += BANK_BAND_SLOTS;
    }
    job->slider_taps_at = request->carries_rows ? job->end_at : 0;
    job->taps_serial = 0;
    for (uint32_t i = 0; i < job->filter_count && request->carries_rows; i++) {
        bank_rows *rows = &job->filters[i].slider_rows;
        rows->taps_at = job->end_at - job->slider_taps_at;
        job->end_at += floats_of(rows);
    }
}

void builder_carry_rows(bank_job *job, const band_set *sliders, const float *taps, uint32_t serial)
{
    job->taps_serial = serial;
    for (uint32_t i = 0; i < job->filter_count; i++) {
        const bank_rows *rows = &job->filters[i].slider_rows;
        memcpy((float *)job + job->slider_taps_at + rows->taps_at,
               taps + sliders->rows[job->filters[i].number].taps_at,
               floats_of(rows) * sizeof(float));
    }
}

void builder_fill(const builder_request *request, bank_job *job)
{
    segments all;
    add_filters(request, job);
    place_segments(request, job, request->side_chain == request->main, &all);
    job->input_stride = all.floats;
    job->suppresses = request->suppresses;
    add_carried(request, job);
    for (uint32_t i = 0; i < job->filter_count; i++) {
        bank_filter *filter = &job->filters[i];
        filter->audio_at = all.at[FOR_FILTERS][request->sliders->tiers[filter->number]].step_at;
    }

    job->detector_count = job->bands = job->first_meter = job->end_meter = 0;
    if (request->dynamic) {
        job->bands = request->dynamic->bands;
        job->places_at = request->dynamic->places_at;
        add_detectors(request, &all, &request->dynamic->detectors, 0, job);
    }
    if (request->meters) {
        const uint32_t first = first_meter_detector(request);
        job->first_meter = request->meters->detectors[first].first_band - BANK_BAND_SLOTS;
        job->end_meter = request->meters->bands;
        add_detectors(request, &all, request->meters, first, job);
    }

    for (uint32_t group = 0; group < SEGMENT_GROUPS; group++) {
        for (uint32_t tier = 0; tier <= request->timing->last_tier; tier++) {
            if (all.at[group][tier].half_length > 0) {
                copy_segment(request, group == FOR_FILTERS ? request->main : request->side_chain,
                             tier, all.at[group][tier], job);
            }
        }
    }
}

void builder_fill_silent(const builder_request *request, bank_job *job)
{
    job->bands = request->dynamic ? request->dynamic->bands : 0;
    job->first_meter = 0;
    job->end_meter = request->meters ? BANK_THIRDS : 0;
}

void builder_largest(const bank_tables *tables, double rate, uint32_t *input, uint32_t *output)
{
    *input = *output = 0;
    bank_job job = {0};
    for (uint32_t i = 0; i < BANK_SLIDER_ROWS; i++) {
        job.gains[0].slider_weights[i] = 1;
    }
    for (bank_precision precision = 0; precision < BANK_LINEAR_PRECISIONS; precision++) {
        const bank_timing timing = bank_timing_for(rate, precision);
        const band_set *sets = tables->sets[precision];
        builder_request request = {&timing, .sliders = sets, .meters = &tables->meters};
        job.ticks = timing.ticks;
        for (uint32_t i = 0; i < TABLES_RESOLUTIONS; i++) {
            request.dynamic = sets[i].detectors.count > 0 ? &sets[i] : NULL;
            segments all;
            add_filters(&request, &job);
            place_segments(&request, &job, false, &all);
            *input = MAX(*input, all.floats);
            *output = MAX(*output, timing.span_steps * job.output_stride);
        }
    }
    *input += *output;                                   // No less than what filters read ahead
    *input += BANK_MAX_FILTERS * BANK_CARRIED_HALF_TAPS; // Or what carried rows add to them
}
