// Filters are sorted by rate and length, and neighbours become a section that shares its audio.
#include "plugins/bank/fir/job.h"

#include "common/util.h"

#include <stdlib.h>
#include <string.h>

enum {
    // A job that needs more tiles than this keeps a large GPU busy with long passes.
    MOST_SHORT_TILES = 256,

    // Each tile fetches its own history from the host, so shorter ones cost more than they save.
    LEAST_SPAN = 3 * FIR_SHORT_PASS
};

extern const gpu_code fir_code;

static void run_on_cpu(void *context, const void *input, void *output)
{
    const fir_bank *bank = context;
    for (uint32_t i = 0; i < bank->plan->sections; i++) {
        bank->loops->run(&bank->sections[i], (const float *)bank->plan, input, output);
    }
}

// clang-format off
#define STAGES {{"fir_short_passes", FIR_THREADS}, {"fir_long_passes", FIR_THREADS}}
// clang-format on
static const gpu_program streaming = {&fir_code, STAGES, true, run_on_cpu};
static const gpu_program copying = {&fir_code, STAGES, false, run_on_cpu};

static int compare_filters(const void *first, const void *second, void *all)
{
    const fir_filter *filters = *(const fir_filter **)all;
    const fir_filter *a = filters + *(const uint32_t *)first,
                     *b = filters + *(const uint32_t *)second;
    const uint32_t keys[][2] = {{a->tier, b->tier}, {a->stride, b->stride}, {a->count, b->count}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i][0] != keys[i][1]) {
            return keys[i][0] < keys[i][1] ? -1 : 1;
        }
    }
    return 0;
}

/// The section that starts at the first of `order`. Its filters are padded to one length, so it
/// ends before any that would double the work.
static fir_section next_section(const fir_filter *filters, const uint32_t *order, uint32_t left,
                                uint32_t frames, fir_segment *segment)
{
    const fir_filter *first = &filters[order[0]];
    fir_section section = {.stride = first->stride};
    *segment = (fir_segment){.tier = first->tier};
    uint32_t ahead = 0;
    for (; section.filters < left; section.filters++) {
        const fir_filter *next = &filters[order[section.filters]];
        if (next->tier != first->tier || next->stride != first->stride ||
            next->count > 2 * first->count) {
            break;
        }
        ahead = MAX(ahead, next->advance);
        segment->back = MAX(segment->back, next->count - 1 - next->advance);
    }
    section.taps = segment->back + 1 + ahead;
    section.outputs = ((frames >> first->tier) - 1) / section.stride + 1;
    segment->samples = (section.outputs - 1) * section.stride + section.taps;
    return section;
}

/// A short pass's outputs are one aligned write over the bus.
static uint32_t whole_lines(size_t floats)
{
    return (uint32_t)round_up(floats, FIR_SHORT_PASS);
}

/// Writes `count` sections at most, and returns the number of floats in the constants.
static uint32_t lay_out(fir_bank *bank, fir_section *sections, fir_plan *plan,
                        const fir_filter *filters, const uint32_t *order, uint32_t count,
                        uint32_t frames)
{
    uint32_t taps_at = whole_lines((sizeof *plan + count * sizeof *sections) / sizeof(float));
    uint32_t audio_at = 0, output_at = 0;
    for (uint32_t done = 0; done < count; plan->sections++) {
        fir_segment *segment = &bank->segments[plan->sections];
        fir_section section = next_section(filters, order + done, count - done, frames, segment);
        section.taps_at = taps_at;
        section.audio_at = audio_at;
        section.output_at = output_at;
        sections[plan->sections] = section;
        for (uint32_t i = 0; i < section.filters; i++) {
            bank->output_at[order[done++]] = output_at + i * section.outputs;
        }
        const uint32_t taps = (uint32_t)round_up(section.filters, BANK_COLUMNS) * section.taps;
        taps_at += taps;
        audio_at += whole_lines(segment->samples + SIMD_MAX_LANES);
        output_at += whole_lines((size_t)section.filters * section.outputs);
        bank->size.work += BANK_NS_PER_MULTIPLY * (float)taps * (float)section.outputs;
    }
    bank->size.input_bytes = audio_at * sizeof(float);
    bank->size.output_bytes = output_at * sizeof(float);
    return taps_at;
}

