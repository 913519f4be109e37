// Resynth's engine: it gathers hops of input, turns each into a job, and overlaps the results.
#ifndef WARPFX_PLUGINS_RESYNTH_ENGINE_H
#define WARPFX_PLUGINS_RESYNTH_ENGINE_H

#include "plugins/resynth/frame.h"
#include "plugins/resynth/job.h"

typedef struct {
    uint32_t channels;
    resynth_glide glide;
    resynth_frame frame;
    resynth_synth *synth;

    uint32_t filled_frames; ///< Of the present hop
    float *wet;             ///< Left and right frames: the hop that plays, then the next one so far
    float dry_gains[3];     ///< At the start of the hop that plays, at its end, and a hop later
} resynth_engine;

/// These are the callbacks of plugin_engine.
void *resynth_engine_create(const plugin_class *plugin, double rate);
void resynth_engine_destroy(void *engine);
uint32_t resynth_engine_reset(void *engine, const float *controls);
void resynth_engine_configure(void *engine, const float *controls);
void resynth_engine_process(void *engine, const plugin_block *block);
backend_status resynth_engine_report(void *engine, float *controls);
void resynth_engine_display(void *engine, void *display);

#endif
