#include "tools/match/spectrum.h"

#include "common/dsp/fft.h"
#include "common/plugin/plugin.h"
#include "common/util.h"
#include "tools/io/reader.h"
#include "tools/report.h"

#include <stdlib.h>

static const double WIDEST_BIN_HZ = 3.5; // Tells 20 Hz from 25
static const double SHORTEST_SECONDS = 1;
static const double HIGHEST_BAND = 0.47; // Of the sample rate

// The floor is judged by the lower quartile, so that a fade at either end doesn't set it.
static const double QUARTILE_DEVIATIONS = -0.6745;
static const double HANN_BINS = 1.94; // So many count as one independent value
static const double CHANCE_DB = 20; // Three times the quartile's error, were it from one such value
static const double CHANCE_SPREAD = 4; // The same for the logarithm of the quartiles' distance

typedef struct {
    audio_reader *reader;
    fft_plan plan;
    float *samples; ///< A window's length, interleaved
    float *hann, *windowed;
    double *bin_powers;
    double bin_hz;

    double (*powers)[MATCH_BANDS]; ///< Of each window that is not silent
    size_t windows, room;
} analysis;

/// A band's weights are a triangle that reaches its neighbours' centres, or else the next bins.
static double half_width_bins(const analysis *self, int band)
{
    return fmax((match_band_hz(band + 0.5) - match_band_hz(band - 0.5)) / self->bin_hz, 1);
}

static double band_power(const analysis *self, int band)
{
    const double centre = match_band_hz(band) / self->bin_hz, reach = half_width_bins(self, band);
    const size_t last = MIN((size_t)(centre + reach), self->plan.frames / 2);
    double sum = 0, weights = 0;
    for (size_t bin = (size_t)ceil(centre - reach); bin <= last; bin++) {
        const double weight = 1 - fabs((double)bin - centre) / reach;
        sum += weight * self->bin_powers[bin];
        weights += weight;
    }
    return sum / weights * centre;
}

static void add_window(analysis *self, int bands)
{
    const size_t frames = self->plan.frames, channels = (size_t)self->reader->format.channels;
    if (all_zero(self->samples, frames * channels * sizeof(float))) {
        return;
    }
    const fft_planes bins = self->plan.bins;
    memset(self->bin_powers, 0, (frames / 2 + 1) * sizeof(double));
    for (size_t channel = 0; channel < channels; channel++) {
        for (size_t i = 0; i < frames; i++) {
            self->windowed[i] = self->hann[i] * self->samples[i * channels + channel];
        }
        self->plan.loops->forward(&self->plan, bins, self->windowed, 0, 1 / (float)frames);
        for (size_t bin = 0; bin <= frames / 2; bin++) {
            const double re = (double)bins.re[bin], im = (double)bins.im[bin];
            self->bin_powers[bin] += (re * re + im * im) / (double)channels;
        }
    }
    if (self->windows == self->room) {
        self->room = 2 * self->room + 64;
        self->powers = resize_or_exit(self->powers, self->room, sizeof *self->powers);
    }
    for (int band = 0; band < bands; band++) {
        self->powers[self->windows][band] = band_power(self, band);
    }
    self->windows++;
}

/// The windows overlap by half. None passes an end of the file, since a cut would splatter.
static bool add_windows(analysis *self, int bands)
{
    const audio_format *format = &self->reader->format;
    const size_t hop = self->plan.frames / 2, half = hop * (size_t)format->channels;
    for (int64_t total = 0;;) {
        memcpy(self->samples, self->samples + half, half * sizeof(float));
        const int64_t got = reader_read_floats(self->reader, self->samples + half, (int64_t)hop);
        total += got;
        if (got < (int64_t)hop) {
            return got >= 0 && ((double)total >= SHORTEST_SECONDS * format->rate ||
                                report_error("%s is too short to match: it must last a second",
                                             self->reader->path));
        }
        if (total > got) {
            add_window(self, bands);
        }
    }
}

