#include "plugins/resynth/engine.h"

#include "common/util.h"
#include "plugins/resynth/plugin.h"

#include <stdlib.h>

static const float HEAVY_VOICES = 16; // From here on, the oscillators cost more than the analysis

void *resynth_new(const plugin_class *plugin, double rate)
{
    resynth_engine *self = alloc_zeroed(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    const resynth_sizes longest = resynth_sizes_for(rate, plugin->channels, RESYNTH_FINE);
    self->path.sizes = longest;
    self->synth = resynth_synth_new(MIN(2 * longest.hop_frames, RESYNTH_MAX_HOP),
                                    resynth_path_max_oscillators(&longest));
    self->queue = self->synth ? resynth_queue_new(self->synth, 1 / resynth_hop_seconds(&longest),
                                                  resynth_path_stages(&self->path))
                              : NULL;
    if (!self->queue || !resynth_path_init(&self->path, &longest, self->queue) ||
        !resynth_history_init(&self->intake.history, &longest, gpu_queue_places(self->queue)) ||
        !resynth_output_init(&self->output, self->path.workspaces->layers.fade, &longest)) {
        resynth_free(self);
        return NULL;
    }
    return self;
}

void resynth_free(void *engine)
{
    resynth_engine *self = engine;
    gpu_queue_free(self->queue);
    resynth_synth_free(self->synth);
    resynth_path_release(&self->path);
    resynth_history_release(&self->intake.history);
    resynth_output_release(&self->output);
    free(self);
}

void resynth_configure(void *engine, const float *controls)
{
    resynth_engine *self = engine;
    resynth_smoother_aim(&self->smoother, controls);
    gpu_queue_select(self->queue, (backend_id)controls[PLUGIN_BACKEND]);
    gpu_queue_expect_heavy(self->queue, controls[RESYNTH_VOICES] >= HEAVY_VOICES &&
                                            controls[RESYNTH_HUMANISE] == 0);
}

void resynth_scale_output(void *engine, float ratio)
{
    ((resynth_engine *)engine)->smoother.output_ratio = ratio;
}

void resynth_midi(void *engine, midi_message message)
{
    resynth_smoother_play(&((resynth_engine *)engine)->smoother, message);
}

uint32_t resynth_reset(void *engine, const float *controls, control_timing timing)
{
    resynth_engine *self = engine;
    resynth_path *path = &self->path;
    const resynth_window window = (resynth_window)controls[RESYNTH_WINDOW];
    const bool is_aligned = controls[RESYNTH_ALIGN_DRY] > 0;
    gpu_queue_clear(self->queue);
    self->smoother.waits = timing == CONTROLS_WITH_AUDIO;
    resynth_smoother_reset(&self->smoother, controls);
    resynth_configure(self, controls);
    path->sizes = resynth_sizes_for((double)path->sizes.rate, path->sizes.channels, window);
    const resynth_settings settings = resynth_settings_now(&self->smoother, &path->sizes);
    resynth_intake_reset(&self->intake, &settings, &path->sizes);
    resynth_path_reset(path, &settings);
    resynth_output_reset(&self->output, &settings, is_aligned, &path->sizes);

    self->filled_frames = 0;
    self->lagging_hops = gpu_queue_lag(self->queue);
    self->notes = (resynth_display_notes){0};
    return (is_aligned ? resynth_latency(&path->sizes) : 0) +
           gpu_queue_lag(self->queue) * path->sizes.hop_frames;
}

static void start_hop(resynth_engine *self)
{
    resynth_hop *hop = resynth_path_next_hop(&self->path, gpu_queue_next_place(self->queue));
    resynth_smoother_step(&self->smoother, &self->path.sizes);
    resynth_intake_step(&self->intake, hop, &self->smoother, gpu_queue_input(self->queue),
                        &self->path.sizes);
}

static void collect(resynth_engine *self)
{
    const resynth_hop *hop = self->path.placed[gpu_queue_due_step(self->queue)->place];
    const float *result = gpu_queue_collect(self->queue);
    resynth_output_add(&self->output, hop, result, &self->path.sizes);
    self->notes = hop->notes;
}

/// Building needs no result, so a device can meanwhile work on the last job.
static void step(resynth_engine *self)
{
    start_hop(self);
    gpu_queue_build(self->queue);
    if (gpu_queue_pending(self->queue)) {
        collect(self);
    }
    gpu_queue_submit(self->queue, NULL);
    if (self->lagging_hops > 0) {
        self->lagging_hops--;
    } else {
        resynth_chorus_step(&self->output.chorus, &self->output.to.chorus, &self->path.sizes);
    }
}

void resynth_process(void *engine, const plugin_block *block)
{
    resynth_engine *self = engine;
    const resynth_sizes *sizes = &self->path.sizes;
    const resynth_history *history = &self->intake.history;
    self->intake.is_watched = block->watched;
    gpu_queue_set_offline(self->queue, block->offline);
    for (uint32_t done = 0; done < block->frames;) {
        const uint32_t at = self->filled_frames;
        const uint32_t frames = MIN(block->frames - done, sizes->hop_frames - at);
        for (uint32_t c = 0; c < sizes->channels; c++) {
            memcpy(history->lines[c] + history->end + at, block->in[c] + done,
                   frames * sizeof(float));
        }
        resynth_output_play(&self->output, (resynth_piece){block, done, at, frames}, sizes);
        done += frames;
        self->filled_frames += frames;
        if (self->filled_frames == sizes->hop_frames) {
            step(self);
            self->filled_frames = 0;
        }
    }
}

backend_status resynth_report(void *engine, float *controls)
{
    resynth_engine *self = engine;
    const resynth_display_notes notes = self->notes;
    controls[RESYNTH_NOTE] = port_clean(&resynth_controls[RESYNTH_NOTE], notes.target_note);
    controls[RESYNTH_CENTS] =
        port_clean(&resynth_controls[RESYNTH_CENTS], 100 * (notes.sung_note - notes.target_note));
    return gpu_queue_end_block(self->queue);
}
