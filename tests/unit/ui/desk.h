// A window with no screen, a host that keeps what it is told, and a hand on the mouse.
#ifndef WARPFX_TESTS_UNIT_UI_DESK_H
#define WARPFX_TESTS_UNIT_UI_DESK_H

#include "common/ui/input.h"
#include "tests/support/rig.h"

typedef struct {
    ui_window *ui;
    rig *plugin; ///< Its controls are the host's ports
    cairo_surface_t *screen;
    bool held[PLUGIN_MAX_CONTROLS];
    unsigned held_count, touches;
} desk;

/// The host fails the test if a port is written without being touched, or gets an illegal value.
desk *desk_new(const char *label, double zoom);
void desk_free(desk *self);

/// Makes a folder the home in which menus of files open, until the program ends. It holds
/// "bass.txt" and "treble.txt", curves of +6 dB at 100 Hz and at 8 kHz, and "wrong.txt".
void desk_make_home(void);

/// Runs the plugin, and passes on its outputs and one frame.
void desk_play(desk *self, const audio *in);

/// The host sets a port.
void desk_set(desk *self, const char *symbol, float value);

/// Paints the damage, and returns how many pixels that was.
long desk_paint(desk *self);

void desk_wait(desk *self, int64_t ms);

/// The first widget of the control with this symbol, or else with this label; or NULL. It turns to
/// the page or opens the drawer where that is.
const ui_widget *desk_find(desk *self, const char *name);
const ui_widget *desk_find_on_graph(const desk *self, const char *symbol);
ui_pointer desk_point_at(desk *self, const char *name);

void desk_click(desk *self, ui_pointer pointer);

/// Moves by `x` and `y` in one step, long after any earlier click.
void desk_drag(desk *self, ui_pointer from, double x, double y);

/// Clicks the row with this name in the open menu, after scrolling to it.
void desk_choose(desk *self, const char *row_name);

/// Clicks a widget that opens a menu first.
void desk_pick(desk *self, const char *name, const char *row_name);

void desk_type(desk *self, const char *keys);

#endif
