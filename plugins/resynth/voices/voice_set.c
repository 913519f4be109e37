#include "plugins/resynth/voices/voice_set.h"

void resynth_voice_set_init(resynth_voice_set *self)
{
    self->loops = SIMD_SELECT(resynth_shift_cpu);
    resynth_formants_init(&self->formants);
}

static void silence(resynth_voice *voice)
{
    resynth_tuner_reset(&voice->tuner);
    voice->shift.is_sounding = false;
}

void resynth_voice_set_reset(resynth_voice_set *self)
{
    resynth_formants_reset(&self->formants);
    for (uint32_t i = 0; i < RESYNTH_VOICE_COUNT; i++) {
        silence(&self->at[i]);
    }
}

void resynth_voice_set_step(resynth_voice_set *self, const resynth_context *context,
                            bool skips_lead)
{
    const resynth_settings *settings = context->settings;
    if (context->frame->spectrum.peaks.count == 0) {
        resynth_voice_set_reset(self);
        return;
    }
    if (settings->moves_formants) {
        resynth_formants_follow(&self->formants, context->frame, context->sizes);
    } else {
        resynth_formants_reset(&self->formants);
    }
    for (uint32_t i = 0; i < RESYNTH_VOICE_COUNT; i++) {
        resynth_voice *voice = &self->at[i];
        if ((i == 0 && skips_lead) || !resynth_voice_is_on(&settings->voices[i])) {
            silence(voice);
            continue;
        }
        resynth_tuner_step(&voice->tuner, &self->targets, context, i);
        self->loops->step(&voice->shift, &self->targets, context);
        if (settings->moves_formants) {
            resynth_formants_move(&self->formants, &voice->shift, context,
                                  settings->voices[i].formant_ratio);
        }
    }
}
