// The job's oscillators are steady, but a gliding peak must glide faster or slower when it moves:
// its sum is multiplied by exp(i pi glide t^2). Near the centre of the frame that is 1 + b t^2, and
// t^2 is a second difference across the peak's bins.
#include "plugins/resynth/emit.h"

#include "common/util.h"

// The window smooths a vibrato. Its phase then lags by this many turns for each bin of glide in a
// window, which is about half the variance of the window's square.
static const float SMOOTHED_TURNS = 0.007F;

// Where two frames overlap, t^4 is about t^2 times this many squared hops.
static const float OVERLAP_SQUARED_HOPS = 0.29F;

static const float MOST_BEND_RADIANS = 1; // At one hop; the approximation fails beyond

static quad gains_of(const resynth_scene *scene, uint32_t number)
{
    const resynth_part_settings *part = &scene->settings->parts[number];
    return (quad){part->left, part->left, part->right, part->right};
}

static resynth_oscillator *emit_bins(resynth_oscillator *to, const quad *bins, const quad *end,
                                     quad gains, resynth_oscillator first, uint32_t bin_step)
{
    for (; bins < end; bins++, to++) {
        const quad amplitude = gains * *bins;
        *to = first;
        memcpy(to->amplitude, &amplitude, sizeof amplitude);
        first.step += bin_step;
    }
    return to;
}

/// What one bin loses its neighbour gains, so the sum at the centre of the frame stays exact.
static void bend(resynth_oscillator *at, const resynth_oscillator *end, float glide,
                 const resynth_layout *layout)
{
    const float hop = (float)layout->hop_frames;
    const float unlimited = (float)M_PI * glide * hop * hop;
    const float radians = CLAMP(unlimited, -MOST_BEND_RADIANS, MOST_BEND_RADIANS);
    const float hops_per_radian = (float)layout->window_frames / (2 * (float)M_PI * hop);
    const float im = radians * hops_per_radian * hops_per_radian;
    const float re = -0.5F * OVERLAP_SQUARED_HOPS * radians * im;

    quad here, next, inflow = {0};
    memcpy(&here, at->amplitude, sizeof here);
    for (; at + 1 < end; at++, here = next) {
        memcpy(&next, at[1].amplitude, sizeof next);
        const quad outflow = re * (next - here) + im * quad_times_i(next - here);
        const quad bent = here + inflow - outflow;
        memcpy(at->amplitude, &bent, sizeof bent);
        inflow = outflow;
    }
    here += inflow;
    memcpy(at->amplitude, &here, sizeof here);
}

resynth_oscillator *resynth_emit_peaks(resynth_oscillator *to, const resynth_scene *scene,
                                       const resynth_part *part, uint32_t number)
{
    const resynth_spectrum *spectrum = scene->spectrum;
    const uint32_t frames = scene->layout->window_frames, bin_step = resynth_bin_step(frames);
    const float lag = SMOOTHED_TURNS * (float)frames * (float)frames;
    const quad gains = gains_of(scene, number);
    for (uint32_t i = 0; i < spectrum->peak_count; i++) {
        const resynth_peak *peak = &spectrum->peaks[i];
        const resynth_track *track = &part->tracks[i];
        if (peak->is_attack || track->gain == 0) {
            continue;
        }
        const resynth_oscillator first = {
            .phase = peak->phase + track->phase - resynth_fixed(lag * track->glide),
            .step = peak->first * bin_step + peak->tuning + track->step,
            .detune_phase = track->detune_phase,
            .detune_step = track->detune_step,
        };
        resynth_oscillator *start = to;
        to = emit_bins(to, spectrum->bins + peak->first, spectrum->bins + peak->end,
                       gains * track->gain, first, bin_step);
        if (track->glide != 0) {
            bend(start, to, track->glide, scene->layout);
        }
    }
    return to;
}

resynth_oscillator *resynth_emit_attacks(resynth_oscillator *to, const resynth_attacks *attacks,
                                         const resynth_scene *scene, const resynth_part *part,
                                         uint32_t number)
{
    const uint32_t bin_step = resynth_bin_step(RESYNTH_SHORT_HOPS * scene->layout->hop_frames);
    const quad gains = gains_of(scene, number);
    for (const resynth_attack *attack = attacks->list; attack < attacks->list + attacks->count;
         attack++) {
        const resynth_track *track = &part->tracks[attack->parent];
        if (track->gain == 0) {
            continue;
        }
        const resynth_oscillator first = {
            .phase = track->phase,
            .step = attack->first * bin_step + track->step,
            .detune_phase = track->detune_phase,
            .detune_step = track->detune_step,
        };
        to = emit_bins(to, attacks->bins + attack->first, attacks->bins + attack->end,
                       gains * track->gain, first, bin_step);
    }
    return to;
}
