// A hop on its way down the signal path, and the intake, which starts each one. Offline, dozens of
// hops are under way, so what the intake decides depends only on the settings.
#ifndef WARPFX_PLUGINS_RESYNTH_HOP_H
#define WARPFX_PLUGINS_RESYNTH_HOP_H

#include "plugins/resynth/analysis/analyser.h"
#include "plugins/resynth/analysis/frame.h"
#include "plugins/resynth/analysis/tones.h"
#include "plugins/resynth/display.h"
#include "plugins/resynth/pairing.h"
#include "plugins/resynth/synthesis/job.h"
#include "plugins/resynth/voices/unison.h"
#include "plugins/resynth/voices/voice_set.h"

/// What the output gets beside the job.
typedef struct {
    float input_gain; ///< Where the input stands in for the lead voice
    float lead_gain;  ///< The infrasound's
    resynth_infrasound infrasound;
} resynth_bypass;

// NOLINTNEXTLINE(*.Padding): the members are in the order of the stages
typedef struct {
    // From the intake
    resynth_settings settings;
    resynth_input input;
    resynth_band band;
    resynth_unison unison;
    bool lead_is_input; ///< The lead changes nothing, and the input stands in for it
    bool needs_frame;   ///< An unchanged input needs no analysis,
    bool gets_frame;    ///< but a display may
    bool is_blurred;    ///< Only held sines sound, and they are steady
    resynth_pairing pairing;

    // From the analysis
    uint32_t span; ///< Its frame sounds for so many hops: 1, or in a steady pair 2 and 0
    resynth_frame frame;
    resynth_tones tones; ///< To be separated in it

    // From the voices
    const resynth_frame *held_frame; ///< For freeze and blur, if they have a share
    float held_share;
    const resynth_voice *live_voices, *held_voices;

    // The same, for the output side
    resynth_bypass bypass;
    resynth_display_notes notes;
} resynth_hop;

typedef struct {
    resynth_history history;
    resynth_unison unison;
    const resynth_hop *first_of_pair; ///< If that is what the latest hop is
    bool is_watched;
    float blurred_seconds; ///< How long a blur has been long enough to hide the input
    float resting_seconds; ///< How long the lead has left frequencies alone
    float held_seconds;    ///< How much longer a freeze or a blur may sound
    uint32_t unseen_hops;  ///< Since the input was last analysed for the `note` output
} resynth_intake;

void resynth_intake_reset(resynth_intake *self, const resynth_settings *settings,
                          const resynth_sizes *sizes);

/// Needs a new hop of input in the history. Gives the job its unison voices.
void resynth_intake_step(resynth_intake *self, resynth_hop *hop, const resynth_smoother *smoother,
                         resynth_job *job, const resynth_sizes *sizes);

#endif
