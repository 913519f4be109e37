#include "plugins/resynth/engine.h"

#include "common/util.h"

#include <assert.h>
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
    self->wet = alloc_zeroed(2 * longest.hop_frames, sizeof(float[2]));
    self->synth = resynth_synth_new(longest.hop_frames, resynth_path_max_oscillators(&longest));
    self->queue =
        self->synth ? resynth_queue_new(self->synth, 1 / resynth_hop_seconds(&longest)) : NULL;
    if (!self->wet || !self->queue || !resynth_path_init(&self->path, &longest)) {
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
    free(self->wet);
    free(self);
}

void resynth_configure(void *engine, const float *controls)
{
    resynth_engine *self = engine;
    resynth_smoother_aim(&self->smoother, controls);
    gpu_queue_select(self->queue, (backend_id)controls[PLUGIN_BACKEND]);
    gpu_queue_expect_heavy(self->queue, controls[RESYNTH_VOICES] >= HEAVY_VOICES);
}

uint32_t resynth_reset(void *engine, const float *controls, control_timing timing)
{
    resynth_engine *self = engine;
    resynth_path *path = &self->path;
    const resynth_window window = (resynth_window)controls[RESYNTH_WINDOW];
    self->smoother.waits = timing == CONTROLS_WITH_AUDIO;
    resynth_smoother_reset(&self->smoother, controls);
    resynth_configure(self, controls);
    path->sizes = resynth_sizes_for((double)path->sizes.rate, path->sizes.channels, window);
    path->settings = resynth_settings_now(&self->smoother, &path->sizes);
    resynth_path_reset(path);

    gpu_queue_clear(self->queue);
    self->filled_frames = 0;
    memset(self->wet, 0, path->sizes.hop_frames * sizeof(float[2][2]));
    self->gains[0] = self->gains[1] = self->gains[2] = (resynth_gains){0, path->settings.gain};
    return resynth_latency(&path->sizes);
}

/// The first hop of the result completes the next hop to play, and the second waits for its turn.
static void overlap_add(float *restrict wet, const float *restrict result,
                        const resynth_sizes *sizes)
{
    const size_t hop = sizes->hop_frames;
    for (uint32_t c = 0; c < sizes->channels; c++, wet += 2 * hop, result += 2 * hop) {
        for (size_t i = 0; i < hop; i++) {
            wet[i] = wet[hop + i] + result[i];
        }
        memcpy(wet + hop, result + hop, hop * sizeof(float));
    }
}

/// Builds this hop's job, which needs no result, so a device can still work on the last one.
static gpu_job_size build(resynth_engine *self)
{
    resynth_path *path = &self->path;
    resynth_smoother_step(&self->smoother, &path->sizes);
    path->settings = resynth_settings_now(&self->smoother, &path->sizes);
    resynth_builder builder = resynth_builder_for(self->synth, gpu_queue_input(self->queue),
                                                  path->sizes.hop_frames, path->sizes.channels);
    const float dry_gain = resynth_path_step(path, &builder, self->is_watched);
    assert(builder.oscillators.count <= self->synth->max_oscillators);
    self->gains[0] = self->gains[1];
    self->gains[1] = self->gains[2];
    self->gains[2] = (resynth_gains){dry_gain, path->settings.gain};
    return resynth_builder_finish(&builder);
}

static void collect(resynth_engine *self)
{
    if (gpu_queue_pending(self->queue)) {
        overlap_add(self->wet, gpu_queue_collect(self->queue), &self->path.sizes);
    }
}

static void step(resynth_engine *self)
{
    const gpu_job_size size = build(self);
    collect(self);
    gpu_queue_submit(self->queue, &size);
}

/// Takes frames of input into the window, and plays as many of the present hop.
static void exchange(resynth_engine *self, const plugin_block *block, size_t first, size_t frames)
{
    resynth_path *path = &self->path;
    const size_t at = self->filled_frames;
    const float *fade = path->fade + at;
    const resynth_gains from = self->gains[0], to = self->gains[1];
    for (uint32_t c = 0; c < path->sizes.channels; c++) {
        memcpy(path->input.rings[c] + path->input.oldest + at, block->in[c] + first,
               frames * sizeof(float));
        const float *dry = block->dry[c] + first;
        const float *wet = self->wet + c * 2 * path->sizes.hop_frames + at;
        float *restrict out = block->out[c] + first;
        for (size_t i = 0; i < frames; i++) {
            // Smoother than the fade, since the output's gain can fall by 10 dB in a hop
            const float rise = fade[i] * fade[i] * (3 - 2 * fade[i]);
            out[i] = (from.output + (to.output - from.output) * rise) *
                     (wet[i] + (from.dry + (to.dry - from.dry) * fade[i]) * dry[i]);
        }
    }
}

void resynth_process(void *engine, const plugin_block *block)
{
    resynth_engine *self = engine;
    const uint32_t hop = self->path.sizes.hop_frames;
    self->is_watched = block->watched;
    gpu_queue_set_offline(self->queue, block->offline);
    for (uint32_t done = 0; done < block->frames;) {
        const uint32_t frames = MIN(block->frames - done, hop - self->filled_frames);
        exchange(self, block, done, frames);
        done += frames;
        self->filled_frames += frames;
        if (self->filled_frames == hop) {
            step(self);
            self->filled_frames = 0;
        }
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): plugin_engine sets the signature
backend_status resynth_report(void *engine, float *controls)
{
    (void)controls;
    return gpu_queue_end_block(((resynth_engine *)engine)->queue);
}
