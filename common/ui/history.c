#include "common/ui/history.h"

bool ui_is_sound_control(const ui_window *ui, uint32_t control)
{
    return ui->controls[control] && port_in_presets(ui->controls[control]);
}

void ui_set_all(ui_window *ui, const float *values)
{
    for (uint32_t control = 0; control < PLUGIN_MAX_CONTROLS; control++) {
        if (ui_is_sound_control(ui, control) && values[control] != ui->values[control]) {
            ui_set(ui, control, values[control]);
        }
    }
}

static void end_without_a_step(ui_window *ui)
{
    ui->gesture.change = (ui_change){0};
    ui_end_gesture(ui);
}

static void replay(ui_window *ui, const ui_sound *from, const ui_sound *to)
{
    for (uint32_t control = 0; control < PLUGIN_MAX_CONTROLS; control++) {
        if (from->values[control] != to->values[control]) {
            ui_set(ui, control, to->values[control]);
        }
    }
    if (from->revision != to->revision) {
        ui_set_revision(ui, to->revision);
    }
    end_without_a_step(ui);
}

bool ui_can_undo(const ui_window *ui)
{
    return ui->sides[ui->side].done_count > 0;
}

bool ui_can_redo(const ui_window *ui)
{
    return ui->sides[ui->side].done_count < ui->sides[ui->side].change_count;
}

uint32_t ui_last_preset(const ui_window *ui)
{
    const ui_side *side = &ui->sides[ui->side];
    for (uint32_t step = side->done_count; step-- > 0;) {
        if (side->changes[step].preset) {
            return side->changes[step].preset;
        }
    }
    return 0;
}

void ui_undo(ui_window *ui)
{
    ui_end_gesture(ui);
    if (ui_can_undo(ui)) {
        ui_side *side = &ui->sides[ui->side];
        const ui_change *change = &side->changes[--side->done_count];
        replay(ui, &change->after, &change->before);
    }
}

void ui_redo(ui_window *ui)
{
    ui_end_gesture(ui);
    if (ui_can_redo(ui)) {
        ui_side *side = &ui->sides[ui->side];
        const ui_change *change = &side->changes[side->done_count++];
        replay(ui, &change->before, &change->after);
    }
}

static void store(const ui_window *ui, ui_side *side)
{
    for (uint32_t control = 0; control < PLUGIN_MAX_CONTROLS; control++) {
        side->sound.values[control] = ui_is_sound_control(ui, control) ? ui->values[control] : 0;
    }
    side->sound.revision = ui->revision;
    side->has_sound = true;
}

void ui_switch_side(ui_window *ui, uint32_t side)
{
    ui_end_gesture(ui);
    store(ui, &ui->sides[ui->side]);
    ui->side = side;
    if (ui->sides[side].has_sound) {
        ui_set_all(ui, ui->sides[side].sound.values);
        ui_set_revision(ui, ui->sides[side].sound.revision);
        end_without_a_step(ui);
    }
}

void ui_copy_side(ui_window *ui)
{
    ui_side *other = &ui->sides[!ui->side];
    const bool had_sound = other->has_sound;
    ui_change change = {.before = other->sound, .preset = ui_last_preset(ui)};
    store(ui, other);
    change.after = other->sound;
    if (had_sound) {
        ui_side_record(other, &change);
    }
}
