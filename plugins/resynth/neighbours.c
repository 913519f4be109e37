#include "plugins/resynth/neighbours.h"

#include "common/util.h"

static const float PAIR_POWER = 0.005F; // Of the whole; weaker pairs are often noise
static const float PAIR_RISE = 0.3F;    // Steeper peaks are no steady sines
static const float NEAREST_BINS = 1.9F; // Closer sines can't be told apart
static const float FARTHEST_BINS = 3;   // and farther ones never merge
static const float FLAT_BULGE = 1.5F;   // The middle of a single sine stands higher over its flanks

static const float SIDE_LOBE_POWER = 1e-5F; // Of the sine's; just above the window's side lobes
static const float SIDE_LOBE_BINS = 5;      // A weak peak is a side lobe if it is this near,
static const float SIDE_LOBE_MISFIT = 2;    // or if it fits this badly

static const float UNMIXED_POWER = 3e-3F; // Of the whole; weaker crosstalk is masked
static const float UNMIXED_MISFIT = 1.5F;
static const float LOBE_BINS = 2.05F; // Half the width of a sine's main lobe
static const float MOST_LEAK = 0.3F;  // Keeps the two equations apart

void resynth_keep_neighbours_apart(float *power, const resynth_spectrum *before,
                                   const resynth_layout *layout)
{
    const float frames = (float)layout->window_frames, weakest = PAIR_POWER * before->total_power;
    for (uint32_t i = 1; i + 1 < before->peak_count; i++) {
        const resynth_peak *low = &before->peaks[i - 1], *high = low + 1;
        const float low_bin = frames * low->frequency, high_bin = frames * high->frequency;
        if (MIN(low->power, high->power) <= weakest || high_bin - low_bin > FARTHEST_BINS ||
            high_bin - low_bin < NEAREST_BINS ||
            MAX(fabsf(low->rise), fabsf(high->rise)) > PAIR_RISE) {
            continue;
        }
        const uint32_t edge = (uint32_t)((low_bin + high_bin) / 2) + 1;
        const float middle = (power[edge - 1] + power[edge]) / 2;
        if (middle < FLAT_BULGE * fminf(power[lrintf(low_bin)], power[lrintf(high_bin)])) {
            power[edge] = 0;
        }
    }
}

static void adopt(resynth_peak *lobe, const resynth_peak *sine, float reach)
{
    if (lobe->power < SIDE_LOBE_POWER * sine->power &&
        (lobe->misfit > SIDE_LOBE_MISFIT || fabsf(lobe->frequency - sine->frequency) < reach)) {
        const resynth_peak own = *lobe;
        *lobe = *sine;
        lobe->power = own.power;
        lobe->first = own.first;
        lobe->end = own.end;
    }
}

void resynth_adopt_side_lobes(resynth_spectrum *spectrum, const resynth_layout *layout)
{
    const float reach = SIDE_LOBE_BINS / (float)layout->window_frames;
    for (uint32_t i = 1; i < spectrum->peak_count; i++) {
        adopt(&spectrum->peaks[i - 1], &spectrum->peaks[i], reach);
        adopt(&spectrum->peaks[i], &spectrum->peaks[i - 1], reach);
    }
}

/// The part of a sine's amplitude that lies beyond an edge so many bins away, to within 0.01.
static float leak_at(float bins)
{
    const float inside = 1 - bins / LOBE_BINS;
    return inside > 0 ? MIN(0.5F * inside * inside, MOST_LEAK) : 0;
}

static void hand_down(resynth_spectrum *spectrum, uint32_t edge, quad amplitude)
{
    spectrum->bins[edge - 1] += amplitude;
    spectrum->bins[edge] -= amplitude;
}

void resynth_unmix_neighbours(resynth_spectrum *spectrum, const resynth_layout *layout)
{
    const float frames = (float)layout->window_frames;
    const float weakest = UNMIXED_POWER * spectrum->total_power;
    for (uint32_t i = 1; i < spectrum->peak_count; i++) {
        const resynth_peak *low = &spectrum->peaks[i - 1], *high = low + 1;
        const float edge = (float)high->first - 0.5F;
        const float below = edge - frames * low->frequency, above = frames * high->frequency - edge;
        const bool are_apart = MIN(below, above) > LOBE_BINS + 1;
        if ((!are_apart && MIN(low->power, high->power) <= weakest) || low->is_attack ||
            high->is_attack || MAX(low->misfit, high->misfit) > UNMIXED_MISFIT) {
            continue;
        }
        if (are_apart) {
            // Side lobes alternate in sign, so those beyond an edge sum to half the first.
            hand_down(spectrum, high->first, spectrum->bins[high->first] / 2);
        } else {
            const float up = leak_at(below), down = leak_at(above);
            const quad crosstalk = up * resynth_value_at_centre(spectrum, low) -
                                   down * resynth_value_at_centre(spectrum, high);
            hand_down(spectrum, high->first, crosstalk * (1 / (1 - up - down)));
        }
    }
}
