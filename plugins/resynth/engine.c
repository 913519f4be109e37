#include "plugins/resynth/engine.h"

#include "common/dsp/scalar.h"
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
    self->wet = alloc_zeroed(2 * longest.hop_frames, sizeof(float[2]));
    self->synth = resynth_synth_new(longest.hop_frames, resynth_path_max_oscillators(&longest));
    self->queue = self->synth ? resynth_queue_new(self->synth, 1 / resynth_hop_seconds(&longest),
                                                  resynth_path_stages(&self->path))
                              : NULL;
    if (!self->wet || !self->queue || !resynth_path_init(&self->path, &longest, self->queue) ||
        !resynth_history_init(&self->intake.history, &longest, gpu_queue_places(self->queue)) ||
        !resynth_chorus_init(&self->chorus, &longest)) {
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
    resynth_chorus_release(&self->chorus);
    free(self->wet);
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

/// An input that is not delayed sounds before the first step.
static resynth_gains first_gains(const resynth_settings *settings, bool is_aligned)
{
    const bool passes = !is_aligned && settings->keeps_frequencies && settings->keeps_levels &&
                        settings->unison_voices == 1;
    return (resynth_gains){{passes ? settings->mix * settings->voices[0].left : 0},
                           1 - settings->mix,
                           settings->gain,
                           settings->chorus};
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
    resynth_chorus_reset(&self->chorus, &settings.chorus, &path->sizes);

    self->filled_frames = 0;
    self->lagging_hops = gpu_queue_lag(self->queue);
    self->notes = (resynth_display_notes){0};
    memset(self->wet, 0, path->sizes.hop_frames * sizeof(float[2][2]));
    self->gains[0] = self->gains[1] = first_gains(&settings, is_aligned);
    return (is_aligned ? resynth_latency(&path->sizes) : 0) +
           gpu_queue_lag(self->queue) * path->sizes.hop_frames;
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

static void start_hop(resynth_engine *self)
{
    const resynth_sizes *sizes = &self->path.sizes;
    resynth_hop *hop = &self->path.hops[gpu_queue_next_place(self->queue)];
    resynth_smoother_step(&self->smoother, sizes);
    hop->settings = resynth_settings_now(&self->smoother, sizes);
    resynth_intake_step(&self->intake, hop, gpu_queue_input(self->queue), self->is_watched, sizes);
}

static void collect(resynth_engine *self)
{
    const resynth_hop *hop = &self->path.hops[gpu_queue_due_step(self->queue)->place];
    const resynth_settings *settings = &hop->settings;
    overlap_add(self->wet, gpu_queue_collect(self->queue), &self->path.sizes);
    self->gains[0] = self->gains[1];
    self->gains[1] =
        (resynth_gains){hop->bypass, 1 - settings->mix, settings->gain, settings->chorus};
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
        resynth_chorus_step(&self->chorus, &self->gains[1].chorus, &self->path.sizes);
    }
}

/// A part of the infrasound: so many times the lead's, less so many times the input's.
typedef struct {
    float lead, input;
} infrasound_part;

static const infrasound_part LEADS = {1, 0}, MINUS_INPUTS = {0, 1}, MISSING_FROM_INPUT = {1, 1};

/// Adds frames of the present hop to each channel, by a cubic from one frame's infrasound to the
/// next one's.
static void add_infrasound(const resynth_engine *self, float *const *sound, uint32_t frames,
                           infrasound_part part)
{
    const resynth_bypass *from = &self->gains[0].bypass, *to = &self->gains[1].bypass;
    const float first_gain = part.lead * from->lead_gain - part.input * from->input_gain;
    const float last_gain = part.lead * to->lead_gain - part.input * to->input_gain;
    const float step = 1 / (float)self->path.sizes.hop_frames;
    for (uint32_t c = 0; c < self->path.sizes.channels; c++) {
        const float value = first_gain * from->infrasound.value[c];
        const float rise = last_gain * to->infrasound.value[c] - value;
        const float start_bulge = first_gain * from->infrasound.slope[c] - rise;
        const float end_bulge = rise - last_gain * to->infrasound.slope[c];
        const int32_t count = value != 0 || rise != 0 ? (int32_t)frames : 0;
        for (int32_t i = 0, first = (int32_t)self->filled_frames; i < count; i++) {
            const float x = step * (float)(first + i);
            sound[c][i] += value + x * (rise + (1 - x) * lerp(start_bulge, end_bulge, x));
        }
    }
}

/// Takes frames of input into the window, and plays as many of the present hop.
static void exchange(resynth_engine *self, const plugin_block *block, size_t first, uint32_t frames)
{
    const resynth_path *path = &self->path;
    const resynth_history *history = &self->intake.history;
    const uint32_t at = self->filled_frames;
    const float *fade = path->workspaces->layers.fade + at;
    resynth_gains from = self->gains[0], to = self->gains[1];
    float *voices[PLUGIN_MAX_CHANNELS];
    for (uint32_t c = 0; c < path->sizes.channels; c++) {
        memcpy(history->lines[c] + history->end + at, block->in[c] + first, frames * sizeof(float));
        voices[c] = self->wet + c * 2 * path->sizes.hop_frames + at;
    }
    if (resynth_chorus_is_on(&self->chorus)) {
        for (uint32_t c = 0; c < path->sizes.channels; c++) {
            for (size_t i = 0; i < frames; i++) {
                voices[c][i] += lerp(from.bypass.input_gain, to.bypass.input_gain, fade[i]) *
                                block->dry[c][first + i];
            }
        }
        add_infrasound(self, voices, frames, MINUS_INPUTS); // The chorus would multiply it
        resynth_chorus_play(&self->chorus, voices, at, frames, &path->sizes);
        add_infrasound(self, voices, frames, LEADS);
    } else {
        add_infrasound(self, voices, frames, MISSING_FROM_INPUT);
        from.dry += from.bypass.input_gain;
        to.dry += to.bypass.input_gain;
    }
    for (uint32_t c = 0; c < path->sizes.channels; c++) {
        const float *dry = block->dry[c] + first, *wet = voices[c];
        float *restrict out = block->out[c] + first;
        for (size_t i = 0; i < frames; i++) {
            // Smoother than the fade, since the output's gain can fall by 10 dB in a hop
            out[i] = lerp(from.output, to.output, smoothstep(fade[i])) *
                     (wet[i] + lerp(from.dry, to.dry, fade[i]) * dry[i]);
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

backend_status resynth_report(void *engine, float *controls)
{
    resynth_engine *self = engine;
    const resynth_display_notes notes = self->notes;
    controls[RESYNTH_NOTE] = port_clean(&resynth_controls[RESYNTH_NOTE], notes.target_note);
    controls[RESYNTH_CENTS] =
        port_clean(&resynth_controls[RESYNTH_CENTS], 100 * (notes.sung_note - notes.target_note));
    return gpu_queue_end_block(self->queue);
}
