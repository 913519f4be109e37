// Resynth's engine: it gathers hops of input, turns each into a job, and overlap-adds the results.
//
// Each time a hop of input is complete, hop.c starts a hop, and gpu_queue_build() takes it
// through the stages of path.c. They analyse the latest window, and describe two hops of output
// around its centre as a job: a list of oscillators. The queue runs the job during the
// next hop, on a device (oscillators.cl) or on the CPU (job_simd.c). In output.c, its result fades
// in over the first of the two hops, while that of the job before fades out. A steady frame sounds
// for a hop more; see pairing.h.
#ifndef WARPFX_PLUGINS_RESYNTH_ENGINE_H
#define WARPFX_PLUGINS_RESYNTH_ENGINE_H

#include "plugins/resynth/display.h"
#include "plugins/resynth/output.h"
#include "plugins/resynth/path.h"
#include "plugins/resynth/synthesis/job.h"

typedef struct {
    resynth_path path;
    resynth_synth *synth;
    gpu_queue *queue;
    resynth_smoother smoother;
    resynth_intake intake;
    resynth_output output;

    uint32_t lagging_hops;  ///< So many more pass before the output side starts
    uint32_t filled_frames; ///< Of the present hop
    resynth_display_notes notes;
} resynth_engine;

/// These are the callbacks of plugin_engine.
void *resynth_new(const plugin_class *plugin, double rate);
void resynth_free(void *engine);
uint32_t resynth_reset(void *engine, const float *controls, control_timing timing);
void resynth_configure(void *engine, const float *controls);
void resynth_midi(void *engine, midi_message message);
void resynth_process(void *engine, const plugin_block *block);
backend_status resynth_report(void *engine, float *controls);
void resynth_display(const void *engine, void *display);

#endif
