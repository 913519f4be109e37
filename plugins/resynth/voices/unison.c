// A set of voices is symmetric in pitch and in place. Its detunings are nearly even and its phases
// scattered, so the voices never line up, and their powers add up to one. That holds from the
// start, before they have drifted apart: a pair's voices are a quarter turn from each other, and
// their sum is a quarter turn from that of all the voices before them.
#include "plugins/resynth/voices/unison.h"

#include "common/util.h"
#include "plugins/resynth/transform/shift.h"

static const float FADE_SECONDS = 0.04F; // From one number of voices to another
static const float UNEVENNESS = 0.7F;    // Of the distance between two voices

/// A quarter turn to either side of the sum of the voices so far, which it then joins.
static uint32_t next_pair_phase(uint32_t *sum_phase, uint32_t voices_so_far, uint32_t pair)
{
    const float side = resynth_scramble(2 * pair + 1) % 2 ? 1 : -1;
    const float radians = atan2f((float)M_SQRT2, sqrtf((float)voices_so_far));
    const uint32_t phase = *sum_phase + resynth_fixed(side / 4);
    *sum_phase += resynth_fixed(side * radians / (2 * (float)M_PI));
    return phase;
}

float resynth_unison_pan(uint32_t voice, uint32_t count)
{
    // Steps of the golden ratio cover the width evenly, in no order of pitch.
    const float pan = 2 * resynth_turns(0x80000000U + voice / 2 * 0x9E3779B9U);
    if (voice % 2) {
        return pan;
    }
    return voice + 1 == count ? 0 : -pan;
}

static void add_set(resynth_job *job, uint32_t count, float power, float spread)
{
    const float gain = sqrtf(power / (float)count);
    resynth_unison_voice *voices = job->voices + job->shape.voice_count;
    job->shape.voice_count += count;
    if (count % 2) {
        voices[count - 1] = (resynth_unison_voice){gain, gain, 0, 0};
    }
    uint32_t sum_phase = 0;
    for (uint32_t pair = 0; pair < count / 2; pair++) {
        const uint32_t phase = next_pair_phase(&sum_phase, 2 * pair + count % 2, pair);
        const float place = (float)pair + UNEVENNESS * resynth_turns(resynth_scramble(pair));
        const int32_t detune =
            (int32_t)(RESYNTH_DETUNE_UNITS * (1 - 2 * place / (float)(count - 1)));
        const float pan = spread * resynth_unison_pan(2 * pair + 1, count);
        const float near = gain * sqrtf(1 + pan), far = gain * sqrtf(1 - pan);
        voices[2 * pair] =
            (resynth_unison_voice){near, far, phase + RESYNTH_QUARTER_TURN / 2, detune};
        voices[2 * pair + 1] =
            (resynth_unison_voice){far, near, phase - RESYNTH_QUARTER_TURN / 2, -detune};
    }
}

void resynth_unison_reset(resynth_unison *self, const resynth_settings *settings)
{
    *self = (resynth_unison){settings->unison_voices, settings->unison_voices, 1};
}

void resynth_unison_step(resynth_unison *self, const resynth_settings *settings,
                         const resynth_sizes *sizes, resynth_job *job)
{
    job->shape.voice_count = 0;
    if (self->progress == 1 && self->voices != settings->unison_voices) {
        *self = (resynth_unison){settings->unison_voices, self->voices, 0};
    }
    self->progress = MIN(self->progress + resynth_hop_seconds(sizes) / FADE_SECONDS, 1);
    add_set(job, self->voices, self->progress, settings->spread);
    if (self->progress < 1) {
        add_set(job, self->fading_voices, 1 - self->progress, settings->spread);
    }
}
