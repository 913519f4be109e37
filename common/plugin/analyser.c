#include "common/plugin/analyser.h"

#include "common/dsp/fft.h"
#include "common/util.h"

#include <math.h>
#include <stdlib.h>

static const double WINDOW_SECONDS = 0.15; // At least; bins are then about 6 Hz apart
static const float AVERAGE_SECONDS = 0.12F;
static const float HANN_BANDWIDTH_BINS = 1.5F;

enum {
    POINTS_PER_THIRD = DISPLAY_SPECTRUM_POINTS / DISPLAY_THIRDS
};

typedef struct {
    float *rings[PLUGIN_MAX_CHANNELS];
    float fine_power[DISPLAY_SPECTRUM_POINTS], third_power[DISPLAY_THIRDS];
} tap;

struct analyser {
    uint32_t channels, frames, write_at;
    float edge_bins[DISPLAY_SPECTRUM_POINTS + 1]; ///< Between the points
    fft_plan fft;
    float *hann, *windowed, *power;
    tap input, output;
    float memory[];
};

analyser *analyser_new(uint32_t channels, double rate)
{
    uint32_t frames = PLUGIN_MAX_BLOCK;
    while (frames < WINDOW_SECONDS * rate) {
        frames *= 2;
    }
    const size_t floats = (size_t)(3 + 2 * channels) * frames;
    analyser *self = alloc_zeroed(1, sizeof *self + floats * sizeof(float));
    if (!self || !fft_init(&self->fft, frames)) {
        analyser_free(self);
        return NULL;
    }
    fft_resize(&self->fft, frames);
    self->channels = channels;
    self->frames = frames;
    self->hann = self->memory;
    self->windowed = self->hann + frames;
    self->power = self->windowed + frames;
    for (uint32_t c = 0; c < channels; c++) {
        self->input.rings[c] = self->power + (1 + 2 * c) * frames;
        self->output.rings[c] = self->input.rings[c] + frames;
    }
    for (uint32_t i = 0; i < frames; i++) {
        self->hann[i] = 0.5F - 0.5F * self->fft.cosines[i];
    }
    for (uint32_t i = 0; i <= DISPLAY_SPECTRUM_POINTS; i++) {
        self->edge_bins[i] = (float)(display_point_hz(i - 0.5) * frames / rate);
    }
    return self;
}

void analyser_free(analyser *self)
{
    if (self) {
        fft_release(&self->fft);
        free(self);
    }
}

static void reset_tap(const analyser *self, tap *signal)
{
    for (uint32_t c = 0; c < self->channels; c++) {
        memset(signal->rings[c], 0, self->frames * sizeof(float));
    }
    memset(signal->fine_power, 0, sizeof signal->fine_power);
    memset(signal->third_power, 0, sizeof signal->third_power);
}

void analyser_reset(analyser *self)
{
    reset_tap(self, &self->input);
    reset_tap(self, &self->output);
}

static void write_ring(const analyser *self, float *ring, const float *samples, uint32_t frames)
{
    const uint32_t first = MIN(frames, self->frames - self->write_at);
    memcpy(ring + self->write_at, samples, first * sizeof(float));
    memcpy(ring, samples + first, (frames - first) * sizeof(float));
}

void analyser_add_block(analyser *self, const plugin_block *block)
{
    for (uint32_t c = 0; c < self->channels; c++) {
        write_ring(self, self->input.rings[c], block->dry[c], block->frames);
        write_ring(self, self->output.rings[c], block->out[c], block->frames);
    }
    self->write_at = (self->write_at + block->frames) % self->frames;
}

static void multiply(float *restrict product, const float *a, const float *b, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        product[i] = a[i] * b[i];
    }
}

/// Fills `power` up to half the rate, so that a full-scale sine peaks at 1. Above, it stays 0.
static void find_periodogram(analyser *self, const tap *signal)
{
    const size_t older = self->frames - self->write_at, bins = self->frames / 2;
    const float scale = 4 / ((float)self->frames * sqrtf((float)self->channels));
    const fft_planes spectrum = self->fft.bins;
    float *power = self->power;
    memset(power, 0, bins * sizeof *power);
    for (uint32_t c = 0; c < self->channels; c++) {
        multiply(self->windowed, signal->rings[c] + self->write_at, self->hann, older);
        multiply(self->windowed + older, signal->rings[c], self->hann + older, self->write_at);
        self->fft.loops->forward(&self->fft, spectrum, self->windowed, 0, scale);
        for (size_t k = 0; k < bins; k++) {
            power[k] += spectrum.re[k] * spectrum.re[k] + spectrum.im[k] * spectrum.im[k];
        }
    }
}

typedef struct {
    float peak, sum;
} span_power;

/// Of the bins between two edges. Where there is none, the peak lies between its neighbours.
static span_power measure_span(const analyser *self, float low, float high)
{
    if (2 * low >= (float)self->frames) {
        return (span_power){0};
    }
    const float *power = self->power, middle = (low + high) / 2;
    const uint32_t below = (uint32_t)middle;
    const float between =
        power[below] + (middle - (float)below) * (power[below + 1] - power[below]);
    span_power span = {between};
    for (uint32_t k = (uint32_t)low + 1; k <= (uint32_t)high; k++) {
        span.peak = MAX(power[k], span.peak);
        span.sum += power[k];
    }
    span.sum = high - low < 1 ? between * (high - low) : span.sum;
    return span;
}

/// Moves an average towards `power`, and returns it in dB.
static float follow(float *average, float power, float share)
{
    const float floor = exp10f(DISPLAY_FLOOR_DB / 10.0F);
    *average += share * (fminf(power, 1 / floor) - *average);
    return *average > floor ? 10 * log10f(*average) : DISPLAY_FLOOR_DB;
}

static void take_spectrum(analyser *self, tap *signal, float share, display_spectrum *spectrum)
{
    find_periodogram(self, signal);
    for (uint32_t third = 0, point = 0; third < DISPLAY_THIRDS; third++) {
        float sum = 0;
        for (uint32_t i = 0; i < POINTS_PER_THIRD; i++, point++) {
            const span_power span =
                measure_span(self, self->edge_bins[point], self->edge_bins[point + 1]);
            spectrum->fine_db[point] = follow(&signal->fine_power[point], span.peak, share);
            sum += span.sum;
        }
        spectrum->thirds_db[third] =
            follow(&signal->third_power[third], sum / HANN_BANDWIDTH_BINS, share);
    }
}

void analyser_take(analyser *self, display_frame *frame)
{
    const float share = 1 - expf(-frame->seconds / AVERAGE_SECONDS);
    take_spectrum(self, &self->input, share, &frame->input);
    take_spectrum(self, &self->output, share, &frame->output);
}
