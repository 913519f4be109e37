// All of it runs on the thread of the host's windows.
#include "interfaces/vst3/units.h"

#include "interfaces/vst3/parameter.h"

#include <string.h>

enum {
    ROOT = 0,
    NONE = -1
};

int32_t vst3_unit_of(const plugin_class *plugin, uint32_t control)
{
    const char *group = plugin->controls[control].group;
    for (uint32_t first = 0; group && first <= control; first++) {
        const char *other = plugin->controls[first].group;
        if (other && strcmp(other, group) == 0 && vst3_parameter_is_control(plugin, first)) {
            return (int32_t)first + 1;
        }
    }
    return ROOT;
}

const char *vst3_program_name(const vst3_plugin *self, uint32_t program)
{
    return program == 0 ? "No preset" : self->presets.at[program - 1].name.text;
}

/// The ID of the nth unit, or NONE past the last.
static int32_t nth_unit(const plugin_class *plugin, int32_t index)
{
    for (int32_t id = ROOT; id <= (int32_t)plugin->control_count; id++) {
        if ((id == ROOT || vst3_unit_of(plugin, (uint32_t)id - 1) == id) && index-- == 0) {
            return id;
        }
    }
    return NONE;
}

static int32_t get_unit_count(void *facet)
{
    const vst3_plugin *self = vst3_owner(facet);
    int32_t count = 0;
    while (nth_unit(self->plugin, count) != NONE) {
        count++;
    }
    return count;
}

static v3_result get_unit_info(void *facet, int32_t index, v3_unit_info *info)
{
    const vst3_plugin *self = vst3_owner(facet);
    const int32_t id = nth_unit(self->plugin, index);
    if (id == NONE) {
        return V3_INVALID_ARG;
    }
    *info = (v3_unit_info){.id = id,
                           .parent_unit_id = id == ROOT ? NONE : ROOT,
                           .program_list_id = id == ROOT ? VST3_PROGRAM : NONE};
    vst3_widen(info->name, id == ROOT ? "Root" : self->plugin->controls[id - 1].group);
    return V3_OK;
}

static int32_t get_program_list_count(void *facet)
{
    (void)facet;
    return 1;
}

static v3_result get_program_list_info(void *facet, int32_t index, v3_program_list_info *info)
{
    const vst3_plugin *self = vst3_owner(facet);
    *info = (v3_program_list_info){VST3_PROGRAM, .programCount = (int32_t)self->presets.count + 1};
    vst3_widen(info->name, "Factory presets");
    return index == 0 ? V3_OK : V3_INVALID_ARG;
}

static v3_result get_program_name(void *facet, int32_t list, int32_t program, v3_str_128 name)
{
    const vst3_plugin *self = vst3_owner(facet);
    if (list != VST3_PROGRAM || (uint32_t)program > self->presets.count) {
        return V3_INVALID_ARG;
    }
    vst3_widen(name, vst3_program_name(self, (uint32_t)program));
    return V3_OK;
}

static v3_result get_program_info(void *facet, int32_t list, int32_t program, const char *key,
                                  v3_str_128 value)
{
    (void)facet, (void)list, (void)program, (void)key;
    value[0] = 0;
    return V3_FALSE;
}

static v3_result has_program_pitch_names(void *facet, int32_t list, int32_t program)
{
    (void)facet, (void)list, (void)program;
    return V3_FALSE;
}

static v3_result get_program_pitch_name(void *facet, int32_t list, int32_t program, int16_t pitch,
                                        v3_str_128 name)
{
    (void)pitch;
    return get_program_info(facet, list, program, "", name);
}

static int32_t get_selected_unit(void *facet)
{
    (void)facet;
    return ROOT;
}

static v3_result select_unit(void *facet, int32_t id)
{
    (void)facet;
    return id == ROOT ? V3_OK : V3_FALSE;
}

static v3_result get_unit_by_bus(void *facet, int32_t media, int32_t direction, int32_t bus,
                                 int32_t channel, int32_t *id)
{
    (void)facet, (void)media, (void)direction, (void)bus, (void)channel;
    *id = ROOT;
    return V3_OK;
}

static v3_result set_unit_program_data(void *facet, int32_t id, int32_t program,
                                       struct v3_bstream **data)
{
    (void)facet, (void)id, (void)program, (void)data;
    return V3_NOT_IMPLEMENTED;
}

const struct v3_unit_information vst3_units_functions = {
    VST3_BASE_FUNCTIONS,
    .get_unit_count = get_unit_count,
    .get_unit_info = get_unit_info,
    .get_program_list_count = get_program_list_count,
    .get_program_list_info = get_program_list_info,
    .get_program_name = get_program_name,
    .get_program_info = get_program_info,
    .has_program_pitch_names = has_program_pitch_names,
    .get_program_pitch_name = get_program_pitch_name,
    .get_selected_unit = get_selected_unit,
    .select_unit = select_unit,
    .get_unit_by_bus = get_unit_by_bus,
    .set_unit_program_data = set_unit_program_data,
};
