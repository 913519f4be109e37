// A job is a pure function, so it carries all the audio that its filters reach: a window on each
// level of the tree. The windows are sized first, then the filters and probes are pointed at them,
// and then they are filled.
#include "plugins/bank/plan.h"

/// The stretch of one level that is copied into a job: a step, and `reach` samples to both sides.
typedef struct {
    uint32_t reach;   ///< 0 if nothing reads it
    uint32_t step_at; ///< In a channel's audio
} window;

enum {
    FOR_FILTERS,
    FOR_SIDE_CHAIN,
    FOR_LATE_METERS, ///< Those that reach further ahead than the latency allows read older audio
    WINDOW_GROUPS
};

typedef struct {
    window at[WINDOW_GROUPS][OCTAVES_MAX_LEVELS];
    uint32_t probes_group; ///< Probes that listen to the main input share the filters' windows
    uint32_t floats;       ///< In all of a channel's windows
} windows;

static bank_filter filter_of(const plan_request *request, uint32_t row_set)
{
    bank_filter filter = {
        .tick_samples = request->timing->tick_frames >> request->sliders->levels[row_set],
        .has_dry = request->sliders->per_octave > 1 && row_set == 0,
    };
    if (request->uses_sliders) {
        filter.slider_rows = request->sliders->rows[row_set];
    }
    if (request->dynamic) {
        filter.dynamic_rows = request->dynamic->rows[row_set];
    }
    filter.half_taps = MAX(filter.slider_rows.half_taps, filter.dynamic_rows.half_taps);
    filter.half_taps = MAX(filter.half_taps, BANK_HALF_TAPS_UNIT);
    return filter;
}

static uint32_t reach_of(const bank_probe *probe)
{
    return probe->taps / 2 + 1;
}

/// How far a window's step ends before the newest input, in its own samples.
static uint32_t lag_of(const plan_request *request, uint32_t level, uint32_t reach)
{
    return MAX(request->timing->lookahead_frames >> level, reach + OCTAVES_LAG);
}

static window *window_for(const plan_request *request, windows *all, const probe_set *set,
                          uint32_t i)
{
    const uint32_t level = set->levels[i];
    const bool late = lag_of(request, level, reach_of(&set->probes[i])) >
                      request->timing->lookahead_frames >> level;
    return &all->at[late ? FOR_LATE_METERS : all->probes_group][level];
}

static void widen_for_probes(const plan_request *request, windows *all, const probe_set *set)
{
    for (uint32_t i = 0; i < set->count; i++) {
        window *own = window_for(request, all, set, i);
        own->reach = MAX(own->reach, reach_of(&set->probes[i]));
    }
}

/// `shared` says that the probes listen to the main input.
static void place_windows(const plan_request *request, bool shared, windows *all)
{
    *all = (windows){.probes_group = shared ? FOR_FILTERS : FOR_SIDE_CHAIN};
    for (uint32_t i = 0; i < request->sliders->filter_count; i++) {
        window *own = &all->at[FOR_FILTERS][request->sliders->levels[i]];
        const uint32_t reach = filter_of(request, i).half_taps;
        own->reach = MAX(own->reach, reach);
    }
    if (request->dynamic) {
        widen_for_probes(request, all, &request->dynamic->detectors);
    }
    if (request->meters) {
        widen_for_probes(request, all, request->meters);
    }
    for (uint32_t group = 0; group < WINDOW_GROUPS; group++) {
        for (uint32_t level = 0; level <= request->timing->last_level; level++) {
            window *own = &all->at[group][level];
            own->step_at = all->floats + own->reach;
            if (own->reach > 0) {
                const uint32_t length = (request->timing->step_frames >> level) + 2 * own->reach;
                all->floats += (uint32_t)round_up(length, SIMD_MAX_LANES);
            }
        }
    }
}

static void copy_window(const plan_request *request, const octave_tree *trees, uint32_t level,
                        window own, bank_job *job)
{
    const uint32_t step = request->timing->step_frames >> level;
    const uint32_t lag = lag_of(request, level, own.reach);
    const uint32_t first = (request->now >> level) - lag - step - own.reach;
    for (uint32_t channel = 0; channel < job->channels; channel++) {
        float *to = (float *)(job + 1) + channel * job->input_stride + (own.step_at - own.reach);
        ring_read(&trees[channel].levels[level], first, to, step + 2 * own.reach);
    }
}

/// A tick's last look is centred on its end.
static void add_probes(const plan_request *request, windows *all, const probe_set *probes,
                       bank_job *job)
{
    for (uint32_t i = 0; i < probes->count; i++) {
        bank_probe *probe = &job->probes[job->probe_count++];
        *probe = probes->probes[i];
        probe->audio_at =
            window_for(request, all, probes, i)->step_at + probe->hop - probe->taps / 2;
    }
}

/// Of one channel, from the first `filter_count` filters.
static uint32_t output_floats(const plan_request *request, uint32_t filter_count)
{
    uint32_t floats = 0;
    for (uint32_t i = 0; i < filter_count; i++) {
        floats += request->timing->step_frames >> request->sliders->levels[i];
    }
    return floats;
}

void plan_job(const plan_request *request, bank_job *job)
{
    windows all;
    place_windows(request, request->side_chain == request->main, &all);
    job->channels = request->channels;
    job->input_stride = all.floats;
    job->filter_count = request->sliders->filter_count;
    job->output_stride = output_floats(request, job->filter_count);
    for (uint32_t i = 0; i < job->filter_count; i++) {
        bank_filter *filter = &job->filters[i];
        *filter = filter_of(request, i);
        filter->audio_at =
            all.at[FOR_FILTERS][request->sliders->levels[i]].step_at - filter->half_taps;
        filter->output_at = output_floats(request, i);
    }

    job->probe_count = job->bands = job->meters = 0;
    if (request->dynamic) {
        job->bands = request->dynamic->bands;
        job->places_at = request->dynamic->places_at;
        add_probes(request, &all, &request->dynamic->detectors, job);
    }
    if (request->meters) {
        job->meters = request->meters->bands;
        add_probes(request, &all, request->meters, job);
    }

    for (uint32_t group = 0; group < WINDOW_GROUPS; group++) {
        for (uint32_t level = 0; level <= request->timing->last_level; level++) {
            if (all.at[group][level].reach > 0) {
                copy_window(request, group == FOR_FILTERS ? request->main : request->side_chain,
                            level, all.at[group][level], job);
            }
        }
    }
}

void plan_largest(const bank_tables *tables, double rate, uint32_t *input, uint32_t *output)
{
    *input = *output = 0;
    for (bank_precision precision = 0; precision < BANK_PRECISION_COUNT; precision++) {
        const bank_timing timing = bank_timing_for(rate, precision);
        const band_set *sets = tables->sets[precision];
        plan_request request = {&timing, .sliders = sets, .uses_sliders = true,
                                .meters = &tables->meters};
        for (uint32_t i = 0; i < TABLES_RESOLUTIONS; i++) {
            request.dynamic = sets[i].detectors.count > 0 ? &sets[i] : NULL;
            windows all;
            place_windows(&request, false, &all);
            *input = MAX(*input, all.floats);
        }
        const uint32_t floats = output_floats(&request, sets->filter_count);
        *output = MAX(*output, floats);
    }
}
