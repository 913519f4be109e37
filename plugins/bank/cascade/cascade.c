#include "plugins/bank/cascade/cascade.h"

#include <assert.h>

void cascade_init(svf_cascade *self)
{
    self->loops = SIMD_SELECT(cascade);
}

static bool are_flat(const svf_section *sections, uint32_t count)
{
    for (const svf_section *own = sections; own < sections + count; own++) {
        if (own->high != 1 || own->low != 1 || own->band != own->damping) {
            return false;
        }
    }
    return true;
}

static void take_knot(svf_cascade *self, const svf_section *sections)
{
    for (uint32_t i = 0; i < self->count; i++) {
        self->sections[i] = sections[i];
    }
    self->term_count = self->loops->arrange(self->later, sections, self->count);
    self->is_flat = are_flat(sections, self->count);
}

void cascade_reset(svf_cascade *self, const svf_section *sections, uint32_t count)
{
    assert(count <= CASCADE_MAX_SECTIONS);
    self->count = count;
    self->moving_ticks = 0;
    take_knot(self, sections);
    memcpy(self->terms, self->later, self->term_count * sizeof(float));
    memset(self->to_later, 0, self->term_count * sizeof(float));
    memset(self->states, 0, sizeof self->states);
}

void cascade_tick(svf_cascade *self, const svf_section *sections)
{
    if (!sections && self->moving_ticks == 0) {
        return;
    }
    const size_t count = self->term_count;
    memcpy(self->terms, self->later, count * sizeof(float));
    if (sections) {
        take_knot(self, sections);
    }
    for (size_t i = 0; i < count; i++) {
        self->to_earlier[i] = -self->to_later[i];
        self->to_later[i] = self->later[i] - self->terms[i];
    }
    self->moving_ticks = sections ? BANK_TICK_KNOTS - 1 : self->moving_ticks - 1;
    if (self->moving_ticks == 0 && self->is_flat) {
        memset(self->states, 0, sizeof self->states);
    }
}

void cascade_run(svf_cascade *self, const tick_audio *audio)
{
    assert(self->moving_ticks == 0 || audio->into_tick + audio->frames <= audio->tick_frames);
    if (self->moving_ticks > 0 || !self->is_flat) {
        self->loops->run(self, audio);
        return;
    }
    for (uint32_t channel = 0; channel < audio->channels; channel++) {
        if (audio->out[channel] != audio->in[channel]) {
            memcpy(audio->out[channel], audio->in[channel], audio->frames * sizeof(float));
        }
    }
}
