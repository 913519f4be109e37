// Harmonic grouping by an iterative harmonic sieve, after Duifhuis, Willems and Sluyter,
// "Measurement of pitch in speech" (JASA, 1982).
//
// From low to high, each clear peak that is in no note yet starts one. The note then climbs its
// harmonics, and each that it finds refines the fundamental for the next. The first peak need not
// be the fundamental, which a telephone or a piano's lowest strings lack.
#include "plugins/resynth/analysis/notes.h"

#include "common/util.h"

static const float ROOT_POWER = 1e-3F;          // Of the strongest peak's
static const float ROOT_RESIDUAL = 1.5F;        // A peak that fits worse starts no note
static const float LOUD_ROOT_POWER = 0.01F;     // Of the whole; a weaker root is quiet
static const float QUIET_ROOT_RESIDUAL = 0.35F; // A quieter root must be cleaner than noise
static const float TOLERANCE = 0.004F;          // A harmonic may be 7 cents off,
static const float TOLERANCE_BINS = 0.1F;       // and this much more for the fit's error
static const float TOLERANCE_WINDOWS = 0.07F;   // A chirp adds what it covers in this time
static const float GOOD_RESIDUAL = 0.3F;        // Looser peaks hardly refine the fundamental
static const float LOUDEST_AFTER_GAP = 10;      // A peak so much louder than a note is another note
static const float ACCOMPANIED_POWER = 0.2F;    // Of the whole, in other peaks

// Supporting harmonics are the evidence for a missing fundamental.
static const float LOWEST_MISSING_BINS = 4; // Noise has peaks as dense
static const float SUPPORTER_RESIDUAL = 0.6F;
static const float SUPPORTER_POWER = 0.01F; // Of the first peak's

enum {
    MAX_HARMONIC = 250,
    SOLO_NOTES = 5,         // A solo is among the lowest so many
    HIGHEST_ROOT = 4,       // The harmonic that a note may start with
    SUPPORTERS = 5,         // It then has so many more without a gap; no triad does
    KEEPING_SUPPORTERS = 3, // Hysteresis, since a piano's harmonics fade and return
    LOUD_HARMONICS = 4,     // Up to this one, they vouch for a quiet root
    MAX_GAP = 4,            // So many missing harmonics in a row end a note
    CHECKED_HARMONIC = 7,   // By this one, a chord shows that it is no solo
    PITCH_HARMONICS = 6     // Higher ones are sharp on a stiff string
};

typedef struct {
    resynth_notes *notes; ///< Those found so far
    const resynth_spectrum *spectrum;
    const resynth_notes *previous;
    const resynth_sizes *sizes;
    bool needs_chords;
} search;

/// A note's fundamental, as a weighted mean over its harmonics.
typedef struct {
    float frequency, chirp, weight;
} estimate;

static void refine(estimate *self, const resynth_peaks *peaks, size_t i, float number)
{
    const float looseness =
        peaks->residual[i] * peaks->residual[i] / (GOOD_RESIDUAL * GOOD_RESIDUAL);
    const float weight =
        peaks->power[i] * number * number / (1 + looseness * looseness) + RESYNTH_SILENT_POWER;
    self->weight += weight;
    const float share = weight / self->weight;
    self->frequency += share * (peaks->frequency[i] / number - self->frequency);
    self->chirp += share * (peaks->chirp[i] / number - self->chirp);
}

static estimate estimate_from(const resynth_peaks *peaks, size_t root, float number)
{
    return (estimate){peaks->frequency[root] / number, peaks->chirp[root] / number,
                      peaks->power[root] * number * number};
}

/// The peak that is in tune with this harmonic and in no note yet; -1 if there is none.
SIMD_INLINE int32_t free_peak_at(const search *self, const estimate *fundamental, float number)
{
    const float frames = (float)self->sizes->window_frames,
                frequency = number * fundamental->frequency;
    const uint32_t bin = (uint32_t)(frequency * frames + 0.5F);
    const uint16_t i = self->spectrum->peak_of_bin[MIN(bin, self->sizes->bins - 1)];
    const float tolerance =
        TOLERANCE_BINS / frames + number * (TOLERANCE * fundamental->frequency +
                                            TOLERANCE_WINDOWS * frames * fabsf(fundamental->chirp));
    const float off = fabsf(self->spectrum->peaks.frequency[i] - frequency);
    return off < tolerance && off < fundamental->frequency / 2 && !self->notes->harmonic[i] ? i
                                                                                            : -1;
}

/// Whether the peaks above the root show it to be this harmonic of a missing fundamental.
static bool is_harmonic_number(const search *self, size_t root, uint8_t number)
{
    const resynth_peaks *peaks = &self->spectrum->peaks;
    const estimate fundamental = estimate_from(peaks, root, number);
    const bool is_known =
        self->previous->count && self->previous->harmonic[peaks->predecessor[root]] == number;
    const uint32_t supporters = is_known ? KEEPING_SUPPORTERS : SUPPORTERS;
    bool is_supported =
        fundamental.frequency * (float)self->sizes->window_frames > LOWEST_MISSING_BINS;
    for (uint32_t harmonic = number + 1U; is_supported && harmonic <= number + supporters;
         harmonic++) {
        const int32_t i = free_peak_at(self, &fundamental, (float)harmonic);
        is_supported = i >= 0 && peaks->power[i] > SUPPORTER_POWER * peaks->power[root] &&
                       peaks->residual[i] < SUPPORTER_RESIDUAL;
    }
    return is_supported;
}

static uint8_t harmonic_number(const search *self, size_t root)
{
    uint8_t number = HIGHEST_ROOT;
    while (number > 1 && !is_harmonic_number(self, root, number)) {
        number--;
    }
    return number;
}

