// A vibrato is a pitch that both rises and falls within a fifth of a second, which a step or a
// slide does not. The centre follows the pitch through a dead band as wide as the vibrato (a
// backlash operator), so it stands still under any vibrato, and has no lag without one.
//
// The target is the note of the scale that is nearest to the centre. A young note changes it at
// once. An older one may be in the first swing of a vibrato, so it waits that out, unless the
// pitch steps further than a vibrato swings, or stays for longer.
#include "plugins/resynth/voices/intonation.h"

#include "common/util.h"
#include "plugins/resynth/voices/scale.h"

#include <math.h>

static const float USUAL_VIBRATO_HZ = 5.5F;
static const float SWING_SECONDS = 0.19F;      // Most of a cycle of the slowest vibrato, at 4.5 Hz
static const float HALF_CYCLE_SECONDS = 0.14F; // More than half of one
static const float STEP_SEMITONES = 0.84F;     // Between the deepest vibrato and a semitone
static const float STEP_SECONDS = 0.05F;       // The analysis window spreads a step over so long
static const float YOUNG_SECONDS = 0.29F;      // By then a vibrato has shown its depth
static const float HYSTERESIS = 0.04F;         // A note within 45 cents always wins

static const float FASTEST_SLIDE = 46; // In semitones a second; what comes after a leap is new

// A scoop is an error beyond this, and beyond so many depths of the vibrato. It is over in a while.
static const float SCOOP_SEMITONES = 0.35F, SCOOP_DEPTHS = 1.6F, SCOOP_SECONDS = 0.2F;

void resynth_intonation_reset(resynth_intonation *self, float pitch,
                              const resynth_intonation_rules *rules)
{
    self->pitch = self->centre = self->mean = pitch;
    self->target = resynth_scale_nearest(rules->scale, pitch);
    self->correction = 0;
    self->newest = self->known_hops = 0;
    self->vibrato = self->skew = self->target_seconds = 0;
    self->depth = self->age_seconds = self->doubt_seconds = self->melodic_seconds = 0;
}

static uint32_t hops_back(const resynth_intonation *self, float seconds, float hop_seconds)
{
    return MIN(self->known_hops, (uint32_t)(seconds / hop_seconds) + 1);
}

static float remembered(const resynth_intonation *self, const float *ring, uint32_t hops_ago)
{
    return ring[(self->newest - hops_ago) % RESYNTH_INTONATION_HOPS];
}

typedef struct {
    float lowest, highest;
} span;

static span span_of(const resynth_intonation *self, const float *ring, float seconds,
                    float hop_seconds)
{
    span found = {ring[self->newest], ring[self->newest]};
    for (uint32_t i = 1, end = hops_back(self, seconds, hop_seconds); i < end; i++) {
        found.lowest = MIN(found.lowest, remembered(self, ring, i));
        found.highest = MAX(found.highest, remembered(self, ring, i));
    }
    return found;
}

/// Half the lesser of the latest rise and fall. The melody can keep it up, but not raise it.
static float swing_depth(const resynth_intonation *self, float hop_seconds)
{
    float lowest = self->pitch, highest = self->pitch, rise = 0, fall = 0;
    for (uint32_t i = 1, end = hops_back(self, SWING_SECONDS, hop_seconds); i < end; i++) {
        const float earlier = remembered(self, self->pitches, i);
        lowest = MIN(lowest, earlier);
        highest = MAX(highest, earlier);
        rise = MAX(rise, highest - earlier);
        fall = MAX(fall, earlier - lowest);
    }
    const float depth = MIN(rise, fall) / 2;
    return self->melodic_seconds > 0 ? MIN(depth, self->depth) : depth;
}

