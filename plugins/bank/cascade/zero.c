#include "plugins/bank/cascade/zero.h"

#include "common/dsp/fast_log.h"
#include "plugins/bank/cascade/band_pass.h"
#include "plugins/bank/cascade/dynamic_eq.h"
#include "plugins/bank/cascade/equaliser.h"
#include "plugins/bank/dynamics/gain_math.h"
#include "plugins/bank/job/weight_math.h"

#include <stdlib.h>

// A band-pass rises in about 1 / its width, which in the bass is too slow for a kick drum or a
// syllable. So the ducker's detectors are at least this wide at an attack of 1 ms, and narrower in
// proportion at a longer one. The vocoder's have the width at which speech is clearest.
static const float DUCKING_WIDTH_HZ = 400;
static const float VOCODING_WIDTH_HZ = 140;

// The vocoder's bands alternate in sign, which puts neighbours in phase where they cross. Their sum
// is then flat, at the inverse of this.
static const float BAND_SUM_SCALE = 0.75F;

// Band-passes that start in the middle of a sound ring for a while, and are not yet heard.
static const uint32_t SETTLING_TICKS = GLIDE_TICKS / 2;

struct zero_path {
    zero_equaliser equaliser;
    svf_cascade curve;
    dynamic_eq dynamic_eq;
    band_pass_filters detectors, carriers;
    band_pass_states detector_states, carrier_states;
    band_values power_sums;                ///< Over this tick
    band_values weights[BANK_TICK_KNOTS];  ///< Of the vocoder's bands; a ring, by tick
    float power_scales[BANK_BAND_SLOTS];   ///< From those sums to each band's power
    float least_width_hz, wanted_width_hz; ///< Of a detector
    const band_pass_loops *band_pass;
    const bank_envelope_loops *envelopes;

    bank_kind kind;
    uint32_t channels;
    uint32_t now;         ///< Frames taken in
    uint32_t latest_knot; ///< In `weights`
    bank_timing timing;
    float warped_points[BANK_RESPONSE_POINTS]; ///< Of the display

    dynamics_state *dynamics;
    dynamics_settings wanted;
    uint32_t settling_ticks;      ///< Until they begin to fade in
    uint32_t fade_ticks;          ///< How far the dynamics have faded in, up to GLIDE_TICKS
    float fades[BANK_TICK_KNOTS]; ///< The same from 0 to 1, at this tick's knots

    vocoder_output vocoder;
    value_glide vocoder_glide;
    vocoder_gains vocoder_knots[BANK_TICK_KNOTS];
};

