// From low to high, each clear peak that is in no note yet starts one. The note then climbs its
// harmonics, and each that it finds refines the fundamental for the next.
#include "plugins/resynth/notes.h"

#include "common/util.h"

static const float ROOT_POWER = 1e-3F;     // Of the strongest peak's
static const float OVERTONE_POWER = 1e-6F; // The same
static const float ROOT_MISFIT = 1.5F;
static const float LOWEST_ROOT_BINS = 2.5F; // Lower harmonics merge
static const float TOLERANCE = 0.004F;      // 7 cents
static const float TOLERANCE_BINS = 0.1F;
static const float TOLERANCE_WINDOWS = 0.07F; // A glide adds what it covers in this time
static const float GOOD_MISFIT = 0.3F;        // Looser peaks hardly refine the fundamental
static const float LOUDEST_AFTER_GAP = 10;    // A peak so much louder than a note is another note

static const float FAINT_POWER = 0.04F; // Of the whole; such a note's high harmonics are guesses

enum {
    MAX_HARMONIC = 100,
    FAINT_HARMONICS = 8,
    MAX_GAP = 4,        // So many missing harmonics in a row end a note
    PITCH_HARMONICS = 6 // Higher ones are sharp on a stiff string
};

/// A note's fundamental, as a weighted mean over its harmonics.
typedef struct {
    float frequency, glide, weight;
} estimate;

static void refine(estimate *self, const resynth_peak *peak, float number)
{
    const float looseness = peak->misfit * peak->misfit / (GOOD_MISFIT * GOOD_MISFIT);
    const float weight = peak->power * number * number / (1 + looseness * looseness);
    self->weight += weight;
    const float share = weight / self->weight;
    self->frequency += share * (peak->frequency / number - self->frequency);
    self->glide += share * (peak->glide / number - self->glide);
}

static bool is_in_tune(const estimate *self, const resynth_peak *peak, float number, float frames)
{
    const float tolerance =
        TOLERANCE_BINS / frames +
        number * (TOLERANCE * self->frequency + TOLERANCE_WINDOWS * frames * fabsf(self->glide));
    return fabsf(peak->frequency - number * self->frequency) < MIN(tolerance, self->frequency / 2);
}

static void climb(resynth_spectrum *spectrum, resynth_note *note, const resynth_layout *layout)
{
    const float frames = (float)layout->window_frames;
    estimate fundamental = {note->fundamental, note->glide, note->power};
    for (uint8_t harmonic = 2, gap = 0; harmonic < MAX_HARMONIC && gap < MAX_GAP; harmonic++) {
        const uint32_t bin = (uint32_t)((float)harmonic * fundamental.frequency * frames + 0.5F);
        const bool is_faint = note->power < FAINT_POWER * spectrum->total_power;
        if (bin >= layout->bins || (is_faint && harmonic > FAINT_HARMONICS) ||
            note->end_overtone == RESYNTH_MAX_OVERTONES) {
            break;
        }
        resynth_peak *peak = &spectrum->peaks[spectrum->peak_of_bin[bin]];
        if (peak->harmonic || peak->power < OVERTONE_POWER * spectrum->top_power ||
            (gap && peak->power > LOUDEST_AFTER_GAP * note->power) ||
            !is_in_tune(&fundamental, peak, harmonic, frames)) {
            gap++;
            continue;
        }
        gap = 0;
        peak->harmonic = harmonic;
        peak->note = (uint8_t)spectrum->note_count;
        spectrum->overtones[note->end_overtone++] = spectrum->peak_of_bin[bin];
        note->power += peak->power;
        refine(&fundamental, peak, harmonic);
        if (harmonic <= PITCH_HARMONICS) {
            note->fundamental = fundamental.frequency;
            note->glide = fundamental.glide;
        }
    }
}

void resynth_find_notes(resynth_spectrum *spectrum, const resynth_layout *layout)
{
    const float weakest = MAX(ROOT_POWER * spectrum->top_power, RESYNTH_SILENT_POWER);
    const float lowest = LOWEST_ROOT_BINS / (float)layout->window_frames;
    uint16_t overtones = 0;
    spectrum->note_count = spectrum->loudest_note = 0;
    for (uint32_t i = 0; i < spectrum->peak_count && spectrum->note_count < RESYNTH_MAX_NOTES;
         i++) {
        resynth_peak *root = &spectrum->peaks[i];
        if (root->power < weakest || root->harmonic || root->frequency < lowest ||
            root->misfit > ROOT_MISFIT) {
            continue;
        }
        resynth_note *note = &spectrum->notes[spectrum->note_count];
        *note = (resynth_note){root->frequency, root->glide, root->power,
                               (uint16_t)i,     overtones,   overtones};
        root->harmonic = 1;
        root->note = (uint8_t)spectrum->note_count;
        climb(spectrum, note, layout);
        overtones = note->end_overtone;
        if (note->power > spectrum->notes[spectrum->loudest_note].power) {
            spectrum->loudest_note = spectrum->note_count;
        }
        spectrum->note_count++;
    }
    for (resynth_peak *peak = spectrum->peaks; peak < spectrum->peaks + spectrum->peak_count;
         peak++) {
        peak->note = peak->harmonic ? peak->note : (uint8_t)spectrum->loudest_note;
    }
}
