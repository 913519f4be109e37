// Settings for tests and benchmarks that span the plugins.
#ifndef WARPFX_TESTS_SUPPORT_WORKLOADS_H
#define WARPFX_TESTS_SUPPORT_WORKLOADS_H

#include "tests/support/rig.h"

typedef struct {
    const char *name;
    const char *label;
    const char *settings;
} workload;

enum {
    HEAVY_WORKLOADS = 3,
    WORKLOAD_COUNT = 9
};

/// The heavy setting of each engine, and then everyday ones.
extern const workload workloads[WORKLOAD_COUNT];

rig *workload_rig(const workload *load, double rate);

/// Stereo that gives every engine real work: gliding harmonic tones, hits and a little noise.
audio workload_music(uint32_t frames, double rate);

/// Sets each control that shapes the sound to a random value, with this chance. The rig is one of
/// rig_new's.
void workload_shuffle(rig *plugin, double chance, uint64_t *seed);

#endif
