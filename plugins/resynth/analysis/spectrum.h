// The short-time spectrum of one window, cut into peaks. Each bin is an oscillator, and a peak's
// bins move together, so their sum keeps its envelope. Frequencies are in turns a sample frame
// (hertz over the rate), and times count from the window's centre.
#ifndef WARPFX_PLUGINS_RESYNTH_ANALYSIS_SPECTRUM_H
#define WARPFX_PLUGINS_RESYNTH_ANALYSIS_SPECTRUM_H

#include "plugins/resynth/phase.h"
#include "plugins/resynth/sizes.h"
#include "plugins/resynth/stereo_bin.h"

#include <stdbool.h>

enum {
    RESYNTH_MAX_PEAKS = RESYNTH_MAX_BINS / 2,
    RESYNTH_PEAK_ROOM = RESYNTH_MAX_PEAKS + SIMD_MAX_LANES ///< For a last, partial vector
};

/// Lower peaks have no pitch.
#define RESYNTH_INFRASOUND_HZ 18.0F

/// Weaker peaks are silence.
#define RESYNTH_SILENT_POWER 1e-18F

/// A peak whose fit leaves less is taken for a sine, and not for noise.
#define RESYNTH_CLEAN_RESIDUAL 0.15F

/// One that leaves more is too wide for a harmonic.
#define RESYNTH_CLICK_RESIDUAL 2.0F

/// A peak's flags.
enum {
    RESYNTH_TRANSIENT = 1, ///< It sounds through the short window
    RESYNTH_STARTING = 2,  ///< It is still almost silent at the centre
    RESYNTH_TONE = 4       ///< It has been separated from its neighbours, and has one bin
};

/// From low to high, with an array for each property so that loops take several peaks at a time.
typedef struct {
    _Alignas(64) float frequency[RESYNTH_PEAK_ROOM];
    float chirp[RESYNTH_PEAK_ROOM]; ///< Chirp rate: the change of frequency in one sample frame
    float power[RESYNTH_PEAK_ROOM]; ///< For a sine, the sum of the channels' squared amplitudes
    float slope[RESYNTH_PEAK_ROOM]; ///< Amplitude slope: at 1, it grows by e^(2 pi) over a window
    float residual[RESYNTH_PEAK_ROOM];     ///< Of the fit, in bins: 0 for a sine or a chirp
    float start_frames[RESYNTH_PEAK_ROOM]; ///< When its sound starts, if that is in the window
    float valley_power[RESYNTH_PEAK_ROOM]; ///< Of its first bin, where it meets the peak below
    int32_t first[RESYNTH_PEAK_ROOM], end[RESYNTH_PEAK_ROOM]; ///< Its bins
    int32_t flags[RESYNTH_PEAK_ROOM];
    uint16_t predecessor[RESYNTH_PEAK_ROOM]; ///< The same partial's peak in the previous frame

    // Only a held spectrum has these, and a tone has a step; otherwise they are 0.
    float multiple[RESYNTH_PEAK_ROOM];                          ///< See resynth_peak_multiple()
    uint32_t phase[RESYNTH_PEAK_ROOM], step[RESYNTH_PEAK_ROOM]; ///< Added to those of its bins

    uint32_t count;
    uint32_t tones_end;           ///< No peak from here on is a tone
    float top_power, total_power; ///< Of the strongest peak, and of all
    int32_t onset_frames;         ///< When the starting peaks will sound
} resynth_peaks;

/// A 1 for each peak that needs a closer look, and otherwise 0.
typedef uint8_t resynth_marks[RESYNTH_PEAK_ROOM];

/// Moves `index` up to a mark. False if none is left before `count`.
static inline bool resynth_seek_mark(const uint8_t *marks, size_t *index, size_t count)
{
    const uint8_t *found = memchr(marks + *index, 1, count - *index);
    *index = found ? (size_t)(found - marks) : count;
    return found;
}

/// What the lowest peaks held. It has no pitch, so no voice sounds it, and the output gets it once.
typedef struct {
    float value[2], slope[2]; ///< For each channel; the slope is the change in a hop
} resynth_infrasound;

typedef struct {
    resynth_peaks peaks;              ///< Silence has none, and then the rest means nothing
    stereo_bin *bins;                 ///< Complex amplitudes, with a margin to spare on both sides
    uint16_t *peak_of_bin;            ///< An index into `peaks`
    resynth_infrasound infrasound[2]; ///< At the centre, and a hop later
    bool is_held; ///< It comes from freeze or blur, so its phases are not the input's
} resynth_spectrum;

/// False if memory is short; release it all the same.
bool resynth_spectrum_init(resynth_spectrum *self, uint32_t bins);
void resynth_spectrum_release(resynth_spectrum *self);

/// For assertions: the peaks are in order with bins of their own, and have predecessors.
bool resynth_spectrum_is_valid(const resynth_spectrum *self, const resynth_spectrum *previous,
                               const resynth_sizes *sizes);

/// Finds the top and total powers, and leaves no power in the rest of the last four peaks.
void resynth_sum_powers(resynth_peaks *peaks);

/// A peak's complex amplitudes at the centre of the window, without its `phase`.
static inline stereo_bin resynth_peak_value(const resynth_spectrum *self, size_t peak)
{
    stereo_bin sum = {0};
    for (int32_t k = self->peaks.first[peak]; k < self->peaks.end[peak]; k++) {
        sum += self->bins[k];
    }
    return sum;
}

static inline void resynth_spectrum_clear(resynth_spectrum *self)
{
    self->peaks.count = 0;
    self->peaks.top_power = self->peaks.total_power = 0;
    self->infrasound[0] = self->infrasound[1] = (resynth_infrasound){0};
}

#endif
