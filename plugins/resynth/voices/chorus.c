// A chorus of randomly modulated delays: Dattorro, "Effect design, part 2: delay-line modulation
// and chorus" (JAES, 1997). A delay that changes by a hundredth of the time that passes bends the
// pitch by 17 cents. Unlike steady detunings, such voices never beat in a pattern.
#include "plugins/resynth/voices/chorus.h"

#include "common/dsp/scalar.h"
#include "common/util.h"
#include "plugins/resynth/phase.h"
#include "plugins/resynth/stereo_bin.h"
#include "plugins/resynth/voices/unison.h"

#include <stdlib.h>

// At full humanise, the voices' delays are spread between these, as a section's entries are.
static const float EARLIEST_SECONDS = 0.008F, LATEST_SECONDS = 0.032F;

// The time between a voice's knots lies between these, so its pitch wanders at 1 to 2 Hz.
static const float QUICKEST_SECONDS = 0.25F, SLOWEST_SECONDS = 0.45F;

static const float OWN_DETUNE = 0.003F; // 5 cents; full humanise adds this to the detune
static const float RANGE = 2; // Times the detune. Random knots seldom give over half of it.
static const float SPARE_SLOPE = 0.01F; // A delay follows its controls no faster than this
static const float FADE_SECONDS = 0.04F;
static const double WINDOW_DECAY = 2.5; // Of the interpolator's Gaussian window, at its ends

enum {
    TAPS = RESYNTH_CHORUS_TAPS,
    PHASES = 1 << RESYNTH_CHORUS_PHASE_BITS,
    CHUNK_FRAMES = 64
};

/// A windowed sinc for the point `fraction` of the way between the two middle taps.
static void design_filter(float *filter, double fraction)
{
    double taps[TAPS], sum = 0;
    for (int i = 0; i < TAPS; i++) {
        const double x = i + 1 - TAPS / 2.0 - fraction, place = 2 * x / TAPS;
        taps[i] = sin(M_PI * x) / x * exp(-WINDOW_DECAY * place * place) * cos(M_PI / 2 * place);
        sum += taps[i];
    }
    for (int i = 0; i < TAPS; i++) {
        filter[i] = (float)(taps[i] / sum);
    }
}

bool resynth_chorus_init(resynth_chorus *self, const resynth_sizes *longest)
{
    const uint32_t frames =
        (uint32_t)(RESYNTH_CHORUS_SECONDS * longest->rate) + CHUNK_FRAMES + TAPS;
    self->line_frames = 2U << (31 - __builtin_clz(frames));
    self->filters = alloc_zeroed(PHASES, sizeof *self->filters);
    for (uint32_t i = 0; self->filters && i < PHASES; i++) {
        design_filter(self->filters[i], (i + 0.5) / PHASES);
    }
    bool has_memory = self->filters;
    for (uint32_t c = 0; c < longest->channels; c++) {
        self->lines[c] = alloc_zeroed(self->line_frames + TAPS, sizeof(float));
        has_memory = has_memory && self->lines[c];
    }
    return has_memory;
}

void resynth_chorus_release(resynth_chorus *self)
{
    free(self->filters);
    for (size_t c = 0; c < COUNT_OF(self->lines); c++) {
        free(self->lines[c]);
    }
}

/// From 0 to 1, and evenly spread however many voices are asked.
static float place_of(uint32_t voice, uint32_t stride)
{
    return 0.5F + resynth_turns(voice * stride);
}

static float knot_interval_seconds(uint32_t voice)
{
    return lerp(QUICKEST_SECONDS, SLOWEST_SECONDS, place_of(voice, 0x6A09E668U));
}

static float steepest_slope(const resynth_chorus_settings *settings)
{
    return RANGE * (settings->detune + OWN_DETUNE * settings->humanise);
}

static float random_knot(resynth_chorus_voice *voice, uint32_t number,
                         const resynth_chorus_settings *settings)
{
    const float usual = lerp(EARLIEST_SECONDS, LATEST_SECONDS, place_of(number, 0x61C88647U));
    const float chance = 0.5F + resynth_turns(resynth_scramble(voice->seed++));
    return settings->humanise * usual +
           chance * steepest_slope(settings) * knot_interval_seconds(number);
}

