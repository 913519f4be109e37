// The engine of the Filter Bank, the vocoder and the splitter. Its functions are those of
// plugin_engine in common/plugin/plugin.h, which states their contracts.
#ifndef WARPFX_PLUGINS_BANK_ENGINE_H
#define WARPFX_PLUGINS_BANK_ENGINE_H

#include "plugins/bank/settings.h"

void *bank_new(bank_kind kind, uint32_t channels, double rate);
void bank_free(void *engine);
uint32_t bank_reset(void *engine, const float *controls, control_timing timing);
void bank_configure(void *engine, const float *controls);
void bank_process(void *engine, const plugin_block *block);
backend_status bank_report(void *engine, float *controls);
void bank_display(const void *engine, void *display);

/// These two are plugin_state's. The value is a bank_curve.
void bank_apply_curve(void *engine, const void *curve);
bool bank_needs_reset(const void *engine);

#endif
