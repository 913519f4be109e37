#include "plugins/resynth/output.h"

#include "common/dsp/scalar.h"
#include "common/util.h"

#include <stdlib.h>

enum {
    WET_HOPS = 3
};

bool resynth_output_init(resynth_output *self, const float *fade, const resynth_sizes *longest)
{
    self->fade = fade;
    self->wet[0] = alloc_zeroed(WET_HOPS * longest->hop_frames, sizeof(float));
    self->wet[1] = alloc_zeroed(WET_HOPS * longest->hop_frames, sizeof(float));
    return self->wet[0] && self->wet[1] && resynth_chorus_init(&self->chorus, longest);
}

void resynth_output_release(resynth_output *self)
{
    resynth_chorus_release(&self->chorus);
    free(self->wet[0]);
    free(self->wet[1]);
}

static resynth_gains gains_of(const resynth_settings *settings, resynth_bypass bypass)
{
    return (resynth_gains){bypass, 1 - settings->mix, settings->gain, settings->chorus};
}

void resynth_output_reset(resynth_output *self, const resynth_settings *settings, bool is_aligned,
                          const resynth_sizes *sizes)
{
    // An input that is not delayed sounds before the first step.
    const bool passes = !is_aligned && settings->keeps_frequencies && settings->keeps_levels &&
                        settings->unison_voices == 1;
    const resynth_bypass bypass = {passes ? settings->mix * settings->voices[0].left : 0};
    self->from = self->to = gains_of(settings, bypass);
    resynth_chorus_reset(&self->chorus, &settings->chorus, sizes);
    for (uint32_t c = 0; c < sizes->channels; c++) {
        memset(self->wet[c], 0, WET_HOPS * sizes->hop_frames * sizeof(float));
    }
}

void resynth_output_add(resynth_output *self, const resynth_hop *hop, const float *result,
                        const resynth_sizes *sizes)
{
    const size_t frames = sizes->hop_frames, length = 2 * hop->span * frames;
    const size_t sounding = (1 + hop->span) * frames; // The middle of that
    for (uint32_t c = 0; c < sizes->channels; c++) {
        float *restrict wet = self->wet[c];
        memmove(wet, wet + frames, (WET_HOPS - 1) * frames * sizeof *wet);
        memset(wet + (WET_HOPS - 1) * frames, 0, frames * sizeof *wet);
        if (result) {
            const float *sound = result + c * length + (length - sounding) / 2;
            for (size_t i = 0; i < sounding; i++) {
                wet[i] += sound[i];
            }
        }
    }
    self->from = self->to;
    self->to = gains_of(&hop->settings, hop->bypass);
}

/// Adds the infrasound, with a gain for each end of the hop, by a cubic from one end to the other.
static void add_infrasound(const resynth_output *self, resynth_piece piece, resynth_ramp gain,
                           const resynth_sizes *sizes)
{
    const resynth_infrasound *from = &self->from.bypass.infrasound,
                             *to = &self->to.bypass.infrasound;
    const float step = 1 / (float)sizes->hop_frames;
    for (uint32_t c = 0; c < sizes->channels; c++) {
        const float value = gain.from * from->value[c], rise = gain.to * to->value[c] - value;
        const float start_bulge = gain.from * from->slope[c] - rise;
        const float end_bulge = rise - gain.to * to->slope[c];
        const int32_t end = value != 0 || rise != 0 ? (int32_t)(piece.in_hop + piece.frames) : 0;
        float *wet = self->wet[c];
        for (int32_t i = (int32_t)piece.in_hop; i < end; i++) {
            const float x = step * (float)i;
            wet[i] += value + x * (rise + (1 - x) * lerp(start_bulge, end_bulge, x));
        }
    }
}

/// Adds the input where it stands in for the lead.
static void add_input(const resynth_output *self, resynth_piece piece, resynth_ramp gain,
                      const resynth_sizes *sizes)
{
    const float *fade = self->fade + piece.in_hop;
    for (uint32_t c = 0; c < sizes->channels; c++) {
        const float *dry = piece.block->dry[c] + piece.in_block;
        float *restrict wet = self->wet[c] + piece.in_hop;
        for (size_t i = 0; i < piece.frames; i++) {
            wet[i] += lerp(gain.from, gain.to, fade[i]) * dry[i];
        }
    }
}

static void play_chorus(resynth_output *self, resynth_piece piece, const resynth_sizes *sizes)
{
    float *const wet[] = {self->wet[0] + piece.in_hop, self->wet[1] + piece.in_hop};
    resynth_chorus_play(&self->chorus, wet, piece.in_hop, piece.frames, sizes);
}

static void mix(const resynth_output *self, resynth_piece piece, resynth_ramp dry_gain,
                const resynth_sizes *sizes)
{
    const float *fade = self->fade + piece.in_hop;
    const resynth_ramp gain = {self->from.output, self->to.output};
    for (uint32_t c = 0; c < sizes->channels; c++) {
        const float *dry = piece.block->dry[c] + piece.in_block, *wet = self->wet[c] + piece.in_hop;
        float *restrict out = piece.block->out[c] + piece.in_block;
        if (gain.from == gain.to && dry_gain.from == dry_gain.to) {
            for (size_t i = 0; i < piece.frames; i++) {
                out[i] = gain.to * (wet[i] + dry_gain.to * dry[i]);
            }
            continue;
        }
        for (size_t i = 0; i < piece.frames; i++) {
            // Smoother than the fade, since the output's gain can fall by 10 dB in a hop
            out[i] = lerp(gain.from, gain.to, smoothstep(fade[i])) *
                     (wet[i] + lerp(dry_gain.from, dry_gain.to, fade[i]) * dry[i]);
        }
    }
}

static resynth_ramp plus(resynth_ramp a, float times, resynth_ramp b)
{
    return (resynth_ramp){a.from + times * b.from, a.to + times * b.to};
}

/// The input brings its own infrasound along, which is taken out again.
void resynth_output_play(resynth_output *self, resynth_piece piece, const resynth_sizes *sizes)
{
    const resynth_ramp dry = {self->from.dry, self->to.dry};
    const resynth_ramp lead = {self->from.bypass.lead_gain, self->to.bypass.lead_gain};
    const resynth_ramp input = {self->from.bypass.input_gain, self->to.bypass.input_gain};
    if (resynth_chorus_is_on(&self->chorus)) { // It must not multiply the infrasound
        add_input(self, piece, input, sizes);
        add_infrasound(self, piece, (resynth_ramp){-input.from, -input.to}, sizes);
        play_chorus(self, piece, sizes);
        add_infrasound(self, piece, lead, sizes);
        mix(self, piece, dry, sizes);
    } else {
        add_infrasound(self, piece, plus(lead, -1, input), sizes);
        mix(self, piece, plus(dry, 1, input), sizes);
    }
}
