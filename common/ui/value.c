#include "common/ui/value.h"

#include "common/util.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const double STEPS_IN_RANGE = 100;    // About two pixels of a drag each
static const double LOGARITHMIC_STEP = 0.05; // Of the value
static const double HIGHEST_NOTE = 150;
static const char DIGITS[] = "0123456789";

double ui_position_of(const port_info *port, float value)
{
    if (port->flags & PORT_LOGARITHMIC) {
        return (double)(logf(value / port->minimum) / logf(port->maximum / port->minimum));
    }
    return (double)((value - port->minimum) / (port->maximum - port->minimum));
}

/// The nearest of 1, 2 and 5 times a power of ten.
static double round_step(double step)
{
    const double power = pow(10, floor(log10(step)));
    const double digit = step / power;
    if (digit < 3.2) {
        return power * (digit < 1.5 ? 1 : 2);
    }
    return power * (digit < 7.1 ? 5 : 10);
}

static double step_near(const port_info *port, double value, bool fine)
{
    if (port->unit == UNIT_SEMITONES && !(port->flags & PORT_INTEGER)) {
        return fine ? 0.01 : 1;
    }
    const double range = (double)(port->maximum - port->minimum);
    double step = round_step(port->flags & PORT_LOGARITHMIC ? value * LOGARITHMIC_STEP
                                                            : range / STEPS_IN_RANGE);
    step = port->unit == UNIT_DB ? MIN(step, 1) : step;
    step = fine ? pow(10, floor(log10(step / 4))) : step;
    return MAX(step, port->flags & PORT_INTEGER ? 1 : 0.01);
}

float ui_value_at(const port_info *port, double position, bool fine)
{
    if (position <= 0 || position >= 1) {
        return position <= 0 ? port->minimum : port->maximum;
    }
    const double value = (double)port_between(port, port->minimum, port->maximum, (float)position);
    const double step = step_near(port, value, fine);
    return port_clean(port, (float)(round(value / step) * step) + 0.0F);
}

float ui_value_stepped(const port_info *port, float value, int direction, bool fine)
{
    if (port->choices) {
        const int last = (int)port_choice_count(port) - 1;
        const int choice = (int)port_nearest_choice(port, value) - direction; // The first is on top
        return port_choice_value(port, (unsigned)CLAMP(choice, 0, last));
    }
    if (!port_is_number(port)) {
        return direction > 0 ? 1.0F : 0.0F;
    }
    const double step = step_near(port, (double)value, fine);
    const double steps = round((double)value / step + 0.55 * direction);
    return port_clean(port, (float)(steps * step) + 0.0F);
}

short_text ui_number_text(const port_info *port, float value)
{
    const bool is_signed = port->minimum < 0 && port->maximum > 0;
    const double rounded = round((double)value * 100) / 100;
    const int digits = port->unit == UNIT_SEMITONES || fabs(rounded) >= 100 ? 4 : 3;
    const char *plus = is_signed && rounded > 0 ? "+" : "";
    short_text number;
    snprintf(number.text, sizeof number.text, "%s%.*g", rounded < 0 ? UI_MINUS : plus,
             fabs(rounded) >= 9999 ? 9 : digits, fabs(rounded));
    return number;
}

short_text ui_value_text(const port_info *port, float value)
{
    if (port->choices) {
        return port_value_text(port, value);
    }
    if (!port_is_number(port)) {
        return value > 0 ? (short_text){"On"} : (short_text){"Off"};
    }
    const bool kilo = port->unit == UNIT_HZ && fabsf(value) >= 1000;
    short_text text;
    snprintf(text.text, sizeof text.text, "%.40s%s%s%s",
             ui_number_text(port, kilo ? value / 1000 : value).text,
             port->unit == UNIT_NONE ? "" : " ", kilo ? "k" : "", port_unit_symbol(port->unit));
    return text;
}

double ui_note_of_hz(double hz)
{
    return 69 + 12 * log2(hz / 440);
}

short_text ui_note_text(double note)
{
    static const char *const names[] = {"C",  "C#", "D",  "D#", "E",  "F",
                                        "F#", "G",  "G#", "A",  "A#", "B"};
    const int nearest = (int)lrint(CLAMP(note, 0, HIGHEST_NOTE));
    short_text text;
    snprintf(text.text, sizeof text.text, "%s%d", names[nearest % 12], nearest / 12 - 1);
    return text;
}

short_text ui_pitch_text(double note)
{
    static const port_info cents = {.unit = UNIT_CENTS, .minimum = -50, .maximum = 50};
    short_text text;
    snprintf(text.text, sizeof text.text, "%.8s %.16s", ui_note_text(note).text,
             ui_value_text(&cents, (float)round(100 * (note - rint(note)))).text);
    return text;
}

/// Reads digits with a point or a comma, whichever locale the host has set. NAN if there are none.
static double read_decimal(const char **text)
{
    double number = 0, divisor = 1;
    size_t count = strspn(*text, DIGITS);
    const char *mark = (*text)[count] == '.' || (*text)[count] == ',' ? *text + count : NULL;
    const char *end = mark ? mark + 1 + strspn(mark + 1, DIGITS) : *text + count;
    for (count = 0; *text < end; ++*text) {
        if (*text != mark) {
            number = 10 * number + (**text - '0');
            divisor *= mark && *text > mark ? 10 : 1;
            count++;
        }
    }
    return count > 0 ? number / divisor : (double)NAN;
}

/// Like "12,000", which is twelve in one country and twelve thousand in the next.
static bool may_have_thousands(const char *number, const char *end)
{
    const size_t lead = strspn(number, DIGITS);
    return *number != '0' && lead >= 1 && lead <= 3 && end == number + lead + strlen(",000");
}

bool ui_parse_value(const port_info *port, const char *text, float *value)
{
    text += strspn(text, " ");
    const double sign = *text == '-' ? -1 : 1;
    text += *text == '-' || *text == '+';
    const char *digits = text;
    double number = sign * read_decimal(&text);
    const bool is_ambiguous =
        may_have_thousands(digits, text) && 1000 * fabs(number) <= (double)port->maximum;
    text += strspn(text, " ");
    if (*text == 'k' || *text == 'K') {
        number *= 1000;
        text++;
    } else if (is_ambiguous) {
        return false;
    }
    const size_t unit_bytes = strcspn(text, " ");
    if (isnan(number) || strncasecmp(text, port_unit_symbol(port->unit), unit_bytes) != 0 ||
        text[unit_bytes + strspn(text + unit_bytes, " ")]) {
        return false;
    }
    *value = port_clean(port, (float)number + 0.0F);
    return true;
}
