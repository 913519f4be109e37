#include "plugins/bank/meters.h"

#include "common/util.h"
#include "plugins/bank/bank_math.h"
#include "plugins/bank/display.h"

static const double TIME_CONSTANT_SECONDS = 0.125; // "Fast" on a sound level meter

// The ends of the scale. A burst far over the top must not hold a meter there.
static const float LEAST_POWER = 1e-13F;
static const float MOST_POWER = 252;

void meters_reset(bank_meters *meters, const bank_timing *timing)
{
    meters->part_in_a_step =
        (float)-expm1(-(timing->step_frames / timing->rate) / TIME_CONSTANT_SECONDS);
    for (uint32_t band = 0; band < BANK_SLIDER_SLOTS; band++) {
        meters->power[band] = 0;
        meters->levels_db[band] = BANK_SILENCE_DB;
    }
}

void meters_update(bank_meters *meters, const float *power, uint32_t bands)
{
    for (size_t band = 0; band < bands; band++) {
        meters->power[band] =
            bank_blend(meters->power[band], CLAMP(power[band], LEAST_POWER, MOST_POWER),
                       meters->part_in_a_step);
        const float db = bank_power_to_db(meters->power[band]);
        meters->levels_db[band] = CLAMP(db, (float)BANK_SILENCE_DB, (float)BANK_LOUDEST_DB);
    }
}
