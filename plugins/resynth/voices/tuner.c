#include "plugins/resynth/voices/tuner.h"

#include "common/util.h"
#include "plugins/resynth/voices/snap.h"

static const float HOLD_SECONDS = 0.15F; // Longer than a beat between two partials
static const float FRESH_SLOPE = 0.25F;  // A peak that rises faster is a new sound,
static const float FRESH_SWELL = 1.02F;  // as is a held one whose power grows more in a hop

static const resynth_tuning UNTUNED = {.ratio = 1, .semitone = INT16_MIN};

static const resynth_tuning *previous_tuning(const resynth_tuner *self, uint16_t predecessor)
{
    return self->has_tunings ? &self->tunings[!self->side][predecessor] : &UNTUNED;
}

/// Snap and stretch depend on a peak's note, and in a chord it may seem to change its note from
/// frame to frame. A steady peak keeps its tuning for as long as it has had it, up to a limit.
static void retune(resynth_tuner *self, const resynth_context *context, float ratio)
{
    const resynth_spectrum *spectrum = &context->frame->spectrum;
    const resynth_notes *notes = &context->frame->notes;
    const resynth_peaks *peaks = &spectrum->peaks;
    const resynth_settings *settings = context->settings;
    resynth_snapped snapped[RESYNTH_MAX_NOTES] = {{1, UNTUNED.semitone}};
    for (uint32_t i = 0; i < notes->count; i++) {
        const resynth_note *note = &notes->at[i];
        const int16_t before = previous_tuning(self, peaks->predecessor[note->root])->semitone;
        snapped[i] = resynth_snap(ratio * note->fundamental, before, settings);
    }

    const uint32_t most_hops = (uint32_t)(HOLD_SECONDS / resynth_hop_seconds(context->sizes));
    resynth_tuning *tunings = self->tunings[self->side];
    for (uint32_t i = 0; i < peaks->count; i++) {
        const resynth_tuning *before = previous_tuning(self, peaks->predecessor[i]);
        const uint8_t note = notes->note_of_peak[i];
        const float multiple = resynth_peak_multiple(spectrum, notes, i);
        const bool agrees = resynth_multiples_agree(multiple, before->multiple);
        const bool is_fresh = spectrum->is_held ? peaks->power[i] > FRESH_SWELL * before->power
                                                : peaks->slope[i] >= FRESH_SLOPE;
        const uint16_t hold_hops = is_fresh ? 0 : before->hold_hops;
        if (!agrees && hold_hops > 0) {
            tunings[i] = *before;
            tunings[i].power = peaks->power[i];
            tunings[i].hold_hops--;
            continue;
        }
        const float stretch = settings->stretch != 0
                                  ? resynth_exp2(settings->stretch * resynth_log2(MAX(multiple, 1)))
                                  : 1;
        tunings[i] =
            (resynth_tuning){.multiple = multiple,
                             .ratio = snapped[note].ratio * stretch,
                             .power = peaks->power[i],
                             .semitone = snapped[note].semitone,
                             .hold_hops = agrees ? (uint16_t)MIN(hold_hops + 1U, most_hops) : 0};
    }
    const float infrasound = RESYNTH_INFRASOUND_HZ / context->sizes->rate;
    for (size_t i = 0; i < peaks->count && peaks->frequency[i] < infrasound; i++) {
        tunings[i] = UNTUNED;
    }
}

void resynth_tuner_step(resynth_tuner *self, resynth_targets *targets,
                        const resynth_context *context, uint32_t voice)
{
    const resynth_settings *settings = context->settings;
    const resynth_spectrum *spectrum = &context->frame->spectrum;
    const float ratio = settings->voices[voice].ratio;
    const bool retunes = settings->snap > 0 || settings->stretch != 0;
    self->side = !self->side;
    if (retunes) {
        retune(self, context, ratio);
    }
    self->has_tunings = retunes;

    for (size_t i = 0, count = spectrum->peaks.count; i < count; i++) {
        targets->ratio[i] = retunes ? ratio * self->tunings[self->side][i].ratio : ratio;
    }
    targets->kept_chirp = 1 - settings->snap;
    targets->rests = voice == 0 && settings->keeps_frequencies && !spectrum->is_held;
}
