// A plugin's state in LV2's terms: the properties that a host saves, and files that it asks for.
#ifndef WARPFX_INTERFACES_LV2_STATE_H
#define WARPFX_INTERFACES_LV2_STATE_H

#include "interfaces/lv2/uris.h"

/// LV2's save() and restore(), on the threads that the host calls them on.
LV2_State_Status lv2_state_save(state_store *store, const lv2_uris *uris,
                                LV2_State_Store_Function put, LV2_State_Handle host);
LV2_State_Status lv2_state_restore(state_store *store, const lv2_uris *uris,
                                   LV2_State_Retrieve_Function get, LV2_State_Handle host);

#endif
