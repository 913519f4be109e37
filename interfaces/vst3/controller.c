// IEditController and IMidiMapping. All of it runs on the thread of the host's windows.
#include "common/c_locale.h"
#include "common/util.h"
#include "interfaces/vst3/parameter.h"
#include "interfaces/vst3/units.h"
#include "interfaces/vst3/view.h"

#include <stdlib.h>

enum {
    NO_PARAMETER = -1,
    SHOWN_DIGITS = 5
};

static const struct {
    const char *title;
    int16_t controller; ///< VST3's number for it
    double initial;
} MIDI_PARAMETERS[] = {
    {"Sustain pedal", 64, 0}, // From VST3_SUSTAIN on
    {"Pitch bend", 129, 0.5},
    {"All notes off", 123, 0},
};

static v3_result initialize(void *facet, struct v3_funknown **context)
{
    return vst3_component_functions.initialize(facet, context);
}

static v3_result terminate(void *facet)
{
    return vst3_component_functions.terminate(facet);
}

/// The component's chunk holds everything, and has set this controller's values too.
static v3_result no_state(void *facet, struct v3_bstream **stream)
{
    (void)facet, (void)stream;
    return V3_OK;
}

static bool is_midi_parameter(const vst3_plugin *self, v3_param_id id)
{
    return self->plugin->engine->midi && id >= VST3_SUSTAIN && id < VST3_END_OF_PARAMETERS;
}

/// The ID of the nth parameter, or NO_PARAMETER past the last.
static int32_t nth_parameter(const vst3_plugin *self, int32_t index)
{
    for (v3_param_id id = 0; id < VST3_END_OF_PARAMETERS; id++) {
        const bool exists = vst3_parameter_is_control(self->plugin, id) || id == VST3_PROGRAM ||
                            is_midi_parameter(self, id);
        if (exists && index-- == 0) {
            return (int32_t)id;
        }
    }
    return NO_PARAMETER;
}

static int32_t get_parameter_count(void *facet)
{
    int32_t count = 0;
    while (nth_parameter(vst3_owner(facet), count) != NO_PARAMETER) {
        count++;
    }
    return count;
}

static void describe_control(const plugin_class *plugin, struct v3_param_info *info)
{
    const uint32_t control = info->param_id;
    const port_info *port = &plugin->controls[control];
    vst3_widen(info->title, control == PLUGIN_ENABLED ? "Bypass" : port->name);
    vst3_widen(info->units, port_unit_symbol(port->unit));
    info->step_count = (int32_t)vst3_parameter_steps(port);
    info->default_normalised_value = vst3_parameter_normalised(plugin, control, port->initial);
    info->unit_id = vst3_unit_of(plugin, control);
    if (port->kind == PORT_CONTROL_OUT) {
        info->flags = V3_PARAM_READ_ONLY;
    } else if (!(port->flags & PORT_SETS_LATENCY)) {
        info->flags = V3_PARAM_CAN_AUTOMATE;
    }
    info->flags |= port->choices ? V3_PARAM_IS_LIST : 0;
    info->flags |= control == PLUGIN_ENABLED ? V3_PARAM_IS_BYPASS : 0;
}

static v3_result get_parameter_info(void *facet, int32_t index, struct v3_param_info *info)
{
    const vst3_plugin *self = vst3_owner(facet);
    const int32_t id = nth_parameter(self, index);
    if (id == NO_PARAMETER) {
        return V3_INVALID_ARG;
    }
    *info = (struct v3_param_info){.param_id = (v3_param_id)id};
    if (id == VST3_PROGRAM) {
        vst3_widen(info->title, "Preset");
        info->step_count = (int32_t)self->presets.count;
        info->flags = V3_PARAM_PROGRAM_CHANGE | V3_PARAM_IS_LIST;
    } else if (id > VST3_PROGRAM) {
        vst3_widen(info->title, MIDI_PARAMETERS[id - VST3_SUSTAIN].title);
        info->default_normalised_value = MIDI_PARAMETERS[id - VST3_SUSTAIN].initial;
        info->flags = V3_PARAM_IS_HIDDEN;
    } else {
        describe_control(self->plugin, info);
    }
    memcpy(info->short_title, info->title, sizeof info->title);
    return V3_OK;
}

/// Bypass is a switch like `enabled`, and reads as it stands and not turned round.
static double as_titled(v3_param_id id, double normalised)
{
    return id == PLUGIN_ENABLED ? 1 - normalised : normalised;
}

static double to_plain(void *facet, v3_param_id id, double normalised)
{
    const vst3_plugin *self = vst3_owner(facet);
    if (vst3_parameter_is_control(self->plugin, id)) {
        return (double)vst3_parameter_plain(self->plugin, id, as_titled(id, normalised));
    }
    return id == VST3_PROGRAM ? vst3_parameter_step(self->presets.count, normalised) : normalised;
}

static double to_normalised(void *facet, v3_param_id id, double plain)
{
    const vst3_plugin *self = vst3_owner(facet);
    if (vst3_parameter_is_control(self->plugin, id)) {
        return as_titled(id, vst3_parameter_normalised(self->plugin, id, (float)plain));
    }
    return id == VST3_PROGRAM ? plain / MAX(self->presets.count, 1) : plain;
}

