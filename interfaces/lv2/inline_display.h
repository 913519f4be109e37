// The inline display: a small picture in Ardour's mixer strip and Carla's patchbay. The library of
// the windows paints it, and is loaded only when a host first asks for a picture.
#ifndef WARPFX_INTERFACES_LV2_INLINE_DISPLAY_H
#define WARPFX_INTERFACES_LV2_INLINE_DISPLAY_H

#include "common/plugin/instance.h"
#include "interfaces/lv2/messages.h"

typedef struct lv2_inline lv2_inline;

/// NULL if memory is short.
lv2_inline *lv2_inline_new(const plugin_class *plugin, double rate, const char *bundle_path,
                           const inline_feature *host);
void lv2_inline_free(lv2_inline *self);

/// After a run of `frames`: asks the host for a new picture, if it shows one and that would
/// change. Real-time safe.
void lv2_inline_update(lv2_inline *self, plugin_instance *instance, uint32_t frames);

/// Paints the latest state, on any one thread. NULL if the library of the windows can't be loaded.
const inline_image *lv2_inline_render(lv2_inline *self, uint32_t width, uint32_t max_height);

#endif
