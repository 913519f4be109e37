#include "plugins/resynth/quadrature.h"

#include "common/util.h"

static const float WEAKEST_POWER = 1e-4F;   // Of the whole; a dip in a weaker partial is masked
static const float TWIN_POWER = 0.05F;      // Of the held sine's; a weaker live peak cancels little
static const float STEADY_MISFIT = 0.3F;    // Noise cancels only by chance
static const float MOST_DETUNE_BINS = 0.7F; // Sines that are farther apart beat too fast to cancel

/// How far the live peak is ahead of the held one, before a part moves either.
static uint32_t lead_of(const resynth_spectrum *live, const resynth_peak *twin,
                        const resynth_spectrum *held, const resynth_peak *peak)
{
    const quad ahead = resynth_value_at_centre(live, twin), behind = held->bins[peak->first];
    const float radians = atan2f(quad_sum(ahead * quad_times_i(behind)), quad_sum(ahead * behind));
    return resynth_fixed(radians / (2 * (float)M_PI)) - peak->phase;
}

void resynth_keep_quadrature(resynth_part *held_part, const resynth_scene *held,
                             const resynth_part *live_part, const resynth_spectrum *live)
{
    const resynth_spectrum *spectrum = held->spectrum;
    const float most_detune = MOST_DETUNE_BINS / (float)held->layout->window_frames;
    // A part that only starts can have any phase.
    const float most_turns =
        held_part->was_sounding ? most_detune * (float)held->layout->hop_frames : 1;
    for (uint32_t i = 0; i < spectrum->peak_count; i++) {
        const resynth_peak *peak = &spectrum->peaks[i];
        if (peak->power < WEAKEST_POWER * spectrum->total_power) {
            continue;
        }
        const uint32_t index = live->peak_of_bin[peak->first];
        const resynth_peak *twin = &live->peaks[index];
        const resynth_track twin_track = live_part->is_sounding
                                             ? live_part->tracks[index]
                                             : (resynth_track){.frequency = twin->frequency};
        resynth_track *track = &held_part->tracks[i];
        if (twin->power > TWIN_POWER * peak->power && twin->misfit < STEADY_MISFIT &&
            fabsf(twin_track.frequency - track->frequency) < most_detune) {
            const uint32_t lead =
                lead_of(live, twin, spectrum, peak) + twin_track.phase - track->phase;
            // Doubling the phase makes a quarter turn ahead the same as one behind.
            const float error = resynth_turns(2 * (lead - RESYNTH_QUARTER_TURN)) / 2;
            track->phase += resynth_fixed(CLAMP(error, -most_turns, most_turns));
        }
    }
}
