#include "plugins/resynth/layers.h"

#include "common/util.h"
#include "plugins/resynth/analysis/window.h"

#include <assert.h>
#include <stdlib.h>

enum {
    STEADY_LAYER,
    TRANSIENT_LAYER,
    HELD_LAYER
};

enum {
    SHAPE_HOPS = 2 + 4
};

bool resynth_layers_init(resynth_layers *self, const resynth_sizes *longest)
{
    self->emit = SIMD_SELECT(resynth_emit_cpu);
    self->fade = alloc_zeroed(SHAPE_HOPS * longest->hop_frames, sizeof(float));
    self->unwindowed = alloc_zeroed(SHAPE_HOPS * longest->hop_frames, sizeof(float));
    return self->fade && self->unwindowed && resynth_transients_init(&self->transients, longest);
}

void resynth_layers_release(resynth_layers *self)
{
    resynth_transients_release(&self->transients);
    free(self->fade);
    free(self->unwindowed);
}

void resynth_layers_reset(resynth_layers *self, const resynth_sizes *sizes)
{
    resynth_transients_reset(&self->transients, sizes);
    const uint32_t hop = sizes->hop_frames;
    float *single = self->fade, *held = single + 2 * hop + hop / 2;
    memset(self->fade, 0, SHAPE_HOPS * hop * sizeof(float));
    for (uint32_t i = 0; i < hop; i++) {
        single[i] = held[i] = i ? 0.5F - 0.5F * resynth_cos(i * resynth_bin_step(2 * hop)) : 0;
        held[hop + i] = 1;
        single[hop + i] = held[2 * hop + i] = 1 - single[i];
    }
    for (uint32_t i = 0; i < SHAPE_HOPS * hop; i++) {
        const float centre = (float)(i < 2 * hop ? hop : 3 * hop + hop / 2); // Of the frame
        self->unwindowed[i] =
            self->fade[i] / resynth_window_at(((float)i - centre) / (float)sizes->window_frames);
    }
}

/// Appends the layer's oscillators to those of the layer before, and writes its window.
static void fill_layer(resynth_layers *self, resynth_builder *builder, const resynth_hop *hop,
                       uint32_t layer, const resynth_sizes *sizes)
{
    const bool is_held = layer == HELD_LAYER;
    const resynth_voice *voices = is_held ? hop->held_voices : hop->live_voices;
    const resynth_context context = {is_held ? hop->held_frame : &hop->frame, &hop->settings,
                                     sizes};
    const float gain = hop->settings.mix * sqrtf(is_held ? hop->held_share : 1 - hop->held_share);
    for (uint32_t i = 0; i < RESYNTH_VOICE_COUNT && gain > 0; i++) {
        const resynth_voice_settings *settings = &context.settings->voices[i];
        const resynth_shift *shift = &voices[i].shift;
        assert(!shift->is_sounding || shift->count == context.frame->spectrum.peaks.count);
        const resynth_remap *remap = &voices[i].remap;
        if (remap->count > 0) {
            if (layer == STEADY_LAYER) {
                self->emit->moves(&builder->oscillators, &context, remap, settings);
            }
        } else if (shift->is_sounding && layer == TRANSIENT_LAYER) {
            self->emit->transients(&builder->oscillators, &self->transients, shift, settings);
        } else if (shift->is_sounding) {
            self->emit->peaks(&builder->oscillators, &context, shift, settings);
        }
    }
    float *window = resynth_builder_end_layer(builder, layer);
    if (!window) {
        return;
    }
    const float *shape =
        (is_held ? self->fade : self->unwindowed) + (hop->span - 1) * 2 * sizes->hop_frames;
    for (size_t i = 0, count = hop->span * 2 * sizes->hop_frames; i < count; i++) {
        window[i] = gain * shape[i];
    }
    if (layer == TRANSIENT_LAYER) {
        self->transients.loops->shape_window(&self->transients, sizes, window);
    }
}

void resynth_layers_fill(resynth_layers *self, resynth_builder *builder, const resynth_hop *hop,
                         const resynth_sizes *sizes)
{
    self->transients.count = 0;
    if (hop->needs_frame && hop->held_share < 1 && hop->span == 1) {
        resynth_transients_find(&self->transients, &hop->frame, sizes);
    }
    for (uint32_t layer = 0; layer < RESYNTH_LAYERS; layer++) {
        fill_layer(self, builder, hop, layer, sizes);
    }
    if (hop->span == 2) {
        resynth_builder_advance(builder, sizes->hop_frames / 2);
    }
}