zero_path *zero_new(bank_kind kind, uint32_t channels, double rate, dynamics_state *dynamics)
{
    zero_path *self = alloc_zeroed(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    self->band_pass = SIMD_SELECT(band_pass);
    self->envelopes = SIMD_SELECT(bank_envelope);
    cascade_init(&self->curve);
    self->kind = kind;
    self->channels = channels;
    self->timing = bank_timing_for(rate, BANK_ZERO);
    self->dynamics = dynamics;
    for (uint32_t i = 0; i < BANK_RESPONSE_POINTS; i++) {
        self->warped_points[i] = (float)svf_warp(bank_response_hz(i), rate);
    }
    if (!dynamic_eq_init(&self->dynamic_eq, rate) ||
        (kind == BANK_EQUALISER && !equaliser_init(&self->equaliser, rate))) {
        zero_free(self);
        return NULL;
    }
    return self;
}

void zero_free(zero_path *self)
{
    if (self) {
        equaliser_release(&self->equaliser);
        dynamic_eq_release(&self->dynamic_eq);
        free(self);
    }
}

/// Sets what is wanted, for the next tick to take up. Returns the vocoder's gains.
static vocoder_gains take_controls(zero_path *self, const float *controls)
{
    const bool is_equaliser = self->kind == BANK_EQUALISER;
    const bool vocodes = !is_equaliser && controls[BANK_MODE] == VOCODER_MODE_VOCODE;
    float held[PLUGIN_MAX_CONTROLS];
    memcpy(held, controls,
           (is_equaliser ? BANK_CONTROL_COUNT : VOCODER_CONTROL_COUNT) * sizeof *held);
    const bool tames = is_equaliser && controls[BANK_RELATIVE_TO] == BANK_LASTING_PEAKS;
    if (!vocodes && !tames) { // Finer detectors are too slow for a gain that follows the sound
        held[BANK_RESOLUTION] = fminf(controls[BANK_RESOLUTION], DYNAMIC_EQ_FINEST);
    }
    if (is_equaliser) {
        equaliser_settings *wanted = &self->equaliser.wanted;
        memcpy(wanted->sliders_db, controls + BANK_FIRST_SLIDER, sizeof wanted->sliders_db);
        wanted->gain_db = controls[BANK_GAIN];
    } else {
        self->wanted_width_hz =
            vocodes ? VOCODING_WIDTH_HZ : DUCKING_WIDTH_HZ / controls[BANK_ATTACK];
    }
    const bank_settings settings = settings_from_controls(self->kind, &self->timing, held);
    self->wanted = settings.dynamics;
    if (vocodes) { // With no lookahead, each millisecond of delay blurs the words
        self->wanted.computer.smoothing = 1;
    }
    return settings.glides.vocoder;
}

/// The states stay, so it may come at any tick.
static void design_detectors(zero_path *self)
{
    const dynamics_mode mode = self->dynamics->mode;
    self->least_width_hz = self->wanted_width_hz;
    band_pass_design(&self->detectors, self->timing.rate, bank_per_octave(mode.resolution),
                     (double)self->least_width_hz);
    for (uint32_t band = 0; band < self->detectors.bands; band++) {
        const float scale = self->detectors.scale[band];
        const float share = mode.vocoding ? self->detectors.own_share[band] : 1;
        self->power_scales[band] = share * scale * scale / (float)self->timing.tick_frames;
    }
}

static void start_dynamics(zero_path *self)
{
    const dynamics_mode mode = self->wanted.mode;
    dynamics_reset(self->dynamics, &self->timing, self->channels, &self->wanted);
    if (!mode.on) {
        return;
    }
    design_detectors(self);
    self->detector_states = self->carrier_states = (band_pass_states){0};
    self->power_sums = (band_values){0};
    memset(self->weights, 0, sizeof self->weights);
    if (mode.vocoding) {
        band_pass_design(&self->carriers, self->timing.rate, bank_per_octave(mode.resolution), 0);
    } else {
        dynamic_eq_reset(&self->dynamic_eq, mode.resolution, self->dynamics->envelopes.gain[0],
                         self->fades[2]);
    }
}

void zero_reset(zero_path *self, const float *controls, const curve_design *curve)
{
    const vocoder_gains gains = take_controls(self, controls);
    self->now = self->settling_ticks = 0;
    self->fade_ticks = self->wanted.mode.on ? GLIDE_TICKS : 0;
    for (size_t k = 0; k < BANK_TICK_KNOTS; k++) {
        self->fades[k] = self->wanted.mode.on;
        self->vocoder_knots[k] = gains;
    }
    start_dynamics(self);
    if (self->kind == BANK_EQUALISER) {
        equaliser_reset(&self->equaliser);
        cascade_reset(&self->curve, curve->sections, curve->section_count);
    } else {
        glide_reset(&self->vocoder_glide, gains.at, VOCODER_GAINS);
        vocoder_reset(&self->vocoder, self->timing.rate);
    }
}

void zero_configure(zero_path *self, const float *controls)
{
    const vocoder_gains gains = take_controls(self, controls);
    if (self->kind == BANK_VOCODER) {
        glide_aim(&self->vocoder_glide, gains.at);
    }
}

/// Other dynamics are taken up once those in use have faded out.
static void fade_dynamics(zero_path *self)
{
    dynamics_state *dynamics = self->dynamics;
    if (self->fade_ticks == 0 && self->fades[1] == 0 &&
        !dynamics_same_mode(dynamics->mode, self->wanted.mode)) {
        start_dynamics(self);
        self->settling_ticks = SETTLING_TICKS;
    }
    const bool stays = dynamics->mode.on && dynamics_same_mode(dynamics->mode, self->wanted.mode);
    if (stays) {
        dynamics->computer = self->wanted.computer;
    }
    if (stays && self->least_width_hz != self->wanted_width_hz) {
        design_detectors(self);
    }
    self->settling_ticks -= self->settling_ticks > 0;
    const bool rises = stays && self->settling_ticks == 0;
    self->fade_ticks =
        rises ? MIN(self->fade_ticks + 1, GLIDE_TICKS) : MAX(self->fade_ticks, 1) - 1;
    self->fades[0] = self->fades[1], self->fades[1] = self->fades[2];
    self->fades[2] = smoothstep((float)self->fade_ticks / GLIDE_TICKS);
}

/// Moves the envelopes on by the powers of the tick that has ended.
static void follow(zero_path *self)
{
    const uint32_t bands = self->detectors.bands;
    for (uint32_t channel = 0; channel < self->channels; channel++) {
        float *restrict sums = self->power_sums.at[channel];
        for (size_t band = 0; band < bands; band++) {
            sums[band] = MAX(sums[band], 0) * self->power_scales[band];
        }
    }
    const float *const powers[] = {self->power_sums.at[0], self->power_sums.at[1]};
    dynamics_follow(self->dynamics, self->envelopes, bands, powers);
    self->power_sums = (band_values){0};
}

static void weigh_carrier(zero_path *self)
{
    self->latest_knot = (self->latest_knot + 1) % BANK_TICK_KNOTS;
    const float gain = self->fades[2] * self->vocoder_knots[2].at[VOCODER_WET_GAIN] *
                       VOCODER_MOST_GAIN * BAND_SUM_SCALE;
    for (uint32_t channel = 0; channel < self->channels; channel++) {
        float *restrict weights = self->weights[self->latest_knot].at[channel];
        for (uint32_t band = 0; band < self->detectors.bands; band++) {
            weights[band] = (band % 2 ? -gain : gain) * self->carriers.scale[band] *
                            self->dynamics->envelopes.gain[channel][band];
        }
    }
}

/// Sets every stage's next knot.
static void begin_tick(zero_path *self)
{
    if (self->kind == BANK_EQUALISER) {
        equaliser_tick(&self->equaliser);
    } else {
        vocoder_gains *knots = self->vocoder_knots;
        knots[0] = knots[1], knots[1] = knots[2];
        glide_tick(&self->vocoder_glide, knots[2].at);
    }
    fade_dynamics(self);
    if (!self->dynamics->mode.on) {
        return;
    }
    follow(self);
    if (self->dynamics->mode.vocoding) {
        weigh_carrier(self);
    } else {
        dynamic_eq_tick(&self->dynamic_eq, self->channels, &self->dynamics->envelopes,
                        self->fades[2]);
    }
}

/// While the bands fade, the carrier itself takes their place.
static void vocode(zero_path *self, const tick_audio *audio)
{
    const band_values *knots[BANK_TICK_KNOTS];
    for (uint32_t k = 0; k < BANK_TICK_KNOTS; k++) {
        knots[k] = &self->weights[(self->latest_knot + 1 + k) % BANK_TICK_KNOTS];
    }
    self->band_pass->mix(&self->carriers, &self->carrier_states, audio, knots);
    const float *fades = self->fades;
    for (uint32_t i = 0; i < audio->frames && fades[0] * fades[1] * fades[2] < 1; i++) {
        const float part = (float)(audio->into_tick + i) / (float)audio->tick_frames;
        const float dry = 1 - bank_spline(fades[0], fades[1], fades[2], part);
        for (uint32_t channel = 0; channel < audio->channels; channel++) {
            audio->out[channel][i] += dry * audio->in[channel][i];
        }
    }
}

/// For a stage that goes on from another's output.
static tick_audio in_place(tick_audio audio)
{
    audio.in[0] = audio.out[0], audio.in[1] = audio.out[1];
    return audio;
}

/// `heard` is the same audio, but with the detectors' inputs.
static void run(zero_path *self, const tick_audio *audio, const tick_audio *heard)
{
    const dynamics_mode mode = self->dynamics->mode;
    const tick_audio onward = in_place(*audio);
    if (mode.on) {
        reference_hear(&self->dynamics->reference, heard);
        self->band_pass->detect(&self->detectors, &self->detector_states, heard, &self->power_sums);
        if (mode.vocoding) {
            vocode(self, audio);
        } else {
            dynamic_eq_run(&self->dynamic_eq, audio);
        }
    }
    if (self->kind == BANK_EQUALISER) {
        cascade_run(&self->equaliser.cascade, mode.on ? &onward : audio);
        cascade_run(&self->curve, &onward);
    } else {
        vocoder_finish(&self->vocoder, audio, heard->in, self->vocoder_knots);
    }
}

/// Whether a tick would change nothing. The cascade is faster on a block that is left whole.
static bool rests(const zero_path *self)
{
    return !self->dynamics->mode.on && !self->wanted.mode.on && equaliser_rests(&self->equaliser);
}

void zero_process(zero_path *self, const plugin_block *block)
{
    const uint32_t tick_frames = self->timing.tick_frames;
    const uint32_t first_heard = self->kind == BANK_VOCODER ? self->channels : 0;
    for (uint32_t done = 0; done < block->frames;) {
        tick_audio audio = {self->channels, block->frames - done, self->now & (tick_frames - 1),
                            tick_frames};
        if (!rests(self)) {
            audio.frames = MIN(audio.frames, tick_frames - audio.into_tick);
            if (audio.into_tick == 0) {
                begin_tick(self);
            }
        }
        tick_audio heard = audio;
        for (uint32_t channel = 0; channel < self->channels; channel++) {
            audio.in[channel] = block->in[channel] + done;
            audio.out[channel] = block->out[channel] + done;
            heard.in[channel] = block->in[first_heard + channel] + done;
        }
        run(self, &audio, &heard);
        self->now += audio.frames;
        done += audio.frames;
    }
}

static void add_cascade(const zero_path *self, const svf_cascade *cascade, float *db)
{
    if (!cascade->is_flat) {
        cascade->loops->add_response(db, self->warped_points, BANK_RESPONSE_POINTS,
                                     cascade->sections, cascade->count);
    }
}

/// The vocoder's response runs from one band's gain to the next.
static void add_bands(const zero_path *self, float *db)
{
    const uint32_t per_octave = bank_per_octave(self->dynamics->mode.resolution),
                   last = self->detectors.bands - 1;
    const float *gains = self->dynamics->envelopes.gain[0];
    const float boost = VOCODER_MOST_GAIN * self->vocoder_knots[2].at[VOCODER_WET_GAIN];
    for (uint32_t i = 0; i < BANK_RESPONSE_POINTS; i++) {
        const double octaves = bank_response_octaves(i) - bank_centre_octaves(per_octave, 0);
        const float place = (float)CLAMP(octaves * per_octave, 0, last);
        const uint32_t below = (uint32_t)place;
        const float gain =
            boost * lerp(gains[below], gains[MIN(below + 1, last)], place - (float)below);
        db[i] += fast_power_to_db(gain * gain + BANK_NO_POWER);
    }
}

void zero_display(const zero_path *self, bank_display_data *display)
{
    const dynamics_mode mode = self->dynamics->mode;
    float *db = display->response_db;
    if (mode.on && mode.vocoding) {
        add_bands(self, db);
    } else if (mode.on) {
        add_cascade(self, &self->dynamic_eq.cascades[0], db);
    }
    if (self->kind == BANK_EQUALISER) {
        add_cascade(self, &self->equaliser.cascade, db);
        add_cascade(self, &self->curve, db);
    }
    for (uint32_t i = 0; i < BANK_RESPONSE_POINTS; i++) {
        db[i] = MAX(db[i], (float)BANK_SILENCE_DB);
    }
}
