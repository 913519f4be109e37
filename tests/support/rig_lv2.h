// What a host with windows does besides, for a rig that holds an LV2 plugin.
#ifndef WARPFX_TESTS_SUPPORT_RIG_LV2_H
#define WARPFX_TESTS_SUPPORT_RIG_LV2_H

#include "tests/support/rig.h"

#include <lilv/lilv.h>
#include <lv2/atom/atom.h>
#include <lv2/urid/urid.h>

extern const LV2_Feature rig_map_feature;

LV2_URID rig_map(const char *uri);
const char *rig_unmap(LV2_URID_Unmap_Handle handle, LV2_URID id);

/// As rig_new_lv2, and the host offers one more feature.
rig *rig_new_lv2_with(const char *uri, double rate, const LV2_Feature *feature);

const LilvPlugin *rig_lv2_plugin(const rig *self);
LilvInstance *rig_lv2_instance(const rig *self);

/// Says whether the host renders offline.
void rig_lv2_freewheel(rig *self, bool freewheeling);

/// The plugin gets the atom in its next run.
void rig_lv2_send(rig *self, const LV2_Atom *atom);

/// The first atom that the latest run sent, or NULL.
const LV2_Atom *rig_lv2_received(const rig *self);

/// From now on the plugin is told that its event output has only this much room.
void rig_lv2_limit_events(rig *self, uint32_t bytes);

#endif
