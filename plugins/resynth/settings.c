#include "plugins/resynth/settings.h"

#include "common/dsp/units.h"
#include "common/util.h"

#include <string.h>

static const float SMOOTHING_SECONDS = 0.012F; // The time constant
static const float ARRIVED = 1e-5F; // A control this near, as a part of its range, jumps the rest

enum {
    A_NOTE = 69, // The MIDI number of the note that `tuning` sets
    CHROMATIC = 0xFFF
};

void resynth_smoother_aim(resynth_smoother *self, const float *controls)
{
    memcpy(self->latest.controls, controls, sizeof self->latest.controls);
}

void resynth_smoother_play(resynth_smoother *self, midi_message message)
{
    resynth_keyboard_play(&self->keyboard, message);
    self->latest.chord = resynth_keyboard_chord(&self->keyboard);
}

void resynth_smoother_reset(resynth_smoother *self, const float *controls)
{
    *self = (resynth_smoother){.waits = self->waits, .output_ratio = self->output_ratio};
    resynth_smoother_aim(self, controls);
    self->present = self->latest;
    for (uint32_t i = 0; i < RESYNTH_MAX_CONTROL_DELAY; i++) {
        self->waiting[i] = self->latest;
    }
}

/// The other switches fade.
static bool is_a_choice(uint32_t slot)
{
    const port_info *port = &resynth_controls[slot];
    return port->choices || port->flags & PORT_INTEGER || slot == RESYNTH_FREEZE ||
           (slot >= RESYNTH_FIRST_NOTE && slot < RESYNTH_FIRST_NOTE + 12);
}

static const resynth_requests *next_due(const resynth_smoother *self)
{
    return self->waits ? &self->waiting[self->oldest] : &self->latest;
}

bool resynth_smoother_rests(const resynth_smoother *self)
{
    const float *due = next_due(self)->controls;
    for (uint32_t slot = PLUGIN_FIRST_CONTROL; slot < RESYNTH_CONTROL_COUNT; slot++) {
        if (due[slot] != self->present.controls[slot] &&
            resynth_controls[slot].kind == PORT_CONTROL_IN) {
            return false;
        }
    }
    return true;
}

void resynth_smoother_step(resynth_smoother *self, const resynth_sizes *sizes)
{
    const resynth_requests *due = next_due(self);
    const float share = 1 - resynth_hop_decay(sizes, SMOOTHING_SECONDS);
    float *present = self->present.controls;
    for (uint32_t slot = PLUGIN_FIRST_CONTROL; slot < RESYNTH_CONTROL_COUNT; slot++) {
        const port_info *port = &resynth_controls[slot];
        const float distance = due->controls[slot] - present[slot];
        const bool jumps =
            fabsf(distance) < ARRIVED * (port->maximum - port->minimum) || is_a_choice(slot);
        present[slot] = jumps ? due->controls[slot] : present[slot] + share * distance;
    }
    self->present.chord = due->chord;
    const bool harmonises = present[RESYNTH_MIDI] == RESYNTH_MIDI_HARMONISE;
    resynth_key_voices_step(&self->key_voices, harmonises ? &due->chord : &(resynth_chord){0},
                            resynth_hop_seconds(sizes));

    self->waiting[self->oldest] = self->latest;
    self->oldest = (self->oldest + 1) % (sizes->window_frames / 2 / sizes->hop_frames);
}

static float level_of(float db)
{
    return db > RESYNTH_MUTED_DB ? db_to_gain(db) : 0;
}

static float ratio_of(float semitones)
{
    return exact_exp2(semitones / 12);
}

static resynth_voice_settings voice_at(const float *controls, float interval, float gain, float pan)
{
    if (gain == 0) {
        return (resynth_voice_settings){.key = RESYNTH_NO_KEY};
    }
    const float semitones = controls[RESYNTH_PITCH] + interval;
    const float formant =
        controls[RESYNTH_FORMANT_SHIFT] + (1 - controls[RESYNTH_FORMANT]) * semitones;
    return (resynth_voice_settings){.ratio = ratio_of(semitones),
                                    .formant_ratio = ratio_of(formant),
                                    .left = gain * sqrtf(1 - pan),
                                    .right = gain * sqrtf(1 + pan),
                                    .interval = interval,
                                    .key = RESYNTH_NO_KEY};
}

/// Returns whether any voice sings a key.
static bool set_voices(resynth_voice_settings *voices, const resynth_smoother *smoother)
{
    const float *controls = smoother->present.controls;
    voices[0] = voice_at(controls, 0, level_of(controls[RESYNTH_LEAD_LEVEL]), 0);
    for (uint32_t i = 0; i < RESYNTH_HARMONIES; i++) {
        const float *harmony = controls + RESYNTH_FIRST_HARMONY + i * RESYNTH_HARMONY_STRIDE;
        voices[1 + i] =
            voice_at(controls, harmony[RESYNTH_HARMONY_INTERVAL],
                     level_of(harmony[RESYNTH_HARMONY_LEVEL]), harmony[RESYNTH_HARMONY_PAN] / 100);
    }
    bool has_keys = false;
    for (uint32_t i = 0; i < RESYNTH_KEY_VOICES; i++) {
        resynth_voice_settings *voice = &voices[RESYNTH_FIRST_KEY_VOICE + i];
        *voice = voice_at(controls, 0, smoother->key_voices.gains[i], 0);
        voice->key = smoother->key_voices.keys[i];
        has_keys = has_keys || resynth_voice_is_on(voice);
    }
    return has_keys;
}

