// Confines the Filter Bank to mid, side, left or right. The engine gets that one signal on both of
// its inputs, so its detectors and meters hear nothing else, and what it changes is added to the
// delayed input. All of it is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_CHANNELS_H
#define WARPFX_PLUGINS_BANK_CHANNELS_H

#include "plugins/bank/ports.h"

/// A block for the engine, whose inputs lie in `signal`. Not for BANK_BOTH.
plugin_block channels_select(bank_channels which, const plugin_block *block,
                             float signal[PLUGIN_MAX_BLOCK]);

/// Call it with the first block, once the engine has written the outputs.
void channels_restore(bank_channels which, const plugin_block *block);

#endif
