// The text has a line for each band, from the lowest up: the detector's bandwidth in Hz, the
// density there in dB, and the flutter. Since version 2, a line with a slash may follow, and then
// the right channel's lines. A channel that heard only silence has none.
#include "plugins/denoise/profile.h"

#include "common/dsp/fast_log.h"
#include "common/util.h"

#include <stdlib.h>

static const float WIDEST_HZ = 1e5F;
static const float FARTHEST_DB = 300;
static const float MOST_FLUTTER = 100;

enum {
    BLUR_REACH = 8 // Bands; the widest detector has fallen by 60 dB there
};

/// Reads a number within limits, and moves past it.
static bool take_number(const char **text, float least, float most, float *number)
{
    char *end = NULL;
    *number = strtof(*text, &end);
    const bool found = end != *text;
    *text = end;
    return found && *number >= least && *number <= most;
}

static bool take_band(const char **text, noise_profile *profile)
{
    const uint32_t band = profile->bands++;
    float db = 0;
    if (band == BARK_BANDS || !take_number(text, 1, WIDEST_HZ, &profile->widths_hz[band]) ||
        !take_number(text, -FARTHEST_DB, FARTHEST_DB, &db) ||
        !take_number(text, 0, MOST_FLUTTER, &profile->flutter[band])) {
        return false;
    }
    profile->density[band] = powf(10, db / 10);
    return true;
}

bool profile_parse(void *value, const state_source *text, double rate, FILE *errors)
{
    (void)rate;
    channel_profiles *profiles = value;
    profiles->channels = 1;
    const char *next = text->bytes;
    while (*(next += strspn(next, " \r\n")) != 0) {
        noise_profile *profile = &profiles->at[profiles->channels - 1];
        if (*next == '/' && profiles->channels < BANK_CHANNELS) {
            next++;
            profiles->channels++;
        } else if (!take_band(&next, profile)) {
            fprintf(errors, "band %u of the noise profile is damaged", profile->bands);
            return false;
        }
    }
    return true;
}

void profile_print(const void *value, FILE *text)
{
    const channel_profiles *profiles = value;
    for (uint32_t channel = 0; channel < profiles->channels; channel++) {
        const noise_profile *profile = &profiles->at[channel];
        fputs(channel > 0 ? "/\n" : "", text);
        for (uint32_t band = 0; band < profile->bands; band++) {
            fprintf(text, "%.2f %.3f %.4f\n", (double)profile->widths_hz[band],
                    10 * log10((double)profile->density[band]), (double)profile->flutter[band]);
        }
    }
}

const noise_profile *profile_of(const channel_profiles *profiles, uint32_t channel,
                                uint32_t channels)
{
    const bool is_right = channels > 1 ? channel > 0 : profiles->at[0].bands == 0;
    return &profiles->at[profiles->channels > 1 && is_right];
}

/// A wider detector hears more of the neighbours' hum. Its bell is close to a Gaussian curve, and
/// the squares of two such widths add.
static float blurred_density(const noise_profile *profile, uint32_t band, float width_hz)
{
    const float own_hz = profile->widths_hz[band];
    const float blur = MAX(width_hz * width_hz - own_hz * own_hz, 1);
    const uint32_t end = MIN(band + BLUR_REACH + 1, profile->bands);
    float sum = 0, weights = 0;
    for (uint32_t other = band - MIN(band, BLUR_REACH); other < end; other++) {
        const float distance_hz = (float)(bark_centre_hz(other) - bark_centre_hz(band));
        const float halvings = (float)(M_PI * M_LOG2E) * distance_hz * distance_hz / blur;
        const float weight = fast_exp2(-MIN(halvings, 100));
        sum += weight * profile->density[other];
        weights += weight;
    }
    return sum / weights;
}

// The highest band that was learnt stands for all above it.
void profile_read(const noise_profile *profile, uint32_t bands, const float *widths_hz,
                  float *power)
{
    for (uint32_t band = 0; band < bands; band++) {
        power[band] = widths_hz[band] * (band < profile->bands
                                             ? blurred_density(profile, band, widths_hz[band])
                                             : profile->density[profile->bands - 1]);
    }
}
