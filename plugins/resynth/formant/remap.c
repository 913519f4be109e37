// Harmonic remapping: Laroche, "Frequency-domain techniques for high-quality voice modification"
// (DAFx, 2003). It does to a spectrum what PSOLA does in time.
//
// New harmonic m is a copy of the band of old harmonic n, the nearest to it in frequency, so it
// needs little gain and brings along the noise that belongs there. It gains m times the phase of
// the new fundamental and loses n times that of the old, which keeps the glottal pulse. No band
// moves by much more than half a fundamental, so an error in that hardly matters. Unvoiced sound
// has no pitch, and stays where it is. An accompaniment moves peak by peak, as in a mix.
#include "plugins/resynth/formant/remap.h"

#include "common/dsp/fast_log.h"
#include "common/dsp/scalar.h"
#include "common/util.h"
#include "plugins/resynth/analysis/window.h"

#include <assert.h>

static const float HYSTERESIS = 0.7F;  // A harmonic keeps its source up to this distance
static const float MOST_GAIN = 4;      // For a source that lies in a dip
static const float PULSE_GAIN = 1.25F; // Fewer pulses keep the loudness, up to 2 dB more peak
static const float CORRECTION_SECONDS = 0.02F; // For an exact model,
static const float DOUBT_SLOWNESS = 6;         // and so many times more for one that counts half
static const float STILL_FORMANTS = 0.03F;     // Unvoiced sound can't follow a larger formant shift

/// Leaves these bins where they are. Each harmony has a short delay of its own, so that powers add.
static void add_noise(resynth_remap *self, int32_t first, int32_t end, uint32_t voice,
                      const resynth_context *context)
{
    const resynth_sizes *sizes = context->sizes;
    const int32_t width = (int32_t)sizes->bins / RESYNTH_NOISE_BANDS;
    const uint32_t detune_step =
        resynth_detune_step((float)width / (float)sizes->window_frames, context->settings);
    while (first < end) {
        const int32_t band = first / width + 1;
        self->moves[self->count++] = (resynth_move){
            .first = first,
            .end = MIN(band * width, end),
            .phase = voice * (uint32_t)band * (UINT32_MAX / RESYNTH_VOICE_COUNT),
            .detune_phase = (uint32_t)band * self->noise_detune_phase,
            .detune_step = (uint32_t)band * detune_step,
            .gain = 1,
        };
        first = band * width;
    }
}

/// Cuts the accompaniment's bins out of a move. The pieces above them become moves of their own.
static void cut_out(resynth_remap *self, resynth_move *move, const resynth_accompaniment *others,
                    const resynth_peaks *peaks)
{
    for (size_t i = others->count; i-- > 0 && peaks->end[others->peaks[i]] > move->first;) {
        const int32_t first = peaks->first[others->peaks[i]], end = peaks->end[others->peaks[i]];
        if (end < move->end && self->count + others->count < RESYNTH_MAX_MOVES) {
            self->moves[self->count] = *move;
            self->moves[self->count++].first = end;
        }
        move->end = CLAMP(first, move->first, move->end);
    }
}

static void add_accompaniment(resynth_remap *self, const resynth_shift *shift,
                              const resynth_frame *frame)
{
    const resynth_accompaniment *others = &frame->solo.accompaniment;
    const resynth_peaks *peaks = &frame->spectrum.peaks;
    for (size_t i = 0, count = self->count; i < count; i++) {
        cut_out(self, &self->moves[i], others, peaks);
    }
    for (const uint16_t *at = others->peaks; at < others->peaks + others->count; at++) {
        self->moves[self->count++] = (resynth_move){
            peaks->first[*at],        peaks->end[*at],         shift->phase[*at], shift->step[*at],
            shift->detune_phase[*at], shift->detune_step[*at], shift->chirp[*at], shift->gain[*at]};
    }
}

/// Places count the old harmonics.
static uint32_t source_for(resynth_remap *self, uint32_t index, float place, uint32_t count)
{
    uint16_t *source = &self->sources[index];
    if (index >= self->source_count || *source > count ||
        fabsf((float)*source - place) > HYSTERESIS) {
        *source = (uint16_t)CLAMP((uint32_t)(place + 0.5F), 1, count);
    }
    return *source;
}

