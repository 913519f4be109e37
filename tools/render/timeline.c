// Between two points a control moves in a straight line, on a logarithmic scale if it has one.
// Switches and choices hold their value until the next point, and in a morph change half way.
#include "tools/render/timeline.h"

#include "common/plugin/port_text.h"
#include "tools/options.h"
#include "tools/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void reserve_points(control_curve *curve, size_t count)
{
    free(curve->points);
    *curve = (control_curve){allocate_or_exit(count, sizeof(breakpoint)), 0, 0};
}

static void add_point(control_curve *curve, double seconds, float value)
{
    curve->points[curve->count++] = (breakpoint){seconds, value};
}

static bool parse_span(const effect_request *effect, double length_seconds, double span[2])
{
    span[0] = 0;
    span[1] = length_seconds;
    if (!effect->morph_span) {
        return !effect->morph_preset || !isnan(length_seconds) ||
               report_error("the input's length is unknown, so --morph needs --morph-span");
    }
    if (!effect->morph_preset) {
        return report_error("--morph-span needs --morph");
    }
    return text_to_span(effect->morph_span, span) ||
           report_error("--morph-span takes FROM:TO in seconds, such as 2:6.5, not '%s'",
                        effect->morph_span);
}

static void take_defaults(control_timeline *timeline, const effect_request *effect, int flac_bits)
{
    const plugin_class *plugin = timeline->plugin;
    float *controls = timeline->preset.controls;
    for (uint32_t slot = 0; slot < plugin->control_count; slot++) {
        controls[slot] = plugin->controls[slot].initial;
    }
    const int meters = plugin_find_control(plugin, "meters");
    if (meters >= 0) { // Measuring takes a third of an equaliser's time
        controls[meters] = effect->prints_meters ? 1 : 0;
    }
    const int bits = plugin_find_control(plugin, "bits");
    if (bits >= 0 && flac_bits > 0) {
        controls[bits] = port_clean(&plugin->controls[bits], (float)flac_bits);
    }
}

static bool load_morph(const control_timeline *timeline, const effect_request *effect,
                       preset_values *target)
{
    const char *first = timeline->preset.state_text ? timeline->preset.state_text : "";
    target->state_text = NULL;
    const bool loaded = preset_load(timeline->plugin, effect->morph_preset, target) &&
                        (!target->state_text || !timeline->plugin->state || effect->state_path ||
                         strcmp(target->state_text, first) == 0 ||
                         report_error("'%s' has another %s, which can't change during a file",
                                      effect->morph_preset, timeline->plugin->state->symbol));
    free(target->state_text);
    return loaded;
}

static bool take_presets(control_timeline *timeline, const effect_request *effect,
                         double length_seconds)
{
    const plugin_class *plugin = timeline->plugin;
    if (effect->preset && !preset_load(plugin, effect->preset, &timeline->preset)) {
        return false;
    }
    preset_values target = timeline->preset;
    double span[2];
    if (!parse_span(effect, length_seconds, span) ||
        (effect->morph_preset && !load_morph(timeline, effect, &target))) {
        return false;
    }
    const float *from = timeline->preset.controls, *to = target.controls;
    for (uint32_t slot = 0; slot < plugin->control_count; slot++) {
        const port_info *port = &plugin->controls[slot];
        if (port->kind != PORT_CONTROL_IN) {
            continue;
        }
        control_curve *curve = &timeline->curves[slot];
        reserve_points(curve, 2);
        add_point(curve, span[0], from[slot]);
        if (to[slot] != from[slot]) {
            add_point(curve, port_is_number(port) ? span[1] : (span[0] + span[1]) / 2, to[slot]);
        }
    }
    return true;
}

