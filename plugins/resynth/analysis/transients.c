// Transient preservation by window switching, peak by peak, where a codec switches whole frames:
// Edler, "Codierung von Audiosignalen mit ueberlappender Transformation und adaptiven
// Fensterfunktionen" (Frequenz, 1989).
//
// The long window's peaks cancel each other before a transient only as long as none of them moves.
// So its peaks are taken out, and a filter across their bins narrows the window to about two hops.
// There they form few and wide groups, which ring briefly.
#include "plugins/resynth/analysis/transients.h"

#include "common/util.h"
#include "plugins/resynth/synthesis/oscillator_math.h"

#include <stdlib.h>

bool resynth_transients_init(resynth_transients *self, const resynth_sizes *longest)
{
    const uint32_t frames = RESYNTH_SHORT_HOPS * longest->hop_frames;
    stereo_bin *bins = alloc_zeroed(frames / 2 + 2 * SIMD_MAX_LANES, sizeof(stereo_bin));
    self->loops = SIMD_SELECT(resynth_transient_cpu);
    self->list = alloc_zeroed(frames / 4, sizeof *self->list);
    self->bins = bins ? bins + SIMD_MAX_LANES : NULL;
    self->residue = alloc_zeroed(longest->bins + RESYNTH_MAX_SHORT_TAPS, sizeof(stereo_bin));
    self->inverse = alloc_zeroed(frames, sizeof(float));
    self->signal = alloc_zeroed(frames, sizeof(float));
    self->power = alloc_zeroed(frames, sizeof(float));
    self->extrema = alloc_zeroed(frames, sizeof(uint16_t));
    return self->list && self->bins && self->residue && self->inverse && self->signal &&
           self->power && self->extrema && fft_init(&self->transform, frames);
}

void resynth_transients_release(resynth_transients *self)
{
    fft_release(&self->transform);
    free(self->list);
    free(self->bins ? self->bins - SIMD_MAX_LANES : NULL);
    free(self->residue);
    free(self->inverse);
    free(self->signal);
    free(self->power);
    free(self->extrema);
}

/// Blackman-Harris, whose transform is under -92 dB wherever time would fold back into the frame.
static float tap_at(double radians)
{
    return (float)(0.35875 + 0.48829 * cos(radians) + 0.14128 * cos(2 * radians) +
                   0.01168 * cos(3 * radians));
}

void resynth_transients_reset(resynth_transients *self, const resynth_sizes *sizes)
{
    const uint32_t hop = sizes->hop_frames, bin_step = resynth_bin_step(sizes->window_frames);
    fft_resize(&self->transform, RESYNTH_SHORT_HOPS * hop);
    self->decimation = sizes->window_frames / (RESYNTH_SHORT_HOPS * hop);
    self->bin_count = sizes->bins / self->decimation;

    const int32_t reach = RESYNTH_SHORT_REACH * (int32_t)self->decimation;
    memset(self->inverse, 0, 3 * hop * sizeof(float));
    for (int32_t n = -reach; n < reach; n++) {
        const float tap = n > -reach ? tap_at(M_PI * n / reach) : 0;
        self->taps[n + reach] = (simd_quad){0} + tap;
        for (uint32_t i = 0; i < 3 * hop; i++) {
            self->inverse[i] += tap * resynth_cos((uint32_t)n * (i - hop) * bin_step);
        }
    }
    for (uint32_t i = 0; i < 3 * hop; i++) {
        self->inverse[i] = (float)self->decimation / self->inverse[i];
    }
}

/// Marks the peaks that sound as transients. Returns whether there are any.
static bool take_residue(resynth_transients *self, const resynth_frame *frame, uint32_t bins)
{
    const resynth_spectrum *spectrum = &frame->spectrum;
    const resynth_peaks *peaks = &spectrum->peaks;
    const size_t count = peaks->count, reach = RESYNTH_SHORT_REACH * self->decimation;
    uint8_t *restrict marks = self->marks;
    for (size_t i = 0; i < count; i++) {
        marks[i] = (uint8_t)((int)((peaks->flags[i] & RESYNTH_TRANSIENT) != 0) &
                             frame->selection.is_kept[i]);
    }
    if (!memchr(marks, 1, count)) {
        return false;
    }
    memset(self->residue, 0, (bins + 2 * reach) * sizeof(stereo_bin));
    for (size_t i = 0; resynth_seek_mark(marks, &i, count); i++) {
        memcpy(self->residue + reach + peaks->first[i], spectrum->bins + peaks->first[i],
               (size_t)(peaks->end[i] - peaks->first[i]) * sizeof(stereo_bin));
    }
    return true;
}

/// The strongest transient among the peaks in these bins of the long window, or else the middle
/// peak.
static uint16_t parent_in(const resynth_transients *self, const resynth_spectrum *spectrum,
                          uint32_t first, uint32_t last)
{
    uint16_t parent = spectrum->peak_of_bin[(first + last) / 2];
    float most = 0;
    for (uint16_t i = spectrum->peak_of_bin[first]; i <= spectrum->peak_of_bin[last]; i++) {
        const float power = (float)self->marks[i] * spectrum->peaks.power[i];
        parent = power > most ? i : parent;
        most = MAX(power, most);
    }
    return parent;
}

void resynth_transients_find(resynth_transients *self, const resynth_frame *frame,
                             const resynth_sizes *sizes)
{
    self->count = 0;
    if (!take_residue(self, frame, sizes->bins)) {
        return;
    }
    const uint32_t groups = self->loops->shorten(self);
    for (uint32_t i = 0; i < groups; i++) {
        uint16_t first = self->extrema[2 * i], end = self->extrema[2 * i + 2];
        while (first < end && self->power[first] == 0) {
            first++;
        }
        if (first == end) {
            continue;
        }
        const uint32_t low = first * self->decimation, high = end * self->decimation - 1;
        self->list[self->count++] =
            (resynth_transient){first, end, parent_in(self, &frame->spectrum, low, high)};
    }
}