/// A matrix runs forward through the audio, so the taps go in backward.
static void pack_taps(fir_bank *bank, const fir_filter *filters, const uint32_t *order)
{
    for (uint32_t s = 0; s < bank->plan->sections; s++) {
        const fir_section *section = &bank->sections[s];
        for (size_t i = 0; i < section->filters; i++) {
            const fir_filter *filter = &filters[*order++];
            const size_t last_row =
                i / BANK_COLUMNS * section->taps + bank->segments[s].back + filter->advance;
            float *column = (float *)bank->plan + section->taps_at + i % BANK_COLUMNS;
            for (size_t t = 0; t < filter->count; t++) {
                column[(last_row - t) * BANK_COLUMNS] = filter->taps[t];
            }
        }
    }
}

/// Cuts every section into tiles of `span` outputs, and returns their number.
static uint32_t deal_tiles(fir_bank *bank, uint32_t span)
{
    uint32_t tiles = 0;
    bank->plan->span = span;
    for (fir_section *own = bank->sections; own < bank->sections + bank->plan->sections; own++) {
        tiles += ((own->outputs - 1) / span + 1) * ((own->filters - 1) / BANK_COLUMNS + 1);
        own->end_tile = tiles;
    }
    return tiles;
}

static void describe_job(fir_bank *bank, uint32_t constant_floats)
{
    uint32_t span = LEAST_SPAN;
    while (span < FIR_LONG_PASS && deal_tiles(bank, span) > MOST_SHORT_TILES) {
        span += FIR_SHORT_PASS;
    }
    const size_t stage = span == FIR_LONG_PASS ? 1 : 0;
    bank->size.groups[stage] = deal_tiles(bank, span);
    bool strided = false; // Such reads are too scattered to come straight from the host
    for (uint32_t i = 0; i < bank->plan->sections; i++) {
        strided |= bank->sections[i].stride > 1;
    }
    bank->spec = (gpu_queue_spec){
        .program = strided ? &copying : &streaming,
        .context = bank,
        .constants = bank->plan,
        .constants_bytes = constant_floats * sizeof(float),
        .input_bytes = bank->size.input_bytes,
        .output_bytes = bank->size.output_bytes,
    };
}

fir_bank *fir_bank_new(const fir_filter *filters, uint32_t count, uint32_t frames)
{
    fir_bank *bank = calloc(1, sizeof *bank);
    if (!bank) {
        return NULL;
    }
    uint32_t *order = calloc(count, sizeof *order);
    fir_section *sections = calloc(count, sizeof *sections);
    bank->segments = calloc(count, sizeof *bank->segments);
    bank->output_at = calloc(count, sizeof *bank->output_at);
    bank->loops = SIMD_SELECT(fir);
    fir_plan plan = {0};
    uint32_t floats = 0;
    if (order && sections && bank->segments && bank->output_at) {
        for (uint32_t i = 0; i < count; i++) {
            order[i] = i;
        }
        qsort_r(order, count, sizeof *order, compare_filters, &filters);
        floats = lay_out(bank, sections, &plan, filters, order, count, frames);
        bank->plan = alloc_zeroed(floats, sizeof(float));
    }
    if (bank->plan) {
        *bank->plan = plan;
        bank->sections = memcpy(bank->plan + 1, sections, plan.sections * sizeof *sections);
        pack_taps(bank, filters, order);
        describe_job(bank, floats);
    } else {
        fir_bank_free(bank);
        bank = NULL;
    }
    free(order);
    free(sections);
    return bank;
}

void fir_bank_free(fir_bank *bank)
{
    if (bank) {
        free(bank->plan);
        free(bank->segments);
        free(bank->output_at);
        free(bank);
    }
}
