// A parameter's points are the corners of a line that starts at its last value, one frame before
// the block. The block is cut at each point and each note, and into short pieces along a slope.
#include "interfaces/vst3/automation.h"

#include "common/util.h"
#include "interfaces/vst3/parameter.h"

enum {
    SLOPE_STEP_FRAMES = 64, // No engine takes its controls more often
    MAX_CURVES = PLUGIN_MAX_CONTROLS + VST3_END_OF_PARAMETERS - VST3_PROGRAM,
    NEVER = INT32_MAX
};

typedef struct {
    int32_t frame;
    double value; ///< Normalised
} curve_point;

typedef struct {
    struct v3_param_value_queue **points;
    v3_param_id id;
    bool is_continuous;
    int32_t next_index;
    curve_point from, to; ///< `to` is at NEVER after the last point
} parameter_curve;

typedef struct {
    struct v3_event_list **events;
    int32_t next_index;
    struct v3_event next; ///< At NEVER after the last
} note_list;

static void curve_advance(parameter_curve *curve)
{
    struct v3_param_value_queue **points = curve->points;
    curve->from = curve->to;
    if (curve->next_index >= (*points)->get_point_count(points) ||
        (*points)->get_point(points, curve->next_index++, &curve->to.frame, &curve->to.value) !=
            V3_OK) {
        curve->to = (curve_point){NEVER, curve->from.value};
    }
}

static parameter_curve curve_first(const vst3_plugin *self, struct v3_param_value_queue **points)
{
    parameter_curve curve = {points, (*points)->get_param_id(points), .to.frame = -1};
    if (vst3_parameter_is_control(self->plugin, curve.id)) {
        curve.is_continuous = vst3_parameter_steps(&self->plugin->controls[curve.id]) == 0;
        curve.to.value =
            vst3_parameter_normalised(self->plugin, curve.id, self->controls[curve.id]);
    }
    curve_advance(&curve);
    return curve;
}

static void take_heard_controls(vst3_plugin *self)
{
    for (uint32_t control = 0; control < self->plugin->control_count; control++) {
        self->controls[control] = atomic_load_explicit(&self->heard[control], memory_order_relaxed);
        atomic_store_explicit(&self->is_on_its_way[control], false, memory_order_relaxed);
    }
}

static void send_midi(const vst3_plugin *self, unsigned status, unsigned first, unsigned second)
{
    instance_midi(self->instance, (uint8_t[]){(uint8_t)status, (uint8_t)first, (uint8_t)second}, 3);
}

static void set_parameter(vst3_plugin *self, v3_param_id id, double value)
{
    if (id == VST3_PROGRAM) {
        vst3_plugin_hear_program(self, vst3_parameter_step(self->presets.count, value));
        take_heard_controls(self);
    } else if (id == VST3_SUSTAIN) {
        send_midi(self, 0xB0, 64, vst3_parameter_step(127, value));
    } else if (id == VST3_ALL_NOTES_OFF) {
        send_midi(self, 0xB0, 123, 0);
    } else if (id == VST3_PITCH_BEND) {
        const uint32_t bend = vst3_parameter_step(0x3FFF, value);
        send_midi(self, 0xE0, bend & 0x7F, bend >> 7);
    } else if (vst3_parameter_is_control(self->plugin, id) &&
               self->plugin->controls[id].kind == PORT_CONTROL_IN) {
        self->heard[id] = self->controls[id] = vst3_parameter_plain(self->plugin, id, value);
    }
}

/// Sets the parameter as it is at `frame`, and returns when it next changes.
static int32_t curve_play(vst3_plugin *self, parameter_curve *curve, int32_t frame)
{
    while (curve->to.frame <= frame) {
        set_parameter(self, curve->id, curve->to.value);
        curve_advance(curve);
    }
    const curve_point from = curve->from, to = curve->to;
    if (!curve->is_continuous || from.value == to.value) {
        return to.frame;
    }
    const double part = ((double)frame - from.frame) / ((double)to.frame - from.frame);
    set_parameter(self, curve->id, from.value + (to.value - from.value) * part);
    return MIN(to.frame, frame - frame % SLOPE_STEP_FRAMES + SLOPE_STEP_FRAMES);
}

static void notes_advance(note_list *notes)
{
    struct v3_event_list **events = notes->events;
    if (!events || notes->next_index >= (int32_t)(*events)->get_event_count(events) ||
        (*events)->get_event(events, notes->next_index++, &notes->next) != V3_OK) {
        notes->next.sample_offset = NEVER;
    }
}

/// Plays what is due by `frame`, and returns when the next note is.
static int32_t notes_play(const vst3_plugin *self, note_list *notes, int32_t frame)
{
    for (; notes->next.sample_offset <= frame; notes_advance(notes)) {
        const struct v3_event_note_on *on = &notes->next.note_on;
        const struct v3_event_note_off *off = &notes->next.note_off;
        if (notes->next.type == V3_EVENT_NOTE_ON) {
            const unsigned velocity = vst3_parameter_step(127, (double)on->velocity);
            send_midi(self, 0x90, (unsigned)on->pitch, MAX(velocity, on->velocity > 0));
        } else if (notes->next.type == V3_EVENT_NOTE_OFF) {
            send_midi(self, 0x80, (unsigned)off->pitch, 0);
        }
    }
    return notes->next.sample_offset;
}

void vst3_automation_play(vst3_plugin *self, const struct v3_process_data *block)
{
    take_heard_controls(self);
    parameter_curve curves[MAX_CURVES];
    size_t curve_count = 0;
    struct v3_param_changes **changes = block->input_params;
    for (int32_t i = 0; changes && i < MIN((*changes)->get_param_count(changes), MAX_CURVES); i++) {
        struct v3_param_value_queue **points = (*changes)->get_param_data(changes, i);
        if (points) {
            curves[curve_count++] = curve_first(self, points);
        }
    }
    note_list notes = {self->plugin->engine->midi ? block->input_events : NULL};
    notes_advance(&notes);

    for (int32_t frame = 0; frame != NEVER;) {
        instance_run_to(self->instance, (uint32_t)MIN(frame, block->nframes));
        // Whatever a host has put beyond its block comes at the end.
        const int32_t due = frame < block->nframes ? frame : NEVER - 1;
        int32_t next = NEVER;
        for (size_t i = 0; i < curve_count; i++) {
            const int32_t change = curve_play(self, &curves[i], due);
            next = MIN(next, change);
        }
        const int32_t note = notes_play(self, &notes, due);
        frame = MIN(next, note);
    }
}
