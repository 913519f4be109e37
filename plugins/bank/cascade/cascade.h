// Second-order sections in series, with no delay. Their coefficients follow a quadratic spline
// through a knot for each tick, as the job's weights do. All of it is real-time safe, and the
// struct needs the alignment of alloc_zeroed().
#ifndef WARPFX_PLUGINS_BANK_CASCADE_CASCADE_H
#define WARPFX_PLUGINS_BANK_CASCADE_CASCADE_H

#include "common/dsp/svf.h"
#include "common/util.h"
#include "plugins/bank/tick_audio.h"

enum {
    CASCADE_MAX_SECTIONS = 256,
    CASCADE_SLOTS = CASCADE_MAX_SECTIONS * SVF_TERMS
};

typedef struct svf_cascade svf_cascade;

typedef struct {
    /// Writes `count` sections' terms in the order that run() reads them. Returns how many floats.
    uint32_t (*arrange)(float *terms, const svf_section *sections, uint32_t count);

    void (*run)(svf_cascade *self, const tick_audio *audio);

    /// Adds the sections' dB at `points` places on the warped axis.
    void (*add_response)(float *db, const float *warped, uint32_t points,
                         const svf_section *sections, uint32_t count);
} cascade_loops;

SIMD_DECLARE(cascade_loops, cascade);

struct svf_cascade {
    _Alignas(CACHE_LINE_BYTES) float terms[CASCADE_SLOTS]; ///< At the middle knot of this tick
    float to_earlier[CASCADE_SLOTS], to_later[CASCADE_SLOTS], later[CASCADE_SLOTS];
    float states[BANK_CHANNELS][2 * CASCADE_MAX_SECTIONS];
    svf_section sections[CASCADE_MAX_SECTIONS]; ///< At the latest knot
    uint32_t count, term_count;
    uint32_t moving_ticks; ///< This one and those to come
    bool is_flat;          ///< At the latest knot
    const cascade_loops *loops;
};

void cascade_init(svf_cascade *self);

/// Forgets all audio, and takes the sections at once.
void cascade_reset(svf_cascade *self, const svf_section *sections, uint32_t count);

/// Begins a tick. The next knot has these sections, as many as before; or if NULL, the same.
void cascade_tick(svf_cascade *self, const svf_section *sections);

/// A flat cascade at rest only copies.
void cascade_run(svf_cascade *self, const tick_audio *audio);

#endif
