#include "plugins/resynth/transform/quadrature.h"

#include "common/util.h"

static const float STEADY_RESIDUAL = 0.3F;  // Noise cancels only by chance
static const float MOST_DETUNE_BINS = 0.7F; // Sines that are farther apart beat too fast to cancel

/// How far one value is ahead of another.
static uint32_t lead_of(stereo_bin ahead, stereo_bin behind)
{
    return resynth_phase_of(quad_sum(ahead * behind), quad_sum(ahead * stereo_bin_times_i(behind)));
}

void resynth_keep_quadrature(resynth_shift *held_shift, const resynth_context *held,
                             resynth_shift *live_shift, const resynth_spectrum *live)
{
    const resynth_peaks *peaks = &held->frame->spectrum.peaks, *twins = &live->peaks;
    const float most_detune = MOST_DETUNE_BINS / (float)held->sizes->window_frames;
    // A voice that only starts can have any phase, unless it is to match the input.
    const float most_turns =
        held_shift->was_sounding ? most_detune * (float)held->sizes->hop_frames : 1;
    const bool is_moved = live_shift->is_sounding;
    const float *twin_frequency = is_moved ? live_shift->frequency : twins->frequency;
    for (size_t i = 0; i < peaks->count && twins->count > 0; i++) {
        const uint16_t twin = live->peak_of_bin[peaks->first[i]];
        if (twins->residual[twin] < STEADY_RESIDUAL &&
            fabsf(twin_frequency[twin] - held_shift->frequency[i]) < most_detune) {
            const uint32_t lead = lead_of(resynth_peak_value(live, twin),
                                          resynth_peak_value(&held->frame->spectrum, i)) +
                                  (is_moved ? live_shift->phase[twin] : 0) - peaks->phase[i] -
                                  held_shift->phase[i];
            // Doubling the phase makes a quarter turn ahead the same as one behind.
            const float error = resynth_turns(2 * (lead - RESYNTH_QUARTER_TURN)) / 2;
            if (is_moved && !live_shift->was_sounding && live_shift->step[twin] != 0) {
                live_shift->phase[twin] -= resynth_fixed(error);
            } else {
                held_shift->phase[i] += resynth_fixed(CLAMP(error, -most_turns, most_turns));
            }
        }
    }
}
