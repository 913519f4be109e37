// A window paints only what changes, and what it shows is nonetheless the whole truth.
#include "common/ui/raster.h"
#include "common/util.h"
#include "tests/support/check.h"
#include "tests/unit/ui/desk.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    RATE = 48000,
    FRAME = RATE / DISPLAY_FRAMES_PER_SECOND,
    ROUNDING = 12 // Of 255; cairo shades the edge of a curve a little differently under a clip
};

static size_t screen_bytes(const desk *self)
{
    return (size_t)cairo_image_surface_get_stride(self->screen) *
           (size_t)cairo_image_surface_get_height(self->screen);
}

static unsigned char *copy_screen(const desk *self)
{
    return memcpy(must(malloc(screen_bytes(self))), cairo_image_surface_get_data(self->screen),
                  screen_bytes(self));
}

/// Counts the colour channels that differ visibly from a copy, which it frees.
static long differences(const desk *self, unsigned char *copy)
{
    const unsigned char *now = cairo_image_surface_get_data(self->screen);
    const size_t bytes = screen_bytes(self);
    long count = 0;
    for (size_t i = 0; i < bytes; i++) {
        count += i % 4 < 3 && abs(now[i] - copy[i]) > ROUNDING;
    }
    free(copy);
    return count;
}

static long stale_pixels(desk *self)
{
    desk_paint(self);
    unsigned char *shown = copy_screen(self);
    if (self->ui->view->release) {
        self->ui->view->release(self->ui);
    }
    ui_damage(self->ui, self->ui->bounds);
    desk_paint(self);
    return differences(self, shown);
}

static void play(desk *self, float peak, uint64_t *seed)
{
    audio in = audio_silence(2, FRAME, RATE);
    audio_add_noise(&in, peak / 4, random_next(seed));
    audio_add_sine(&in, peak, random_between(seed, 60, 3000));
    desk_play(self, &in);
    audio_free(&in);
}

static void set_any_input(desk *self, uint64_t *seed)
{
    const port_info *port = self->ui->controls[random_next(seed) % self->ui->view->control_count];
    if (port && port->kind == PORT_CONTROL_IN && strcmp(port->symbol, "backend") != 0) {
        const double value = random_between(seed, (double)port->minimum, (double)port->maximum);
        desk_set(self, port->symbol, (float)value);
    }
}

static void do_anything(desk *self, uint64_t *seed)
{
    ui_window *ui = self->ui;
    const ui_pointer pointer = {{random_between(seed, -20, ui->bounds.width + 20),
                                 random_between(seed, -20, ui->bounds.height + 20)},
                                random_next(seed) % 4 == 0};
    switch (random_next(seed) % 10) {
    case 0:
        ui_input_press(ui, pointer, ui->now_ms);
        break;
    case 1:
        ui_input_release(ui, pointer);
        break;
    case 2:
        ui_input_press_other(ui, pointer);
        break;
    case 3:
        ui_input_wheel(ui, pointer, random_next(seed) % 2 ? 1 : -1);
        break;
    case 4:
        ui_input_key(ui, "12-.k\r\b\x1b\x1a\x19"[random_next(seed) % 10]);
        break;
    case 5:
        ui_input_move(ui, pointer);
        desk_wait(self, random_next(seed) % 1200);
        break;
    case 6:
        set_any_input(self, seed);
        break;
    default:
        desk_set(self, "backend", BACKEND_CPU); // A click may have asked for a device
        play(self, (float)random_between(seed, 0, 1), seed);
    }
}

static void nothing_stale_is_left_on_the_screen(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (size_t i = 0; plugin_bundle[i]; i++) {
        desk *self = desk_new(plugin_bundle[i]->label, i % 2 ? 1 : 0.83);
        if (desk_find(self, "dynamics")) {
            desk_set(self, "dynamics", 2);
            desk_set(self, "resolution", i % 2 ? 3 : 12);
        }
        for (int step = 1; step <= 300; step++) {
            do_anything(self, &seed);
            desk_paint(self);
            if (step % 15 == 0) {
                assert_int_equal(stale_pixels(self), 0);
            }
        }
        desk_free(self);
    }
}

static void every_input_that_the_host_sets_shows(void **state)
{
    (void)state;
    for (const plugin_class *const *plugin = plugin_bundle; *plugin; plugin++) {
        desk *self = desk_new((*plugin)->label, 0.75);
        for (uint32_t i = 0; i < self->ui->view->control_count; i++) {
            const port_info *port = self->ui->controls[i];
            if (port && port->kind == PORT_CONTROL_IN) {
                if (strncmp(port->symbol, "note_", 5) == 0) {
                    desk_set(self, "scale", INFINITY); // Custom
                }
                desk_find(self, port->symbol);
                desk_paint(self);
                unsigned char *before = copy_screen(self);
                desk_set(self, port->symbol,
                         port->initial == port->maximum ? port->minimum : port->maximum);
                desk_paint(self);
                assert_at_least(differences(self, before), 50);
            }
        }
        desk_free(self);
    }
}

static void sound_shows_and_then_silence_paints_nothing(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (const plugin_class *const *plugin = plugin_bundle; *plugin; plugin++) {
        desk *self = desk_new((*plugin)->label, 1);
        play(self, 0, &seed);
        desk_paint(self);
        unsigned char *silent = copy_screen(self);
        for (int frame = 0; frame < DISPLAY_FRAMES_PER_SECOND; frame++) {
            play(self, 0.5F, &seed);
        }
        desk_paint(self);
        assert_at_least(differences(self, silent), 1000);
        if (desk_find(self, "measure")) {
            desk_set(self, "measure", 0);
        }
        for (int frame = 0; frame < 12 * DISPLAY_FRAMES_PER_SECOND; frame++) {
            play(self, 0, &seed);
        }
        desk_paint(self);
        play(self, 0, &seed);
        desk_wait(self, 1000);
        assert_int_equal(desk_paint(self), 0);
        desk_free(self);
    }
}

