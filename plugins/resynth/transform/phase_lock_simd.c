// Between neighbours, this is loose phase locking: Puckette, "Phase-locked vocoder" (WASPAA, 1995).
// Each valley is a spring between the phases of two peaks, as stiff as the power in it. Clean sines
// have empty valleys and stay free; peaks of noise move in groups, and slip at the weakest places.
//
// Between harmonics, it is shape invariance: Quatieri and McAulay, "Shape invariant time-scale and
// pitch modification of speech" (IEEE Trans. Signal Processing, 1992). A waveform keeps its shape
// if harmonic n gains n times the phase that the fundamental gains.
#include "plugins/resynth/transform/phase_lock.h"

#include "common/simd/vector.h"
#include "common/util.h"

static const float MOST_DETUNE = 0.002F; // Locking moves no partial by more than 3.5 cents

static const float STIFFNESS = 12;         // Of a valley, for its power
static const float FASTEST_DRIFT = 0.03F;  // In turns a hop; peaks that part faster can't be held
static const float LOOSE_RESIDUAL = 0.45F; // A peak that fits better is heavier than its power

static const float SHARE = 0.17F;         // Of a harmonic's error, in each hop
static const float GLIDE_WINDOWS = 0.26F; // A slide hides as much more as it covers in this time

enum {
    RELAXATIONS = 2 // In each frame, and one more after a hop without one
};

static void lock_neighbours(resynth_shift *restrict shift, const resynth_context *context)
{
    const resynth_peaks *restrict peaks = &context->frame->spectrum.peaks;
    const size_t count = peaks->count;
    const uint32_t hops = context->frame->elapsed_hops;
    const float hop = (float)context->sizes->hop_frames;
    float springs[RESYNTH_PEAK_ROOM], pulls[RESYNTH_PEAK_ROOM];
    springs[0] = springs[count] = pulls[0] = pulls[count] = 0;
    for (size_t i = 1; i < count; i++) {
        const float drift = resynth_turns(shift->step[i] - shift->step[i - 1]) *
                            (hop / (FASTEST_DRIFT * (float)hops));
        springs[i] = STIFFNESS * peaks->valley_power[i] / (1 + drift * drift * (drift * drift));
    }
    for (uint32_t round = 0; round < RELAXATIONS + hops - 1; round++) {
        for (size_t i = 1; i < count; i++) {
            const float gap = resynth_turns(shift->phase[i] - shift->phase[i - 1]);
            pulls[i] = springs[i] * gap * (1 - 2 * fabsf(gap)); // Like a sine, it lets go
        }
        for (size_t i = 0; i < count; i++) {
            const float looseness = peaks->residual[i] * peaks->residual[i];
            const float inertia = peaks->power[i] * (looseness + LOOSE_RESIDUAL * LOOSE_RESIDUAL) +
                                  looseness * (springs[i] + springs[i + 1]);
            const float turns =
                looseness * (pulls[i + 1] - pulls[i]) / (inertia + RESYNTH_SILENT_POWER);
            const float most = MOST_DETUNE * hop * peaks->frequency[i];
            shift->phase[i] += resynth_fixed(CLAMP(turns, -most, most));
        }
    }
}

/// The phases that a note's harmonics would gain if they were in step.
typedef struct {
    uint32_t common; ///< To all; it leaves the envelope as it is
    uint32_t fundamental;
} phase_line;

static float error_of(phase_line line, uint32_t phase, uint8_t harmonic)
{
    return resynth_turns(phase - line.common - harmonic * line.fundamental);
}

/// Each harmonic refines the line for the next, as it did the note's frequency.
static phase_line fit_line(const uint32_t *phases, const resynth_frame *frame,
                           const resynth_note *note)
{
    const resynth_notes *notes = &frame->notes;
    const uint16_t root = note->root, second = notes->overtones[note->first_overtone];
    // A missing fundamental lies between two neighbours.
    const uint32_t phase =
        notes->harmonic[root] == 1 ? phases[root] : phases[second] - phases[root];
    phase_line line = {phases[root] - notes->harmonic[root] * phase, phase};
    float total_weight = frame->spectrum.peaks.power[root];
    for (uint32_t overtone = note->first_overtone; overtone < note->end_overtone; overtone++) {
        const uint16_t i = notes->overtones[overtone];
        const float number = notes->harmonic[i], moment = frame->spectrum.peaks.power[i] * number;
        total_weight += moment * number;
        line.fundamental +=
            resynth_fixed(error_of(line, phases[i], notes->harmonic[i]) * (moment / total_weight));
    }
    return line;
}

static void lock_harmonics(resynth_shift *shift, const resynth_context *context)
{
    const resynth_peaks *peaks = &context->frame->spectrum.peaks;
    const resynth_notes *notes = &context->frame->notes;
    const resynth_note *note = resynth_lone_note(notes, peaks);
    if (!note || note->end_overtone == note->first_overtone) {
        return;
    }
    const uint16_t root = note->root;
    const float moved = fabsf(shift->frequency[root] - peaks->frequency[root]);
    const float slide =
        GLIDE_WINDOWS * (float)context->sizes->window_frames * fabsf(shift->chirp[root]);
    const float leeway = (MOST_DETUNE * moved + slide) * (float)context->sizes->hop_frames;
    const phase_line line = fit_line(shift->phase, context->frame, note);
    for (int32_t overtone = note->first_overtone - 1; overtone < note->end_overtone; overtone++) {
        const uint16_t i = overtone < note->first_overtone ? root : notes->overtones[overtone];
        const float turns = SHARE * error_of(line, shift->phase[i], notes->harmonic[i]);
        const float most = leeway * (float)notes->harmonic[i];
        shift->phase[i] -= resynth_fixed(CLAMP(turns, -most, most));
    }
}

const resynth_phase_lock_loops SIMD_NAME(resynth_phase_lock) = {lock_neighbours, lock_harmonics};
