// A waveform keeps its shape if harmonic n gains n times the phase that the fundamental gains.
// Each harmonic is drawn toward that, only as fast as its detuning stays unheard. The fundamental's
// phase is refined on the way up, as its frequency was.
#include "plugins/resynth/lock.h"

#include "common/util.h"

static const float LOCKED_POWER = 0.5F;   // Of the whole; in a chord, harmonics have several owners
static const float SHARE = 0.2F;          // Of a harmonic's error, in each hop
static const float MOST_DETUNE = 0.003F;  // Of its shift
static const float GLIDE_WINDOWS = 0.08F; // A glide hides as much more as it covers in this time
static const float SWELL_RISE = 0.1F;     // A harmonic that swells faster hides more too:
static const float SWELL_TURNS = 0.1F;    // so many turns in a hop, for each unit of its rise

enum {
    LOCKED_OVERTONES = 3 // Fewer could be chance
};

void resynth_lock_harmonics(resynth_track *tracks, const resynth_scene *scene)
{
    const resynth_spectrum *spectrum = scene->spectrum;
    const resynth_note *note = &spectrum->notes[spectrum->loudest_note];
    if (!spectrum->note_count || note->end_overtone - note->first_overtone < LOCKED_OVERTONES ||
        note->power <= LOCKED_POWER * spectrum->total_power) {
        return;
    }
    const resynth_peak *root = &spectrum->peaks[note->root];
    const float moved = fabsf(tracks[note->root].frequency / root->frequency - 1);
    const float glide = GLIDE_WINDOWS * (float)scene->layout->window_frames * fabsf(note->glide);
    const float leeway =
        (MOST_DETUNE * note->fundamental + glide) * moved * (float)scene->layout->hop_frames;

    // A missing fundamental lies between two neighbours. A phase common to all leaves the envelope.
    const uint32_t root_phase = tracks[note->root].phase;
    uint32_t phase = root->harmonic == 1
                         ? root_phase
                         : tracks[spectrum->overtones[note->first_overtone]].phase - root_phase;
    const uint32_t common_phase = root_phase - root->harmonic * phase;
    float total_weight = root->power;
    for (uint32_t i = note->first_overtone; i < note->end_overtone; i++) {
        const resynth_peak *peak = &spectrum->peaks[spectrum->overtones[i]];
        resynth_track *track = &tracks[spectrum->overtones[i]];
        const float number = peak->harmonic, weight = peak->power * number * number;
        const float error = resynth_turns(track->phase - common_phase - peak->harmonic * phase);
        const float most = number * leeway + SWELL_TURNS * MAX(peak->rise - SWELL_RISE, 0);
        track->phase -= resynth_fixed(CLAMP(SHARE * error, -most, most));
        total_weight += weight;
        phase += resynth_fixed(error * (weight / (total_weight * number)));
    }
}