static void widgets_stay_inside_a_window_of_any_shape(void **state)
{
    (void)state;
    static const int sizes[][2] = {{1, 1}, {3000, 300}, {300, 2000}, {2560, 1440}};
    for (const plugin_class *const *plugin = plugin_bundle; *plugin; plugin++) {
        desk *self = desk_new((*plugin)->label, 1);
        assert_at_most(self->ui->view->width, 1366 - 100); // Room for a host's own frame
        assert_at_most(self->ui->view->height, 768 - 100);
        for (size_t size = 0; size < COUNT_OF(sizes); size++) {
            ui_window_resize(self->ui, sizes[size][0], sizes[size][1]);
            desk_paint(self);
            for (uint32_t i = 0; i < self->ui->widget_count; i++) {
                const ui_rect rect = self->ui->widgets[i].rect;
                assert_between(rect.x, 0, self->ui->bounds.width - rect.width);
                assert_between(rect.y, 0, self->ui->bounds.height - rect.height);
                assert_at_least(fmin(rect.width, rect.height), 16);
            }
        }
        desk_free(self);
    }
}

static void wild_port_values_leave_a_sound_picture(void **state)
{
    (void)state;
    static const float wild[] = {NAN, INFINITY, -INFINITY, -1e30F};
    for (const plugin_class *const *plugin = plugin_bundle; *plugin; plugin++) {
        desk *self = desk_new((*plugin)->label, 1);
        for (size_t i = 0; i < COUNT_OF(wild); i++) {
            for (uint32_t control = 0; control <= UI_MAX_CONTROLS; control++) {
                ui_window_hear_control(self->ui, control, wild[i]);
            }
            ui_window_hear_frame(self->ui, &(display_frame){0}, sizeof(display_frame));
            assert_int_equal(stale_pixels(self), 0);
        }
        desk_free(self);
    }
}

static void hear_floats(desk *self, const float *choices, size_t choice_count, uint64_t *seed)
{
    const size_t bytes = sizeof(display_frame) + self->ui->view->display_bytes;
    float *frame = must(malloc(bytes));
    for (size_t i = 0; i < bytes / sizeof *frame; i++) {
        frame[i] = choices[random_next(seed) % choice_count];
    }
    ui_window_hear_frame(self->ui, (const display_frame *)frame, bytes);
    free(frame);
}

static void wild_display_data_leaves_a_sound_picture(void **state)
{
    (void)state;
    static const float wild[] = {NAN, INFINITY, -INFINITY, 3e38F, -3e38F, 0, -20, 0.5F, 200};
    uint64_t seed = 1;
    for (size_t i = 0; plugin_bundle[i]; i++) {
        desk *self = desk_new(plugin_bundle[i]->label, 0.53 + 0.01 * (double)i);
        for (size_t step = 0; step < 2 * COUNT_OF(wild); step++) {
            const bool is_mixed = step % 2;
            hear_floats(self, is_mixed ? wild : wild + step / 2, is_mixed ? COUNT_OF(wild) : 1,
                        &seed);
            desk_paint(self);
        }
        assert_int_equal(stale_pixels(self), 0);
        play(self, 0.5F, &seed);
        assert_int_equal(stale_pixels(self), 0);
        desk_free(self);
    }
}

static void inline_pictures_of_any_size_stay_opaque(void **state)
{
    (void)state;
    static const int sizes[][2] = {{1, 1}, {3, 1}, {7, 3}, {79, 44}, {1001, 2}, {333, 187}};
    uint64_t seed = 1;
    for (const plugin_class *const *plugin = plugin_bundle; *plugin; plugin++) {
        desk *self = desk_new((*plugin)->label, 1);
        for (int frame = 0; frame < DISPLAY_FRAMES_PER_SECOND; frame++) {
            play(self, 0.5F, &seed);
        }
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            const int width = sizes[i][0], height = sizes[i][1];
            cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width, height);
            cairo_t *cr = cairo_create(image);
            const ui_rect area = {0, 0, width, height};
            ui_fill_box(cr, area, UI_WELL);
            self->ui->view->draw_inline(cr, area, self->ui->values, self->ui->display);
            assert_int_equal(cairo_status(cr), CAIRO_STATUS_SUCCESS);
            const uint32_t *pixels = ui_image_of(image, 0, 0).pixels;
            int drawn = 0;
            for (int at = 0; at < width * height; at++) {
                assert_int_equal(pixels[at] >> 24, 0xff);
                drawn += (pixels[at] & 0xffffff) != UI_WELL;
            }
            assert_at_least(drawn, height > 40 ? width * height / 50.0 : 0);
            cairo_destroy(cr);
            cairo_surface_destroy(image);
        }
        desk_free(self);
    }
}

int main(void)
{
    desk_make_home();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_stale_is_left_on_the_screen),
        cmocka_unit_test(every_input_that_the_host_sets_shows),
        cmocka_unit_test(sound_shows_and_then_silence_paints_nothing),
        cmocka_unit_test(widgets_stay_inside_a_window_of_any_shape),
        cmocka_unit_test(wild_port_values_leave_a_sound_picture),
        cmocka_unit_test(wild_display_data_leaves_a_sound_picture),
        cmocka_unit_test(inline_pictures_of_any_size_stay_opaque),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
