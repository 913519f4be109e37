#include "common/ui/x11_keys.h"

#include "common/ui/input.h"
#include "common/util.h"

#include <X11/XKBlib.h>
#include <X11/Xutil.h>
#include <X11/keysym.h>

static const struct {
    KeySym key;
    unsigned modifiers;
    ui_shortcuts needs;
} SHORTCUTS[] = {
    {XK_z, ControlMask, UI_UNDO_SHORTCUTS},
    {XK_z, ControlMask | ShiftMask, UI_UNDO_SHORTCUTS},
    {XK_y, ControlMask, UI_UNDO_SHORTCUTS},
    {XK_s, 0, UI_ALL_SHORTCUTS},
};

void ui_x11_keys_init(ui_x11_keys *self, Display *display, Window window)
{
    *self = (ui_x11_keys){display, window};
    XkbSetDetectableAutoRepeat(display, True, NULL); // A held key is then released only once
}

/// A grab there works wherever in it the focus is, and never while another program has the focus
/// or the host hides the window and stops calling it.
static Window find_top_level(Display *display, Window window)
{
    Window root = None, parent = None, *children = NULL;
    unsigned count = 0;
    while (XQueryTree(display, window, &root, &parent, &children, &count)) {
        XFree(children);
        if (parent == root) {
            break;
        }
        window = parent;
    }
    return window;
}

static void grab_shortcuts(ui_x11_keys *self, ui_shortcuts wanted)
{
    static const unsigned locks[] = {0, LockMask, Mod2Mask, LockMask | Mod2Mask}; // Caps and Num
    if (self->shortcuts == UI_NO_SHORTCUTS) {
        self->top_level = find_top_level(self->display, self->window);
    }
    XUngrabKey(self->display, AnyKey, AnyModifier, self->top_level);
    for (size_t i = 0; i < COUNT_OF(SHORTCUTS); i++) {
        const KeyCode code = XKeysymToKeycode(self->display, SHORTCUTS[i].key);
        for (size_t lock = 0; code && wanted >= SHORTCUTS[i].needs && lock < COUNT_OF(locks);
             lock++) {
            XGrabKey(self->display, code, SHORTCUTS[i].modifiers | locks[lock], self->top_level,
                     False, GrabModeAsync, GrabModeAsync);
        }
    }
    self->shortcuts = wanted;
}

static bool wants_all_keys(const ui_window *ui)
{
    return ui->popup.kind == UI_ENTRY || ui->popup.kind == UI_MENU;
}

void ui_x11_keys_share(ui_x11_keys *self, const ui_window *ui)
{
    const ui_shortcuts inside = ui_input_band_hz(ui) > 0 ? UI_ALL_SHORTCUTS : UI_UNDO_SHORTCUTS;
    const ui_shortcuts shortcuts = ui->gesture.is_inside ? inside : UI_NO_SHORTCUTS;
    if (shortcuts != self->shortcuts) {
        grab_shortcuts(self, shortcuts);
    }
    const bool wants_all = wants_all_keys(ui);
    if (wants_all && !self->has_keyboard) {
        self->has_keyboard = XGrabKeyboard(self->display, self->window, False, GrabModeAsync,
                                           GrabModeAsync, CurrentTime) == GrabSuccess;
    } else if (!wants_all && self->has_keyboard) {
        XUngrabKeyboard(self->display, CurrentTime);
        self->has_keyboard = false;
    }
    XFlush(self->display);
}

void ui_x11_keys_take(ui_window *ui, XKeyEvent *event)
{
    char text[8];
    const bool is_press = event->type == KeyPress;
    if (event->keycode == XKeysymToKeycode(event->display, XK_s) &&
        (!is_press || !wants_all_keys(ui))) {
        ui_input_solo(ui, is_press);
    } else if (is_press && XLookupString(event, text, sizeof text, NULL, NULL) == 1) {
        const bool is_redo = text[0] == UI_KEY_UNDO && event->state & ShiftMask;
        ui_input_key(ui, (char)(is_redo ? UI_KEY_REDO : text[0]));
    }
}
