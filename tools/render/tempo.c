#include "tools/render/tempo.h"

#include "common/util.h"
#include "plugins/resynth/plugin.h"
#include "plugins/resynth/ports.h"

#include <math.h>
#include <stdlib.h>

// Further down, the source's window holds so much less of a slide that its magnitudes mislead.
static const double LEAST_MAGNITUDE_RATIO = 0.66;

// Up to here hits are in time anyway, and one gain for all bands would cost some of the envelope.
static const double LEAST_ATTACK_RATIO = 1.5;

const effect_request tempo_effect = {{&resynth_mono, &resynth_stereo}};

static bool stays_at_most(const control_timeline *timeline, uint32_t slot)
{
    const control_curve *curve = &timeline->curves[slot];
    return curve->count == 1 && curve->points[0].value == resynth_controls[slot].maximum;
}

bool tempo_suits(const control_timeline *timeline)
{
    return timeline->plugin->controls == resynth_controls &&
           stays_at_most(timeline, PLUGIN_ENABLED) && stays_at_most(timeline, RESYNTH_MIX) &&
           stays_at_most(timeline, RESYNTH_ALIGN_DRY);
}

bool tempo_init(tempo_change *self, double factor, const signal_source *source,
                const uint32_t channels[2])
{
    const double stretch = 1 / factor;
    const double most = floor((double)PLUGIN_MAX_RATE / source->reader->format.rate);
    self->factor = factor;
    self->oversampling = CLAMP(stretch, 1, most);
    self->to_plugin = self->oversampling != 1 ? fifo_new(channels[0]) : NULL;
    self->from_plugin = self->oversampling != stretch ? fifo_new(channels[1]) : NULL;
    return (!self->to_plugin || resampler_init(&self->before, source, channels[0],
                                               (resampler_scales){1, self->oversampling})) &&
           (!self->from_plugin || resampler_init(&self->after, source, channels[1],
                                                 (resampler_scales){self->oversampling, stretch}));
}

void tempo_release(tempo_change *self)
{
    resampler_release(&self->before);
    resampler_release(&self->after);
    magnitudes_free(self->magnitudes);
    envelope_free(self->envelope);
    attacks_free(self->attacks);
    fifo_free(self->to_plugin);
    fifo_free(self->from_plugin);
}

void tempo_tell(const tempo_change *self, plugin_instance *instance)
{
    if (self->factor != 0) {
        resynth_scale_output(instance_engine(instance), (float)(1 / self->factor));
    }
}

/// Other controls are meant to change the envelope.
static bool only_transposes(const control_timeline *timeline)
{
    bool is_plain = !timeline->moves;
    for (uint32_t slot = PLUGIN_FIRST_CONTROL; slot < RESYNTH_CONTROL_COUNT; slot++) {
        const control_curve *curve = &timeline->curves[slot];
        is_plain &= curve->count == 0 || slot == RESYNTH_PITCH || slot == RESYNTH_WINDOW ||
                    curve->points[0].value == resynth_controls[slot].initial;
    }
    return is_plain;
}

void tempo_add_restorers(tempo_change *self, const control_timeline *timeline, restorer_spec spec)
{
    if (self->factor == 0 || !only_transposes(timeline)) {
        return;
    }
    spec.ratio = exp2((double)timeline->curves[RESYNTH_PITCH].points[0].value / 12) / self->factor;
    if (spec.ratio > LEAST_MAGNITUDE_RATIO) {
        self->magnitudes = magnitudes_new(&spec);
        spec.latency_frames += magnitudes_delay_frames(self->magnitudes);
    }
    self->envelope = envelope_new(&spec);
    spec.latency_frames += envelope_delay_frames(self->envelope);
    self->attacks = spec.ratio > LEAST_ATTACK_RATIO ? attacks_new(&spec) : NULL;
}

uint32_t tempo_delay_frames(const tempo_change *self)
{
    return (self->magnitudes ? magnitudes_delay_frames(self->magnitudes) : 0) +
           (self->envelope ? envelope_delay_frames(self->envelope) : 0) +
           (self->attacks ? attacks_delay_frames(self->attacks) : 0);
}

void tempo_restore(tempo_change *self, const signal_block *input, const signal_block *output)
{
    if (self->magnitudes) {
        magnitudes_run(self->magnitudes, input, output);
    }
    if (self->envelope) {
        envelope_run(self->envelope, input, output);
    }
    if (self->attacks) {
        attacks_run(self->attacks, input, output);
    }
}

void tempo_start(tempo_change *self, block_fifo **in, block_fifo **out)
{
    if (self->to_plugin) {
        resampler_start(&self->before, *in, self->to_plugin);
        *in = self->to_plugin;
    }
    if (self->from_plugin) {
        resampler_start(&self->after, self->from_plugin, *out);
        *out = self->from_plugin;
    }
}

void tempo_join(tempo_change *self)
{
    if (self->to_plugin) {
        resampler_join(&self->before);
    }
    if (self->from_plugin) {
        resampler_join(&self->after);
    }
}
