// What the short window still lets ring before a transient, a gate removes: it opens only as far as
// the input has risen so far.
#include "plugins/resynth/analysis/transients.h"

#include "common/simd/shuffle.h"
#include "gpu/dialect.h"
#include "plugins/resynth/analysis/peak_picking.h"
#include "plugins/resynth/inverse.h"

static const float OPEN_POWER = 0.1F; // The part of the transient's power that opens the gate fully
static const float OPENING_HOPS = 0.125F;

enum {
    LOOKAHEAD_SIXTEENTHS = 3, // Of a hop, so that the gate is open in time
    SUM_FLOATS = 16           // Sums have this many lanes with every instruction set
};

/// Four bins of the short window, which share each load of taps.
SIMD_INLINE void filter_four(stereo_bin *restrict bins, const stereo_bin *taps,
                             const stereo_bin *residue, size_t decimation)
{
    simd_f32 sums[4][SUM_FLOATS / SIMD_LANES] = {0};
    for (size_t i = 0; i < 2 * RESYNTH_SHORT_REACH * decimation; i += SUM_FLOATS / 4) {
        for (size_t part = 0; part < COUNT_OF(sums[0]); part++) {
            const size_t at = i + part * SIMD_LANES / 4;
            for (size_t k = 0; k < 4; k++) {
                sums[k][part] += simd_load((const float *)(taps + at)) *
                                 simd_load((const float *)(residue + k * decimation + at));
            }
        }
    }
    for (size_t k = 0; k < 4; k++) {
        stereo_bin quads[4];
        memcpy(quads, sums[k], sizeof quads);
        bins[k] = (quads[0] + quads[2]) + (quads[1] + quads[3]);
    }
}

static uint32_t shorten(resynth_transients *self)
{
    const size_t count = self->bin_count, decimation = self->decimation;
    stereo_bin *bins = self->bins;
    for (size_t k = 0; k < count; k += 4) {
        filter_four(bins + k, self->taps, self->residue + k * decimation, decimation);
    }
    for (size_t k = 0; k < count; k += SIMD_LANES) {
        simd_f32 x[4];
        simd_load_planes(x, bins + k);
        simd_store(self->power + k, (x[0] * x[0] + x[1] * x[1]) + (x[2] * x[2] + x[3] * x[3]));
    }
    return resynth_pick_peaks(self->extrema, self->power, self->bin_count);
}

/// Leaves the windowed transients' power in time, from -hop on, and returns its peak.
static float power_in_time(resynth_transients *self, uint32_t channels)
{
    const uint32_t frames = self->transform.frames, hop = frames / RESYNTH_SHORT_HOPS;
    float *restrict power = self->power, *signal = self->signal;
    int32_t most = 0; // Positive floats sort as their bits do, and integers reduce in vectors
    memset(power, 0, frames * sizeof *power);
    for (uint32_t c = 0; c < channels; c++) {
        resynth_inverse(&self->transform, signal, (resynth_channel){self->bins, self->bin_count, c},
                        hop, frames - hop);
        for (size_t i = 0; i < frames; i++) {
            power[i] += signal[i] * signal[i];
            most = MAX(most, (int32_t)float_bits(power[i]));
        }
    }
    return float_from_bits((uint32_t)most);
}

static void shape_window(resynth_transients *self, const resynth_sizes *sizes, float *window)
{
    const uint32_t hop_frames = sizes->hop_frames;
    const uint32_t lookahead = hop_frames * LOOKAHEAD_SIXTEENTHS / 16;
    const float peak = power_in_time(self, sizes->channels) + RESYNTH_SILENT_POWER;
    const float scale = 1 / (sqrtf(OPEN_POWER * peak) * self->inverse[hop_frames]);
    float *restrict level = self->power;
    const float *restrict inverse = self->inverse;
    for (size_t i = 0; i < 2 * hop_frames + lookahead; i++) {
        const float opening = sqrtf(level[i]) * inverse[i] * scale;
        level[i] = MIN(opening, 1);
    }

    float target = 0;
    for (uint32_t i = 0; i < lookahead; i++) {
        target = MAX(target, level[i]);
    }
    const float step = 1 / (OPENING_HOPS * (float)hop_frames);
    float gate = target;
    for (uint32_t i = 0; i < 2 * hop_frames && gate < 1; i++) {
        target = MAX(target, level[i + lookahead]);
        gate = MIN(target, gate + step);
        window[i] *= gate;
    }
    for (size_t i = 0; i < 2 * hop_frames; i++) {
        window[i] *= inverse[i];
    }
}

const resynth_transient_loops SIMD_NAME(resynth_transient_cpu) = {shorten, shape_window};
