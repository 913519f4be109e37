#include "plugins/bank/display/response.h"

#include "plugins/bank/dynamics/gain_math.h"
#include "plugins/bank/job/weight_math.h"

void response_init(response_tables *tables, const bank_timing *timing)
{
    *tables = (response_tables){.loops = SIMD_SELECT(response)};
    for (uint32_t i = 0; i < BANK_RESPONSE_POINTS; i++) {
        double turns = bank_response_hz(i) / timing->rate;
        for (uint32_t tier = 0; tier <= timing->last_tier; tier++) {
            if (turns > (tier > 0 ? TREE_USABLE : 0.5)) {
                break;
            }
            tables->points[tier].cosines[i] = (float)cos(2 * M_PI * turns);
            tables->points[tier].sines[i] = (float)sin(2 * M_PI * turns);
            tables->points[tier].count = i + 1;
            turns *= 2;
        }
    }
}

static float gain_to_db(float gain)
{
    const float db = fast_power_to_db(gain * gain + BANK_NO_POWER);
    return MAX(db, (float)BANK_SILENCE_DB);
}

/// Also gives each band's weight in the sum of filters.
static void draw_gains(const response_source *source, bank_display_data *display, float *weights)
{
    const dynamics_state *state = source->dynamics;
    const band_set *set = source->dynamic;
    const float boost = state->mode.vocoding ? VOCODER_MOST_GAIN : 1;
    for (uint32_t band = 0; band < set->bands; band++) {
        const float gain = fminf(state->envelopes.gain[0][band],
                                 state->envelopes.gain[source->channels - 1][band]);
        const float place = source->cpu->constants[set->places_at + band];
        weights[band] = bank_weight(source->gains, gain, bank_scale_at(source->gains, place));
        display->gains_db[band] = gain_to_db(gain * boost);
    }
    display->gain_count = (float)set->bands;
    display->per_octave = (float)set->per_octave;
}

void response_draw(const response_tables *tables, const response_source *source,
                   bank_display_data *display)
{
    float weights[BANK_BAND_SLOTS];
    display->per_octave = (float)source->sliders->per_octave;
    if (source->dynamic) {
        draw_gains(source, display, weights);
    }

    const bank_cpu *cpu = source->cpu;
    const bank_gains *latest = source->gains;
    float gains[BANK_RESPONSE_POINTS] = {0};
    for (uint32_t i = 0; i < source->sliders->filter_count; i++) {
        float half_taps[BANK_MAX_HALF_TAPS] = {0};
        uint32_t count = source->sliders->rows[i].half_taps;
        cpu->filters->add_rows(half_taps, cpu->constants, &source->sliders->rows[i],
                               latest->slider_weights);
        if (source->dynamic) {
            count = MAX(count, source->dynamic->rows[i].half_taps);
            cpu->filters->add_rows(half_taps, cpu->constants, &source->dynamic->rows[i], weights);
        }
        tables->loops->add(gains, &tables->points[source->sliders->tiers[i]], half_taps, count);
    }
    for (uint32_t i = 0; i < BANK_RESPONSE_POINTS; i++) {
        display->response_db[i] = gain_to_db(gains[i] + latest->dry);
    }
}
