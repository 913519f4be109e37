// All of it runs on the thread of the host's windows. The host's timer drives the window.
#include "interfaces/vst3/view.h"

#include "common/ui/x11.h"
#include "common/util.h"
#include "interfaces/vst3/parameter.h"

#include <stdlib.h>

enum {
    TIMER_MS = 16,
    VIEW_FACET = 0,
    TIMER_FACET
};

typedef struct {
    vst3_object object;
    vst3_plugin *plugin;
    struct v3_plugin_frame **frame; ///< The host's; VST3 counts no reference to it
    struct v3_view_rect size;
    double zoom;

    // While it is attached.
    struct v3_run_loop **loop;
    ui_window *ui;
    ui_x11 *x11;
} vst3_view;

static void write_control(void *handle, uint32_t control, float value)
{
    vst3_plugin *plugin = handle;
    vst3_plugin_show(plugin, control, value);
    if (plugin->handler) {
        const double normalised = vst3_parameter_normalised(plugin->plugin, control, value);
        (*plugin->handler)->perform_edit(plugin->handler, control, normalised);
    }
    vst3_plugin_notify(plugin, 0);
}

static void touch_control(void *handle, uint32_t control, bool held)
{
    struct v3_component_handler **handler = ((vst3_plugin *)handle)->handler;
    if (handler) {
        (held ? (*handler)->begin_edit : (*handler)->end_edit)(handler, control);
    }
}

static void watch(void *handle, const display_request *request)
{
    vst3_plugin *plugin = handle;
    plugin->requests[plugin->to_processor.back] = *request;
    triple_buffer_publish(&plugin->to_processor);
}

static void load_state(void *handle, const char *path)
{
    state_store_load_file(instance_state(((vst3_plugin *)handle)->instance), path);
}

static void recall_state(void *handle, uint32_t revision)
{
    state_store_recall(instance_state(((vst3_plugin *)handle)->instance), revision);
}

/// No parameter tells the host of a new curve or profile, and it must still ask to save.
static void report_new_state(const vst3_plugin *plugin)
{
    state_store *store = instance_state(plugin->instance);
    if (!store || !state_store_take_change(store)) {
        return;
    }
    state_store_collect(store);
    struct v3_component_handler2 **handler =
        vst3_host_query(plugin->handler, v3_component_handler2_iid);
    if (handler) {
        (*handler)->set_dirty(handler, true);
        vst3_host_unref(handler);
    }
}

static void on_timer(void *facet)
{
    const vst3_view *self = vst3_owner(facet);
    vst3_plugin *plugin = self->plugin;
    if (!self->x11) {
        return;
    }
    for (uint32_t control = 0; control < plugin->plugin->control_count; control++) {
        if (vst3_parameter_is_control(plugin->plugin, control)) {
            const bool is_input = plugin->plugin->controls[control].kind == PORT_CONTROL_IN;
            ui_window_hear_control(self->ui, control,
                                   is_input ? plugin->shown[control] : plugin->heard[control]);
        }
    }
    if (triple_buffer_fetch(&plugin->to_window)) {
        ui_window_hear_frame(self->ui, plugin->frames[plugin->to_window.front],
                             display_frame_bytes(plugin->plugin));
    }
    report_new_state(plugin);
    ui_x11_update(self->x11);
}

static v3_result is_platform_type_supported(void *facet, const char *type)
{
    (void)facet;
    return type && strcmp(type, V3_VIEW_PLATFORM_TYPE_X11) == 0 ? V3_TRUE : V3_FALSE;
}

static v3_timer_handler **timer_of(vst3_view *self)
{
    return (v3_timer_handler **)&self->object.facets[TIMER_FACET];
}

static v3_result removed(void *facet)
{
    vst3_view *self = vst3_owner(facet);
    if (self->x11) {
        (*self->loop)->unregister_timer(self->loop, timer_of(self));
        ui_x11_close(self->x11);
    }
    ui_window_free(self->ui);
    vst3_host_unref(self->loop);
    self->loop = NULL;
    self->ui = NULL;
    self->x11 = NULL;
    return V3_OK;
}

static v3_result on_size(void *facet, struct v3_view_rect *size)
{
    vst3_view *self = vst3_owner(facet);
    if (!size) {
        return V3_INVALID_ARG;
    }
    self->size = *size;
    if (self->x11) {
        ui_x11_resize(self->x11, size->right - size->left, size->bottom - size->top);
    }
    return V3_OK;
}

