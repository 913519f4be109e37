// Shape-invariant phase locking, after Quatieri and McAulay, "Shape invariant time-scale and pitch
// modification of speech" (IEEE Trans. Signal Processing, 1992).
//
// A waveform keeps its shape if harmonic n gains n times the phase that the fundamental gains.
// Each harmonic is drawn toward that, only as fast as its detuning stays unheard. The fundamental's
// phase is refined on the way up, as its frequency was.
#include "plugins/resynth/transform/phase_lock.h"

#include "common/util.h"

static const float LOCKED_POWER = 0.5F;   // Of the whole; in a chord, harmonics have several owners
static const float SHARE = 0.2F;          // Of a harmonic's error, in each hop
static const float MOST_DETUNE = 0.003F;  // Of its shift
static const float CHIRP_WINDOWS = 0.08F; // A chirp hides as much more as it covers in this time
static const float SWELL_SLOPE = 0.1F;    // A harmonic that swells faster hides more too:
static const float SWELL_TURNS = 0.1F;    // so many turns in a hop, for each unit of its rise

enum {
    LOCKED_OVERTONES = 3 // Fewer could be chance
};

void resynth_lock_harmonics(resynth_shift *shift, const resynth_context *context)
{
    const resynth_peaks *peaks = &context->frame->spectrum.peaks;
    const resynth_notes *notes = &context->frame->notes;
    const resynth_note *note = &notes->at[notes->loudest];
    if (!notes->count || note->end_overtone - note->first_overtone < LOCKED_OVERTONES ||
        note->power <= LOCKED_POWER * peaks->total_power) {
        return;
    }
    const uint16_t root = note->root;
    const float moved = fabsf(shift->frequency[root] / peaks->frequency[root] - 1);
    const float chirp = CHIRP_WINDOWS * (float)context->sizes->window_frames * fabsf(note->chirp);
    const float leeway =
        (MOST_DETUNE * note->fundamental + chirp) * moved * (float)context->sizes->hop_frames;

    // A missing fundamental lies between two neighbours. A phase common to all leaves the envelope.
    uint32_t phase =
        notes->harmonic[root] == 1
            ? shift->phase[root]
            : shift->phase[notes->overtones[note->first_overtone]] - shift->phase[root];
    const uint32_t common_phase = shift->phase[root] - notes->harmonic[root] * phase;
    float total_weight = peaks->power[root];
    for (uint32_t overtone = note->first_overtone; overtone < note->end_overtone; overtone++) {
        const uint16_t i = notes->overtones[overtone];
        const float number = notes->harmonic[i], weight = peaks->power[i] * number * number;
        const float error =
            resynth_turns(shift->phase[i] - common_phase - notes->harmonic[i] * phase);
        const float most = number * leeway + SWELL_TURNS * MAX(peaks->slope[i] - SWELL_SLOPE, 0);
        shift->phase[i] -= resynth_fixed(CLAMP(SHARE * error, -most, most));
        total_weight += weight;
        phase += resynth_fixed(error * (weight / (total_weight * number)));
    }
}