static void set_tuning(resynth_settings *settings, const resynth_requests *now, float rate)
{
    const float *controls = now->controls;
    const uint32_t scale = resynth_scale_of(controls);
    const bool takes_a_key = controls[RESYNTH_MIDI] == RESYNTH_MIDI_TUNE;
    settings->snap = scale ? controls[RESYNTH_SNAP] / 100 : 0;
    settings->scale = scale ? scale : CHROMATIC;
    settings->retune_seconds = controls[RESYNTH_RETUNE] / 1000;
    settings->tune_lead = controls[RESYNTH_TUNE_LEAD];
    settings->note_0_frequency =
        controls[RESYNTH_TUNING] * ratio_of(-A_NOTE - controls[RESYNTH_PITCH]) / rate;
    settings->tuning_key = takes_a_key && now->chord.count ? now->chord.keys[0] : RESYNTH_NO_KEY;
    settings->bend = now->chord.bend;

    const bool tunes_lead = settings->tune_lead > 0 && (settings->snap > 0 || takes_a_key);
    settings->keeps_frequencies = controls[RESYNTH_PITCH] == 0 && settings->frequency_shift == 0 &&
                                  settings->stretch == 0 && !tunes_lead;
}

static void scale_output(resynth_settings *settings, float ratio)
{
    for (uint32_t i = 0; i < RESYNTH_VOICE_COUNT; i++) {
        settings->voices[i].ratio *= ratio;
        settings->voices[i].formant_ratio *= ratio;
    }
    settings->frequency_shift *= ratio;
    settings->ceiling *= ratio;
    settings->keeps_frequencies = false;
    settings->mutes_infrasound = ratio < 1;
}

resynth_settings resynth_settings_now(const resynth_smoother *smoother, const resynth_sizes *sizes)
{
    const float *controls = smoother->present.controls;
    const bool all_partials = controls[RESYNTH_PARTIALS] == RESYNTH_ALL_PARTIALS;
    const bool all_frequencies = controls[RESYNTH_MAX_FREQUENCY] == RESYNTH_NO_LIMIT_HZ;
    const bool is_detuned = controls[RESYNTH_DETUNE] > 0 && controls[RESYNTH_HUMANISE] == 0;
    resynth_settings settings = {
        .moves_formants = controls[RESYNTH_FORMANT] > 0 || controls[RESYNTH_FORMANT_SHIFT] != 0,
        .keeps_formants = controls[RESYNTH_FORMANT],
        .frequency_shift = controls[RESYNTH_FREQUENCY_SHIFT] / sizes->rate,
        .stretch = controls[RESYNTH_STRETCH] / 100,
        .unison_voices = is_detuned ? (uint32_t)controls[RESYNTH_VOICES] : 1,
        .detune = controls[RESYNTH_DETUNE] * (float)M_LN2 / 1200,
        .spread = sizes->channels == 2 ? controls[RESYNTH_SPREAD] / 100 : 0,
        .freeze = controls[RESYNTH_FREEZE] > 0,
        .blur_seconds = controls[RESYNTH_BLUR],
        .partials = all_partials ? UINT32_MAX : (uint32_t)controls[RESYNTH_PARTIALS],
        .ceiling = all_frequencies ? INFINITY : controls[RESYNTH_MAX_FREQUENCY] / sizes->rate,
        .mix = controls[RESYNTH_MIX] / 100,
        .gain = db_to_gain(controls[RESYNTH_GAIN]),
        .keeps_levels = controls[RESYNTH_FORMANT_SHIFT] == 0 && all_partials && all_frequencies,
    };
    settings.chorus = (resynth_chorus_settings){(uint32_t)controls[RESYNTH_VOICES],
                                                controls[RESYNTH_HUMANISE] / 100, settings.detune,
                                                settings.spread};
    const bool has_keys = set_voices(settings.voices, smoother);
    set_tuning(&settings, &smoother->present, sizes->rate);
    settings.tunes = settings.snap > 0 || settings.stretch != 0 || has_keys ||
                     controls[RESYNTH_MIDI] != RESYNTH_MIDI_OFF;
    if (smoother->output_ratio != 0) {
        scale_output(&settings, smoother->output_ratio);
    }
    settings.ceiling =
        MIN(settings.ceiling, 0.5F) / (settings.unison_voices > 1 ? 1 + settings.detune : 1);
    return settings;
}
