// A word has a vowel or starts with a sibilant. A vowel is periodic at the pitch of a voice, by the
// normalised square difference function (McLeod and Wyvill, "A smarter way to find pitch", 2005).
// A buzz or a whine is too, but it repeats as well much later; the mains show that soonest. A
// sibilant is far denser in the treble than among the vowels, which noise is not.
#include "plugins/bank/dynamics/first_word.h"

#include "common/dsp/units.h"
#include "common/util.h"

static const double VOWELS_FROM_HZ = 200, VOWELS_TO_HZ = 1500, SIBILANTS_HZ = 6000;
static const double MOST_SAMPLE_RATE = 6050;
static const double SETTLING_SECONDS = 0.005; // The filters ring at a sudden start
static const float LOWEST_PITCH_HZ = 72, HIGHEST_PITCH_HZ = 420;
static const float MEMORY_MS = 20;

static const float LEAST_CLARITY = 0.7F;   // A fan's tones reach 0.6
static const float DRIFT = 0.05F;          // A voice loses more than this over the longer lags
static const float SIBILANT_RATIO = 20;    // Of the powers; white noise has 4
static const float LEAST_SECONDS = 0.024F; // Until then, anything may look periodic
static const float START_SECONDS = 0.2F;   // A later word is no part of the floor's beginning

// The doubt passes in so long a pause, or else under so long a tone. It starts at 30 dB.
static const float PAUSE_SECONDS = 0.3F, VOICE_SECONDS = 1.5F;
static const float MOST_DOUBT_DB = 30;

void first_word_reset(first_word *self, const bank_timing *timing)
{
    const double rate = timing->rate, decimation = ceil(rate / MOST_SAMPLE_RATE);
    const float damping = (float)M_SQRT2;
    *self = (first_word){
        .sections =
            {svf_terms_of((svf_section){(float)svf_warp(VOWELS_FROM_HZ, rate), damping, .high = 1}),
             svf_terms_of((svf_section){(float)svf_warp(VOWELS_TO_HZ, rate), damping, .low = 1}),
             svf_terms_of((svf_section){(float)svf_warp(SIBILANTS_HZ, rate), 0.7F, .band = 0.7F})},
        .decimation = (uint32_t)decimation,
        .frames_left = (uint32_t)(SETTLING_SECONDS * rate),
        .early_steps = timing->lookahead_frames / timing->step_frames,
        .sample_rate = (float)(rate / decimation),
        .step_seconds = (float)(timing->step_frames / rate),
    };
}

static float age_seconds(const first_word *self)
{
    return (float)self->samples / self->sample_rate;
}

static bool is_over(const first_word *self)
{
    return self->doubt == 0 && age_seconds(self) > START_SECONDS;
}

static void correlate(first_word *self, float vowel, float sibilant)
{
    const float kept = 1 - one_pole_coefficient(1 / self->sample_rate, MEMORY_MS);
    memmove(self->past + 1, self->past, sizeof self->past - sizeof(float));
    self->past[0] = vowel;
    self->samples++;
    const size_t lags = MIN(self->samples, FIRST_WORD_LAGS);
    for (size_t lag = 0; lag < lags; lag++) {
        const float earlier = self->past[lag];
        self->products[lag] = kept * self->products[lag] + vowel * earlier;
        self->squares[lag] = kept * self->squares[lag] + (vowel * vowel + earlier * earlier) / 2;
    }
    self->sibilant_power = kept * self->sibilant_power + sibilant * sibilant;
}

void first_word_hear(first_word *self, const tick_audio *audio)
{
    for (uint32_t i = 0; i < audio->frames && !is_over(self); i++) {
        const float x = audio->in[0][i] + audio->in[audio->channels - 1][i];
        if (self->samples == 0 && x == 0) { // Nothing has started yet
            continue;
        }
        const float bright = svf_run(&self->sections[0], self->states[0], x);
        const float vowel = svf_run(&self->sections[1], self->states[1], bright);
        const float sibilant = svf_run(&self->sections[2], self->states[2], x);
        if (--self->frames_left == 0) {
            self->frames_left = self->decimation;
            correlate(self, vowel, sibilant);
        }
    }
}

/// How well the sound repeats at its best pitch in a range, up to 1.
static float clarity(const first_word *self, float from_hz, float to_hz)
{
    float best = 0;
    const uint32_t last = (uint32_t)(self->sample_rate / from_hz) + 1;
    for (uint32_t lag = (uint32_t)(self->sample_rate / to_hz); lag <= last; lag++) {
        best = fmaxf(best, self->products[lag] / (self->squares[lag] + BANK_NO_POWER));
    }
    return best;
}

static bool hears_a_word(const first_word *self)
{
    const float mains = fmaxf(clarity(self, 50, 50), clarity(self, 60, 60));
    const float steady = fmaxf(mains, clarity(self, LOWEST_PITCH_HZ / 3, LOWEST_PITCH_HZ / 2));
    return clarity(self, LOWEST_PITCH_HZ, HIGHEST_PITCH_HZ) >
               fmaxf(LEAST_CLARITY, steady + DRIFT) ||
           self->sibilant_power > SIBILANT_RATIO * self->squares[0];
}

float first_word_end_step(first_word *self)
{
    if (self->doubt > 0 && self->early_steps > 0) {
        self->early_steps--;
    } else if (self->doubt > 0) {
        const float seconds = hears_a_word(self) ? VOICE_SECONDS : PAUSE_SECONDS;
        self->doubt = fmaxf(self->doubt - self->step_seconds / seconds, 0);
    } else if (!is_over(self) && age_seconds(self) > LEAST_SECONDS && hears_a_word(self)) {
        self->doubt = 1;
    }
    return self->doubt > 0 ? db_to_gain(-2 * MOST_DOUBT_DB * self->doubt) : 1;
}
