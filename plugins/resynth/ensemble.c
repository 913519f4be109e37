#include "plugins/resynth/ensemble.h"

#include "plugins/resynth/notes.h"

bool resynth_ensemble_allocate(resynth_ensemble *self, uint32_t bins, uint32_t max_peaks)
{
    bool complete = resynth_limit_allocate(&self->limit, max_peaks) &&
                    resynth_envelope_allocate(&self->envelope, bins);
    for (uint32_t i = 0; i < RESYNTH_PARTS; i++) {
        complete = complete && resynth_part_allocate(&self->parts[i], max_peaks);
    }
    return complete;
}

void resynth_ensemble_free(resynth_ensemble *self)
{
    resynth_limit_free(&self->limit);
    resynth_envelope_free(&self->envelope);
    for (uint32_t i = 0; i < RESYNTH_PARTS; i++) {
        resynth_part_free(&self->parts[i]);
    }
}

void resynth_ensemble_silence(resynth_ensemble *self)
{
    self->limit.is_limiting = false;
    self->envelope.total_power = 0;
    for (uint32_t i = 0; i < RESYNTH_PARTS; i++) {
        self->parts[i].is_sounding = false;
    }
}

void resynth_ensemble_step(resynth_ensemble *self, resynth_spectrum *spectrum, bool skips_main,
                           const resynth_settings *settings, const resynth_layout *layout)
{
    resynth_limit_apply(&self->limit, spectrum, settings->partials);
    resynth_find_notes(spectrum, layout);
    if (settings->moves_formants) {
        resynth_envelope_follow(&self->envelope, spectrum, layout);
    } else {
        self->envelope.total_power = 0;
    }
    const resynth_scene scene = {spectrum, settings, layout};
    for (uint32_t i = 0; i < RESYNTH_PARTS; i++) {
        resynth_part *part = &self->parts[i];
        if ((i == 0 && skips_main) || !resynth_part_is_on(&settings->parts[i])) {
            part->is_sounding = false;
            continue;
        }
        resynth_part_step(part, &scene, i);
        if (settings->moves_formants) {
            resynth_move_formants(part->tracks, &self->envelope, &scene,
                                  settings->parts[i].formant_ratio);
        }
    }
}
