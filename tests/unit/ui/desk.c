#include "tests/unit/ui/desk.h"

#include "common/ui/menu.h"
#include "common/util.h"
#include "tests/support/check.h"

#include <stdlib.h>
#include <string.h>

static void take_write(void *handle, uint32_t control, float value)
{
    desk *self = handle;
    const port_info *info = self->ui->controls[control];
    assert_true(self->held[control]);
    assert_int_equal(info->kind, PORT_CONTROL_IN);
    assert_true(value == port_clean(info, value));
    *rig_control(self->plugin, info->symbol) = value;
}

static void take_touch(void *handle, uint32_t control, bool held)
{
    desk *self = handle;
    assert_true(self->held[control] != held);
    self->held[control] = held;
    self->held_count = held ? self->held_count + 1 : self->held_count - 1;
    self->touches += held;
}

static void take_request(void *handle, const display_request *request)
{
    const desk *self = handle;
    instance_watch(self->plugin->plugin, request);
}

static void take_file(void *handle, const char *path)
{
    const desk *self = handle;
    state_store_load_file(must(instance_state(self->plugin->plugin)), path);
}

static void take_revision(void *handle, uint32_t revision)
{
    const desk *self = handle;
    state_store_recall(must(instance_state(self->plugin->plugin)), revision);
}

static char home[] = "/tmp/warpfx-home-XXXXXX";

static const struct {
    const char *name, *text;
} FILES[] = {
    {"bass.txt", "Filter 1: ON PK Fc 100 Hz Gain 6 dB Q 1\n"},
    {"treble.txt", "Filter 1: ON PK Fc 8000 Hz Gain 6 dB Q 1\n"},
    {"wrong.txt", "Preamp: -3 dB\nFilter 1: ON PK Fc much Hz\n"},
};

static const char *path_of(size_t file)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", home, FILES[file].name);
    return path;
}

static void remove_home(void)
{
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        remove(path_of(i));
    }
    remove(home);
}

void desk_make_home(void)
{
    setenv("HOME", must(mkdtemp(home)), 1);
    atexit(remove_home);
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        FILE *file = must(fopen(path_of(i), "w"));
        fputs(FILES[i].text, file);
        fclose(file);
    }
}

desk *desk_new(const char *label, double zoom)
{
    desk *self = must(calloc(1, sizeof *self));
    self->plugin = rig_new(label, 48000);
    self->ui = must(ui_window_new(
        label, (ui_host){self, take_write, take_touch, take_request, take_file, take_revision}));
    const int width = (int)(zoom * self->ui->view->width);
    const int height = (int)(zoom * self->ui->view->height);
    self->screen = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
    ui_window_resize(self->ui, width, height);
    desk_wait(self, 1);
    return self;
}

void desk_free(desk *self)
{
    ui_window_free(self->ui);
    assert_int_equal(self->held_count, 0);
    cairo_surface_destroy(self->screen);
    rig_free(self->plugin);
    free(self);
}

void desk_play(desk *self, const audio *in)
{
    take_request(self, &self->ui->request);
    audio out = rig_render(self->plugin, in, PLUGIN_MAX_BLOCK);
    audio_free(&out);
    if (instance_state(self->plugin->plugin)) {
        state_store_collect(instance_state(self->plugin->plugin));
    }
    for (uint32_t i = 0; i < self->plugin->control_count; i++) {
        desk_set(self, self->plugin->symbols[i], self->plugin->values[i]);
    }
    const size_t bytes = sizeof(display_frame) + self->ui->view->display_bytes;
    display_frame *frame = must(calloc(1, bytes));
    instance_take_frame(self->plugin->plugin, frame);
    ui_window_hear_frame(self->ui, frame, bytes);
    free(frame);
}

void desk_set(desk *self, const char *symbol, float value)
{
    *rig_control(self->plugin, symbol) = value;
    const plugin_ports *ports = instance_ports(self->plugin->plugin);
    ui_window_hear_control(self->ui, ports->at[plugin_find_port(ports, symbol)].slot, value);
}

long desk_paint(desk *self)
{
    cairo_region_t *damage = self->ui->damage;
    ui_window_refresh(self->ui);
    const long pixels = ui_region_pixels(damage);
    ui_window_paint(self->ui, self->screen);
    cairo_surface_flush(self->screen);
    cairo_region_subtract(damage, damage);
    return pixels;
}

void desk_wait(desk *self, int64_t ms)
{
    ui_input_tick(self->ui, self->ui->now_ms + ms);
    ui_window_refresh(self->ui);
}

static const ui_widget *find_shown(const ui_window *ui, const char *name, bool on_graph)
{
    for (const ui_widget *widget = ui->widgets; widget < ui->widgets + ui->widget_count; widget++) {
        const port_info *port = widget->control == UI_NO_CONTROL ? NULL : ui_info(ui, widget);
        const bool takes_pointer =
            on_graph ? widget->type->is_on_graph : port || widget->type->help;
        if (takes_pointer &&
            strcmp(port && port->symbol ? port->symbol : widget->label, name) == 0) {
            return widget;
        }
    }
    return NULL;
}

const ui_widget *desk_find(desk *self, const char *name)
{
    ui_window *ui = self->ui;
    const unsigned pages = ui->view->pages ? port_choice_count(ui->view->pages) : 1;
    for (unsigned place = 0; place <= pages && !find_shown(ui, name, false); place++) {
        ui_set(ui, UI_DRAWER, (float)(place == pages));
        ui_set(ui, UI_PAGE, (float)(place < pages ? place : 0));
        ui_window_refresh(ui);
    }
    return find_shown(ui, name, false);
}

const ui_widget *desk_find_on_graph(const desk *self, const char *symbol)
{
    return find_shown(self->ui, symbol, true);
}

ui_pointer desk_point_at(desk *self, const char *name)
{
    const ui_widget *widget = desk_find(self, name);
    assert_non_null(widget);
    return (ui_pointer){ui_centre(widget->rect)};
}

void desk_click(desk *self, ui_pointer pointer)
{
    ui_input_press(self->ui, pointer, self->ui->now_ms);
    ui_input_release(self->ui, pointer);
}

void desk_drag(desk *self, ui_pointer from, double x, double y)
{
    const ui_pointer to = {{from.at.x + x, from.at.y + y}, from.fine};
    desk_wait(self, 1000);
    ui_input_press(self->ui, from, self->ui->now_ms);
    ui_input_move(self->ui, to);
    ui_input_release(self->ui, to);
}

void desk_choose(desk *self, const char *row_name)
{
    const ui_menu *menu = must(self->ui->popup.menu);
    uint32_t row = 0;
    while (strcmp(menu->rows[row].name, row_name) != 0) {
        assert_true(++row < menu->row_count);
    }
    while (row < menu->first_shown || row >= menu->first_shown + menu->shown_count) {
        ui_input_wheel(self->ui, (ui_pointer){0}, row < menu->first_shown ? 1 : -1);
    }
    desk_wait(self, 1000);
    desk_click(self, (ui_pointer){ui_centre(ui_menu_row_rect(self->ui, row))});
}

void desk_pick(desk *self, const char *name, const char *row_name)
{
    desk_wait(self, 1000);
    desk_click(self, desk_point_at(self, name));
    desk_choose(self, row_name);
}

void desk_type(desk *self, const char *keys)
{
    for (; *keys; keys++) {
        ui_input_key(self->ui, *keys);
    }
}
