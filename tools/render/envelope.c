// Temporal envelope shaping by a short-time Fourier transform. Each frame of the shifted sound is
// given the source's power in every half octave. The two windows hold as many cycles of what
// belongs together, so a steady partial spreads alike in both, and keeps its level.
#include "tools/render/envelope.h"

#include "common/dsp/scalar.h"
#include "common/util.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double WINDOW_SECONDS = 0.017; // A shorter one would copy a low voice's pulses
static const double LOWEST_HZ = 590;        // From here down, the window is too short to judge
static const double HIGHEST = 0.45;         // Of the rate; the shifter mutes what passes half
static const float LEAST_GAIN = 0.25F, MOST_GAIN = 1.5F; // More raises the echo before a hit
static const float SILENT_POWER = 1e-14F;

enum {
    OVERLAP = 4,
    BANDS_AN_OCTAVE = 2,
    BANDS = 12 // The first stays as it is, and the last has all above 26 kHz
};

/// The source or the shifted sound.
typedef struct {
    fft_plan fft;
    uint32_t channels, window_frames;
    uint32_t kept_frames; ///< Each line has so many before the present block
    float *lines, *window, *windowed, *powers;
    fft_planes *spectra; ///< For each channel
    float *places;       ///< For each bin: the number of the band below, and the way to the next
    uint32_t judged_bins;
} side;

struct envelope_restorer {
    side source, shifted;
    uint32_t hop_frames, filled_frames;
    float *sums; ///< For each channel, a window of overlap-add, whose first hop is being played
};

static float *line_of(const side *self, size_t channel)
{
    return self->lines + channel * (self->kept_frames + BLOCK_FRAMES);
}

/// `rate` is that at which its frequencies are the source's.
static void side_init(side *self, double rate, double highest_hz)
{
    const uint32_t frames = self->window_frames,
                   size = MAX(2U << (31 - __builtin_clz(frames - 1)), 64);
    self->lines =
        allocate_or_exit(self->channels, (self->kept_frames + BLOCK_FRAMES) * sizeof(float));
    self->window = restorer_window_new(frames);
    self->windowed = allocate_or_exit(size, sizeof(float));
    self->powers = allocate_or_exit(size / 2 + 1, sizeof(float));
    self->places = allocate_or_exit(size / 2 + 1, sizeof(float));
    self->spectra = allocate_or_exit(self->channels, sizeof(fft_planes));
    restorer_fft_init(&self->fft, size);
    for (uint32_t c = 0; c < self->channels; c++) {
        restorer_planes_init(&self->spectra[c], size);
    }
    for (uint32_t k = 0; k <= size / 2; k++) {
        const double place = BANDS_AN_OCTAVE * log2(fmax(k * rate / size / LOWEST_HZ, 1));
        self->places[k] = (float)fmin(place, BANDS - 1);
    }
    self->judged_bins = (uint32_t)(highest_hz / rate * size);
}

static void side_release(side *self)
{
    for (uint32_t c = 0; c < self->channels; c++) {
        fft_planes_release(&self->spectra[c]);
    }
    fft_release(&self->fft);
    free(self->spectra);
    free(self->lines);
    free(self->window);
    free(self->windowed);
    free(self->powers);
    free(self->places);
}

envelope_restorer *envelope_new(const restorer_spec *spec)
{
    envelope_restorer *self = allocate_or_exit(1, sizeof *self);
    self->hop_frames = (uint32_t)ceil(WINDOW_SECONDS * spec->rate / spec->ratio / OVERLAP);
    const uint32_t shifted = OVERLAP * self->hop_frames;
    const uint32_t source = (uint32_t)lround(shifted * spec->ratio);
    const uint32_t source_start = spec->latency_frames + (shifted + source) / 2; // Same centres
    self->source = (side){.channels = spec->source_channels, source, source_start};
    self->shifted = (side){.channels = spec->shifted_channels, shifted, shifted};
    const double highest_hz = HIGHEST * spec->rate / fmax(spec->ratio, 1);
    side_init(&self->source, spec->rate, highest_hz);
    side_init(&self->shifted, spec->rate / spec->ratio, highest_hz);
    self->sums = allocate_or_exit(spec->shifted_channels, shifted * sizeof(float));
    return self;
}

void envelope_free(envelope_restorer *self)
{
    if (self) {
        side_release(&self->source);
        side_release(&self->shifted);
        free(self->sums);
        free(self);
    }
}

uint32_t envelope_delay_frames(const envelope_restorer *self)
{
    return self->shifted.window_frames;
}

