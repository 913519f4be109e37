#include "plugins/bank/multirate/split.h"

#include "common/dsp/scalar.h"

void split_gains(bank_job *job)
{
    job->steady = true;
    for (uint32_t octave = 0; octave < BANK_OCTAVES; octave++) {
        job->gains[0].slider_weights[octave] = 1;
    }
}

static void subtract(float *restrict rest, const float *restrict band, size_t frames)
{
    for (size_t i = 0; i < frames; i++) {
        rest[i] -= band[i];
    }
}

/// The part that is moved ramps from `from` to `to`.
static void move_down(float *restrict below, float *restrict above, int32_t frames, float from,
                      float to)
{
    const float per_frame = 1 / (float)frames;
    for (int32_t i = 0; i < frames; i++) {
        const float moved = above[i] * lerp(from, to, (float)i * per_frame);
        below[i] += moved;
        above[i] -= moved;
    }
}

static void finish_channel(float *const *octaves, uint32_t count, const ring *input, uint32_t frame,
                           const bank_timing *timing, const bank_schedule *schedule)
{
    ring_read(input, frame, octaves[count - 1], timing->step_frames);
    for (uint32_t octave = 0; octave + 1 < count; octave++) {
        subtract(octaves[count - 1], octaves[octave], timing->step_frames);
    }

    const uint32_t tick = frame / timing->tick_frames;
    bank_glides from = schedule_glides(schedule, tick);
    for (uint32_t i = 0; i < timing->ticks; i++) {
        const bank_glides to = schedule_glides(schedule, tick + i + 1);
        const uint32_t first = i * timing->tick_frames;
        for (uint32_t octave = count - 1; octave > 0; octave--) {
            if (from.merges[octave] != 0 || to.merges[octave] != 0) {
                move_down(octaves[octave - 1] + first, octaves[octave] + first,
                          (int32_t)timing->tick_frames, from.merges[octave], to.merges[octave]);
            }
        }
        from = to;
    }
}

void split_finish(const bank_interpolation *outputs, uint32_t count, const octave_tree *inputs,
                  uint32_t frame, const bank_timing *timing, const bank_schedule *schedule)
{
    for (uint32_t channel = 0; channel < outputs->channels; channel++) {
        float *octaves[BANK_OCTAVES];
        for (uint32_t i = 0; i < BANK_OCTAVES; i++) {
            octaves[i] = outputs->steps[i * outputs->channels + channel];
        }
        finish_channel(octaves, count, &inputs[channel].tiers[0], frame, timing, schedule);
    }
}
