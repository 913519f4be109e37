// Multi-resolution sinusoidal analysis: Levine, Verma and Smith, "Multiresolution sinusoidal
// modeling for wideband audio with modifications" (ICASSP, 1998).
//
// The long window ends where the usual one does, so it adds no latency, and what it sees is old.
// Only frequencies are taken from it, and separation.c checks in each hop that they still hold.
// Each channel is searched alone, which also parts notes that differ more in place than in pitch.
#include "plugins/resynth/analysis/tones.h"

#include "common/util.h"

static const float RENEWAL_SECONDS = 0.04F;
static const float TONE_RESIDUAL = 0.45F; // In the long window's bins
static const float TONE_POWER = 1e-3F;    // Of the strongest peak's; side lobes are weaker
static const float TONAL_SHARE = 0.12F;   // Of the power is in clean peaks, or none is a tone
static const float CROWDED_BINS = 4;      // The usual window parts tones that are farther apart,
static const float RIVAL_BINS = 1.2F;     // and only their channels part those that are this close

bool resynth_tone_finder_init(resynth_tone_finder *self)
{
    const resynth_sizes most = {.window_frames = RESYNTH_TONE_POINTS};
    return resynth_analyser_init(&self->analyser, &most) &&
           resynth_spectrum_init(&self->spectrum, RESYNTH_TONE_POINTS / 2);
}

void resynth_tone_finder_release(resynth_tone_finder *self)
{
    resynth_analyser_release(&self->analyser);
    resynth_spectrum_release(&self->spectrum);
}

void resynth_tone_finder_reset(resynth_tone_finder *self, const resynth_sizes *sizes)
{
    const uint32_t points = MIN(sizes->long_frames, RESYNTH_TONE_POINTS);
    self->sizes =
        (resynth_sizes){.channels = 1, .window_frames = points, .bins = MAX(points / 4, 16)};
    resynth_analyser_reset(&self->analyser, &self->sizes);
    resynth_tone_finder_forget(self);
}

/// By plain sums. What they alias is not in the usual window, and gets no amplitude there.
static void decimate(float *restrict points, size_t count, const float *samples, size_t stride)
{
    if (stride < 4) {
        for (size_t i = 0; i < count; i++) {
            points[i] = samples[i * stride] + samples[i * stride + stride - 1];
        }
        return;
    }
    memset(points, 0, count * sizeof *points);
    for (size_t first = 0; first < stride; first += 4) {
        for (size_t i = 0; i < count; i += 4) {
            simd_quad x[4];
            for (size_t j = 0; j < 4; j++) {
                x[j] = quad_load(samples + (i + j) * stride + first);
            }
            *(simd_quad *)(points + i) += quad_sums(x);
        }
    }
}

static void search_channel(resynth_tone_finder *self, resynth_tones *found, const float *window,
                           uint32_t channel, const resynth_sizes *sizes)
{
    const uint32_t points = self->sizes.window_frames, stride = sizes->long_frames / points;
    const resynth_peaks *peaks = &self->spectrum.peaks;
    decimate(self->points, points, window + sizes->window_frames - sizes->long_frames, stride);
    resynth_fit_peaks(&self->analyser, &self->spectrum, (const float *[]){self->points},
                      (resynth_band){self->sizes.bins, self->sizes.bins}, &self->sizes);
    resynth_sum_powers(&self->spectrum.peaks);
    const float weakest = MAX(TONE_POWER * peaks->top_power, RESYNTH_SILENT_POWER);
    const float bins = (float)sizes->window_frames / (float)stride;
    float lowest = RESYNTH_INFRASOUND_HZ / sizes->rate * (float)sizes->window_frames;
    const float left = (float)(channel == 0), right = 1 - left;
    float clean_power = 0;
    found->count = 0;
    for (size_t i = 0; i < peaks->count && found->count < RESYNTH_MAX_TONES; i++) {
        const float bin = bins * peaks->frequency[i];
        if (peaks->power[i] > weakest && peaks->residual[i] < TONE_RESIDUAL && bin > lowest &&
            bin < (float)(sizes->bins - RESYNTH_TONE_BINS)) {
            found->at[found->count++] = (resynth_tone){{left, left, right, right},
                                                       .bin = bin,
                                                       .power = peaks->power[i],
                                                       .residual = peaks->residual[i]};
            lowest = bin; // Two fits at one valley can cross, and tones must be in order
            clean_power += peaks->residual[i] < RESYNTH_CLEAN_RESIDUAL ? peaks->power[i] : 0;
        }
    }
    found->count = clean_power > TONAL_SHARE * peaks->total_power ? found->count : 0;
}

