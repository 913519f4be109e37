// The engine of Denoise. Its functions are those of plugin_engine and plugin_state in
// common/plugin, which state their contracts.
#ifndef WARPFX_PLUGINS_DENOISE_ENGINE_H
#define WARPFX_PLUGINS_DENOISE_ENGINE_H

#include "common/plugin/plugin.h"

void *denoise_new(const plugin_class *plugin, double rate);
void denoise_free(void *engine);
uint32_t denoise_reset(void *engine, const float *controls, control_timing timing);
void denoise_configure(void *engine, const float *controls);
void denoise_process(void *engine, const plugin_block *block);
backend_status denoise_report(void *engine, float *controls);
void denoise_display(const void *engine, void *display);

void denoise_apply(void *engine, const void *profiles);
bool denoise_capture(void *engine, void *profiles);

#endif
