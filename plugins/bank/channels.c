#include "plugins/bank/channels.h"

/// The signal's shares of left and right, and theirs of it.
static const struct {
    float from[2], to[2];
} MATRICES[] = {
    [BANK_MID] = {{0.5F, 0.5F}, {1, 1}},
    [BANK_SIDE] = {{0.5F, -0.5F}, {1, -1}},
    [BANK_LEFT] = {{1, 0}, {1, 0}},
    [BANK_RIGHT] = {{0, 1}, {0, 1}},
};

plugin_block channels_select(bank_channels which, const plugin_block *block,
                             float signal[PLUGIN_MAX_BLOCK])
{
    const float *from = MATRICES[which].from;
    for (size_t i = 0; i < block->frames; i++) {
        signal[i] = from[0] * block->in[0][i] + from[1] * block->in[1][i];
    }
    plugin_block selected = *block;
    selected.in[0] = selected.in[1] = signal;
    return selected;
}

void channels_restore(bank_channels which, const plugin_block *block)
{
    const float *from = MATRICES[which].from, *to = MATRICES[which].to;
    const float *dry_left = block->dry[0], *dry_right = block->dry[1];
    float *restrict left = block->out[0], *restrict right = block->out[1];
    for (size_t i = 0; i < block->frames; i++) {
        const float change = left[i] - (from[0] * dry_left[i] + from[1] * dry_right[i]);
        left[i] = dry_left[i] + to[0] * change;
        right[i] = dry_right[i] + to[1] * change;
    }
}
