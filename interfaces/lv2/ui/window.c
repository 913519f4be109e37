// What the library of the windows exports: one LV2 UI for all plugins, and the inline display's
// painter. Everything runs on the thread of the host's own windows.
#include "common/ui/x11.h"
#include "common/util.h"
#include "interfaces/lv2/uris.h"

#include <lv2/atom/forge.h>
#include <lv2/core/lv2_util.h>
#include <lv2/options/options.h>
#include <lv2/ui/ui.h>
#include <lv2/urid/urid.h>

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    INLINE_HEIGHT = 60 // In a view's units, unless the picture is smaller
};

typedef struct {
    ui_window *ui;
    ui_x11 *x11;
    LV2UI_Write_Function write;
    LV2UI_Controller controller;
    const LV2UI_Touch *touch; ///< NULL if the host has none
    LV2_URID_Map map;
    lv2_uris uris;
    plugin_ports ports;
} lv2_window;

static uint32_t port_named(const lv2_window *self, const char *symbol)
{
    return (uint32_t)plugin_find_port(&self->ports, symbol);
}

static void write_control(void *handle, uint32_t control, float value)
{
    const lv2_window *self = handle;
    const uint32_t port = port_named(self, self->ui->controls[control]->symbol);
    self->write(self->controller, port, sizeof value, 0, &value);
}

static void touch_control(void *handle, uint32_t control, bool held)
{
    const lv2_window *self = handle;
    if (self->touch) {
        const uint32_t port = port_named(self, self->ui->controls[control]->symbol);
        self->touch->touch(self->touch->handle, port, held);
    }
}

static void write_atom(const lv2_window *self, const LV2_Atom *atom)
{
    self->write(self->controller, port_named(self, "events_in"), lv2_atom_total_size(atom),
                self->uris.atom_event_transfer, atom);
}

static void write_watch(void *handle, const display_request *request)
{
    const lv2_window *self = handle;
    const watch_atom watch = {{sizeof watch.request, self->uris.window_watch}, *request};
    write_atom(self, &watch.atom);
}

static void write_state_file(void *handle, const char *path)
{
    lv2_window *self = handle;
    LV2_Atom message[PATH_MAX / sizeof(LV2_Atom)];
    LV2_Atom_Forge forge;
    LV2_Atom_Forge_Frame object;
    lv2_atom_forge_init(&forge, &self->map);
    lv2_atom_forge_set_buffer(&forge, (uint8_t *)message, sizeof message);
    lv2_atom_forge_object(&forge, &object, 0, self->uris.patch_set);
    lv2_atom_forge_key(&forge, self->uris.patch_property);
    lv2_atom_forge_urid(&forge, self->uris.state_file);
    lv2_atom_forge_key(&forge, self->uris.patch_value);
    if (lv2_atom_forge_path(&forge, path, (uint32_t)strlen(path))) {
        write_atom(self, message);
    }
}

static void write_recall(void *handle, uint32_t revision)
{
    const lv2_window *self = handle;
    const recall_atom recall = {{sizeof revision, self->uris.window_recall}, revision};
    write_atom(self, &recall.atom);
}

/// The host's scale factor, or 0.
static double host_zoom(const LV2_Feature *const *features, const LV2_URID_Map *map)
{
    const LV2_Options_Option *option = lv2_features_data(features, LV2_OPTIONS__options);
    for (; option && option->key; option++) {
        if (option->key == map->map(map->handle, LV2_UI__scaleFactor) &&
            option->type == map->map(map->handle, LV2_ATOM__Float) && option->value) {
            return (double)*(const float *)option->value;
        }
    }
    return 0;
}

