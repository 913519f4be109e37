// Serves a plugin's window while one is open: gathers its frames, and solos the band that it asks
// for. All but init and release runs on the audio thread.
#ifndef WARPFX_COMMON_PLUGIN_FEED_H
#define WARPFX_COMMON_PLUGIN_FEED_H

#include "common/plugin/analyser.h"
#include "common/plugin/solo.h"

typedef struct {
    double rate;
    uint32_t channels, outputs, instance;
    int64_t watched_frames; ///< How much longer the window counts as open
    int64_t due_in_frames;
    int64_t unsent_frames;
    float output_peak[PLUGIN_MAX_CHANNELS];
    analyser *analyser; ///< NULL unless the plugin is an equaliser
    float solo_hz;
    solo_filter solo;
} display_feed;

/// False if memory is short.
bool feed_init(display_feed *self, const plugin_class *plugin, double rate);
void feed_release(display_feed *self);

void feed_hear(display_feed *self, const display_request *request);

/// Takes note of a block as it leaves the plugin. A solo changes its output, but never offline.
void feed_add_block(display_feed *self, const plugin_block *block);

bool feed_is_due(const display_feed *self);

/// Fills in what the feed has gathered, and starts on the next frame.
void feed_take(display_feed *self, display_frame *frame);

#endif
