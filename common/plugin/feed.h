// Gathers display frames for a plugin's window, while one is open. It runs on the audio thread.
#ifndef WARPFX_COMMON_PLUGIN_FEED_H
#define WARPFX_COMMON_PLUGIN_FEED_H

#include "common/plugin/display.h"

typedef struct {
    double rate;
    int64_t watched_frames; ///< How much longer the window counts as open
    int64_t due_in_frames;
    int64_t unsent_frames;
    float output_peak[PLUGIN_MAX_CHANNELS];
} display_feed;

/// Takes note of a block as it leaves the plugin.
void feed_add_block(display_feed *self, const plugin_block *block, uint32_t channels);

bool feed_is_due(const display_feed *self);

/// Fills in what the feed has gathered, and starts on the next frame.
void feed_take(display_feed *self, display_frame *frame);

#endif
