// A private X server, and a small LV2 host that shows the built windows on it.
#ifndef WARPFX_TESTS_WINDOWS_STAGE_H
#define WARPFX_TESTS_WINDOWS_STAGE_H

#include "common/util.h"
#include "tests/support/rig.h"

#include <X11/Xlib.h>
#include <lv2/ui/ui.h>

#include <sys/types.h>

/// Starts Xvfb, which ends with the program, and sets DISPLAY. Returns its process.
pid_t stage_start_server(void);

/// The host's own connection.
Display *stage_display(void);

/// Sets the desktop's Xft.dpi.
void stage_set_dpi(int dpi);

typedef struct {
    rig *plugin;
    plugin_ports ports;
    LV2UI_Handle ui;
    const LV2UI_Descriptor *descriptor;
    void *library;
    LV2UI_Touch touch;
    LV2UI_Resize resize;
    Window parent, window;
    int width, height; ///< What the window has asked for
    unsigned writes, touches, releases, frames;
    const float *controls[PLUGIN_MAX_PORTS]; ///< NULL for any other port
    float told[PLUGIN_MAX_PORTS];            ///< What the window has last heard of each port
} stage;

/// Opens the window of a rig from factory_rig_lv2. A `scale` of 0 is not passed on.
stage *stage_open(rig *plugin, const char *label, float scale);

/// The same, from a host that gives it no parent.
stage *stage_open_alone(rig *plugin, const char *label);

void stage_close(stage *self);

/// Runs the plugin for one block.
void stage_run(stage *self, const audio *in);

/// Tells the window what has changed and gives it its idle call, whose result it returns.
int stage_update(stage *self);

/// 0xRRGGBB, as the screen shows it.
unsigned long stage_pixel(const stage *window, int x, int y);

/// Updates the window until something holds, or fails after 20 seconds.
#define stage_eventually(window, condition)                                                        \
    for (int step = 0; stage_update(window), !(condition); step++) {                               \
        assert_true(step < 2000);                                                                  \
        clock_sleep_ns(10000000);                                                                  \
    }

#endif
