// The parameter changes and notes of one block, played at their frames. On the audio thread.
#ifndef WARPFX_INTERFACES_VST3_AUTOMATION_H
#define WARPFX_INTERFACES_VST3_AUTOMATION_H

#include "interfaces/vst3/plugin.h"

/// Runs the instance up to the block's last change. instance_run() does the rest.
void vst3_automation_play(vst3_plugin *self, const struct v3_process_data *block);

#endif
