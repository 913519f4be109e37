#include "interfaces/lv2/feed.h"

#include "common/util.h"
#include "interfaces/lv2/messages.h"

#include <lv2/atom/util.h>

#include <string.h>

lv2_feed lv2_feed_make(const plugin_class *plugin, double rate, const LV2_URID_Map *map)
{
    return (lv2_feed){
        .sequence = map->map(map->handle, LV2_ATOM__Sequence),
        .watch = map->map(map->handle, WINDOW_URI_WATCH),
        .frame = map->map(map->handle, WINDOW_URI_FRAME),
        .display_bytes = plugin->engine->display_bytes,
        .rate = rate,
    };
}

void lv2_feed_hear(lv2_feed *feed, const LV2_Atom *atom)
{
    if (atom->type == feed->watch && lv2_atom_total_size(atom) >= sizeof(watch_atom)) {
        const bool open = ((const watch_atom *)atom)->open;
        feed->watched_frames = open ? (int64_t)(feed->rate * WATCH_LASTS_MS / 1000) : 0;
    }
}

/// Keeps to the frame rate on average, wherever the blocks end.
static bool frame_is_due(lv2_feed *feed, uint32_t frames)
{
    if (feed->watched_frames <= 0 || frames == 0) {
        return false;
    }
    feed->watched_frames -= frames;
    feed->unsent_frames += frames;
    feed->due_in_frames -= frames;
    if (feed->due_in_frames > 0) {
        return false;
    }
    const int64_t period_frames = (int64_t)(feed->rate / DISPLAY_FRAMES_PER_SECOND);
    feed->due_in_frames = MAX(feed->due_in_frames + period_frames, 0);
    return true;
}

void lv2_feed_write(lv2_feed *feed, plugin_instance *instance, uint32_t frames,
                    LV2_Atom_Sequence *events)
{
    const size_t capacity_bytes = events->atom.size;
    *events = (LV2_Atom_Sequence){.atom = {sizeof(LV2_Atom_Sequence_Body), feed->sequence}};
    const uint32_t body_bytes = (uint32_t)(sizeof(display_frame) + feed->display_bytes);
    const uint32_t event_bytes = lv2_atom_pad_size((uint32_t)sizeof(LV2_Atom_Event) + body_bytes);
    if (!frame_is_due(feed, frames) || capacity_bytes < sizeof *events + event_bytes) {
        return;
    }
    LV2_Atom_Event *event = (LV2_Atom_Event *)(events + 1);
    *event = (LV2_Atom_Event){.body = {body_bytes, feed->frame}};
    events->atom.size += event_bytes;

    display_frame *frame = (display_frame *)(event + 1);
    memset(frame, 0, body_bytes);
    frame->rate = (float)feed->rate;
    frame->seconds = (float)((double)feed->unsent_frames / feed->rate);
    const char *note = instance_backend(instance).note;
    memcpy(frame->note, note, strnlen(note, sizeof frame->note - 1));
    instance_display(instance, frame->display);
    feed->unsent_frames = 0;
}
