// The audio thread takes a snapshot and hands it over; the host's thread copies it and hands it
// back. A host that shows no picture never hands it back, so its run() only asks again, once a
// second.
#include "interfaces/lv2/inline_display.h"

#include "common/util.h"

#include <lv2/ui/ui.h>

#include <dlfcn.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PICTURES_PER_SECOND = 15, // A mixer shows many at once
    MAX_SIDE_PIXELS = 4096
};

typedef struct {
    float controls[PLUGIN_MAX_CONTROLS];
    float display[];
} snapshot;

struct lv2_inline {
    const plugin_class *plugin;
    inline_feature host;
    size_t snapshot_bytes;
    snapshot *taken, *shown;
    atomic_bool handed_over; ///< Both snapshots are the host's thread's while this is set
    int64_t period_frames, due_in_frames;
    uint32_t waited_periods;

    char library_path[PATH_MAX]; ///< Empty once loading has been tried
    void *library;
    const inline_painter *painter;
    inline_image image;
};

lv2_inline *lv2_inline_new(const plugin_class *plugin, double rate, const char *bundle_path,
                           const inline_feature *host)
{
    lv2_inline *self = alloc_zeroed(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    self->plugin = plugin;
    self->host = *host;
    self->period_frames = (int64_t)(rate / PICTURES_PER_SECOND);
    snprintf(self->library_path, sizeof self->library_path, "%s/" WINDOW_LIBRARY, bundle_path);
    self->snapshot_bytes = sizeof(snapshot) + plugin->engine->display_bytes;
    self->taken = alloc_zeroed(1, self->snapshot_bytes);
    self->shown = alloc_zeroed(1, self->snapshot_bytes);
    if (!self->taken || !self->shown) {
        lv2_inline_free(self);
        return NULL;
    }
    return self;
}

void lv2_inline_free(lv2_inline *self)
{
    if (!self) {
        return;
    }
    if (self->library) {
        dlclose(self->library);
    }
    free(self->image.pixels);
    free(self->taken);
    free(self->shown);
    free(self);
}

void lv2_inline_update(lv2_inline *self, plugin_instance *instance, uint32_t frames)
{
    self->due_in_frames -= frames;
    if (self->due_in_frames >= 0) {
        return;
    }
    self->due_in_frames = self->period_frames;
    if (atomic_load(&self->handed_over)) {
        // Carla drops a request that comes while the plugin is switched off.
        if (++self->waited_periods % PICTURES_PER_SECOND == 0) {
            self->host.queue_draw(self->host.host);
        }
        return;
    }
    self->waited_periods = 0;
    memcpy(self->taken->controls, instance_controls(instance), sizeof self->taken->controls);
    instance_display(instance, self->taken->display);
    if (memcmp(self->taken, self->shown, self->snapshot_bytes) != 0) {
        atomic_store(&self->handed_over, true);
        self->host.queue_draw(self->host.host);
    }
}

static bool load_painter(lv2_inline *self)
{
    if (self->library_path[0]) {
        self->library = dlopen(self->library_path, RTLD_NOW | RTLD_LOCAL);
        void *symbol = self->library ? dlsym(self->library, "lv2ui_descriptor") : NULL;
        LV2UI_DescriptorFunction descriptor_at = NULL;
        memcpy(&descriptor_at, &symbol, sizeof symbol);
        self->painter = symbol ? descriptor_at(0)->extension_data(INLINE_PAINTER_URI) : NULL;
        if (!self->painter) {
            fprintf(stderr, "warpfx: no inline display: %s\n", dlerror());
        }
        self->library_path[0] = '\0';
    }
    return self->painter;
}

static bool resize_image(inline_image *image, int width, int height)
{
    if (width != image->width || height != image->height) {
        free(image->pixels);
        const int stride = width * (int)sizeof(uint32_t);
        *image = (inline_image){calloc((size_t)height, (size_t)stride), width, height, stride};
    }
    return image->pixels;
}

const inline_image *lv2_inline_render(lv2_inline *self, uint32_t width, uint32_t max_height)
{
    width = CLAMP(width, 1, MAX_SIDE_PIXELS);
    const uint32_t height = MAX(MIN(width * 9 / 16, max_height), 1);
    if (!load_painter(self) || !resize_image(&self->image, (int)width, (int)height)) {
        return NULL;
    }
    if (atomic_load(&self->handed_over)) {
        memcpy(self->shown, self->taken, self->snapshot_bytes);
        atomic_store(&self->handed_over, false);
    }
    self->painter->paint(&self->image, self->plugin->label, self->shown->controls,
                         self->shown->display);
    return &self->image;
}
