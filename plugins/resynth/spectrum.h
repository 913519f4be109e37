// One frame of sound, as every stage sees it: bins, grouped into peaks, grouped into notes. A
// peak's bins are oscillators that move together, so their sum keeps its envelope. Frequencies are
// in turns a frame, and times are counted from the frame's centre.
#ifndef WARPFX_PLUGINS_RESYNTH_SPECTRUM_H
#define WARPFX_PLUGINS_RESYNTH_SPECTRUM_H

#include "plugins/resynth/quad.h"

#include <stdbool.h>

enum {
    RESYNTH_MAX_NOTES = 32,
    RESYNTH_MAX_OVERTONES = 1024 ///< Of all notes together
};

/// Weaker peaks are silence.
#define RESYNTH_SILENT_POWER 1e-18F

typedef struct {
    float frequency;
    float glide;        ///< The change of frequency in one frame
    float power;        ///< For a sine, the sum of the channels' squared amplitudes
    float rise;         ///< How fast the amplitude grows; at 1, by e^(2 pi) over a window
    float misfit;       ///< How far it is from a gliding sine, in bins
    float delay_frames; ///< The centre of its energy

    uint32_t phase, tuning; ///< Added to the phase and the step of each of its bins
    uint16_t first, end;    ///< Its bins
    uint16_t ancestor;      ///< The peak that it was in the frame before
    uint8_t note;           ///< Its own, or else the loudest
    uint8_t harmonic;       ///< 1 for a fundamental; 0 if it belongs to no note
    bool is_attack;         ///< It sounds through the short window
    bool is_starting;       ///< It is still almost silent at the centre
    bool is_dropped;
} resynth_peak;

typedef struct {
    float fundamental, glide, power;
    uint16_t root;                         ///< Its lowest peak
    uint16_t first_overtone, end_overtone; ///< In the spectrum's list
} resynth_note;

typedef struct {
    quad *bins; ///< Complex amplitudes
    uint16_t *peak_of_bin;
    resynth_peak *peaks; ///< From low to high
    uint32_t peak_count;
    float top_power, total_power;
    uint32_t onset_frames; ///< When the starting peaks will sound, in whole hops

    resynth_note notes[RESYNTH_MAX_NOTES];
    uint32_t note_count, loudest_note;
    uint16_t overtones[RESYNTH_MAX_OVERTONES]; ///< Peaks, note by note from low to high
} resynth_spectrum;

/// False if memory is short; free it all the same.
bool resynth_spectrum_allocate(resynth_spectrum *self, uint32_t bins, uint32_t max_peaks);
void resynth_spectrum_free(resynth_spectrum *self);

/// Lists the bins where a valley of `power` starts a new peak: 0 first, and `bins` last. Returns
/// the number of peaks, which is at most (bins + 1) / 2.
uint32_t resynth_find_valleys(uint16_t *edges, const float *power, uint32_t bins);

/// A frequency as a step of the oscillator job.
static inline uint32_t resynth_fixed(float turns)
{
    return (uint32_t)(int64_t)(turns * 0x1p32F);
}

/// The step between the bins of a transform.
static inline uint32_t resynth_bin_step(uint32_t frames)
{
    return 0x80000000U / (frames / 2);
}

/// A phase that looks random, and is the same in every run.
static inline uint32_t resynth_scramble(uint32_t x)
{
    x = (x ^ x >> 16) * 0x7FEB352DU;
    x = (x ^ x >> 15) * 0x846CA68BU;
    return x ^ x >> 16;
}

/// A phase or a step in turns, from -0.5 to 0.5.
static inline float resynth_turns(uint32_t fixed)
{
    return (float)(int32_t)fixed * 0x1p-32F;
}

#endif
