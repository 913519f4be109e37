#include "plugins/bank/display/meters.h"

#include "common/dsp/fast_log.h"
#include "common/util.h"
#include "plugins/bank/display.h"

#include <string.h>

static const double TIME_CONSTANT_SECONDS = 0.125; // "Fast" on a sound level meter

// The ends of the scale. A burst far over the top must not hold a meter there.
static const float LEAST_POWER = 1e-13F;
static const float MOST_POWER = 252;

static void drop_to_silence(bank_meters *meters)
{
    for (uint32_t band = 0; band < BANK_SLIDER_SLOTS; band++) {
        meters->newest[band] = meters->power[band] = 0;
        meters->levels_db[band] = BANK_SILENCE_DB;
    }
}

void meters_reset(bank_meters *meters, const bank_timing *timing)
{
    meters->part_in_a_step =
        (float)-expm1(-(timing->step_frames / timing->rate) / TIME_CONSTANT_SECONDS);
    drop_to_silence(meters);
}

void meters_update(bank_meters *meters, const float *power, uint32_t first, uint32_t end)
{
    if (first == end) {
        drop_to_silence(meters);
        return;
    }
    memcpy(meters->newest + first, power + first, (end - first) * sizeof(float));
    for (size_t band = 0; band < BANK_SLIDER_SLOTS; band++) {
        const float newest = CLAMP(meters->newest[band], LEAST_POWER, MOST_POWER);
        meters->power[band] = lerp(meters->power[band], newest, meters->part_in_a_step);
        const float db = fast_power_to_db(meters->power[band]);
        meters->levels_db[band] = CLAMP(db, (float)BANK_SILENCE_DB, (float)BANK_LOUDEST_DB);
    }
}