static v3_result attached(void *facet, void *parent, const char *type)
{
    vst3_view *self = vst3_owner(facet);
    vst3_plugin *plugin = self->plugin;
    if (self->x11 || is_platform_type_supported(facet, type) != V3_TRUE) {
        return V3_FALSE;
    }
    self->loop = vst3_host_query(self->frame, v3_run_loop_iid);
    self->ui = ui_window_new(plugin->plugin->label, (ui_host){plugin, write_control, touch_control,
                                                              watch, load_state, recall_state});
    self->x11 =
        self->loop && self->ui ? ui_x11_open(self->ui, (uintptr_t)parent, self->zoom) : NULL;
    if (!self->x11 ||
        (*self->loop)->register_timer(self->loop, timer_of(self), TIMER_MS) != V3_OK) {
        removed(facet);
        return V3_FALSE;
    }
    return on_size(facet, &self->size);
}

// The window takes the mouse and the keys from X itself.
static v3_result on_wheel(void *facet, float distance)
{
    (void)facet, (void)distance;
    return V3_FALSE;
}

static v3_result on_key(void *facet, int16_t character, int16_t code, int16_t modifiers)
{
    (void)facet, (void)character, (void)code, (void)modifiers;
    return V3_FALSE;
}

static v3_result on_focus(void *facet, v3_bool has_focus)
{
    (void)facet, (void)has_focus;
    return V3_OK;
}

static v3_result get_size(void *facet, struct v3_view_rect *size)
{
    *size = ((const vst3_view *)vst3_owner(facet))->size;
    return V3_OK;
}

static v3_result set_frame(void *facet, struct v3_plugin_frame **frame)
{
    ((vst3_view *)vst3_owner(facet))->frame = frame;
    return V3_OK;
}

static v3_result can_resize(void *facet)
{
    (void)facet;
    return V3_TRUE;
}

static struct v3_view_rect size_at(const vst3_view *self, double zoom)
{
    const ui_view *view = ui_find_plugin(self->plugin->plugin->label)->view;
    return (struct v3_view_rect){.right = (int32_t)ceil(zoom * view->width),
                                 .bottom = (int32_t)ceil(zoom * view->height)};
}

static v3_result check_size_constraint(void *facet, struct v3_view_rect *size)
{
    const struct v3_view_rect least = size_at(vst3_owner(facet), UI_LEAST_ZOOM);
    size->right = MAX(size->right, size->left + least.right);
    size->bottom = MAX(size->bottom, size->top + least.bottom);
    return V3_OK;
}

static v3_result set_content_scale_factor(void *facet, float factor)
{
    vst3_view *self = vst3_owner(facet);
    const double zoom = CLAMP((double)factor, UI_LEAST_ZOOM, UI_MOST_ZOOM);
    if (zoom != self->zoom) {
        self->zoom = zoom;
        struct v3_view_rect size = size_at(self, zoom);
        on_size(facet, &size);
        if (self->x11 && self->frame) {
            struct v3_plugin_view **view = (void *)&self->object.facets[VIEW_FACET];
            (*self->frame)->resize_view(self->frame, view, &size);
        }
    }
    return V3_OK;
}

static const struct v3_plugin_view view_functions = {
    VST3_BASE_FUNCTIONS,
    .is_platform_type_supported = is_platform_type_supported,
    .attached = attached,
    .removed = removed,
    .on_wheel = on_wheel,
    .on_key_down = on_key,
    .on_key_up = on_key,
    .get_size = get_size,
    .on_size = on_size,
    .on_focus = on_focus,
    .set_frame = set_frame,
    .can_resize = can_resize,
    .check_size_constraint = check_size_constraint,
};

static const struct v3_timer_handler timer_functions = {VST3_BASE_FUNCTIONS, .on_timer = on_timer};

static const struct v3_plugin_view_content_scale scale_functions = {
    VST3_BASE_FUNCTIONS,
    .set_content_scale_factor = set_content_scale_factor,
};

static void view_free(vst3_object *object)
{
    vst3_view *self = (vst3_view *)object;
    removed(object->facets);
    vst3_unref(self->plugin->object.facets);
    free(self);
}

struct v3_plugin_view **vst3_view_new(vst3_plugin *plugin)
{
    vst3_view *self = malloc(sizeof *self);
    if (!self) {
        return NULL;
    }
    *self = (vst3_view){
        .object.facets = {[VIEW_FACET] = {&view_functions, v3_plugin_view_iid},
                          [TIMER_FACET] = {&timer_functions, v3_timer_handler_iid},
                          {&scale_functions, v3_plugin_view_content_scale_iid}},
        .plugin = plugin,
        .zoom = ui_x11_desktop_zoom(ui_find_plugin(plugin->plugin->label)->view),
    };
    vst3_object_init(&self->object, view_free);
    vst3_ref(plugin->object.facets);
    self->size = size_at(self, self->zoom);
    return (struct v3_plugin_view **)&self->object.facets[VIEW_FACET];
}