/// Reads "VALUE" or "SECONDS:VALUE,SECONDS:VALUE,...", and cuts `text` up in doing so.
static bool parse_curve(control_curve *curve, const port_info *port, char *text, FILE *errors)
{
    reserve_points(curve, strlen(text) / strlen("0:0,") + 1);
    float value = 0;
    if (!strchr(text, ':')) {
        const bool valid = port_parse_value(port, text, &value, errors);
        add_point(curve, 0, value);
        return valid;
    }
    for (double earliest = 0; text;) {
        char *point = strsep(&text, ",");
        const char *time = strsep(&point, ":");
        double seconds = 0;
        if (!point || !text_to_number(time, &seconds) || seconds < earliest) {
            fprintf(errors, "point %zu of %s needs SECONDS:VALUE, at %g seconds or later",
                    curve->count + 1, port->symbol, earliest);
            return false;
        }
        if (!port_parse_value(port, point, &value, errors)) {
            return false;
        }
        add_point(curve, seconds, value);
        earliest = seconds;
    }
    return true;
}

static bool take_setting(control_timeline *timeline, const char *setting)
{
    const plugin_class *plugin = timeline->plugin;
    char *copy = format_or_exit("%s", setting);
    char *text = copy;
    error_line error;
    FILE *errors = error_line_open(&error);
    const int slot = plugin_parse_symbol(plugin, strsep(&text, "="), errors);
    const bool valid =
        slot >= 0 && parse_curve(&timeline->curves[slot], &plugin->controls[slot], text, errors);
    free(copy);
    return error_line_close(&error, valid);
}

void timeline_hold(control_timeline *timeline, const char *symbol, float value)
{
    control_curve *curve = &timeline->curves[plugin_find_control(timeline->plugin, symbol)];
    reserve_points(curve, 1);
    add_point(curve, 0, value);
}

bool timeline_init(control_timeline *timeline, const plugin_class *plugin,
                   const effect_request *effect, double length_seconds, int flac_bits)
{
    timeline->plugin = plugin;
    take_defaults(timeline, effect, flac_bits);
    if (!take_presets(timeline, effect, length_seconds)) {
        return false;
    }
    for (unsigned i = 0; i < effect->setting_count; i++) {
        if (!take_setting(timeline, effect->settings[i])) {
            return false;
        }
    }
    for (uint32_t slot = 0; slot < plugin->control_count; slot++) {
        const port_info *port = &plugin->controls[slot];
        const bool moves = timeline->curves[slot].count > 1;
        if (moves && port->flags & PORT_SETS_LATENCY) {
            return report_error("%s sets the latency and can't change during a file; hold it with "
                                "--set %s=VALUE",
                                port->symbol, port->symbol);
        }
        timeline->moves |= moves;
    }
    return true;
}

static float read_curve(control_curve *curve, const port_info *port, double seconds)
{
    while (curve->reached + 1 < curve->count &&
           curve->points[curve->reached + 1].seconds <= seconds) {
        curve->reached++;
    }
    const breakpoint *from = &curve->points[curve->reached];
    if (curve->reached + 1 == curve->count || seconds <= from->seconds || !port_is_number(port)) {
        return from->value;
    }
    const breakpoint *to = from + 1;
    const double fraction = (seconds - from->seconds) / (to->seconds - from->seconds);
    return port_between(port, from->value, to->value, (float)fraction);
}

void timeline_read(control_timeline *timeline, double seconds, double latency_seconds,
                   float *controls)
{
    for (uint32_t slot = 0; slot < timeline->plugin->control_count; slot++) {
        if (timeline->curves[slot].count > 0) {
            // Bypass acts on the audio that leaves, and every other control on that which enters.
            const double at = slot == PLUGIN_ENABLED ? seconds - latency_seconds : seconds;
            controls[slot] =
                read_curve(&timeline->curves[slot], &timeline->plugin->controls[slot], at);
        }
    }
}

float timeline_highest(const control_timeline *timeline, uint32_t control)
{
    const control_curve *curve = &timeline->curves[control];
    float value = curve->points[0].value;
    for (size_t i = 1; i < curve->count; i++) {
        value = fmaxf(value, curve->points[i].value);
    }
    return value;
}

void timeline_release(control_timeline *timeline)
{
    free(timeline->preset.state_text);
    for (size_t slot = 0; slot < PLUGIN_MAX_CONTROLS; slot++) {
        free(timeline->curves[slot].points);
    }
}