static void follow_centre(resynth_intonation *self, float pitch, float hop_seconds)
{
    if (fabsf(pitch - self->pitch) > FASTEST_SLIDE * hop_seconds) {
        self->known_hops = 0;
    }
    self->newest = (self->newest + 1) % RESYNTH_INTONATION_HOPS;
    self->known_hops = MIN(self->known_hops + 1, RESYNTH_INTONATION_HOPS);
    self->pitches[self->newest] = self->pitch = pitch;
    self->depths[self->newest] = swing_depth(self, hop_seconds);
    const span lately = span_of(self, self->pitches, HALF_CYCLE_SECONDS, hop_seconds);
    const float depth = self->depth =
        fminf(span_of(self, self->depths, HALF_CYCLE_SECONDS, hop_seconds).highest,
              lately.highest - lately.lowest);
    self->centre = CLAMP(self->centre, lately.lowest, lately.highest);
    self->centre = CLAMP(self->centre, pitch - depth, pitch + depth);

    self->skew += (pitch - self->centre - self->skew) * hop_seconds / HALF_CYCLE_SECONDS;
    self->skew = CLAMP(self->skew, -depth, depth);
    self->vibrato = pitch - self->centre - self->skew;
}

/// A step leaves the pitch of a moment ago, or under a vibrato the mean of the note.
static void follow_steps(resynth_intonation *self, float hop_seconds)
{
    self->melodic_seconds = MAX(self->melodic_seconds - hop_seconds, 0);
    const float before =
        remembered(self, self->pitches, hops_back(self, STEP_SECONDS, hop_seconds) - 1);
    if (fabsf(self->pitch - before) > STEP_SEMITONES + 2 * self->depth ||
        fabsf(self->pitch - self->mean) > STEP_SEMITONES + self->depth) {
        if (self->age_seconds > YOUNG_SECONDS) {
            self->melodic_seconds = SWING_SECONDS;
        }
        self->age_seconds = self->doubt_seconds = 0;
    }
    self->age_seconds += hop_seconds;
    if (self->doubt_seconds == 0) {
        // A young note's start, with its scoop, is soon forgotten.
        const float seconds = self->age_seconds < YOUNG_SECONDS ? self->age_seconds / 4 : 1;
        self->mean += (self->centre - self->mean) * MIN(hop_seconds / seconds, 1);
    }
}

static bool is_nearer(int32_t note, int32_t other, float pitch)
{
    return fabsf((float)note - pitch) + HYSTERESIS < fabsf((float)other - pitch);
}

static int32_t next_target(resynth_intonation *self, const resynth_intonation_rules *rules)
{
    const int32_t by_centre = resynth_scale_nearest(rules->scale, self->centre);
    const bool doubts = is_nearer(by_centre, self->target, self->centre);
    self->doubt_seconds = doubts ? self->doubt_seconds + rules->hop_seconds : 0;
    // A deep vibrato is uneven, and its centre strays for a cycle.
    const float patience_seconds =
        self->age_seconds < YOUNG_SECONDS ? 0 : HALF_CYCLE_SECONDS + self->depth * SWING_SECONDS;
    const bool stays =
        self->doubt_seconds <= patience_seconds && resynth_scale_has(rules->scale, self->target);
    return stays ? self->target : by_centre;
}

/// A one-pole filter of the error. A slow one also leaves out the vibrato, and waits out a scoop.
static void correct(resynth_intonation *self, const resynth_intonation_rules *rules)
{
    const float kept = resynth_kept_vibrato(rules->retune_seconds);
    const float off = (float)self->target - self->pitch;
    const float error = off + kept * self->vibrato;
    const float scoop = self->target_seconds < SCOOP_SECONDS
                            ? off / (SCOOP_SEMITONES + SCOOP_DEPTHS * self->depth)
                            : 0;
    const float steep = scoop * scoop * (scoop * scoop);
    const float seconds = rules->retune_seconds * (1 + kept * steep * steep);
    self->correction =
        error + (self->correction - error) * seconds / (seconds + rules->hop_seconds);
    self->target_seconds += rules->hop_seconds;
}

void resynth_intonation_step(resynth_intonation *self, float pitch,
                             const resynth_intonation_rules *rules)
{
    follow_centre(self, pitch, rules->hop_seconds);
    follow_steps(self, rules->hop_seconds);
    const int32_t target = next_target(self, rules);
    if (target != self->target) {
        self->target = target;
        self->mean = self->centre;
        self->target_seconds = self->doubt_seconds = 0;
    }
    correct(self, rules);
}

float resynth_kept_vibrato(float retune_seconds)
{
    const float radians = 2 * (float)M_PI * USUAL_VIBRATO_HZ * retune_seconds;
    return radians * radians / (1 + radians * radians);
}