/// Transforms the window that starts at this frame of the lines, and adds up each band's power.
static void analyse(side *self, uint32_t start, float bands[BANDS + 1])
{
    const size_t frames = self->window_frames, bins = self->judged_bins;
    float *restrict windowed = self->windowed, *restrict powers = self->powers;
    memset(powers, 0, bins * sizeof(float));
    memset(windowed + frames, 0, (self->fft.frames - frames) * sizeof(float));
    for (size_t c = 0; c < self->channels; c++) {
        const float *samples = line_of(self, c) + start;
        const fft_planes spectrum = self->spectra[c];
        for (size_t i = 0; i < frames; i++) {
            windowed[i] = self->window[i] * samples[i];
        }
        self->fft.loops->forward(&self->fft, spectrum, windowed, 0, 1);
        for (size_t k = 0; k < bins; k++) {
            powers[k] += spectrum.re[k] * spectrum.re[k] + spectrum.im[k] * spectrum.im[k];
        }
    }
    const float scale = 1 / ((float)self->fft.frames * (float)frames * (float)self->channels);
    for (size_t band = 0, k = 0; band < BANDS; band++) {
        float sum = 0, above = 0;
        for (; k < bins && self->places[k] < (float)(band + 1); k++) {
            sum += powers[k];
            above += powers[k] * (self->places[k] - (float)band);
        }
        bands[band] += scale * (sum - above);
        bands[band + 1] += scale * above;
    }
}

/// Needs the spectra of the shifted sound.
static void overlap_add(envelope_restorer *self, const float gains[BANDS + 1])
{
    side *shifted = &self->shifted;
    const size_t frames = shifted->window_frames, hop = self->hop_frames;
    const size_t bins = shifted->fft.frames / 2 + 1;
    const float scale = 8.0F / 3 / OVERLAP / (float)shifted->fft.frames; // For Hann's square
    float *restrict weights = shifted->powers;
    for (size_t k = 0; k < bins; k++) {
        const int32_t band = (int32_t)shifted->places[k];
        weights[k] = scale * lerp(gains[band], gains[band + 1], shifted->places[k] - (float)band);
    }
    for (size_t c = 0; c < shifted->channels; c++) {
        const fft_planes spectrum = shifted->spectra[c];
        float *restrict sums = self->sums + c * frames;
        for (size_t k = 0; k < bins; k++) {
            spectrum.re[k] *= weights[k];
            spectrum.im[k] *= weights[k];
        }
        shifted->fft.loops->inverse(&shifted->fft, shifted->windowed, spectrum, 0,
                                    (uint32_t)frames);
        memmove(sums, sums + hop, (frames - hop) * sizeof(float));
        memset(sums + frames - hop, 0, hop * sizeof(float));
        for (size_t i = 0; i < frames; i++) {
            sums[i] += shifted->window[i] * shifted->windowed[i];
        }
    }
}

/// For the windows that end at this frame of the block, which is where they start in the lines.
static void step(envelope_restorer *self, uint32_t frame)
{
    float wanted[BANDS + 1] = {0}, found[BANDS + 1] = {0}, gains[BANDS + 1] = {1};
    analyse(&self->source, frame, wanted);
    analyse(&self->shifted, frame, found);
    for (size_t band = 1; band <= BANDS; band++) {
        const float power =
            (fmaxf(wanted[band], 0) + SILENT_POWER) / (fmaxf(found[band], 0) + SILENT_POWER);
        gains[band] = fminf(fmaxf(sqrtf(power), LEAST_GAIN), MOST_GAIN);
    }
    overlap_add(self, gains);
}

static void take_block(const side *self, const signal_block *block, uint32_t frames)
{
    for (size_t c = 0; c < self->channels; c++) {
        memcpy(line_of(self, c) + self->kept_frames, block_row(block, c), frames * sizeof(float));
    }
}

static void drop_block(const side *self, uint32_t frames)
{
    for (size_t c = 0; c < self->channels; c++) {
        memmove(line_of(self, c), line_of(self, c) + frames, self->kept_frames * sizeof(float));
    }
}

void envelope_run(envelope_restorer *self, const signal_block *source, const signal_block *shifted)
{
    take_block(&self->source, source, source->frames);
    take_block(&self->shifted, shifted, source->frames);
    for (uint32_t done = 0; done < source->frames;) {
        const uint32_t frames = MIN(source->frames - done, self->hop_frames - self->filled_frames);
        for (size_t c = 0; c < shifted->channels; c++) {
            memcpy(block_row(shifted, c) + done,
                   self->sums + c * self->shifted.window_frames + self->filled_frames,
                   frames * sizeof(float));
        }
        done += frames;
        self->filled_frames = (self->filled_frames + frames) % self->hop_frames;
        if (self->filled_frames == 0) {
            step(self, done);
        }
    }
    drop_block(&self->source, source->frames);
    drop_block(&self->shifted, source->frames);
}
