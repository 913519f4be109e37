#include "tools/flac/position.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char DIGITS[] = "0123456789";

enum {
    MOST_DIGITS = 15,
    MOST_TIME_DIGITS = 9 // of minutes or seconds, so that any time has a count of samples
};

bool flac_parse_count(const char *text, int64_t *count)
{
    const size_t digits = strspn(text, DIGITS);
    *count = strtoll(text, NULL, 10);
    return digits > 0 && digits <= MOST_DIGITS && text[digits] == '\0';
}

bool flac_parse_seconds(const char *text, double *seconds)
{
    const size_t whole = strspn(text, DIGITS);
    const char *fraction = text + whole + (text[whole] == '.' || text[whole] == ',');
    const size_t places = strspn(fraction, DIGITS);
    *seconds = (double)strtoll(text, NULL, 10) +
               (places > 0 ? strtod(fraction, NULL) / pow(10, (double)places) : 0);
    return whole + places > 0 && whole <= MOST_TIME_DIGITS && places <= MOST_DIGITS &&
           fraction[places] == '\0';
}

bool flac_position_parse(flac_position *position, const char *text)
{
    *position = (flac_position){true, (*text == '+') - (*text == '-')};
    text += position->sign != 0;
    const size_t digits = strspn(text, DIGITS);
    if (text[digits] != ':') {
        return flac_parse_count(text, &position->samples);
    }
    const bool parsed = flac_parse_seconds(text + digits + 1, &position->seconds);
    position->seconds += 60 * strtod(text, NULL);
    return parsed && digits > 0 && digits <= MOST_TIME_DIGITS;
}

int64_t flac_position_samples(const flac_position *position, int rate)
{
    const double nudge = 1e-6; // so that 0.1 s is 4410 samples, whichever way a double rounds
    return position->samples + (int64_t)(position->seconds * rate + nudge);
}
