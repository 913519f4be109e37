// What Denoise carries from one job to the next: each channel's noise, and the envelopes. All of it
// is real-time safe.
#ifndef WARPFX_PLUGINS_DENOISE_TRACKER_H
#define WARPFX_PLUGINS_DENOISE_TRACKER_H

#include "plugins/bank/dynamics/gain_computer.h"
#include "plugins/bank/job/format.h"
#include "plugins/denoise/display.h"
#include "plugins/denoise/noise.h"

/// What the tracker needs of a step, and what it finds.
typedef struct {
    dynamics_mode mode;
    bool is_silent[BANK_CHANNELS];
    float floor_share[BANK_CHANNELS]; ///< As first_word.h gives it
    float noise_db;
} step_record;

typedef struct {
    uint32_t channels;  ///< Set it first
    dynamics_mode mode; ///< For the audio of the last job
    noise_estimate noise[BANK_CHANNELS];
    bank_gain_computer computer;
    float renewal, averaging; ///< The suppressor's
    float gains[BANK_CHANNELS][BARK_BANDS];
    float noise_power[BANK_CHANNELS][BARK_BANDS];
    float shares[BARK_BANDS]; ///< Of each detector's reading, that of the band's own width
} noise_tracker;

/// Ends a lesson, and then forgets all but the profiles.
void tracker_reset(noise_tracker *self, const bank_timing *timing);

/// Whether any channel has one.
bool tracker_has_profile(const noise_tracker *self);

/// Takes the last job's result, which is NULL if there was none. Fills in the next job, whose
/// reference and suppressor must have been 0 at first.
void tracker_carry(noise_tracker *self, step_record *record, const bank_result *result,
                   bank_job *job);

/// `depth` is the part of a shut band that goes. The levels are the channels' mean.
void tracker_show(const noise_tracker *self, float depth, denoise_display_data *shown);

void tracker_restore(noise_tracker *self, const channel_profiles *profiles);

/// False if nothing has been learnt since the last call.
bool tracker_capture(noise_tracker *self, channel_profiles *profiles);

#endif
