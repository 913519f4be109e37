// Harmonic grouping: the notes in a spectrum, each a fundamental and the peaks at its multiples.
#ifndef WARPFX_PLUGINS_RESYNTH_ANALYSIS_NOTES_H
#define WARPFX_PLUGINS_RESYNTH_ANALYSIS_NOTES_H

#include "plugins/resynth/analysis/spectrum.h"

enum {
    RESYNTH_MAX_NOTES = 32,
    RESYNTH_MAX_OVERTONES = 1024 ///< Of all notes together
};

/// Multiples of a fundamental that are this close are the same harmonic.
#define RESYNTH_SAME_MULTIPLE 0.04F

typedef struct {
    float fundamental, chirp, power;
    uint16_t root;                         ///< Its lowest peak
    uint16_t first_overtone, end_overtone; ///< In the list of overtones
} resynth_note;

typedef struct {
    resynth_note at[RESYNTH_MAX_NOTES]; ///< By their roots, from low to high
    uint32_t count, loudest;
    uint16_t overtones[RESYNTH_MAX_OVERTONES]; ///< Peaks, note by note from low to high
    uint8_t note_of_peak[RESYNTH_PEAK_ROOM];   ///< Its own, or else the loudest
    uint8_t harmonic[RESYNTH_PEAK_ROOM]; ///< Of each peak: 1 for a fundamental, 0 if in no note
} resynth_notes;

/// From the lowest on. Without the need for chords, only a solo is sure to be found whole.
void resynth_find_notes(resynth_notes *notes, const resynth_spectrum *spectrum,
                        const resynth_notes *previous, bool needs_chords,
                        const resynth_sizes *sizes);

/// The note that has nearly all the power, or NULL. In a chord, harmonics have several owners.
static inline const resynth_note *resynth_lone_note(const resynth_notes *notes,
                                                    const resynth_peaks *peaks)
{
    const float share = 0.9F;
    const resynth_note *note = &notes->at[notes->loudest];
    return notes->count && note->power > share * peaks->total_power ? note : NULL;
}

/// A peak's frequency over the fundamental of its note. A held peak keeps what it had in the input,
/// since a blur makes a dense chord of any melody.
static inline float resynth_peak_multiple(const resynth_spectrum *spectrum,
                                          const resynth_notes *notes, size_t peak)
{
    const resynth_peaks *peaks = &spectrum->peaks;
    if (spectrum->is_held) {
        return peaks->multiple[peak];
    }
    return notes->count ? peaks->frequency[peak] / notes->at[notes->note_of_peak[peak]].fundamental
                        : 1;
}

static inline bool resynth_multiples_agree(float multiple, float other)
{
    return fabsf(multiple - other) < RESYNTH_SAME_MULTIPLE * multiple;
}

#endif
