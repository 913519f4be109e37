// One window of sound, as every stage sees it: bins, grouped into peaks, grouped into notes. A
// peak's bins are oscillators that move together, so their sum keeps its envelope. Frequencies are
// in turns a sample frame (hertz over the rate), and times are counted from the window's centre.
#ifndef WARPFX_PLUGINS_RESYNTH_SPECTRUM_H
#define WARPFX_PLUGINS_RESYNTH_SPECTRUM_H

#include "plugins/resynth/phase.h"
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
    float glide;        ///< The change of frequency in one sample frame
    float power;        ///< For a sine, the sum of the channels' squared amplitudes
    float rise;         ///< How fast the amplitude grows; at 1, by e^(2 pi) over a window
    float misfit;       ///< How far it is from a gliding sine, in bins
    float delay_frames; ///< The centre of its energy

    uint32_t phase, tuning; ///< Added to the phase and the step of each of its bins
    uint16_t first, end;    ///< Its bins
    uint16_t ancestor;      ///< The peak that it was a hop ago
    uint8_t note;           ///< Its own, or else the loudest
    uint8_t harmonic;       ///< 1 for a fundamental; 0 if it belongs to no note
    bool is_attack;         ///< It sounds through the short window
    bool is_starting;       ///< It is still almost silent at the centre
    bool is_dropped;        ///< It is silent, or beyond the limit on partials
} resynth_peak;

typedef struct {
    float fundamental, glide, power;
    uint16_t root;                         ///< Its lowest peak
    uint16_t first_overtone, end_overtone; ///< In the spectrum's list
} resynth_note;

typedef struct {
    quad *bins;            ///< Complex amplitudes
    uint16_t *peak_of_bin; ///< An index into `peaks`
    resynth_peak *peaks;   ///< From low to high
    uint32_t peak_count;
    float top_power, total_power; ///< Of the strongest peak, and of all
    uint32_t onset_frames;        ///< When the starting peaks will sound, in whole hops
    bool is_held; ///< It comes from freeze or blur, so its phases are not the input's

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

/// A peak's complex amplitudes at the centre of the window, without its `phase`.
static inline quad resynth_value_at_centre(const resynth_spectrum *self, const resynth_peak *peak)
{
    quad sum = {0};
    for (uint32_t k = peak->first; k < peak->end; k++) {
        sum += self->bins[k];
    }
    return sum;
}

#endif