static v3_result get_text(void *facet, v3_param_id id, double normalised, v3_str_128 wide)
{
    const vst3_plugin *self = vst3_owner(facet);
    const double plain = to_plain(facet, id, normalised);
    const c_locale locale = c_locale_enter();
    short_text text;
    snprintf(text.text, sizeof text.text, "%.*g", SHOWN_DIGITS, plain);
    if (vst3_parameter_is_control(self->plugin, id)) {
        text = port_value_text(&self->plugin->controls[id], strtof(text.text, NULL));
    }
    c_locale_leave(locale);
    vst3_widen(wide, id == VST3_PROGRAM ? vst3_program_name(self, (uint32_t)plain) : text.text);
    return V3_OK;
}

/// Takes what `warpfx render --set` takes, and a decimal comma.
static bool parse_control(const port_info *port, char *text, float *value)
{
    char *comma = strchr(text, ',');
    if (comma) {
        *comma = '.';
    }
    const c_locale locale = c_locale_enter();
    const bool is_legal = port_read_value(port, text, value);
    c_locale_leave(locale);
    return is_legal;
}

static v3_result parse_text(void *facet, v3_param_id id, int16_t *wide, double *normalised)
{
    const vst3_plugin *self = vst3_owner(facet);
    short_text text;
    vst3_narrow(text.text, sizeof text.text, wide);
    float value = 0;
    if (id == VST3_PROGRAM) {
        const preset *found = presets_find(&self->presets, text.text);
        value = found ? (float)(found - self->presets.at + 1) : 0;
    } else if (!vst3_parameter_is_control(self->plugin, id) ||
               !parse_control(&self->plugin->controls[id], text.text, &value)) {
        return V3_FALSE;
    }
    *normalised = to_normalised(facet, id, (double)value);
    return V3_OK;
}

static double get_value(void *facet, v3_param_id id)
{
    const vst3_plugin *self = vst3_owner(facet);
    if (vst3_parameter_is_control(self->plugin, id)) {
        return vst3_parameter_normalised(self->plugin, id, self->shown[id]);
    }
    if (is_midi_parameter(self, id)) {
        return MIDI_PARAMETERS[id - VST3_SUSTAIN].initial;
    }
    return to_normalised(facet, id, id == VST3_PROGRAM ? self->shown_program : 0);
}

/// Hosts repeat a program that they have saved, which must not undo the changes made since.
static void choose_program(vst3_plugin *self, uint32_t program)
{
    if (program == self->shown_program) {
        return;
    }
    self->shown_program = program;
    vst3_plugin_hear_program(self, program);
    for (uint32_t control = 0; control < self->plugin->control_count; control++) {
        self->shown[control] = self->heard[control];
    }
    vst3_plugin_notify_loading(self, V3_RESTART_PARAM_VALUES_CHANGED);
}

static v3_result set_value(void *facet, v3_param_id id, double normalised)
{
    vst3_plugin *self = vst3_owner(facet);
    if (id == VST3_PROGRAM) {
        choose_program(self, vst3_parameter_step(self->presets.count, normalised));
    } else if (vst3_parameter_is_control(self->plugin, id)) {
        vst3_plugin_show(self, id, vst3_parameter_plain(self->plugin, id, normalised));
        vst3_plugin_notify(self, 0);
    } else if (!is_midi_parameter(self, id)) {
        return V3_INVALID_ARG;
    }
    return V3_OK;
}

static v3_result set_component_handler(void *facet, struct v3_component_handler **handler)
{
    vst3_plugin_set_handler(vst3_owner(facet), handler);
    return V3_OK;
}

static struct v3_plugin_view **create_view(void *facet, const char *name)
{
    return name && strcmp(name, "editor") == 0 ? vst3_view_new(vst3_owner(facet)) : NULL;
}

const struct v3_edit_controller vst3_controller_functions = {
    VST3_BASE_FUNCTIONS,
    .initialize = initialize,
    .terminate = terminate,
    .set_component_state = no_state,
    .set_state = no_state,
    .get_state = no_state,
    .get_parameter_count = get_parameter_count,
    .get_parameter_info = get_parameter_info,
    .get_parameter_string_for_value = get_text,
    .get_parameter_value_for_string = parse_text,
    .normalised_parameter_to_plain = to_plain,
    .plain_parameter_to_normalised = to_normalised,
    .get_parameter_normalised = get_value,
    .set_parameter_normalised = set_value,
    .set_component_handler = set_component_handler,
    .create_view = create_view,
};

static v3_result assign_controller(void *facet, int32_t bus, int16_t channel, int16_t controller,
                                   v3_param_id *id)
{
    (void)facet, (void)channel;
    for (uint32_t i = 0; i < COUNT_OF(MIDI_PARAMETERS); i++) {
        if (bus == 0 && MIDI_PARAMETERS[i].controller == controller) {
            *id = VST3_SUSTAIN + i;
            return V3_TRUE;
        }
    }
    return V3_FALSE;
}

const struct v3_midi_mapping vst3_midi_mapping_functions = {
    VST3_BASE_FUNCTIONS,
    .get_midi_controller_assignment = assign_controller,
};