static LV2UI_Handle instantiate(const LV2UI_Descriptor *descriptor, const char *plugin_uri,
                                const char *bundle_path, LV2UI_Write_Function write,
                                LV2UI_Controller controller, LV2UI_Widget *widget,
                                const LV2_Feature *const *features)
{
    (void)descriptor, (void)bundle_path;
    const size_t prefix_bytes = strlen(PLUGIN_URI_PREFIX);
    const LV2_URID_Map *map = lv2_features_data(features, LV2_URID__map);
    const bool is_ours = strncmp(plugin_uri, PLUGIN_URI_PREFIX, prefix_bytes) == 0;
    lv2_window *self = map && is_ours ? malloc(sizeof *self) : NULL;
    if (!self) {
        return NULL;
    }
    *self = (lv2_window){
        .ui = ui_window_new(plugin_uri + prefix_bytes,
                            (ui_host){self, write_control, touch_control, write_watch,
                                      write_state_file, write_recall}),
        .write = write,
        .controller = controller,
        .touch = lv2_features_data(features, LV2_UI__touch),
        .map = *map,
        .uris = lv2_uris_map(map),
    };
    const uintptr_t parent = (uintptr_t)lv2_features_data(features, LV2_UI__parent);
    self->x11 = self->ui ? ui_x11_open(self->ui, parent, host_zoom(features, map)) : NULL;
    if (!self->x11) {
        ui_window_free(self->ui);
        free(self);
        return NULL;
    }
    self->ports = plugin_list_ports(&self->ui->plugin);
    const LV2UI_Resize *resize = lv2_features_data(features, LV2_UI__resize);
    if (resize) {
        const cairo_rectangle_int_t size = ui_pixels(self->ui->bounds, self->ui->zoom);
        resize->ui_resize(resize->handle, size.width, size.height);
    }
    *widget = (LV2UI_Widget)ui_x11_id(self->x11); // NOLINT(performance-no-int-to-ptr): LV2's way
    return self;
}

static void cleanup(LV2UI_Handle handle)
{
    lv2_window *self = handle;
    ui_x11_close(self->x11);
    ui_window_free(self->ui);
    free(self);
}

static void port_event(LV2UI_Handle handle, uint32_t port, uint32_t bytes, uint32_t format,
                       const void *buffer)
{
    const lv2_window *self = handle;
    const LV2_Atom *atom = buffer;
    if (!self) { // suil cleans up as GTK destroys the window, and jalv may still send an event
        return;
    }
    const port_info *info = port < self->ports.count ? self->ports.at[port].info : NULL;
    const bool is_control =
        info && (info->kind == PORT_CONTROL_IN || info->kind == PORT_CONTROL_OUT);
    if (is_control && format == 0 && bytes == sizeof(float)) {
        ui_window_hear_control(self->ui, self->ports.at[port].slot, *(const float *)buffer);
    } else if (format == self->uris.atom_event_transfer && atom->type == self->uris.window_frame) {
        ui_window_hear_frame(self->ui, (const display_frame *)(atom + 1), atom->size);
    }
}

static int idle(LV2UI_Handle handle)
{
    return ui_x11_update(((lv2_window *)handle)->x11) ? 0 : 1;
}

static void paint_inline(const inline_image *image, const char *label, const float *controls,
                         const void *display)
{
    cairo_surface_t *surface = cairo_image_surface_create_for_data(
        image->pixels, CAIRO_FORMAT_ARGB32, image->width, image->height, image->stride);
    cairo_t *cr = cairo_create(surface);
    const double zoom = MAX((double)image->height / INLINE_HEIGHT, 1);
    const ui_rect area = {0, 0, image->width / zoom, image->height / zoom};
    cairo_scale(cr, zoom, zoom);
    ui_fill_box(cr, area, UI_WELL);
    // All controls are 0 until the plugin has run, and this one never is afterwards.
    if (controls[PLUGIN_ACTIVE_BACKEND] > 0) {
        ui_find_plugin(label)->view->draw_inline(cr, area, controls, display);
    }
    cairo_destroy(cr);
    cairo_surface_destroy(surface);
}

static const void *extension_data(const char *uri)
{
    static const LV2UI_Idle_Interface idle_interface = {idle};
    static const inline_painter painter = {paint_inline};
    if (strcmp(uri, INLINE_PAINTER_URI) == 0) {
        return &painter;
    }
    return strcmp(uri, LV2_UI__idleInterface) == 0 ? &idle_interface : NULL;
}

LV2_SYMBOL_EXPORT const LV2UI_Descriptor *lv2ui_descriptor(uint32_t index)
{
    static const LV2UI_Descriptor descriptor = {WINDOW_URI, instantiate, cleanup, port_event,
                                                extension_data};
    return index == 0 ? &descriptor : NULL;
}
