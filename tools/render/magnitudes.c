// Iterative spectrogram inversion, after Griffin and Lim (1984), with the shifted sound as the
// first estimate. The reference is the source, resampled to the same pitch. Each frame keeps its
// phases and moves towards the reference's magnitudes. It does so in place, so that the next frame
// starts from the result, which takes fewer passes.
//
// A frame that holds an onset would spread it over the whole window. So a band takes part only as
// far as its power has been there for as long as the two windows overlap.
#include "tools/render/magnitudes.h"

#include "common/util.h"
#include "tools/render/converter.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double WINDOW_SECONDS = 0.09; // To the nearest power of two
static const double HIGHEST = 0.4;         // Of the rate; the reference's filter is flat so far
static const float STEP = 1.3F;            // Over-relaxation; more would widen a vibrato's partials
static const float LEAST_GAIN = 0.25F, MOST_GAIN = 2;
static const float FIRST_SHARE = 1e-4F; // Of a band that has just begun to sound
static const float SILENT_POWER = 1e-12F;

enum {
    OVERLAP = 4,
    PASSES = 2,
    PASS_HOPS = OVERLAP - 1, // So far behind, a frame has all that the pass before does to it
    TARGETS = (PASSES - 1) * PASS_HOPS + 1,
    BAND_BINS = 64,
    FILTER_TAPS = 32
};

/// What one frame is to become.
typedef struct {
    float *powers; ///< For each bin
    float *steps;  ///< For each band
} target;

typedef struct {
    rate_converter *converter;
    float *reference;        ///< From the start of the latest window on
    float *line;             ///< The shifted sound: the delay, and then the present block
    float *settled_powers;   ///< For each band
    target targets[TARGETS]; ///< A ring, by the number of the hop
} channel;

struct magnitude_restorer {
    restorer_spec spec;
    fft_plan fft;
    float *window, *windowed;
    uint32_t hop_frames, bands;
    uint32_t wait_frames; ///< For the end of the reference's window
    float growth;         ///< Of a settled power, in a hop
    channel *channels;

    int64_t frames_run;
    uint32_t reference_frames, reference_room;
};

uint32_t magnitudes_delay_frames(const magnitude_restorer *self)
{
    return self->wait_frames + self->fft.frames + (TARGETS - 1) * self->hop_frames;
}

/// Where the reference's window starts for the first pass, once so many frames have run.
static int64_t reference_start(const magnitude_restorer *self, int64_t frames_run)
{
    const int64_t half = self->fft.frames / 2;
    const int64_t centre = frames_run - self->wait_frames - half - self->spec.latency_frames;
    return llround((double)centre / self->spec.ratio) - half;
}

static void channel_init(channel *self, const magnitude_restorer *owner)
{
    self->converter = converter_new(1 / owner->spec.ratio, FILTER_TAPS);
    self->reference = allocate_or_exit(owner->reference_room, sizeof(float));
    self->line = allocate_or_exit(magnitudes_delay_frames(owner) + BLOCK_FRAMES, sizeof(float));
    self->settled_powers = allocate_or_exit(owner->bands, sizeof(float));
    for (size_t i = 0; i < TARGETS; i++) {
        self->targets[i] = (target){allocate_or_exit(owner->bands, BAND_BINS * sizeof(float)),
                                    allocate_or_exit(owner->bands, sizeof(float))};
    }
}

static void channel_release(channel *self)
{
    converter_free(self->converter);
    free(self->reference);
    free(self->line);
    free(self->settled_powers);
    for (size_t i = 0; i < TARGETS; i++) {
        free(self->targets[i].powers);
        free(self->targets[i].steps);
    }
}

magnitude_restorer *magnitudes_new(const restorer_spec *spec)
{
    const uint32_t frames =
        MAX(1U << lround(log2(WINDOW_SECONDS * spec->rate / spec->ratio)), 4 * BAND_BINS);
    const double reach = frames / 2.0 * spec->ratio + FILTER_TAPS * fmax(spec->ratio, 1);
    magnitude_restorer *self = allocate_or_exit(1, sizeof *self);
    restorer_fft_init(&self->fft, frames);
    self->spec = *spec;
    self->window = restorer_window_new(frames);
    self->windowed = allocate_or_exit(frames, sizeof(float));
    self->hop_frames = frames / OVERLAP;
    self->bands = (uint32_t)(HIGHEST * fmin(spec->ratio, 1) * frames / BAND_BINS);
    self->wait_frames = (uint32_t)fmax(reach - frames / 2.0 - spec->latency_frames, 0);
    self->growth = powf(FIRST_SHARE, -2 / (OVERLAP * (1 + (float)spec->ratio)));
    self->reference_frames = (uint32_t)-reference_start(self, 0);
    self->reference_room = self->reference_frames + (uint32_t)(2 * BLOCK_FRAMES / spec->ratio);
    self->channels = allocate_or_exit(spec->shifted_channels, sizeof(channel));
    for (size_t c = 0; c < spec->shifted_channels; c++) {
        channel_init(&self->channels[c], self);
    }
    return self;
}

