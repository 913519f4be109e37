#include "interfaces/vst3/parameter.h"

#include "common/util.h"

#include <math.h>

// Many hosts hold a normalised value as a float. Rounding to this many decimal digits of the range
// undoes that, so that 0 dB and 440 Hz arrive exactly.
static const double KEPT_DIGITS = 5;

bool vst3_parameter_is_control(const plugin_class *plugin, uint32_t id)
{
    return id < plugin->control_count && plugin_has_control(plugin, id) &&
           !port_is_for_lv2_only(&plugin->controls[id]);
}

uint32_t vst3_parameter_steps(const port_info *port)
{
    if (port->choices) {
        return port_choice_count(port) - 1;
    }
    const bool is_counted = port->kind == PORT_CONTROL_IN && port->flags & PORT_INTEGER &&
                            !(port->flags & PORT_LOGARITHMIC);
    return port_is_switch(port) || is_counted ? (uint32_t)(port->maximum - port->minimum) : 0;
}

static double within_range(double normalised)
{
    return normalised > 0 ? MIN(normalised, 1) : 0; // NaN too
}

uint32_t vst3_parameter_step(uint32_t steps, double normalised)
{
    return MIN(steps, (uint32_t)(within_range(normalised) * (steps + 1)));
}

static double rounded(double value, double scale)
{
    const double unit = exp10(floor(log10(scale)) - KEPT_DIGITS);
    return round(value / unit) * unit + 0.0; // Never -0
}

float vst3_parameter_plain(const plugin_class *plugin, uint32_t control, double normalised)
{
    const port_info *port = &plugin->controls[control];
    const double low = (double)port->minimum, high = (double)port->maximum;
    const uint32_t steps = vst3_parameter_steps(port);
    if (steps > 0) {
        const uint32_t step = vst3_parameter_step(steps, normalised);
        return port_choice_value(port, control == PLUGIN_ENABLED ? steps - step : step);
    }
    if (port->flags & PORT_LOGARITHMIC) {
        const double value = low * pow(high / low, within_range(normalised));
        return port_clean(port, (float)rounded(value, 10 * value));
    }
    return port_clean(port,
                      (float)rounded(low + (high - low) * within_range(normalised), high - low));
}

double vst3_parameter_normalised(const plugin_class *plugin, uint32_t control, float value)
{
    const port_info *port = &plugin->controls[control];
    const double low = (double)port->minimum, high = (double)port->maximum;
    if (port->choices) {
        return (double)port_nearest_choice(port, value) / vst3_parameter_steps(port);
    }
    const double part = port->flags & PORT_LOGARITHMIC ? log((double)value / low) / log(high / low)
                                                       : ((double)value - low) / (high - low);
    return within_range(control == PLUGIN_ENABLED ? 1 - part : part);
}