static float delay_frames_now(const resynth_chorus_voice *voice, float rate)
{
    const float *knots = voice->knot_seconds, t = voice->progress, u = 1 - t;
    const float seconds = (u * u * u * knots[0] + (4 - 3 * t * t * (1 + u)) * knots[1] +
                           (4 - 3 * u * u * (1 + t)) * knots[2] + t * t * t * knots[3]) /
                          6;
    return seconds * rate;
}

static void wander(resynth_chorus_voice *voice, uint32_t number,
                   const resynth_chorus_settings *settings, const resynth_sizes *sizes)
{
    const float interval_seconds = knot_interval_seconds(number);
    voice->progress += resynth_hop_seconds(sizes) / interval_seconds;
    if (voice->progress >= 1) {
        float *knots = voice->knot_seconds;
        memmove(knots, knots + 1, (RESYNTH_CHORUS_KNOTS - 1) * sizeof *knots);
        const float knot = random_knot(voice, number, settings);
        const float reach = (steepest_slope(settings) + SPARE_SLOPE) * interval_seconds;
        knots[3] = CLAMP(knot, knots[2] - reach, knots[2] + reach);
        voice->progress -= 1;
    }
    voice->delay_frames =
        (resynth_ramp){voice->delay_frames.to, delay_frames_now(voice, sizes->rate)};
}

static void approach(resynth_ramp *ramp, float wanted, float step)
{
    *ramp = (resynth_ramp){ramp->to, CLAMP(wanted, ramp->to - step, ramp->to + step)};
}

/// The voices' powers add up to one. In the bass their delays hardly part them, so some are
/// inverted, and their amplitudes add up to about one too.
static void move_gains(resynth_chorus *self, const resynth_chorus_settings *settings, float step)
{
    const uint32_t count = settings->voices;
    const float gain = 1 / sqrtf((float)count);
    float amplitudes = 0;
    for (uint32_t i = 0; i < RESYNTH_MAX_UNISON; i++) {
        const float sign = amplitudes <= sqrtf((float)i) ? 1 : -1;
        const float pan = resynth_unison_pan(i, count) * settings->spread;
        const float own = i < count ? sign * gain : 0;
        amplitudes += sign;
        approach(&self->voices[i].gains[0], own * sqrtf(1 - pan), step);
        approach(&self->voices[i].gains[1], own * sqrtf(1 + pan), step);
    }
}

/// While the lines are silent, so nothing needs to glide.
static void place_voices(resynth_chorus *self, const resynth_chorus_settings *settings,
                         const resynth_sizes *sizes)
{
    for (uint32_t i = 0; i < RESYNTH_MAX_UNISON; i++) {
        resynth_chorus_voice *voice = &self->voices[i];
        *voice = (resynth_chorus_voice){.progress = place_of(i, 0xBB67AE85U), .seed = i << 24};
        for (uint32_t k = 0; k < RESYNTH_CHORUS_KNOTS; k++) {
            voice->knot_seconds[k] = random_knot(voice, i, settings);
        }
        voice->delay_frames.to = delay_frames_now(voice, sizes->rate);
    }
    move_gains(self, settings, 2);
}

void resynth_chorus_reset(resynth_chorus *self, const resynth_chorus_settings *settings,
                          const resynth_sizes *sizes)
{
    for (uint32_t c = 0; c < sizes->channels && resynth_chorus_is_on(self); c++) {
        memset(self->lines[c], 0, (self->line_frames + TAPS) * sizeof(float));
    }
    self->ringing_hops = 0;
    self->send.to = settings->humanise > 0 ? 1.0F : 0.0F;
    resynth_chorus_step(self, settings, sizes);
}

