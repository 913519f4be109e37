// The strongest partials that go in and come out, and the notes, for the window.
#include "plugins/resynth/display.h"

#include "plugins/resynth/engine.h"

static const float FAINTEST_NOTE_POWER = 1e-7F; // -70 dB; a room hums below that

/// Keeps the list in order, with powers in place of the levels.
static void offer(resynth_display_partials *list, float hz, float power)
{
    uint32_t at = (uint32_t)list->count;
    if (at < RESYNTH_DISPLAY_PARTIALS) {
        list->count++;
    } else if (power <= list->at[--at].level_db) {
        return;
    }
    for (; at > 0 && list->at[at - 1].level_db < power; at--) {
        list->at[at] = list->at[at - 1];
    }
    list->at[at] = (resynth_display_partial){hz, power};
}

/// Without a shift, the peaks as they are.
static void offer_peaks(resynth_display_partials *list, const resynth_spectrum *spectrum,
                        const resynth_shift *shift, float power_gain, float rate)
{
    const float weakest = exp10f(RESYNTH_DISPLAY_FLOOR_DB / 10.0F);
    for (uint32_t i = 0; i < spectrum->peaks.count; i++) {
        const float gain = shift ? shift->gain[i] : 1;
        const float power = spectrum->peaks.power[i] * gain * gain * power_gain;
        if (power > weakest) {
            offer(list, rate * (shift ? shift->frequency[i] : spectrum->peaks.frequency[i]), power);
        }
    }
}

static void offer_voices(resynth_display_partials *list, const resynth_path *path,
                         const resynth_branch *branch, float power_gain)
{
    for (uint32_t i = 0; i < RESYNTH_VOICE_COUNT; i++) {
        const resynth_voice_settings *voice = &path->branches.hop->settings.voices[i];
        const resynth_shift *shift = &branch->voices.at[i].shift;
        const float level = (voice->left * voice->left + voice->right * voice->right) / 2;
        if (shift->is_sounding) {
            offer_peaks(list, &branch->frame->spectrum, shift, power_gain * level,
                        path->sizes.rate);
        }
    }
}

static void convert_to_db(resynth_display_partials *list)
{
    for (uint32_t i = 0; i < (uint32_t)list->count; i++) {
        list->at[i].level_db = 10 * log10f(list->at[i].level_db);
    }
}

resynth_display_notes resynth_read_notes(const resynth_branches *branches)
{
    const resynth_settings *settings = &branches->hop->settings;
    const resynth_tuner *tuner =
        &(branches->hold.is_frozen ? &branches->held : &branches->live)->voices.tuner;
    const resynth_intonation *lead = resynth_tracks_lead(&tuner->tracks);
    resynth_display_notes notes = {0};
    if (!lead || tuner->tracks.lead_power < FAINTEST_NOTE_POWER) {
        return notes;
    }
    notes.sung_note = lead->pitch;
    notes.target_note =
        tuner->key == RESYNTH_NO_KEY ? (float)lead->target : (float)tuner->key + settings->bend;
    for (uint32_t i = 0; i < RESYNTH_VOICE_COUNT; i++) {
        if (resynth_voice_is_on(&settings->voices[i])) {
            float *note = i ? &notes.harmony_notes[i - 1] : &notes.lead_note;
            *note = lead->pitch + resynth_tuner_shift(tuner, lead, settings, i);
        }
    }
    return notes;
}

void resynth_display(const void *engine, void *display)
{
    const resynth_path *path = &((const resynth_engine *)engine)->path;
    const resynth_branches *branches = &path->branches;
    const resynth_spectrum *live = &branches->live.frame->spectrum;
    resynth_display_data *shown = display;
    *shown = (resynth_display_data){.notes = resynth_read_notes(branches)};
    const float per_channel = 1 / (float)path->sizes.channels, held = branches->hold.share;
    offer_peaks(&shown->in, live, NULL, per_channel, path->sizes.rate);
    if (branches->hop->lead_is_input) {
        const float lead = branches->hop->settings.voices[0].left;
        offer_peaks(&shown->out, live, NULL, per_channel * (1 - held) * lead * lead,
                    path->sizes.rate);
    }
    offer_voices(&shown->out, path, &branches->live, per_channel * (1 - held));
    offer_voices(&shown->out, path, &branches->held, per_channel * held);
    convert_to_db(&shown->in);
    convert_to_db(&shown->out);
}
