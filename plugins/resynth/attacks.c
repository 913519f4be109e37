// The long window's peaks cancel each other before an attack only as long as none of them moves.
// So the peaks of an attack are taken out, and a filter across their bins narrows the window to
// about two hops. There they form few and wide groups, which ring briefly.
#include "plugins/resynth/attacks.h"

#include "common/util.h"
#include "plugins/resynth/oscillator_math.h"

#include <stdlib.h>

bool resynth_attacks_allocate(resynth_attacks *self, double rate)
{
    const resynth_layout most = resynth_layout_for(rate, RESYNTH_FINE);
    const uint32_t frames = RESYNTH_SHORT_HOPS * most.hop_frames;
    self->loops = SIMD_SELECT(resynth_attack_cpu);
    self->list = alloc_zeroed(frames / 4, sizeof *self->list);
    self->bins = alloc_zeroed(frames / 2, sizeof(quad));
    self->residue = alloc_zeroed(most.bins + RESYNTH_MAX_SHORT_TAPS, sizeof(quad));
    self->inverse = alloc_zeroed(frames, sizeof(float));
    self->transform = alloc_zeroed(frames, sizeof(float[2]));
    self->signal = alloc_zeroed(frames, sizeof(float[2]));
    self->power = alloc_zeroed(frames, sizeof(float));
    self->edges = alloc_zeroed(frames / 2, sizeof(uint16_t));
    bool complete = true;
    for (resynth_window window = 0; window < RESYNTH_WINDOW_COUNT; window++) {
        self->plans[window] = fft_plan_for(
            FFT_COMPLEX_INVERSE, RESYNTH_SHORT_HOPS * resynth_layout_for(rate, window).hop_frames);
        complete = complete && self->plans[window];
    }
    return complete && self->list && self->bins && self->residue && self->inverse &&
           self->transform && self->signal && self->power && self->edges;
}

void resynth_attacks_free(resynth_attacks *self)
{
    free(self->list);
    free(self->bins);
    free(self->residue);
    free(self->inverse);
    free(self->transform);
    free(self->signal);
    free(self->power);
    free(self->edges);
}

/// Blackman-Harris, whose transform is under -92 dB wherever time would fold back into the frame.
static float tap_at(uint32_t phase)
{
    return 0.35875F + 0.48829F * resynth_cos(phase) + 0.14128F * resynth_cos(2 * phase) +
           0.01168F * resynth_cos(3 * phase);
}

void resynth_attacks_reset(resynth_attacks *self, const resynth_layout *layout,
                           resynth_window window)
{
    const uint32_t hop = layout->hop_frames, bin_step = resynth_bin_step(layout->window_frames);
    self->plan = self->plans[window];
    self->decimation = layout->window_frames / (RESYNTH_SHORT_HOPS * hop);
    self->bin_count = layout->bins / self->decimation;
    memset(self->transform, 0, RESYNTH_SHORT_HOPS * hop * sizeof(float[2]));

    const int32_t reach = RESYNTH_SHORT_REACH * (int32_t)self->decimation;
    memset(self->inverse, 0, 3 * hop * sizeof(float));
    for (int32_t n = -reach; n < reach; n++) {
        const float tap = n > -reach ? tap_at(resynth_fixed((float)n / (float)(2 * reach))) : 0;
        self->taps[n + reach] = (quad){0} + tap;
        for (uint32_t i = 0; i < 3 * hop; i++) {
            self->inverse[i] += tap * resynth_cos((uint32_t)n * (i - hop) * bin_step);
        }
    }
    for (uint32_t i = 0; i < 3 * hop; i++) {
        self->inverse[i] = (float)self->decimation / self->inverse[i];
    }
}

static bool sounds_as_attack(const resynth_peak *peak)
{
    return peak->is_attack && !peak->is_dropped;
}

static bool take_residue(resynth_attacks *self, const resynth_spectrum *spectrum, uint32_t bins)
{
    const uint32_t reach = RESYNTH_SHORT_REACH * self->decimation;
    bool any = false;
    memset(self->residue, 0, (bins + 2 * reach) * sizeof(quad));
    for (const resynth_peak *peak = spectrum->peaks; peak < spectrum->peaks + spectrum->peak_count;
         peak++) {
        if (sounds_as_attack(peak)) {
            memcpy(self->residue + reach + peak->first, spectrum->bins + peak->first,
                   (size_t)(peak->end - peak->first) * sizeof(quad));
            any = true;
        }
    }
    return any;
}

/// The strongest attack among the peaks in these bins of the long window; -1 if there is none.
static int32_t strongest_attack(const resynth_spectrum *spectrum, uint32_t first, uint32_t last)
{
    int32_t strongest = -1;
    float most = 0;
    for (int32_t i = spectrum->peak_of_bin[first]; i <= spectrum->peak_of_bin[last]; i++) {
        const float power = (float)sounds_as_attack(&spectrum->peaks[i]) * spectrum->peaks[i].power;
        strongest = power > most ? i : strongest;
        most = MAX(most, power);
    }
    return strongest;
}

void resynth_attacks_find(resynth_attacks *self, const resynth_spectrum *spectrum,
                          const resynth_layout *layout)
{
    self->count = 0;
    if (!take_residue(self, spectrum, layout->bins)) {
        return;
    }
    self->loops->shorten(self);
    const uint32_t groups = resynth_find_valleys(self->edges, self->power, self->bin_count);
    for (uint32_t i = 0; i < groups; i++) {
        uint16_t first = self->edges[i], end = self->edges[i + 1];
        while (first < end && self->power[first] == 0) {
            first++;
        }
        if (first == end) {
            continue;
        }
        const uint32_t low = first * self->decimation, high = end * self->decimation - 1;
        const int32_t parent = strongest_attack(spectrum, low, high);
        self->list[self->count++] = (resynth_attack){
            first, end, parent < 0 ? spectrum->peak_of_bin[(low + high) / 2] : (uint16_t)parent};
    }
}
