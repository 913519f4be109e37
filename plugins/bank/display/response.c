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

void response_draw_gains(const response_source *source, bank_display_data *display)
{
    const band_set *set = source->dynamic;
    display->per_octave = (float)(set ? set : source->sliders)->per_octave;
    display->gain_count = set ? (float)set->bands : 0;
    const float boost = source->dynamics->mode.vocoding ? VOCODER_MOST_GAIN : 1;
    for (uint32_t band = 0; set && band < set->bands; band++) {
        display->gains_db[band] =
            gain_to_db(dynamics_least_gain(source->dynamics, source->channels, band) * boost);
    }
    for (uint32_t third = 0; set && third < BANK_THIRDS; third++) {
        const uint32_t band = MIN(third * set->per_octave / 3, set->bands - 1);
        display->reference_db[third] =
            gain_to_db(sqrtf(reference_power(&source->dynamics->reference, band)));
    }
}

void response_draw(const response_tables *tables, const response_source *source,
                   bank_display_data *display)
{
    float weights[BANK_BAND_SLOTS];
    for (uint32_t band = 0; source->dynamic && band < source->dynamic->bands; band++) {
        const float place = source->cpu->constants[source->dynamic->places_at + band];
        weights[band] = bank_weight(source->gains,
                                    dynamics_least_gain(source->dynamics, source->channels, band),
                                    bank_scale_at(source->gains, place) *
                                        (source->band_gains ? source->band_gains[band] : 1));
    }

    const bank_cpu *cpu = source->cpu;
    const bank_gains *latest = source->gains;
    float gains[BANK_RESPONSE_POINTS] = {0};
    for (uint32_t i = 0; i < source->sliders->filter_count; i++) {
        float half_taps[BANK_MAX_HALF_TAPS] = {0};
        uint32_t count = source->sliders->rows[i].half_taps;
        cpu->filters->add_rows(half_taps,
                               source->slider_taps ? source->slider_taps : cpu->constants,
                               &source->sliders->rows[i], latest->slider_weights);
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