/// Where new harmonics are closer than the old, their levels run straight from one to the next.
/// Where they are `stride` times as far apart, each takes the mean power around it.
static float measured_level(const resynth_solo *solo, float place, float stride)
{
    const float inside = CLAMP(place, 1, (float)solo->harmonics);
    const uint32_t below = MIN((uint32_t)inside, solo->harmonics - 1);
    const float between = lerp(fast_log2(solo->power[below]), fast_log2(solo->power[below + 1]),
                               inside - (float)below);
    if (stride <= 1) {
        return between / 2;
    }
    float power = 0, total_weight = 0;
    const uint32_t last = MIN((uint32_t)(inside + stride), solo->harmonics);
    for (uint32_t n = (uint32_t)MAX(inside - stride, 0) + 1; n <= last; n++) {
        const float weight = stride - fabsf((float)n - inside);
        power += weight * solo->power[n];
        total_weight += weight;
    }
    return lerp(between, fast_log2(power / total_weight), MIN(stride - 1, 1)) / 2;
}

/// Resonances peak between the harmonics, but only a model that fits closely knows where. Its
/// correction is smoothed, since rival models take turns.
static float wanted_level(resynth_remap *self, uint32_t index, float stride,
                          const resynth_envelope *envelope, const resynth_context *context)
{
    const resynth_solo *solo = &context->frame->solo;
    const float place = (float)(index + 1) * stride, level = measured_level(solo, place, stride);
    const float modelled = resynth_envelope_at(envelope, place * solo->fundamental, context->sizes);
    const float doubt = envelope->resonances.doubt, trust = envelope->resonances.trust;
    const float before = index < self->source_count ? self->corrections[index] : 0;
    const float share = resynth_hop_seconds(context->sizes) /
                        (CORRECTION_SECONDS * (1 + DOUBT_SLOWNESS * sqrtf(doubt)));
    self->corrections[index] = lerp(before, trust * (modelled - level), share);
    return level + self->corrections[index];
}

/// Gives the harmonics the power of the old ones under this bin, unless the pulses would grow.
static void make_up(resynth_remap *self, const resynth_frame *frame, int32_t end, float stride)
{
    const resynth_solo *solo = &frame->solo;
    const resynth_spectrum *spectrum = &frame->spectrum;
    float power = RESYNTH_SILENT_POWER, wanted = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        power += self->moves[i].gain * self->moves[i].gain * solo->power[self->sources[i]];
    }
    for (uint32_t n = 1; n <= solo->harmonics && solo->edges[n] <= end; n++) {
        wanted += solo->power[n];
    }
    const float gain = sqrtf(wanted / power) * MIN(PULSE_GAIN * sqrtf(stride), 1);
    for (uint32_t i = 0; i < self->count; i++) {
        resynth_move *move = &self->moves[i];
        const size_t peak = spectrum->peak_of_bin[(move->first + move->end) / 2];
        const bool is_click = spectrum->peaks.residual[peak] > RESYNTH_CLICK_RESIDUAL;
        move->gain = is_click ? MIN(gain * move->gain, RESYNTH_CLICK_GAIN) : gain * move->gain;
    }
}

