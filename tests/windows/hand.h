// A user's hand at a window on the stage: the X server's own pointer and keyboard, through XTEST.
#ifndef WARPFX_TESTS_WINDOWS_HAND_H
#define WARPFX_TESTS_WINDOWS_HAND_H

#include "tests/unit/ui/desk.h"
#include "tests/windows/stage.h"

#include <X11/keysym.h>

typedef struct {
    stage *window;
    double scale;
    desk *twin; ///< The same window without a screen, which knows where each widget is
    float hiss; ///< The peak of the noise under each tone
} hand;

/// Opens a plugin and its window, and gives the host's own window the focus.
hand *hand_new(const char *label, float scale);
void hand_free(hand *self);

/// Closes the window and opens another one, for the same plugin.
void hand_reopen(hand *self);

/// The place of a widget, as desk_find() knows it. The hand turns to its page first.
ui_rect hand_find(hand *self, const char *name);

// Each returns once the window has answered.

void hand_move(hand *self, ui_point to);
void hand_button(hand *self, unsigned button, bool down);
void hand_key(hand *self, KeySym key, bool down);
void hand_chord(hand *self, KeySym modifier, KeySym key);

/// Never half of a double-click with the one before.
void hand_click_at(hand *self, ui_point at);
void hand_click(hand *self, const char *name);
void hand_double_click_at(hand *self, ui_point at);
void hand_drag(hand *self, ui_point from, double x, double y);

/// Clicks one of the tabs or listed choices of a widget.
void hand_choose(hand *self, const char *name, unsigned choice);

/// Clicks a widget that opens a menu, and then one of its rows.
void hand_pick(hand *self, const char *name, uint32_t row);

/// Plays a tone through the plugin, and returns the level of the last block.
double hand_play(hand *self, float peak, double hz, double seconds);

#endif
