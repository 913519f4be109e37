// All that a plugin made of a clip, for comparing a device with the CPU.
#ifndef WARPFX_TESTS_SUPPORT_TAKE_H
#define WARPFX_TESTS_SUPPORT_TAKE_H

#include "tests/support/workloads.h"

enum {
    TAKE_BLOCK = 256,
    TAKE_ACTS = 6
};

typedef struct {
    audio sound;
    float size_digits; ///< FLAC Size's bytes, modulo a million
    float gpu_share;
    backend_id active;
} take;

/// Plays `in` in acts, and frees the plugin. `before_act` may be NULL.
take take_record(rig *plugin, const audio *in, void (*before_act)(rig *plugin, int act));

void take_assert_all_on(const take *got, backend_id backend);

/// The audio agrees to -100 dB, and the size to the byte. Frees the take, and enters the CPU.
void take_assert_as_on_the_cpu(take *got, const workload *load, const audio *in);

#endif