/// The first is always made of the old fundamental, which may have nearly all the power. Returns
/// the first bin above the last one's source.
static int32_t add_harmonics(resynth_remap *self, const resynth_remap_request *request, float ratio,
                             const resynth_context *context)
{
    const resynth_solo *solo = &context->frame->solo;
    const resynth_notes *notes = &context->frame->notes;
    const float fundamental = ratio * solo->fundamental, stride = ratio / request->formant_ratio;
    const float chirp = notes->count ? notes->at[notes->loudest].chirp : 0;
    const uint32_t detune_step = resynth_detune_step(fundamental, context->settings);
    self->detune_phase += detune_step * context->sizes->hop_frames;

    // Bands that overlapped would make the voice breathy.
    const float width = solo->fundamental * (float)context->sizes->window_frames;
    const float reach = MAX(ratio * width / 2, RESYNTH_MAIN_LOBE_BINS);
    const float highest =
        MIN((float)solo->harmonics / stride, context->settings->ceiling / fundamental);
    // The bins from `end` on stay as noise, so only what is used twice needs spare oscillators.
    int32_t end = solo->edges[0];
    int32_t spare = (int32_t)(request->most_bins - context->sizes->bins - solo->accompaniment.bins);
    for (uint32_t m = 1; m <= MIN((uint32_t)highest, RESYNTH_MAX_NEW_HARMONICS); m++) {
        const float place = (float)m * stride;
        const uint32_t n = source_for(self, m - 1, m > 1 ? place : 1, solo->harmonics);
        const float level = wanted_level(self, m - 1, stride, request->envelope, context);
        const resynth_move move = {
            .first = MAX(solo->edges[n - 1], (int32_t)((float)n * width - reach) + 1),
            .end = MIN(solo->edges[n], (int32_t)((float)n * width + reach) + 1),
            .phase = m * self->phase - n * solo->pulse_phase,
            .step = m * resynth_fixed(fundamental) - n * resynth_fixed(solo->fundamental),
            .detune_phase = m * self->detune_phase,
            .detune_step = m * detune_step,
            .chirp = (float)m * ratio * (request->targets->kept_chirp - 1) * chirp,
            .gain = MIN(fast_exp2(level) / sqrtf(solo->power[n]), MOST_GAIN),
        };
        spare -= (move.end - move.first) - (solo->edges[n] - end);
        if (spare < 0) {
            break;
        }
        end = solo->edges[n];
        self->moves[self->count++] = move;
    }
    make_up(self, context->frame, end, stride);
    return end;
}

static int32_t add_voiced(resynth_remap *self, const resynth_remap_request *request,
                          bool takes_over, const resynth_context *context)
{
    const resynth_frame *frame = context->frame;
    const resynth_solo *solo = &frame->solo;
    const size_t first = frame->spectrum.peak_of_bin[(solo->edges[0] + solo->edges[1]) / 2];
    const float ratio =
        request->targets
            ->ratio[frame->notes.count ? frame->notes.at[frame->notes.loudest].root : first];
    if (self->source_count > 0) {
        self->phase += resynth_fixed((self->ratio + ratio) / 2 * solo->advance);
    } else {
        self->phase = solo->pulse_phase + (takes_over ? request->shift->phase[first] : 0);
    }
    self->ratio = ratio;
    return add_harmonics(self, request, ratio, context);
}

bool resynth_remap_step(resynth_remap *self, const resynth_remap_request *request,
                        const resynth_context *context)
{
    const resynth_solo *solo = &context->frame->solo;
    const resynth_sizes *sizes = context->sizes;
    const bool is_voiced = solo->voicing == RESYNTH_VOICED;
    const bool formants_stay = fabsf(request->formant_ratio - 1) < STILL_FORMANTS;
    if (!(is_voiced || (solo->voicing == RESYNTH_UNVOICED && formants_stay)) ||
        request->most_bins < sizes->bins + solo->accompaniment.bins || request->targets->rests) {
        resynth_remap_reset(self);
        return false;
    }
    const bool takes_over = self->count == 0;
    const float frames = (float)sizes->window_frames;
    const int32_t end = MIN((int32_t)(context->settings->ceiling * frames), (int32_t)sizes->bins);
    self->count = 0;
    const int32_t treble = is_voiced ? add_voiced(self, request, takes_over, context) : 0;
    self->source_count = self->count;
    if (formants_stay) {
        add_noise(self, treble, end, request->voice, context);
    }
    add_accompaniment(self, request->shift, context->frame);
    self->noise_detune_phase +=
        resynth_detune_step((float)sizes->bins / RESYNTH_NOISE_BANDS / frames, context->settings) *
        sizes->hop_frames;
    assert(self->count <= RESYNTH_MAX_MOVES);
    return true;
}