void magnitudes_free(magnitude_restorer *self)
{
    if (self) {
        for (size_t c = 0; c < self->spec.shifted_channels; c++) {
            channel_release(&self->channels[c]);
        }
        fft_release(&self->fft);
        free(self->channels);
        free(self->window);
        free(self->windowed);
        free(self);
    }
}

static fft_planes transform(magnitude_restorer *self, const float *samples)
{
    float *restrict windowed = self->windowed;
    for (size_t i = 0, frames = self->fft.frames; i < frames; i++) {
        windowed[i] = self->window[i] * samples[i];
    }
    self->fft.loops->forward(&self->fft, self->fft.bins, windowed, 0, 1);
    return self->fft.bins;
}

static void aim(magnitude_restorer *self, target wanted, float *settled_powers,
                const float *reference)
{
    const fft_planes bins = transform(self, reference);
    for (size_t k = 0, end = (size_t)self->bands * BAND_BINS; k < end; k++) {
        wanted.powers[k] = bins.re[k] * bins.re[k] + bins.im[k] * bins.im[k] + SILENT_POWER;
    }
    for (size_t band = 0; band < self->bands; band++) {
        float power = 0;
        for (size_t k = 0; k < BAND_BINS; k++) {
            power += wanted.powers[band * BAND_BINS + k];
        }
        const float grown = self->growth * settled_powers[band] + FIRST_SHARE * power;
        settled_powers[band] = MIN(grown, power);
        wanted.steps[band] = STEP * settled_powers[band] / power;
    }
}

/// Adds what the frame lacks.
static void correct(magnitude_restorer *self, float *restrict samples, target wanted)
{
    const size_t frames = self->fft.frames, judged = (size_t)self->bands * BAND_BINS;
    const fft_planes bins = transform(self, samples);
    for (size_t first = 0; first < judged; first += BAND_BINS) {
        const float step = wanted.steps[first / BAND_BINS] / (float)frames;
        const float *powers = wanted.powers + first;
        float *restrict re = bins.re + first, *restrict im = bins.im + first;
        for (size_t k = 0; k < BAND_BINS; k++) {
            const float gain = sqrtf(powers[k] / (re[k] * re[k] + im[k] * im[k] + SILENT_POWER));
            const float change = step * (CLAMP(gain, LEAST_GAIN, MOST_GAIN) - 1);
            re[k] *= change;
            im[k] *= change;
        }
    }
    memset(bins.re + judged, 0, (frames / 2 + 1 - judged) * sizeof(float));
    memset(bins.im + judged, 0, (frames / 2 + 1 - judged) * sizeof(float));
    self->fft.loops->inverse(&self->fft, self->windowed, bins, 0, (uint32_t)frames);
    for (size_t i = 0; i < frames; i++) {
        samples[i] += self->window[i] * self->windowed[i];
    }
}

/// Returns how many frames of the reference it keeps.
static uint32_t run_channel(magnitude_restorer *self, channel *own, const float *source,
                            float *shifted, uint32_t frames)
{
    const int64_t hop = self->hop_frames, from = self->frames_run, to = from + frames;
    const int64_t origin = reference_start(self, from);
    const uint32_t delay = magnitudes_delay_frames(self), kept = self->reference_frames;
    const uint32_t filled = kept + converter_run(own->converter, own->reference + kept,
                                                 self->reference_room - kept, source, frames);
    memcpy(own->line + delay, shifted, frames * sizeof(float));
    for (int64_t number = from / hop + 1; number * hop <= to; number++) {
        const int64_t start = reference_start(self, number * hop) - origin;
        assert(start + self->fft.frames <= filled);
        aim(self, own->targets[number % TARGETS], own->settled_powers, own->reference + start);
        for (int64_t lag = 0; lag < TARGETS; lag += PASS_HOPS) {
            correct(self, own->line + (number + TARGETS - 1 - lag) * hop - from,
                    own->targets[(number + TARGETS - lag) % TARGETS]);
        }
    }
    memcpy(shifted, own->line, frames * sizeof(float));
    memmove(own->line, own->line + frames, delay * sizeof(float));
    const uint32_t passed = (uint32_t)(reference_start(self, to) - origin);
    memmove(own->reference, own->reference + passed, (filled - passed) * sizeof(float));
    return filled - passed;
}

void magnitudes_run(magnitude_restorer *self, const signal_block *source,
                    const signal_block *shifted)
{
    const size_t channels = self->spec.shifted_channels;
    uint32_t kept = 0;
    for (size_t c = 0; c < channels; c++) {
        kept = run_channel(self, &self->channels[c],
                           block_row(source, c * self->spec.source_channels / channels),
                           block_row(shifted, c), source->frames);
    }
    self->reference_frames = kept;
    self->frames_run += source->frames;
}
