// A peak moves by the difference between its new frequency and its old one, and the phase of that
// difference is summed from frame to frame. Peaks that are about to start get the phase that is
// zero at their common onset, so that they start with the waveform that they had.
#include "plugins/resynth/part.h"

#include "common/util.h"
#include "plugins/resynth/lock.h"
#include "plugins/resynth/snap.h"

#include <stdlib.h>

static const float CEILING_EDGE = 0.02F; // Partials fade out over this part of the ceiling
static const float FLOOR_EDGE_HZ = 10;   // and on their way to negative frequencies
static const float INFRASOUND_HZ = 18;

static const float SAME_MULTIPLE = 0.04F; // Multiples this close are the same harmonic
static const float TRUST_SECONDS = 0.15F; // Longer than a beat between two partials
static const float FRESH_RISE = 0.25F;    // A peak that rises faster is a new sound

static const resynth_track UNMOVED = {.retuning = 1, .semitone = INT16_MIN};

bool resynth_part_allocate(resynth_part *self, uint32_t max_peaks)
{
    self->tracks = alloc_zeroed(max_peaks, sizeof *self->tracks);
    self->earlier = alloc_zeroed(max_peaks, sizeof *self->earlier);
    return self->tracks && self->earlier;
}

void resynth_part_free(resynth_part *self)
{
    free(self->tracks);
    free(self->earlier);
}

static const resynth_track *ancestor_of(const resynth_part *self, const resynth_peak *peak)
{
    return self->was_sounding ? &self->earlier[peak->ancestor] : &UNMOVED;
}

/// Snap and stretch depend on a peak's note, and in a chord it may seem to change its note from
/// frame to frame. A steady peak keeps its tuning for as long as it has had it, up to a limit.
static void retune(resynth_part *self, const resynth_scene *scene, float ratio)
{
    const resynth_spectrum *spectrum = scene->spectrum;
    const resynth_settings *settings = scene->settings;
    resynth_snapped snapped[RESYNTH_MAX_NOTES] = {{1, UNMOVED.semitone}};
    for (uint32_t i = 0; i < spectrum->note_count; i++) {
        const resynth_note *note = &spectrum->notes[i];
        const int16_t before = ancestor_of(self, &spectrum->peaks[note->root])->semitone;
        snapped[i] = resynth_snap(ratio * note->fundamental, before, settings);
    }

    const uint32_t most_trust = (uint32_t)(TRUST_SECONDS / resynth_hop_seconds(scene->layout));
    for (uint32_t i = 0; i < spectrum->peak_count; i++) {
        const resynth_peak *peak = &spectrum->peaks[i];
        const resynth_track *before = ancestor_of(self, peak);
        const float multiple =
            spectrum->note_count ? peak->frequency / spectrum->notes[peak->note].fundamental : 1;
        const bool agrees = fabsf(multiple - before->multiple) < SAME_MULTIPLE * multiple;
        const uint16_t trust = peak->rise < FRESH_RISE ? before->trust : 0;
        resynth_track *track = &self->tracks[i];
        if (!agrees && trust > 0) {
            *track = *before;
            track->trust--;
            continue;
        }
        const float stretch =
            settings->stretch != 0 ? powf(MAX(multiple, 1), settings->stretch) : 1;
        *track = (resynth_track){.multiple = multiple,
                                 .retuning = snapped[peak->note].ratio * stretch,
                                 .semitone = snapped[peak->note].semitone,
                                 .trust = agrees ? (uint16_t)MIN(trust + 1U, most_trust) : 0};
    }
}

/// Gives each track its frequency, and fades out those that leave the audible range.
static void tune(resynth_part *self, const resynth_scene *scene, float ratio)
{
    const resynth_spectrum *spectrum = scene->spectrum;
    const resynth_settings settings = *scene->settings;
    const bool retunes = settings.snap > 0 || settings.stretch != 0;
    if (retunes) {
        retune(self, scene, ratio);
    }
    const float ceiling_slope = 1 / (CEILING_EDGE * settings.ceiling);
    const float floor_slope = settings.shift < 0 ? scene->layout->rate / FLOOR_EDGE_HZ : 0;
    for (uint32_t i = 0; i < spectrum->peak_count; i++) {
        const resynth_peak *peak = &spectrum->peaks[i];
        resynth_track *track = &self->tracks[i];
        if (!retunes) {
            *track = UNMOVED;
        }
        const float scale = ratio * track->retuning;
        const float frequency = scale * peak->frequency + settings.shift;
        const float below_ceiling = (settings.ceiling - frequency) * ceiling_slope;
        const float above_floor = floor_slope > 0 ? frequency * floor_slope : 1;
        const float room = MIN(below_ceiling, above_floor);
        track->frequency = frequency;
        track->step = resynth_fixed((scale - 1) * peak->frequency + settings.shift);
        track->detune_step = resynth_fixed(frequency * (settings.detune / RESYNTH_DETUNE_UNITS));
        track->glide = (scale * (1 - settings.snap) - 1) * peak->glide;
        track->gain = peak->is_dropped ? 0 : CLAMP(room, 0, 1);
    }
}

/// An offset or a rumble has no pitch, and would only start to wobble.
static void leave_infrasound(resynth_part *self, const resynth_scene *scene)
{
    const resynth_spectrum *spectrum = scene->spectrum;
    const float lowest = INFRASOUND_HZ / scene->layout->rate;
    for (uint32_t i = 0; i < spectrum->peak_count && spectrum->peaks[i].frequency < lowest; i++) {
        self->tracks[i] = UNMOVED;
        self->tracks[i].frequency = spectrum->peaks[i].frequency;
        self->tracks[i].gain = spectrum->peaks[i].is_dropped ? 0 : 1;
    }
}

/// Sums each phase over the hop, with the mean of the steps at its two ends.
static void advance(resynth_part *self, const resynth_scene *scene)
{
    const resynth_spectrum *spectrum = scene->spectrum;
    const uint32_t half_hop = scene->layout->hop_frames / 2;
    for (uint32_t i = 0; i < spectrum->peak_count; i++) {
        const resynth_track *before = ancestor_of(self, &spectrum->peaks[i]);
        resynth_track *track = &self->tracks[i];
        track->phase = spectrum->peaks[i].is_starting
                           ? -track->step * spectrum->onset_frames
                           : before->phase + half_hop * (before->step + track->step);
        track->detune_phase =
            before->detune_phase + half_hop * (before->detune_step + track->detune_step);
    }
}

/// Draws the phases to zero, where the input itself can take over.
static void come_to_rest(resynth_part *self, const resynth_scene *scene)
{
    const float most = 0.5F * resynth_hop_seconds(scene->layout) / RESYNTH_REST_SECONDS;
    for (uint32_t i = 0; i < scene->spectrum->peak_count; i++) {
        const float turns = resynth_turns(self->tracks[i].phase);
        self->tracks[i].phase = resynth_fixed(turns - CLAMP(turns, -most, most));
    }
}

void resynth_part_step(resynth_part *self, const resynth_scene *scene, uint32_t number)
{
    const resynth_settings *settings = scene->settings;
    *self = (resynth_part){.tracks = self->earlier,
                           .earlier = self->tracks,
                           .is_sounding = true,
                           .was_sounding = self->is_sounding};
    tune(self, scene, settings->parts[number].ratio);
    advance(self, scene);
    leave_infrasound(self, scene);
    if (number == 0 && settings->keeps_frequencies && !scene->spectrum->is_held) {
        come_to_rest(self, scene);
    } else if (settings->shift == 0 && settings->stretch == 0) {
        resynth_lock_harmonics(self->tracks, scene);
    }
}
