// A transient shaper whose side chain is the source. Where the source's power leaps, one gain for
// all channels makes the shifted sound's power follow it. Elsewhere the gain is 1, since so short a
// window would copy the cycles of a bass note.
#include "tools/render/attacks.h"

#include "common/dsp/scalar.h"
#include "common/util.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double TICK_SECONDS = 0.00025;
static const float PEAK_DECAY = 0.994F; // In a tick; it bridges the lowest note's cycles
static const float LEAST_LEAP = 16, FULL_LEAP = 64; // Of the power, over its past peak
static const float LEAST_GAIN = 0.05F, MOST_GAIN = 2;
static const float SILENT_POWER = 1e-12F;

// In ticks
enum {
    POWER_REACH = 3, // Of the smoothing, on either side
    GAIN_REACH = 7,  // Less would distort a bass note's first cycles
    AHEAD = 16,      // The gain acts so long before a leap,
    BEHIND = 48,     // and after it
    DELAY = POWER_REACH + AHEAD + GAIN_REACH + 1
};

/// Each array of ticks has the newest first.
typedef struct {
    float sum; ///< Of the present tick
    float powers[2 * POWER_REACH + 1];
    float smoothed[AHEAD + BEHIND + 1];
} follower;

struct attack_restorer {
    restorer_spec spec;
    uint32_t tick_frames, filled_frames;
    float *source_powers; ///< For each frame: the latency, and then the present block
    float *lines;         ///< For each shifted channel: the delay, and then the present block
    follower source, shifted;
    float past_peak;
    float changes[2 * GAIN_REACH + 1]; ///< Gains less 1
    float from, to;                    ///< The same, smoothed, at the ends of the present tick
};

uint32_t attacks_delay_frames(const attack_restorer *self)
{
    return DELAY * self->tick_frames + self->tick_frames / 2;
}

static float *line_of(const attack_restorer *self, size_t channel)
{
    return self->lines + channel * (attacks_delay_frames(self) + BLOCK_FRAMES);
}

attack_restorer *attacks_new(const restorer_spec *spec)
{
    attack_restorer *self = allocate_or_exit(1, sizeof *self);
    self->spec = *spec;
    self->tick_frames = (uint32_t)ceil(TICK_SECONDS * spec->rate);
    self->source_powers = allocate_or_exit(spec->latency_frames + BLOCK_FRAMES, sizeof(float));
    self->lines = allocate_or_exit(spec->shifted_channels,
                                   (attacks_delay_frames(self) + BLOCK_FRAMES) * sizeof(float));
    return self;
}

void attacks_free(attack_restorer *self)
{
    if (self) {
        free(self->source_powers);
        free(self->lines);
        free(self);
    }
}

static void push(float *ticks, size_t count, float newest)
{
    memmove(ticks + 1, ticks, (count - 1) * sizeof(float));
    ticks[0] = newest;
}

/// The mean of 2 * reach + 1 ticks, under a triangle.
static float smooth(const float *ticks, int reach)
{
    float sum = 0;
    for (int i = -reach; i <= reach; i++) {
        sum += (float)(reach + 1 - abs(i)) * ticks[reach + i];
    }
    return sum / (float)((reach + 1) * (reach + 1));
}

static void follow(follower *self)
{
    push(self->powers, COUNT_OF(self->powers), self->sum);
    push(self->smoothed, COUNT_OF(self->smoothed), smooth(self->powers, POWER_REACH));
    self->sum = 0;
}

static void end_tick(attack_restorer *self)
{
    follow(&self->source);
    follow(&self->shifted);
    const float *wanted = self->source.smoothed, *found = self->shifted.smoothed;
    float coming = 0;
    for (size_t i = 0; i <= AHEAD; i++) {
        coming = MAX(coming, wanted[i]);
    }
    self->past_peak = MAX(PEAK_DECAY * self->past_peak, wanted[AHEAD + BEHIND] + SILENT_POWER);
    const float share = (coming / self->past_peak - LEAST_LEAP) / (FULL_LEAP - LEAST_LEAP);
    const float gain = sqrtf(wanted[AHEAD] / (found[AHEAD] + SILENT_POWER));
    push(self->changes, COUNT_OF(self->changes),
         CLAMP(share, 0, 1) * (CLAMP(gain, LEAST_GAIN, MOST_GAIN) - 1));
    self->from = self->to;
    self->to = smooth(self->changes, GAIN_REACH);
}

/// The mean of the channels.
static void find_powers(float *restrict powers, const signal_block *block, uint32_t frames)
{
    const float scale = 1 / (float)block->channels;
    memset(powers, 0, frames * sizeof(float));
    for (size_t c = 0; c < block->channels; c++) {
        const float *samples = block_row(block, c);
        for (size_t i = 0; i < frames; i++) {
            powers[i] += scale * samples[i] * samples[i];
        }
    }
}

void attacks_run(attack_restorer *self, const signal_block *source, const signal_block *shifted)
{
    const uint32_t frames = source->frames, latency = self->spec.latency_frames;
    const uint32_t delay = attacks_delay_frames(self);
    const float step = 1 / (float)self->tick_frames;
    float shifted_powers[BLOCK_FRAMES], gains[BLOCK_FRAMES];
    find_powers(self->source_powers + latency, source, frames);
    find_powers(shifted_powers, shifted, frames);
    for (size_t i = 0; i < frames; i++) {
        gains[i] = 1 + lerp(self->from, self->to, step * (float)self->filled_frames);
        self->source.sum += self->source_powers[i];
        self->shifted.sum += shifted_powers[i];
        if (++self->filled_frames == self->tick_frames) {
            self->filled_frames = 0;
            end_tick(self);
        }
    }
    memmove(self->source_powers, self->source_powers + frames, latency * sizeof(float));
    for (size_t c = 0; c < shifted->channels; c++) {
        float *line = line_of(self, c), *restrict samples = block_row(shifted, c);
        memcpy(line + delay, samples, frames * sizeof(float));
        for (size_t i = 0; i < frames; i++) {
            samples[i] = gains[i] * line[i];
        }
        memmove(line, line + frames, delay * sizeof(float));
    }
}
