#include "tests/unit/ui/desk.h"

#include "tests/support/check.h"

#include <stdlib.h>
#include <string.h>

static const port_info *port_info_at(const desk *self, uint32_t port)
{
    return instance_ports(self->plugin->plugin)->at[port].info;
}

static void take_write(void *handle, uint32_t port, float value)
{
    desk *self = handle;
    const port_info *info = port_info_at(self, port);
    assert_true(self->held[port]);
    assert_int_equal(info->kind, PORT_CONTROL_IN);
    assert_true(value == port_clean(info, value));
    *rig_control(self->plugin, info->symbol) = value;
}

static void take_touch(void *handle, uint32_t port, bool held)
{
    desk *self = handle;
    assert_true(self->held[port] != held);
    self->held[port] = held;
    self->held_count = held ? self->held_count + 1 : self->held_count - 1;
    self->touches += held;
}

desk *desk_new(const char *label, double zoom)
{
    desk *self = must(calloc(1, sizeof *self));
    self->plugin = rig_new(label, 48000);
    self->ui = must(ui_window_new(label, (ui_host){self, take_write, take_touch}));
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
    audio out = rig_render(self->plugin, in, PLUGIN_MAX_BLOCK);
    audio_free(&out);
    for (uint32_t i = 0; i < self->plugin->control_count; i++) {
        desk_set(self, self->plugin->symbols[i], self->plugin->values[i]);
    }
    const size_t bytes = sizeof(display_frame) + self->ui->view->display_bytes;
    display_frame *frame = must(calloc(1, bytes));
    *frame = (display_frame){(float)in->rate, (float)(in->frames / in->rate)};
    instance_display(self->plugin->plugin, frame->display);
    ui_window_hear_frame(self->ui, frame, bytes);
    free(frame);
}

void desk_set(desk *self, const char *symbol, float value)
{
    *rig_control(self->plugin, symbol) = value;
    const int port = plugin_find_port(instance_ports(self->plugin->plugin), symbol);
    ui_window_hear_port(self->ui, (uint32_t)port, value);
}

long desk_paint(desk *self)
{
    cairo_region_t *damage = self->ui->damage;
    long pixels = 0;
    for (int i = 0; i < cairo_region_num_rectangles(damage); i++) {
        cairo_rectangle_int_t box;
        cairo_region_get_rectangle(damage, i, &box);
        pixels += (long)box.width * box.height;
    }
    ui_window_paint(self->ui, self->screen);
    cairo_surface_flush(self->screen);
    cairo_region_subtract(damage, damage);
    return pixels;
}

void desk_wait(desk *self, int64_t ms)
{
    ui_input_tick(self->ui, self->ui->now_ms + ms);
}

const ui_widget *desk_find(const desk *self, const char *symbol)
{
    for (uint32_t i = 0; i < self->ui->widget_count; i++) {
        const ui_widget *widget = &self->ui->widgets[i];
        if (widget->control != UI_NO_CONTROL &&
            strcmp(ui_info(self->ui, widget)->symbol, symbol) == 0) {
            return widget;
        }
    }
    return NULL;
}

ui_pointer desk_point_at(const desk *self, const char *symbol)
{
    return (ui_pointer){ui_centre(desk_find(self, symbol)->rect)};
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

void desk_type(desk *self, const char *keys)
{
    for (; *keys; keys++) {
        ui_input_key(self->ui, *keys);
    }
}
