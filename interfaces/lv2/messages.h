// What passes between a plugin, its host and the library of its windows.
//
// A `watch` atom on events_in holds a display_request, and a `frame` atom on events_out a
// display_frame. A `recall` atom on events_in holds the number of a revision of the state.
#ifndef WARPFX_INTERFACES_LV2_MESSAGES_H
#define WARPFX_INTERFACES_LV2_MESSAGES_H

#include "common/plugin/display.h"
#include "common/plugin/plugin.h"

#include <lv2/atom/atom.h>

#define WINDOW_LIBRARY "warpfx_ui.so"
#define WINDOW_URI PLUGIN_URI_PREFIX "window"
#define WINDOW_URI_WATCH WINDOW_URI "#watch"
#define WINDOW_URI_RECALL WINDOW_URI "#recall"
#define WINDOW_URI_FRAME WINDOW_URI "#frame"

// The properties of a plugin's state; see common/plugin/state.h.
#define STATE_URI PLUGIN_URI_PREFIX "state"
#define STATE_URI_TEXT STATE_URI "#text"
#define STATE_URI_VERSION STATE_URI "#version"
#define STATE_URI_NAME STATE_URI "#name"
#define STATE_URI_KEEP STATE_URI "#keep" ///< Only in factory presets, which leave the state alone
#define STATE_URI_FILE STATE_URI "#file" ///< Never saved: a patch:Set of this path loads a file

// The inline display is an extension of Ardour's, which no packaged header declares.
#define INLINE_DISPLAY_URI "http://harrisonconsoles.com/lv2/inlinedisplay"
#define INLINE_DISPLAY_INTERFACE INLINE_DISPLAY_URI "#interface"
#define INLINE_DISPLAY_QUEUE_DRAW INLINE_DISPLAY_URI "#queue_draw"

enum {
    DISPLAY_BUFFER_BYTES = 16384 ///< Asked of the host for events_out; it holds any one frame
};

typedef struct {
    LV2_Atom atom;
    display_request request;
} watch_atom;

typedef struct {
    LV2_Atom atom;
    uint32_t revision;
} recall_atom;

/// Premultiplied ARGB, laid out as the inline display's hosts expect.
typedef struct {
    unsigned char *pixels;
    int width, height, stride;
} inline_image;

/// The host's feature. The plugin calls it from run() to ask for a new picture.
typedef struct {
    void *host;
    void (*queue_draw)(void *host);
} inline_feature;

/// The plugin's extension data. The host calls it on the thread of its own windows.
typedef struct {
    const inline_image *(*render)(void *plugin, uint32_t width, uint32_t max_height);
} inline_interface;

/// The window library gives one of these as its extension data for INLINE_PAINTER_URI.
typedef struct {
    void (*paint)(const inline_image *image, const char *label, const float *controls,
                  const void *display);
} inline_painter;

#define INLINE_PAINTER_URI WINDOW_URI "#inline_painter"

#endif
