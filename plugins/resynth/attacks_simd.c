// What the short window still lets ring before an attack, a gate removes: it opens only as far as
// the input has risen so far.
#include "plugins/resynth/attacks.h"

#include "common/simd/vector.h"
#include "common/util.h"
#include "gpu/dialect.h"

static const float OPEN_POWER = 0.02F; // The part of the attack's power that opens the gate fully
static const float OPENING_HOPS = 0.125F;

enum {
    LOOKAHEAD_SIXTEENTHS = 3, // Of a hop, so that the gate is open in time
    SUM_FLOATS = 16           // Sums have this many lanes with every instruction set
};

static void shorten(resynth_attacks *self)
{
    const uint32_t floats = 4 * 2 * RESYNTH_SHORT_REACH * self->decimation;
    const float *taps = (const float *)self->taps;
    for (uint32_t bin = 0; bin < self->bin_count; bin++) {
        const float *residue = (const float *)(self->residue + bin * self->decimation);
        simd_f32 sums[SUM_FLOATS / SIMD_LANES] = {0};
        for (uint32_t i = 0; i < floats; i += SUM_FLOATS) {
            for (uint32_t part = 0; part < COUNT_OF(sums); part++) {
                const uint32_t at = i + part * SIMD_LANES;
                sums[part] += simd_load(taps + at) * simd_load(residue + at);
            }
        }
        quad quads[4];
        memcpy(quads, sums, sizeof quads);
        self->bins[bin] = (quads[0] + quads[2]) + (quads[1] + quads[3]);
    }
    quad_powers(self->power, self->bins, self->bin_count);
}

/// Leaves the windowed attacks' power in time, from -hop on, and returns its peak.
static float power_in_time(resynth_attacks *self, uint32_t hop_frames)
{
    const uint32_t frames = RESYNTH_SHORT_HOPS * hop_frames;
    for (uint32_t k = 1; k < self->bin_count; k++) {
        quad_store_halves(self->transform + 2 * k, self->transform + 2 * (frames - k),
                          quad_pack_channels(self->bins[k]));
    }
    fft_run(self->plan, self->transform, self->signal);

    int32_t most = 0; // Positive floats sort as their bits do, and integers reduce in vectors
    for (uint32_t start = 0; start < frames; start += hop_frames) {
        const float *restrict signal = self->signal + 2 * ((start - hop_frames) & (frames - 1));
        float *restrict power = self->power + start;
        for (size_t i = 0; i < hop_frames; i++) {
            power[i] = signal[2 * i] * signal[2 * i] + signal[2 * i + 1] * signal[2 * i + 1];
            most = MAX(most, (int32_t)float_bits(power[i]));
        }
    }
    return float_from_bits((uint32_t)most);
}

static void shape_window(resynth_attacks *self, uint32_t hop_frames, float *window)
{
    const uint32_t lookahead = hop_frames * LOOKAHEAD_SIXTEENTHS / 16;
    const float peak = power_in_time(self, hop_frames) + RESYNTH_SILENT_POWER;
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

const resynth_attack_loops SIMD_NAME(resynth_attack_cpu) = {shorten, shape_window};
