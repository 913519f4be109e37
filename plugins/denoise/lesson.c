// A lesson is kept in blocks, which double in length whenever there are too many. A band's noise is
// their winsorised mean, so a click or a breath in the pause hardly counts.
#include "plugins/denoise/lesson.h"

#include "common/util.h"
#include "plugins/bank/dynamics/suppressor_math.h"

// A lesson's first and last moments hold the click of the button, and the detectors' echo of
// whatever lies beyond them. At least this much is dropped at either end, and a block is as long.
static const float MARGIN_SECONDS = 0.05F;

// A block counts as no more than so many times the mean. That takes under 2% off any noise.
static const float MOST_RATIO = 4;

enum {
    LEAST_BLOCKS = 3,   // With the last, which is dropped
    WINDOW_MARGINS = 3, // As long as the suppressor averages
    ROUNDS = 8          // Each takes a click in a lesson of a second down by 7 dB
};

void lesson_start(noise_lesson *self, float step_seconds)
{
    self->steps = self->blocks = self->open_steps = 0;
    self->margin_steps = self->block_steps = (uint32_t)ceilf(MARGIN_SECONDS / step_seconds);
}

bool lesson_is_enough(const noise_lesson *self)
{
    return self->blocks >= LEAST_BLOCKS;
}

static void find_power(noise_lesson *self)
{
    const size_t blocks = self->blocks - 1;
    for (int round = 0; round < ROUNDS; round++) {
        float sums[BARK_BANDS] = {0};
        for (size_t block = 0; block < blocks; block++) {
            for (size_t band = 0; band < BARK_BANDS; band++) {
                const float power = self->block_power[block][band];
                sums[band] += round == 0 ? power : MIN(power, MOST_RATIO * self->power[band]);
            }
        }
        for (size_t band = 0; band < BARK_BANDS; band++) {
            self->power[band] = sums[band] / (float)blocks;
        }
    }
}

static void merge_pairs(noise_lesson *self)
{
    self->blocks /= 2;
    self->block_steps *= 2;
    for (size_t block = 0; block < self->blocks; block++) {
        for (size_t band = 0; band < BARK_BANDS; band++) {
            self->block_power[block][band] =
                (self->block_power[2 * block][band] + self->block_power[2 * block + 1][band]) / 2;
        }
    }
}

void lesson_hear(noise_lesson *self, const float *power)
{
    if (++self->steps <= self->margin_steps) {
        return;
    }
    float *open = self->block_power[self->blocks];
    for (size_t band = 0; band < BARK_BANDS; band++) {
        open[band] =
            (self->open_steps > 0 ? open[band] : 0) + power[band] / (float)self->block_steps;
    }
    if (++self->open_steps < self->block_steps) {
        return;
    }
    self->open_steps = 0;
    self->blocks++;
    if (lesson_is_enough(self)) {
        find_power(self);
    }
    if (self->blocks == LESSON_BLOCKS) {
        merge_pairs(self);
    }
}

void lesson_find_variance(const noise_lesson *self, uint32_t bands, float *variance)
{
    const size_t blocks = self->blocks - 1;
    const size_t window = CLAMP(WINDOW_MARGINS * self->margin_steps / self->block_steps, 1, blocks);
    const size_t windows = blocks - window + 1;
    memset(variance, 0, bands * sizeof *variance);
    for (size_t first = 0; first < windows; first++) {
        float padded[BARK_BANDS + 2 * SUPPRESSOR_REACH] = {0}, *surplus = padded + SUPPRESSOR_REACH;
        for (size_t block = first; block < first + window; block++) {
            for (size_t band = 0; band < bands; band++) {
                const float ratio =
                    self->block_power[block][band] / (self->power[band] + BANK_NO_POWER);
                surplus[band] += (MIN(ratio, MOST_RATIO) - 1) / (float)window;
            }
        }
        for (size_t band = 0; band < bands; band++) {
            const float nearby = suppressor_neighbourhood(surplus + band);
            variance[band] += nearby * nearby / (float)windows;
        }
    }
}
