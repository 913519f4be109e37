// FLAC Size: the size of the FLAC file that would hold all the audio so far.
#ifndef WARPFX_PLUGINS_FLACSIZE_ENGINE_H
#define WARPFX_PLUGINS_FLACSIZE_ENGINE_H

#include "common/plugin/plugin.h"

// The callbacks of a plugin_engine.
void *flacsize_new(const plugin_class *plugin, double rate);
void flacsize_free(void *engine);
uint32_t flacsize_reset(void *engine, const float *controls, control_timing timing);
void flacsize_configure(void *engine, const float *controls);
void flacsize_process(void *engine, const plugin_block *block);
backend_status flacsize_report(void *engine, float *controls);
void flacsize_display(const void *engine, void *memory);

#endif
