// The only list of plugins and their windows. Hosts see them in this order.
//
// It is compiled twice, so that the plugins' library needs no cairo and the windows' library holds
// no engine. Each half declares what it takes from the folders beside this file.

// clang-format off
#define EACH_PLUGIN(X)                                                                             \
    X(resynth_mono, resynth_view)                                                                  \
    X(resynth_stereo, resynth_view)                                                                \
    X(bank_mono, bank_view)                                                                        \
    X(bank_stereo, bank_view)                                                                      \
    X(vocoder_stereo, vocoder_view)                                                                \
    X(split_mono, split_view)                                                                      \
    X(split_stereo, split_view)                                                                    \
    X(flacsize_mono, flacsize_view)                                                                \
    X(flacsize_stereo, flacsize_view)                                                              \
    X(denoise_mono, denoise_view)                                                                  \
    X(denoise_stereo, denoise_view)
// clang-format on

#ifdef BUNDLE_WINDOWS
#include "common/ui/window.h"

#define DECLARE(plugin, view) extern const ui_view view;
#define LIST(plugin, view) {#plugin, &(view)},
EACH_PLUGIN(DECLARE)
const ui_bundle_entry ui_bundle[] = {EACH_PLUGIN(LIST){0}};

#else
#include "common/plugin/plugin.h"
#include "common/util.h"

#define DECLARE(plugin, view) extern const plugin_class plugin;
#define LIST(plugin, view) &(plugin),
EACH_PLUGIN(DECLARE)
const plugin_class *const plugin_bundle[] = {EACH_PLUGIN(LIST) NULL};
_Static_assert(COUNT_OF(plugin_bundle) - 1 <= PLUGIN_MAX_CLASSES, "the interfaces have room");
#endif
