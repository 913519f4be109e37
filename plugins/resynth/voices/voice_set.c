// A solo voice with moved formants sounds by its remapping. Its shift still runs, since an
// accompaniment moves with it, and since it takes over when the solo ends.
#include "plugins/resynth/voices/voice_set.h"

#include "plugins/resynth/voices/thinning.h"

void resynth_voice_set_init(resynth_voice_set *self)
{
    self->loops = SIMD_SELECT(resynth_shift_cpu);
    resynth_formants_init(&self->formants);
}

static void silence(resynth_voice *voice)
{
    voice->shift.is_sounding = false;
    resynth_remap_reset(&voice->remap);
}

void resynth_voice_set_reset(resynth_voice_set *self)
{
    resynth_formants_reset(&self->formants);
    for (uint32_t i = 0; i < RESYNTH_VOICE_COUNT; i++) {
        silence(&self->at[i]);
    }
}

void resynth_voice_set_step(resynth_voice_set *self, const resynth_context *context,
                            bool skips_lead, uint32_t most_bins)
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
    uint32_t count = 0;
    for (uint32_t i = skips_lead; i < RESYNTH_VOICE_COUNT; i++) {
        count += resynth_voice_is_on(&settings->voices[i]);
    }
    const bool is_thinned = count > 0 && resynth_thin(self->thinning, context, most_bins / count);
    for (uint32_t i = 0; i < RESYNTH_VOICE_COUNT; i++) {
        resynth_voice *voice = &self->at[i];
        if ((i == 0 && skips_lead) || !resynth_voice_is_on(&settings->voices[i])) {
            silence(voice);
            continue;
        }
        const float formant_ratio = resynth_tuner_aim(&self->tuner, &self->targets, context, i);
        self->loops->step(&voice->shift, &self->targets, context);
        const resynth_remap_request request = {
            &self->formants.envelope, &self->targets, &voice->shift, formant_ratio, i,
            most_bins / count};
        if (!resynth_remap_step(&voice->remap, &request, context) && settings->moves_formants) {
            resynth_formants_move(&self->formants, &voice->shift, context, formant_ratio);
        }
        for (size_t peak = 0; is_thinned && peak < voice->shift.count; peak++) {
            voice->shift.gain[peak] *= self->thinning[peak];
        }
    }
}

const resynth_voice *resynth_voice_set_copy(resynth_voice *to, const resynth_voice_set *self)
{
    for (size_t i = 0; i < RESYNTH_VOICE_COUNT; i++) {
        const resynth_remap *remap = &self->at[i].remap;
        const resynth_shift *from = &self->at[i].shift;
        resynth_shift *shift = &to[i].shift;
        shift->is_sounding = from->is_sounding;
        shift->count = from->count;
        to[i].remap.count = remap->count;
        memcpy(to[i].remap.moves, remap->moves, remap->count * sizeof *remap->moves);
        if (from->is_sounding && remap->count == 0) {
            const size_t bytes = from->count * sizeof(uint32_t);
            memcpy(shift->chirp, from->chirp, bytes);
            memcpy(shift->gain, from->gain, bytes);
            memcpy(shift->phase, from->phase, bytes);
            memcpy(shift->step, from->step, bytes);
            memcpy(shift->detune_phase, from->detune_phase, bytes);
            memcpy(shift->detune_step, from->detune_step, bytes);
        }
    }
    return to;
}
