#include "interfaces/lv2/state.h"

#include <string.h>

typedef struct {
    const lv2_uris *uris;
    LV2_State_Store_Function put;
    LV2_State_Handle host;
} destination;

static bool put_property(const destination *to, LV2_URID key, LV2_URID type, const void *value,
                         size_t bytes)
{
    return to->put(to->host, key, value, bytes, type, LV2_STATE_IS_POD | LV2_STATE_IS_PORTABLE) ==
           LV2_STATE_SUCCESS;
}

static bool put_string(const destination *to, LV2_URID key, const char *text)
{
    return !*text || put_property(to, key, to->uris->atom_string, text, strlen(text) + 1);
}

static bool put_properties(void *context, const saved_state *saved)
{
    const destination *to = context;
    const int32_t version = (int32_t)saved->text.version;
    return put_property(to, to->uris->state_version, to->uris->atom_int, &version,
                        sizeof version) &&
           put_string(to, to->uris->state_text, saved->text.bytes) &&
           put_string(to, to->uris->state_name, saved->name);
}

LV2_State_Status lv2_state_save(state_store *store, const lv2_uris *uris,
                                LV2_State_Store_Function put, LV2_State_Handle host)
{
    destination to = {uris, put, host};
    return state_store_save(store, put_properties, &to) ? LV2_STATE_SUCCESS : LV2_STATE_ERR_UNKNOWN;
}

typedef struct {
    const void *value; ///< NULL if there is none
    size_t bytes;
    LV2_URID type;
} property;

static property get_property(LV2_State_Retrieve_Function get, LV2_State_Handle host, LV2_URID key)
{
    property found = {0};
    uint32_t flags = 0;
    found.value = get(host, key, &found.bytes, &found.type, &flags);
    return found;
}

/// "" if there is none, and NULL if it is no string.
static const char *as_string(property found, const lv2_uris *uris)
{
    if (!found.value) {
        return "";
    }
    return found.type == uris->atom_string && memchr(found.value, 0, found.bytes) ? found.value
                                                                                  : NULL;
}

LV2_State_Status lv2_state_restore(state_store *store, const lv2_uris *uris,
                                   LV2_State_Retrieve_Function get, LV2_State_Handle host)
{
    if (get_property(get, host, uris->state_keep).value) {
        return LV2_STATE_SUCCESS;
    }
    const property version = get_property(get, host, uris->state_version);
    const char *text = as_string(get_property(get, host, uris->state_text), uris);
    const char *name = as_string(get_property(get, host, uris->state_name), uris);
    if (!text || !name || (version.value && version.type != uris->atom_int)) {
        return LV2_STATE_ERR_BAD_TYPE;
    }
    const saved_state saved = {
        {text, strlen(text), version.value ? *(const uint32_t *)version.value : 1}, name};
    const state_note note = state_store_restore(store, &saved);
    if (note.failed) {
        fprintf(stderr, "warpfx: %s\n", note.text);
    }
    return note.failed ? LV2_STATE_ERR_UNKNOWN : LV2_STATE_SUCCESS;
}
