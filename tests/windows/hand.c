#include "tests/windows/hand.h"

#include "common/ui/menu.h"
#include "common/ui/widgets.h"
#include "common/util.h"
#include "tests/support/check.h"
#include "tests/support/factory.h"
#include "tests/support/rig_lv2.h"

#include <X11/extensions/XTest.h>

#include <stdlib.h>

enum {
    RATE = 48000,
    BLOCK = RATE / DISPLAY_FRAMES_PER_SECOND,
    DRAG_STEPS = 4
};

/// The window has a connection of its own. The second round trip comes after the server has
/// served that one too.
static void settle(hand *self)
{
    for (int round = 0; round < 2; round++) {
        XSync(stage_display(), False);
        XSync(stage_display(), False);
        clock_sleep_ns(1000000);
        stage_update(self->window);
    }
    XSync(stage_display(), False);
}

hand *hand_new(const char *label, float scale)
{
    hand *self = must(malloc(sizeof *self));
    rig *plugin = factory_rig_lv2(label, RATE);
    rig_set(plugin, "backend=1");
    *self = (hand){stage_open(plugin, label, scale), (double)scale, desk_new(label, 1)};
    XSelectInput(stage_display(), self->window->parent, KeyPressMask);
    XSetInputFocus(stage_display(), self->window->parent, RevertToPointerRoot, CurrentTime);
    hand_move(self, (ui_point){1, 1});
    return self;
}

void hand_reopen(hand *self)
{
    rig *plugin = self->window->plugin;
    stage_close(self->window);
    self->window = stage_open(plugin, self->twin->ui->plugin.label, (float)self->scale);
    settle(self);
}

void hand_free(hand *self)
{
    rig *plugin = self->window->plugin;
    hand_move(self, (ui_point){2000, 1000});
    assert_int_equal(self->window->touches, self->window->releases);
    stage_close(self->window);
    rig_free(plugin);
    desk_free(self->twin);
    free(self);
}

void hand_move(hand *self, ui_point to)
{
    XTestFakeMotionEvent(stage_display(), 0, (int)lrint(self->scale * to.x),
                         (int)lrint(self->scale * to.y), CurrentTime);
    settle(self);
}

void hand_button(hand *self, unsigned button, bool down)
{
    XTestFakeButtonEvent(stage_display(), button, down, CurrentTime);
    settle(self);
}

void hand_key(hand *self, KeySym key, bool down)
{
    XTestFakeKeyEvent(stage_display(), XKeysymToKeycode(stage_display(), key), down, CurrentTime);
    settle(self);
}

void hand_chord(hand *self, KeySym modifier, KeySym key)
{
    hand_key(self, modifier, true);
    hand_key(self, key, true);
    hand_key(self, key, false);
    hand_key(self, modifier, false);
}

/// A click on the window's empty corner keeps the next from being a double-click.
static void forget_click(hand *self)
{
    hand_move(self, (ui_point){1, 1});
    hand_button(self, Button1, true);
    hand_button(self, Button1, false);
}

/// Both edges arrive together, so that a busy machine can't make a hold of it.
static void click(hand *self, ui_point at)
{
    hand_move(self, at);
    XTestFakeButtonEvent(stage_display(), Button1, True, CurrentTime);
    hand_button(self, Button1, false);
}

void hand_click_at(hand *self, ui_point at)
{
    forget_click(self);
    click(self, at);
}

void hand_double_click_at(hand *self, ui_point at)
{
    forget_click(self);
    hand_move(self, at);
    for (int edge = 0; edge < 4; edge++) {
        XTestFakeButtonEvent(stage_display(), Button1, edge % 2 == 0, CurrentTime);
    }
    settle(self);
}

void hand_drag(hand *self, ui_point from, double x, double y)
{
    forget_click(self);
    hand_move(self, from);
    hand_button(self, Button1, true);
    for (int step = 1; step <= DRAG_STEPS; step++) {
        hand_move(self, (ui_point){from.x + x * step / DRAG_STEPS, from.y + y * step / DRAG_STEPS});
    }
    hand_button(self, Button1, false);
}

static void click_choice(hand *self, const char *name, unsigned choice)
{
    const ui_widget *widget = desk_find(self->twin, name);
    hand_click_at(self, ui_centre(ui_choice_rect(self->twin->ui, widget, choice)));
}

ui_rect hand_find(hand *self, const char *name)
{
    const float *options = self->twin->ui->values;
    const float page = options[UI_PAGE], drawer = options[UI_DRAWER];
    assert_non_null(desk_find(self->twin, name));
    if (options[UI_DRAWER] != drawer) {
        hand_click_at(self, desk_point_at(self->twin, "Engine").at);
    }
    if (options[UI_PAGE] != page) {
        click_choice(self, "Page", (unsigned)options[UI_PAGE]);
    }
    return desk_find(self->twin, name)->rect;
}

void hand_click(hand *self, const char *name)
{
    hand_click_at(self, ui_centre(hand_find(self, name)));
}

void hand_choose(hand *self, const char *name, unsigned choice)
{
    hand_find(self, name);
    click_choice(self, name, choice);
}

void hand_pick(hand *self, const char *name, uint32_t row)
{
    hand_click(self, name);
    desk_wait(self->twin, 1000);
    desk_click(self->twin, desk_point_at(self->twin, name));
    const ui_rect rect = ui_menu_row_rect(self->twin->ui, row);
    ui_input_key(self->twin->ui, UI_KEY_ESCAPE);
    click(self, (ui_point){ui_right(rect) - 2, ui_centre(rect).y});
}

double hand_play(hand *self, float peak, double hz, double seconds)
{
    audio tone = audio_silence(1, (uint32_t)(seconds * DISPLAY_FRAMES_PER_SECOND) * BLOCK, RATE);
    audio_add_sine(&tone, peak, hz);
    audio_add_noise(&tone, self->hiss, 1);
    double level_db = 0;
    for (uint32_t at = 0; at < tone.frames; at += BLOCK) {
        const audio block = audio_part(&tone, at, BLOCK);
        audio out = rig_render(self->window->plugin, &block, BLOCK);
        level_db = audio_level_db(&out);
        audio_free(&out);
        if (!rig_lv2_received(self->window->plugin)) { // The audio has outrun the window's request
            clock_sleep_ns((int64_t)DISPLAY_REQUEST_REPEAT_MS * 1000000);
        }
        stage_update(self->window);
    }
    audio_free(&tone);
    return level_db;
}
