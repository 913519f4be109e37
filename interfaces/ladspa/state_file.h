// LADSPA has no state and no port for text. A plugin that loads files gets one more control
// instead: a number N from 1 to 9 that stands for ~/.config/warpfx/curve-N.txt.
#ifndef WARPFX_INTERFACES_LADSPA_STATE_FILE_H
#define WARPFX_INTERFACES_LADSPA_STATE_FILE_H

#include "common/plugin/instance.h"

/// It stands before `control_timing`, where later ports never move it.
extern const port_info ladspa_state_file_port;

/// Not on the audio thread. Loads the file of this number, or none for 0. A failure is told on
/// stderr.
void ladspa_state_file_load(const plugin_class *plugin, plugin_instance *instance, float number);

#endif
