// Sends a plugin's display to its window, for as long as one is open.
#ifndef WARPFX_INTERFACES_LV2_FEED_H
#define WARPFX_INTERFACES_LV2_FEED_H

#include "common/plugin/instance.h"

#include <lv2/atom/atom.h>
#include <lv2/urid/urid.h>

typedef struct {
    LV2_URID sequence, watch, frame;
    size_t display_bytes;
    double rate;
    int64_t watched_frames; ///< How much longer to send
    int64_t due_in_frames;
    int64_t unsent_frames;
} lv2_feed;

lv2_feed lv2_feed_make(const plugin_class *plugin, double rate, const LV2_URID_Map *map);

// The rest is real-time safe.

/// Takes note of an atom from events_in, if it comes from a window.
void lv2_feed_hear(lv2_feed *feed, const LV2_Atom *atom);

/// Fills events_out after a run of `frames`: with a frame if one is due, and else with nothing.
void lv2_feed_write(lv2_feed *feed, plugin_instance *instance, uint32_t frames,
                    LV2_Atom_Sequence *events);

#endif
