// The host's numbers for the URIs that a plugin or its window needs.
#ifndef WARPFX_INTERFACES_LV2_URIS_H
#define WARPFX_INTERFACES_LV2_URIS_H

#include "interfaces/lv2/messages.h"

#include <lv2/midi/midi.h>
#include <lv2/patch/patch.h>
#include <lv2/state/state.h>
#include <lv2/time/time.h>
#include <lv2/urid/urid.h>

#define LV2_EACH_URI(X)                                                                            \
    X(atom_event_transfer, LV2_ATOM__eventTransfer)                                                \
    X(atom_float, LV2_ATOM__Float)                                                                 \
    X(atom_int, LV2_ATOM__Int)                                                                     \
    X(atom_object, LV2_ATOM__Object)                                                               \
    X(atom_path, LV2_ATOM__Path)                                                                   \
    X(atom_sequence, LV2_ATOM__Sequence)                                                           \
    X(atom_string, LV2_ATOM__String)                                                               \
    X(atom_urid, LV2_ATOM__URID)                                                                   \
    X(midi_event, LV2_MIDI__MidiEvent)                                                             \
    X(patch_property, LV2_PATCH__property)                                                         \
    X(patch_set, LV2_PATCH__Set)                                                                   \
    X(patch_value, LV2_PATCH__value)                                                               \
    X(state_changed, LV2_STATE__StateChanged)                                                      \
    X(state_file, STATE_URI_FILE)                                                                  \
    X(state_keep, STATE_URI_KEEP)                                                                  \
    X(state_name, STATE_URI_NAME)                                                                  \
    X(state_text, STATE_URI_TEXT)                                                                  \
    X(state_version, STATE_URI_VERSION)                                                            \
    X(time_position, LV2_TIME__Position)                                                           \
    X(time_speed, LV2_TIME__speed)                                                                 \
    X(window_frame, WINDOW_URI_FRAME)                                                              \
    X(window_recall, WINDOW_URI_RECALL)                                                            \
    X(window_watch, WINDOW_URI_WATCH)

#define LV2_URI_FIELD(field, uri) LV2_URID field;
#define LV2_URI_MAPPED(field, uri) .field = map->map(map->handle, uri),

typedef struct {
    LV2_EACH_URI(LV2_URI_FIELD)
} lv2_uris;

static inline lv2_uris lv2_uris_map(const LV2_URID_Map *map)
{
    return (lv2_uris){LV2_EACH_URI(LV2_URI_MAPPED)};
}

#endif