/// Whether so much of the power under this frequency is not the note's that it can't be a solo.
static bool is_accompanied(const resynth_peaks *peaks, const resynth_note *note, float frequency)
{
    float others = -note->power;
    for (size_t i = 0; i < peaks->count && peaks->frequency[i] < frequency; i++) {
        others += peaks->power[i];
    }
    return others > ACCOMPANIED_POWER * peaks->total_power;
}

/// Gives the note every free peak that lies at a multiple of its fundamental.
static void climb(const search *self, resynth_note *note)
{
    const resynth_peaks *peaks = &self->spectrum->peaks;
    estimate fundamental = estimate_from(peaks, note->root, self->notes->harmonic[note->root]);
    note->fundamental = fundamental.frequency;
    note->chirp = fundamental.chirp;
    for (uint8_t harmonic = self->notes->harmonic[note->root] + 1, gap = 0;
         harmonic < MAX_HARMONIC && gap < MAX_GAP && note->end_overtone < RESYNTH_MAX_OVERTONES;
         harmonic++) {
        if (harmonic == CHECKED_HARMONIC && !self->needs_chords &&
            is_accompanied(peaks, note, (CHECKED_HARMONIC - 0.5F) * fundamental.frequency)) {
            return;
        }
        const int32_t i = free_peak_at(self, &fundamental, harmonic);
        if (i < 0 || (gap && peaks->power[i] > LOUDEST_AFTER_GAP * note->power)) {
            gap++;
            continue;
        }
        gap = 0;
        self->notes->harmonic[i] = harmonic;
        self->notes->note_of_peak[i] = (uint8_t)self->notes->count;
        self->notes->overtones[note->end_overtone++] = (uint16_t)i;
        note->power += peaks->power[i];
        refine(&fundamental, peaks, (size_t)i, harmonic);
        if (harmonic <= PITCH_HARMONICS) {
            note->fundamental = fundamental.frequency;
            note->chirp = fundamental.chirp;
        }
    }
}

static void add_note(const search *self, size_t root)
{
    resynth_note *note = &self->notes->at[self->notes->count];
    const uint16_t overtones = self->notes->count ? note[-1].end_overtone : 0;
    *note = (resynth_note){.power = self->spectrum->peaks.power[root],
                           .root = (uint16_t)root,
                           .first_overtone = overtones,
                           .end_overtone = overtones};
    self->notes->harmonic[root] = harmonic_number(self, root);
    self->notes->note_of_peak[root] = (uint8_t)self->notes->count;
    climb(self, note);
    if (note->power > self->notes->at[self->notes->loudest].power) {
        self->notes->loudest = self->notes->count;
    }
    self->notes->count++;
}

/// A quiet peak that fits badly may be noise. But so does a weak fundamental as its note starts
/// and ends, and then loud harmonics speak for it.
static bool may_be_root(const search *self, size_t root, float loud)
{
    const resynth_peaks *peaks = &self->spectrum->peaks;
    if (peaks->power[root] > loud || peaks->residual[root] <= QUIET_ROOT_RESIDUAL) {
        return true;
    }
    const estimate fundamental = estimate_from(peaks, root, 1);
    for (uint32_t harmonic = 2; harmonic <= LOUD_HARMONICS; harmonic++) {
        const int32_t i = free_peak_at(self, &fundamental, (float)harmonic);
        if (i < 0 || peaks->power[i] <= loud) {
            return false;
        }
    }
    return true;
}

/// No root above this frequency has enough loud harmonics. That spares noise a closer look.
static float highest_vouched_for(const resynth_peaks *peaks, float loud)
{
    size_t end = peaks->top_power > loud ? peaks->count : 0;
    while (end > 0 && peaks->power[end - 1] <= loud) {
        end--;
    }
    return end > 0 ? peaks->frequency[end - 1] / (LOUD_HARMONICS - 1) : 0;
}

void resynth_find_notes(resynth_notes *notes, const resynth_spectrum *spectrum,
                        const resynth_notes *previous, bool needs_chords,
                        const resynth_sizes *sizes)
{
    const search self = {notes, spectrum, previous, sizes, needs_chords};
    const uint32_t most = needs_chords ? RESYNTH_MAX_NOTES : SOLO_NOTES;
    const resynth_peaks *peaks = &spectrum->peaks;
    const size_t count = peaks->count;
    const float weakest = MAX(ROOT_POWER * peaks->top_power, RESYNTH_SILENT_POWER);
    const float lowest = RESYNTH_INFRASOUND_HZ / sizes->rate;
    const float loud = LOUD_ROOT_POWER * peaks->total_power;
    const float highest = highest_vouched_for(peaks, loud);
    resynth_marks roots;
    for (size_t i = 0; i < count; i++) {
        const int may_be_loose =
            (int)(peaks->power[i] > loud) | (int)(peaks->frequency[i] < highest);
        const float loosest = may_be_loose ? ROOT_RESIDUAL : QUIET_ROOT_RESIDUAL;
        roots[i] =
            (uint8_t)((int)(peaks->power[i] >= weakest) & (int)(peaks->frequency[i] >= lowest) &
                      (int)(peaks->residual[i] <= loosest));
    }
    memset(notes->harmonic, 0, count);
    notes->count = notes->loudest = 0;
    for (size_t i = 0; notes->count < most && resynth_seek_mark(roots, &i, count); i++) {
        if (!notes->harmonic[i] && may_be_root(&self, i, loud)) {
            add_note(&self, i);
        }
    }
    const uint8_t loudest = (uint8_t)notes->loudest;
    for (size_t i = 0; i < count; i++) {
        notes->note_of_peak[i] = notes->harmonic[i] ? notes->note_of_peak[i] : loudest;
    }
}
