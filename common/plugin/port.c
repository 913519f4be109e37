#include "common/plugin/port.h"

#include "common/util.h"

#include <math.h>

bool port_is_for_lv2_only(const port_info *port)
{
    return port->kind == PORT_FREEWHEEL || port->kind == PORT_EVENTS_IN ||
           port->kind == PORT_EVENTS_OUT;
}

bool port_is_switch(const port_info *port)
{
    return port->flags & (PORT_TOGGLE | PORT_TRIGGER);
}

bool port_is_announced_as_switch(const port_info *port)
{
    return port_is_switch(port) && port->initial == 0;
}

bool port_is_number(const port_info *port)
{
    return !port->choices && !port_is_switch(port);
}

unsigned port_choice_count(const port_info *port)
{
    unsigned count = 0;
    while (port->choices && port->choices[count]) {
        count++;
    }
    return count;
}

float port_choice_value(const port_info *port, unsigned choice)
{
    return port->choice_values ? port->choice_values[choice] : port->minimum + (float)choice;
}

unsigned port_nearest_choice(const port_info *port, float value)
{
    unsigned nearest = 0;
    for (unsigned choice = 1; port->choices[choice]; choice++) {
        if (fabsf(port_choice_value(port, choice) - value) <
            fabsf(port_choice_value(port, nearest) - value)) {
            nearest = choice;
        }
    }
    return nearest;
}

float port_clean(const port_info *port, float value)
{
    if (isnan(value)) {
        return port->initial;
    }
    if (port_is_switch(port)) {
        return value > 0.0F ? 1.0F : 0.0F;
    }
    value = CLAMP(value, port->minimum, port->maximum);
    if (port->choices) {
        return port_choice_value(port, port_nearest_choice(port, value));
    }
    return port->flags & PORT_INTEGER ? roundf(value) : value;
}

float port_between(const port_info *port, float from, float to, float fraction)
{
    return port->flags & PORT_LOGARITHMIC ? from * powf(to / from, fraction)
                                          : from + (to - from) * fraction;
}

bool port_in_presets(const port_info *port)
{
    return port->kind == PORT_CONTROL_IN && !(port->flags & (PORT_NOT_IN_PRESETS | PORT_TRIGGER));
}

const char *port_unit_symbol(port_unit unit)
{
    static const char *const symbols[] = {
        [UNIT_NONE] = "",         [UNIT_DB] = "dB",        [UNIT_DB_PER_OCTAVE] = "dB/oct",
        [UNIT_HZ] = "Hz",         [UNIT_MS] = "ms",        [UNIT_SECONDS] = "s",
        [UNIT_FRAMES] = "frames", [UNIT_SEMITONES] = "st", [UNIT_CENTS] = "ct",
        [UNIT_PERCENT] = "%",     [UNIT_BITS] = "bits",    [UNIT_MEGABYTES] = "MB",
        [UNIT_KBPS] = "kbit/s",
    };
    return symbols[unit];
}
