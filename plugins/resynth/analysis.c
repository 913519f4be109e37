#include "plugins/resynth/analysis.h"

#include "common/util.h"
#include "plugins/resynth/neighbours.h"
#include "plugins/resynth/oscillator_math.h"

#include <stdlib.h>

bool resynth_analysis_allocate(resynth_analysis *self, double rate)
{
    const resynth_layout most = resynth_layout_for(rate, RESYNTH_FINE);
    self->loops = SIMD_SELECT(resynth_analysis_cpu);
    self->history = alloc_zeroed(most.window_frames, sizeof(float[2]));
    self->transform = alloc_zeroed(most.window_frames, sizeof(float[2]));
    self->plain = alloc_zeroed(most.bins + 2 * RESYNTH_WINDOW_REACH, sizeof(quad));
    self->derivative = alloc_zeroed(most.bins, sizeof(quad));
    self->ramp = alloc_zeroed(most.bins, sizeof(quad));
    self->power = alloc_zeroed(most.bins, sizeof(float));
    self->edges = alloc_zeroed(most.bins, sizeof(uint16_t));
    bool complete = resynth_spectrum_allocate(&self->spectrum, most.bins, most.bins / 2);
    for (resynth_window window = 0; window < RESYNTH_WINDOW_COUNT; window++) {
        self->plans[window] =
            fft_plan_for(FFT_COMPLEX_FORWARD, resynth_layout_for(rate, window).window_frames);
        complete = complete && self->plans[window];
    }
    return complete && self->history && self->transform && self->plain && self->derivative &&
           self->ramp && self->power && self->edges;
}

void resynth_analysis_free(resynth_analysis *self)
{
    resynth_spectrum_free(&self->spectrum);
    free(self->history);
    free(self->transform);
    free(self->plain);
    free(self->derivative);
    free(self->ramp);
    free(self->power);
    free(self->edges);
}

void resynth_analysis_reset(resynth_analysis *self, const resynth_layout *layout,
                            resynth_window window)
{
    self->plan = self->plans[window];
    self->spectrum.peak_count = 0;
    memset(self->history, 0, layout->window_frames * sizeof(float[2]));
}

/// A peak descends from the one that held its frequency a hop ago, which `peak_of_bin` still says.
static void trace_ancestors(resynth_spectrum *spectrum, const resynth_layout *layout)
{
    const float hop = (float)layout->hop_frames, last_bin = (float)(layout->bins - 1);
    for (resynth_peak *peak = spectrum->peaks; peak < spectrum->peaks + spectrum->peak_count;
         peak++) {
        const float bin =
            (peak->frequency - hop * peak->glide) * (float)layout->window_frames + 0.5F;
        peak->ancestor = spectrum->peak_of_bin[(uint32_t)CLAMP(bin, 0, last_bin)];
    }
}

static void map_bins(resynth_spectrum *spectrum, const resynth_layout *layout)
{
    uint16_t *peak_of_bin = spectrum->peak_of_bin, index = 0;
    memset(peak_of_bin, 0, layout->bins * sizeof *peak_of_bin);
    for (uint32_t i = 1; i < spectrum->peak_count; i++) {
        peak_of_bin[spectrum->peaks[i].first] = 1;
    }
    for (uint32_t k = 0; k < layout->bins; k++) {
        index = (uint16_t)(index + peak_of_bin[k]);
        peak_of_bin[k] = index;
    }
}

/// Finds the top and total powers, and when the starting peaks will sound.
static void sum_peaks(resynth_spectrum *spectrum, uint32_t hop_frames)
{
    float top = 0, total = 0, starting = RESYNTH_SILENT_POWER, delay_frames = 0;
    for (const resynth_peak *peak = spectrum->peaks; peak < spectrum->peaks + spectrum->peak_count;
         peak++) {
        top = MAX(top, peak->power);
        total += peak->power;
        if (peak->is_starting) {
            starting += peak->power;
            delay_frames += peak->power * peak->delay_frames;
        }
    }
    spectrum->top_power = top;
    spectrum->total_power = total;
    const float hops = delay_frames / (starting * (float)hop_frames);
    spectrum->onset_frames = hop_frames * (uint32_t)(MAX(hops, 0) + 0.5F);
}

void resynth_analyse(resynth_analysis *self, const resynth_layout *layout)
{
    fft_run(self->plan, self->history, self->transform);
    self->loops->filter(self, layout);
    resynth_keep_neighbours_apart(self->power, &self->spectrum, layout);
    self->spectrum.peak_count = resynth_find_valleys(self->edges, self->power, layout->bins);
    self->loops->fit(self, layout);
    resynth_adopt_side_lobes(&self->spectrum, layout);
    trace_ancestors(&self->spectrum, layout);
    map_bins(&self->spectrum, layout);
    sum_peaks(&self->spectrum, layout->hop_frames);
    resynth_unmix_neighbours(&self->spectrum, layout);
}

void resynth_analysis_advance(resynth_analysis *self, const resynth_layout *layout)
{
    memmove(self->history, self->history + 2 * layout->hop_frames,
            (layout->window_frames - layout->hop_frames) * sizeof(float[2]));
}

float resynth_window_at(float time)
{
    const uint32_t phase = resynth_fixed(time);
    return RESYNTH_WINDOW_0 + RESYNTH_WINDOW_1 * resynth_cos(phase) +
           RESYNTH_WINDOW_2 * resynth_cos(2 * phase);
}