void resynth_chorus_step(resynth_chorus *self, const resynth_chorus_settings *settings,
                         const resynth_sizes *sizes)
{
    const float step = resynth_hop_seconds(sizes) / FADE_SECONDS;
    approach(&self->send, settings->humanise > 0 ? 1.0F : 0.0F, step);
    if (self->send.to > 0) {
        if (!resynth_chorus_is_on(self)) {
            place_voices(self, settings, sizes);
        }
        self->ringing_hops = self->line_frames / sizes->hop_frames + 2;
    } else if (!resynth_chorus_is_on(self) || --self->ringing_hops == 0) {
        return;
    }
    for (uint32_t i = 0; i < RESYNTH_MAX_UNISON; i++) {
        wander(&self->voices[i], i, settings, sizes);
    }
    move_gains(self, settings, step);
}

/// Some frames of the hop, and the sums of each one's products with the filters.
typedef struct {
    uint32_t first, frames, channels, hop_frames;
    float fades[CHUNK_FRAMES]; ///< From 0 at the start of the hop to 1 at its end
    simd_quad sums[PLUGIN_MAX_CHANNELS][CHUNK_FRAMES];
} chunk;

static simd_quad quad_at(const float *floats)
{
    simd_quad quad;
    memcpy(&quad, floats, sizeof quad);
    return quad;
}

static void add_voice(chunk *to, const resynth_chorus *self, const resynth_chorus_voice *voice)
{
    // Of the first tap, in 2^-32 frames. The last tap is never ahead of the input.
    const int64_t from = (int64_t)(voice->delay_frames.from * 0x1p32F);
    const int64_t slope = ((int64_t)(voice->delay_frames.to * 0x1p32F) - from) / to->hop_frames;
    uint64_t place =
        ((uint64_t)(self->write_at - (TAPS - 1)) << 32) - (uint64_t)(from + slope * to->first);
    for (uint32_t i = 0; i < to->frames; i++, place += (uint64_t)((1LL << 32) - slope)) {
        const float *filter = self->filters[(uint32_t)place >> (32 - RESYNTH_CHORUS_PHASE_BITS)];
        for (uint32_t c = 0; c < to->channels; c++) {
            const float *taps = self->lines[c] + (place >> 32 & (self->line_frames - 1));
            to->sums[c][i] +=
                lerp(voice->gains[c].from, voice->gains[c].to, to->fades[i]) *
                (quad_at(taps) * quad_at(filter) + quad_at(taps + 4) * quad_at(filter + 4));
        }
    }
}

static bool is_silent(const resynth_chorus_voice *voice)
{
    return voice->gains[0].from == 0 && voice->gains[0].to == 0 && voice->gains[1].from == 0 &&
           voice->gains[1].to == 0;
}

static void play_chunk(resynth_chorus *self, chunk *part, float *const *sound, uint32_t offset)
{
    for (uint32_t i = 0; i < part->frames; i++) {
        part->fades[i] = (float)(part->first + i) / (float)part->hop_frames;
        const float send = smoothstep(lerp(self->send.from, self->send.to, part->fades[i]));
        const uint32_t at = (self->write_at + i) & (self->line_frames - 1);
        for (uint32_t c = 0; c < part->channels; c++) {
            float *sample = sound[c] + offset + i;
            self->lines[c][at] = send * *sample;
            *sample -= self->lines[c][at];
        }
    }
    for (uint32_t c = 0; c < part->channels; c++) {
        memcpy(self->lines[c] + self->line_frames, self->lines[c], TAPS * sizeof(float));
    }
    for (uint32_t i = 0; i < RESYNTH_MAX_UNISON; i++) {
        if (!is_silent(&self->voices[i])) {
            add_voice(part, self, &self->voices[i]);
        }
    }
    for (uint32_t c = 0; c < part->channels; c++) {
        for (uint32_t i = 0; i < part->frames; i++) {
            sound[c][offset + i] += quad_sum(part->sums[c][i]);
        }
    }
    self->write_at += part->frames;
}

void resynth_chorus_play(resynth_chorus *self, float *const *sound, uint32_t first, uint32_t frames,
                         const resynth_sizes *sizes)
{
    for (uint32_t done = 0; done < frames; done += CHUNK_FRAMES) {
        chunk part = {first + done, MIN(frames - done, CHUNK_FRAMES), sizes->channels,
                      sizes->hop_frames};
        play_chunk(self, &part, sound, done);
    }
}
