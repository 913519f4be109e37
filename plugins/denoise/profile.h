// A noise profile, and its text in projects and presets. It holds at any sample rate and precision.
#ifndef WARPFX_PLUGINS_DENOISE_PROFILE_H
#define WARPFX_PLUGINS_DENOISE_PROFILE_H

#include "common/plugin/state.h"
#include "plugins/bank/dynamics/format.h"
#include "plugins/bank/scale.h"

typedef struct {
    uint32_t bands;              ///< As many as the rate held when it was learnt; 0 for no profile
    float density[BARK_BANDS];   ///< A detector's reading, over its bandwidth
    float widths_hz[BARK_BANDS]; ///< Those bandwidths
    float flutter[BARK_BANDS];   ///< Of lesson_find_variance(), what steady noise would not have
} noise_profile;

/// The plugin's state.
typedef struct {
    noise_profile at[BANK_CHANNELS];
    uint32_t channels; ///< That it was learnt on
} channel_profiles;

/// For one of a plugin's channels. A preset serves both variants: the noise of one channel is that
/// of both, and the mono plugin takes the first that there is.
const noise_profile *profile_of(const channel_profiles *profiles, uint32_t channel,
                                uint32_t channels);

/// As in plugin_state.
bool profile_parse(void *value, const state_source *text, double rate, FILE *errors);
void profile_print(const void *value, FILE *text);

/// Writes what so many detectors of these bandwidths would read of the noise. Real-time safe.
void profile_read(const noise_profile *profile, uint32_t bands, const float *widths_hz,
                  float *power);

#endif