/// Appends a tone, or joins it to the last one if that is the same tone in the other channel, to
/// within the errors of their fits.
static void add_tone(resynth_tones *tones, resynth_tone tone)
{
    const stereo_bin both = {1, 1, 1, 1};
    resynth_tone *last = &tones->at[MAX(tones->count, 1) - 1];
    const float gap = tone.bin - last->bin;
    const bool is_rival = tones->count > 0 && gap < RIVAL_BINS && last->power > 0 &&
                          last->channels[0] != tone.channels[0];
    if (is_rival && gap < last->residual + tone.residual) {
        last->bin += gap * tone.power / (tone.power + last->power);
        last->channels = both;
        last->power = 0;
        return;
    }
    tones->at[tones->count++] = tone;
}

/// The window's transform, so many bins from a sine.
static float lobe_at(double bins, double sine)
{
    const double square = bins * bins;
    return (float)(sine / M_PI *
                   ((double)RESYNTH_WINDOW_0 / bins -
                    (double)RESYNTH_WINDOW_1 * bins / (square - 1) +
                    (double)RESYNTH_WINDOW_2 * bins / (square - 4)));
}

static void shape_lobes(resynth_tones *tones)
{
    for (size_t i = 0; i < tones->count; i++) {
        resynth_tone *tone = &tones->at[i];
        tone->first = (int32_t)tone->bin + 1 - RESYNTH_TONE_BINS / 2;
        const double offset = tone->first - (double)tone->bin - 1e-7; // No float is that whole
        const double sine = sin(M_PI * offset);
        for (int32_t k = 0; k < RESYNTH_TONE_BINS; k++) {
            tone->lobe[k] = tone->first + k > 0 ? lobe_at(offset + k, k % 2 ? -sine : sine) : 0;
        }
        for (size_t back = 0; back <= MIN(i, RESYNTH_TONE_NEIGHBOURS); back++) {
            const resynth_tone *other = tone - back;
            for (int32_t k = 0, apart = tone->first - other->first; k + apart < RESYNTH_TONE_BINS;
                 k++) {
                tone->overlaps[back] += tone->lobe[k] * other->lobe[k + apart];
            }
        }
    }
}

/// Leaves those that have a close neighbour. One without a rival may sound in both channels.
static void keep_crowded(resynth_tones *tones)
{
    uint32_t count = 0;
    float below = -INFINITY;
    for (size_t i = 0; i < tones->count; i++) {
        resynth_tone tone = tones->at[i];
        const float above = i + 1 < tones->count ? tones->at[i + 1].bin : INFINITY;
        const float gap = MIN(tone.bin - below, above - tone.bin);
        below = tone.bin;
        tone.channels = gap < RIVAL_BINS ? tone.channels : (stereo_bin){1, 1, 1, 1};
        tones->at[count] = tone;
        count += gap < CROWDED_BINS;
    }
    tones->count = count;
}

void resynth_tone_finder_step(resynth_tone_finder *self, const resynth_input *input,
                              const resynth_sizes *sizes)
{
    if (self->waiting_hops-- > 0) {
        return;
    }
    self->waiting_hops = (uint32_t)(RENEWAL_SECONDS / resynth_hop_seconds(sizes));
    resynth_tones sides[2];
    sides[0].count = sides[1].count = 0;
    for (uint32_t c = 0; c < sizes->channels; c++) {
        search_channel(self, &sides[c], input->samples[c], c, sizes);
    }
    resynth_tones *tones = &self->tones;
    tones->count = 0;
    for (size_t left = 0, right = 0;
         left + right < sides[0].count + sides[1].count && tones->count < RESYNTH_MAX_TONES;) {
        const bool is_left =
            right == sides[1].count ||
            (left < sides[0].count && sides[0].at[left].bin <= sides[1].at[right].bin);
        add_tone(tones, is_left ? sides[0].at[left++] : sides[1].at[right++]);
    }
    keep_crowded(tones);
    shape_lobes(tones);
}
