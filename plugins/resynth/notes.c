// From low to high, each clear peak that is in no note yet starts one. The note then climbs its
// harmonics, and each that it finds refines the fundamental for the next. The first peak need not
// be the fundamental, which a telephone or a piano's lowest strings lack.
#include "plugins/resynth/notes.h"

#include "common/util.h"

static const float ROOT_POWER = 1e-3F;        // Of the strongest peak's
static const float OVERTONE_POWER = 1e-6F;    // The same
static const float ROOT_MISFIT = 1.5F;        // A peak that fits worse starts no note
static const float LOUD_ROOT_POWER = 0.01F;   // Of the whole; a weaker root is quiet
static const float QUIET_ROOT_MISFIT = 0.35F; // A quieter root must be cleaner than noise
static const float LOWEST_ROOT_BINS = 2.5F;   // Lower harmonics merge
static const float TOLERANCE = 0.004F;        // A harmonic may be 7 cents off,
static const float TOLERANCE_BINS = 0.1F;     // and this much more for the fit's error
static const float TOLERANCE_WINDOWS = 0.07F; // A glide adds what it covers in this time
static const float GOOD_MISFIT = 0.3F;        // Looser peaks hardly refine the fundamental
static const float LOUDEST_AFTER_GAP = 10;    // A peak so much louder than a note is another note

static const float LOWEST_MISSING_BINS = 4; // Noise has peaks as dense
static const float WITNESS_MISFIT =
    0.6F; // A witness is a peak that speaks for a missing fundamental
static const float WITNESS_POWER = 0.01F; // Of the first peak's
static const float FAINT_POWER = 0.04F;   // Of the whole; such a note's high harmonics are guesses

enum {
    MAX_HARMONIC = 100,
    FAINT_HARMONICS = 8,
    HIGHEST_ROOT = 4,   // The harmonic that a note may start with
    WITNESSES = 5,      // It then has so many more without a gap; no triad does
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

static resynth_peak *peak_at(const resynth_spectrum *spectrum, float frequency,
                             const resynth_layout *layout)
{
    const uint32_t bin = (uint32_t)(frequency * (float)layout->window_frames + 0.5F);
    return bin < layout->bins ? &spectrum->peaks[spectrum->peak_of_bin[bin]] : NULL;
}

static estimate estimate_from(const resynth_peak *root, float number)
{
    return (estimate){root->frequency / number, root->glide / number,
                      root->power * number * number};
}

/// Whether the peaks above the root show it to be this harmonic of a missing fundamental.
static bool is_harmonic_number(const resynth_spectrum *spectrum, const resynth_peak *root,
                               uint8_t number, const resynth_layout *layout)
{
    const float frames = (float)layout->window_frames;
    const estimate fundamental = estimate_from(root, number);
    bool is_witnessed = fundamental.frequency * frames > LOWEST_MISSING_BINS;
    for (uint32_t harmonic = number + 1U; is_witnessed && harmonic <= (uint32_t)number + WITNESSES;
         harmonic++) {
        const resynth_peak *peak =
            peak_at(spectrum, (float)harmonic * fundamental.frequency, layout);
        is_witnessed = peak && !peak->harmonic && peak->power > WITNESS_POWER * root->power &&
                       peak->misfit < WITNESS_MISFIT &&
                       is_in_tune(&fundamental, peak, (float)harmonic, frames);
    }
    return is_witnessed;
}

static uint8_t harmonic_number(const resynth_spectrum *spectrum, const resynth_peak *root,
                               const resynth_layout *layout)
{
    uint8_t number = HIGHEST_ROOT;
    while (number > 1 && !is_harmonic_number(spectrum, root, number, layout)) {
        number--;
    }
    return number;
}

/// Gives the note every free peak that lies at a multiple of its fundamental.
static void climb(resynth_spectrum *spectrum, resynth_note *note, const resynth_layout *layout)
{
    const float frames = (float)layout->window_frames;
    const resynth_peak *root = &spectrum->peaks[note->root];
    estimate fundamental = estimate_from(root, root->harmonic);
    note->fundamental = fundamental.frequency;
    note->glide = fundamental.glide;
    for (uint8_t harmonic = root->harmonic + 1, gap = 0; harmonic < MAX_HARMONIC && gap < MAX_GAP;
         harmonic++) {
        resynth_peak *peak = peak_at(spectrum, (float)harmonic * fundamental.frequency, layout);
        const bool is_faint = note->power < FAINT_POWER * spectrum->total_power;
        if (!peak || (is_faint && harmonic > FAINT_HARMONICS) ||
            note->end_overtone == RESYNTH_MAX_OVERTONES) {
            break;
        }
        if (peak->harmonic || peak->power < OVERTONE_POWER * spectrum->top_power ||
            (gap && peak->power > LOUDEST_AFTER_GAP * note->power) ||
            !is_in_tune(&fundamental, peak, harmonic, frames)) {
            gap++;
            continue;
        }
        gap = 0;
        peak->harmonic = harmonic;
        peak->note = (uint8_t)spectrum->note_count;
        spectrum->overtones[note->end_overtone++] = (uint16_t)(peak - spectrum->peaks);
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
        const bool is_loud = root->power > LOUD_ROOT_POWER * spectrum->total_power;
        if (root->power < weakest || root->harmonic || root->frequency < lowest ||
            root->misfit > (is_loud ? ROOT_MISFIT : QUIET_ROOT_MISFIT)) {
            continue;
        }
        resynth_note *note = &spectrum->notes[spectrum->note_count];
        *note = (resynth_note){.power = root->power,
                               .root = (uint16_t)i,
                               .first_overtone = overtones,
                               .end_overtone = overtones};
        root->harmonic = harmonic_number(spectrum, root, layout);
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
