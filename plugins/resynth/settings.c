#include "plugins/resynth/settings.h"

#include "common/util.h"

#include <string.h>

static const float SMOOTHING_SECONDS = 0.012F; // The time constant
static const float ARRIVED = 1e-5F; // A control this near, as a part of its range, jumps the rest

#define SCALE_NOTES(name, notes) notes,
static const uint32_t scales[] = {RESYNTH_EACH_SCALE(SCALE_NOTES)};

void resynth_smoother_aim(resynth_smoother *self, const float *controls)
{
    memcpy(self->latest, controls, sizeof self->latest);
}

void resynth_smoother_reset(resynth_smoother *self, const float *controls)
{
    resynth_smoother_aim(self, controls);
    memcpy(self->present, controls, sizeof self->present);
    for (uint32_t i = 0; i < RESYNTH_MAX_CONTROL_DELAY; i++) {
        memcpy(self->waiting[i], controls, sizeof self->waiting[i]);
    }
    self->oldest = 0;
}

void resynth_smoother_step(resynth_smoother *self, const resynth_sizes *sizes)
{
    const float *due = self->waits ? self->waiting[self->oldest] : self->latest;
    const float share = 1 - resynth_hop_decay(sizes, SMOOTHING_SECONDS);
    for (uint32_t slot = PLUGIN_FIRST_CONTROL; slot < RESYNTH_CONTROL_COUNT; slot++) {
        const port_info *port = &resynth_controls[slot];
        const float distance = due[slot] - self->present[slot];
        const bool jumps = port->choices || port->flags & PORT_INTEGER || slot == RESYNTH_FREEZE ||
                           fabsf(distance) < ARRIVED * (port->maximum - port->minimum);
        self->present[slot] = jumps ? due[slot] : self->present[slot] + share * distance;
    }
    memcpy(self->waiting[self->oldest], self->latest, sizeof self->latest);
    self->oldest = (self->oldest + 1) % (sizes->window_frames / 2 / sizes->hop_frames);
}

static float gain_of(float db)
{
    return exp10f(db / 20);
}

static float ratio_of(float semitones)
{
    return resynth_exact_exp2(semitones / 12);
}

static resynth_voice_settings voice_at(const float *controls, float interval, float gain, float pan)
{
    const float semitones = controls[RESYNTH_PITCH] + interval;
    const float formant =
        controls[RESYNTH_FORMANT_SHIFT] + (1 - controls[RESYNTH_FORMANT]) * semitones;
    return (resynth_voice_settings){ratio_of(semitones), ratio_of(formant), gain * sqrtf(1 - pan),
                                    gain * sqrtf(1 + pan)};
}

resynth_settings resynth_settings_now(const resynth_smoother *smoother, const resynth_sizes *sizes)
{
    const float *controls = smoother->present;
    const bool all_partials = controls[RESYNTH_PARTIALS] == RESYNTH_ALL_PARTIALS;
    const bool all_frequencies = controls[RESYNTH_MAX_FREQUENCY] == RESYNTH_NO_LIMIT_HZ;
    const float ceiling = all_frequencies ? 0.5F : controls[RESYNTH_MAX_FREQUENCY] / sizes->rate;
    resynth_settings settings = {
        .voices = {voice_at(controls, 0, 1, 0)},
        .moves_formants = controls[RESYNTH_FORMANT] > 0 || controls[RESYNTH_FORMANT_SHIFT] != 0,
        .frequency_shift = controls[RESYNTH_FREQUENCY_SHIFT] / sizes->rate,
        .stretch = controls[RESYNTH_STRETCH] / 100,
        .snap = controls[RESYNTH_SNAP] / 100,
        .key_frequency =
            controls[RESYNTH_TUNING] * ratio_of(controls[RESYNTH_KEY] - 9) / sizes->rate,
        .scale = scales[(uint32_t)controls[RESYNTH_SCALE]],
        .unison_voices = controls[RESYNTH_DETUNE] > 0 ? (uint32_t)controls[RESYNTH_VOICES] : 1,
        .detune = controls[RESYNTH_DETUNE] * (float)M_LN2 / 1200,
        .spread = sizes->channels == 2 ? controls[RESYNTH_SPREAD] / 100 : 0,
        .freeze = controls[RESYNTH_FREEZE] > 0,
        .blur_seconds = controls[RESYNTH_BLUR],
        .partials = all_partials ? UINT32_MAX : (uint32_t)controls[RESYNTH_PARTIALS],
        .mix = controls[RESYNTH_MIX] / 100,
        .gain = gain_of(controls[RESYNTH_GAIN]),
    };
    settings.ceiling = MIN(ceiling, 0.5F) / (settings.unison_voices > 1 ? 1 + settings.detune : 1);
    for (uint32_t i = 0; i < RESYNTH_HARMONIES; i++) {
        const float *harmony = controls + RESYNTH_FIRST_HARMONY + i * RESYNTH_HARMONY_STRIDE;
        const float db = harmony[RESYNTH_HARMONY_LEVEL];
        settings.voices[1 + i] =
            voice_at(controls, harmony[RESYNTH_HARMONY_INTERVAL],
                     db > RESYNTH_MUTED_DB ? gain_of(db) : 0, harmony[RESYNTH_HARMONY_PAN] / 100);
    }
    settings.keeps_frequencies = controls[RESYNTH_PITCH] == 0 && settings.frequency_shift == 0 &&
                                 settings.stretch == 0 && settings.snap == 0;
    settings.keeps_levels = controls[RESYNTH_FORMANT_SHIFT] == 0 && all_partials && all_frequencies;
    return settings;
}