static int compare_powers(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/// The power of noise has a gamma distribution. This is Wilson and Hilferty's form (1931) of its
/// quantile, over its mean.
static double noise_quantile(double shape, double deviations)
{
    return pow(1 - 1 / (9 * shape) + deviations / 3 / sqrt(shape), 3);
}

/// The distance of the quartiles in dB, over that of noise, and with what chance may take off it.
static double find_spread(const double *sorted, size_t count, double shape)
{
    const double noises = log(noise_quantile(shape, -QUARTILE_DEVIATIONS) /
                              noise_quantile(shape, QUARTILE_DEVIATIONS));
    return log(sorted[3 * count / 4] / sorted[count / 4]) / noises *
           exp(CHANCE_SPREAD / sqrt((double)count));
}

static bool sum_up(const analysis *self, average_spectrum *spectrum)
{
    double *sorted = allocate_or_exit(self->windows + 1, sizeof *sorted), total = 0;
    for (int band = 0; band < spectrum->bands && self->windows > 0; band++) {
        for (size_t i = 0; i < self->windows; i++) {
            sorted[i] = self->powers[i][band];
            spectrum->power[band] += sorted[i] / (double)self->windows;
        }
        qsort(sorted, self->windows, sizeof *sorted, compare_powers);
        const double shape = fmax(1.5 * half_width_bins(self, band) / HANN_BINS, 1);
        const double quartile = noise_quantile(shape, QUARTILE_DEVIATIONS);
        spectrum->over_floor_db[band] =
            10 * log10(spectrum->power[band] * quartile / sorted[self->windows / 4]) -
            CHANCE_DB / sqrt(shape * (double)self->windows);
        spectrum->spread[band] = find_spread(sorted, self->windows, shape);
        total += spectrum->power[band];
    }
    free(sorted);
    return (total > 0 && isfinite(total)) ||
           report_error("%s %s", self->reader->path,
                        total == 0 ? "is silent" : "has samples that are not finite");
}

static bool analyse(analysis *self, average_spectrum *spectrum)
{
    const audio_format *format = &self->reader->format;
    if (format->rate < PLUGIN_MIN_RATE || format->rate > PLUGIN_MAX_RATE) {
        return report_error("%s has a rate of %d Hz, and it must be from %d to %d",
                            self->reader->path, format->rate, PLUGIN_MIN_RATE, PLUGIN_MAX_RATE);
    }
    const uint32_t frames = 1U << (uint32_t)ceil(log2(format->rate / WIDEST_BIN_HZ));
    if (!fft_init(&self->plan, frames)) {
        return report_error("out of memory");
    }
    fft_resize(&self->plan, frames);
    self->bin_hz = format->rate / (double)frames;
    self->samples = allocate_or_exit(frames, (size_t)format->channels * sizeof(float));
    self->hann = allocate_or_exit(frames, sizeof(float));
    self->windowed = allocate_aligned_or_exit(frames * sizeof(float));
    self->bin_powers = allocate_or_exit(frames / 2 + 1, sizeof(double));
    for (uint32_t i = 0; i < frames; i++) {
        self->hann[i] = (float)(1 - cos(2 * M_PI * i / frames));
    }
    while (spectrum->bands < MATCH_BANDS &&
           match_band_hz(spectrum->bands) < HIGHEST_BAND * format->rate) {
        spectrum->bands++;
    }
    return add_windows(self, spectrum->bands) && sum_up(self, spectrum);
}

bool spectrum_measure(average_spectrum *self, const char *path)
{
    *self = (average_spectrum){0};
    analysis work = {reader_open(path, (reader_options){0})};
    const bool measured = work.reader && analyse(&work, self);
    reader_close(work.reader);
    fft_release(&work.plan);
    free(work.samples);
    free(work.hann);
    free(work.windowed);
    free(work.bin_powers);
    free(work.powers);
    return measured;
}
