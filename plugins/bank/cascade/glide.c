#include "plugins/bank/cascade/glide.h"

#include <assert.h>
#include <string.h>

void glide_reset(value_glide *self, const float *values, uint32_t count)
{
    assert(count <= GLIDE_MAX_VALUES);
    self->count = count;
    self->ticks_left = 0;
    memcpy(self->wanted, values, count * sizeof *values);
    for (uint32_t i = 0; i < GLIDE_TICKS; i++) {
        memcpy(self->past[i], values, count * sizeof *values);
        self->weights[i] = schedule_glide_weight(i);
    }
}

void glide_aim(value_glide *self, const float *values)
{
    if (memcmp(self->wanted, values, self->count * sizeof *values) != 0) {
        memcpy(self->wanted, values, self->count * sizeof *values);
        self->ticks_left = GLIDE_TICKS;
    }
}

bool glide_tick(value_glide *self, float *values)
{
    if (self->ticks_left == 0) {
        return false;
    }
    self->ticks_left--;
    self->tick++;
    memcpy(self->past[self->tick % GLIDE_TICKS], self->wanted, self->count * sizeof *values);
    memcpy(values, self->wanted, self->count * sizeof *values);
    for (uint32_t back = 1; back < GLIDE_TICKS; back++) {
        schedule_add_difference(values, self->past[(self->tick - back) % GLIDE_TICKS], self->wanted,
                                self->count, self->weights[back]);
    }
    return true;
}
