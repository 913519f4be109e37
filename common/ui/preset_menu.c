// The header's menu of factory presets, each with its use.
#include "common/ui/history.h"
#include "common/ui/menu.h"
#include "common/ui/widgets.h"

enum {
    MENU_WIDTH = 860
};

static bool is_in_effect(const ui_window *ui, const preset *settings)
{
    for (uint32_t control = 0; control < PLUGIN_MAX_CONTROLS; control++) {
        if (ui_is_sound_control(ui, control) && ui->values[control] != settings->values[control]) {
            return false;
        }
    }
    return true;
}

/// Whoever loaded it: this menu, the host's, or an undo. -1 if none is in effect.
static int find_present(const ui_window *ui)
{
    for (unsigned i = 0; i < ui->presets.count; i++) {
        if (is_in_effect(ui, &ui->presets.at[i])) {
            return (int)i;
        }
    }
    return -1;
}

short_text ui_preset_title(const ui_window *ui)
{
    const int present = find_present(ui);
    if (present >= 0) {
        return ui->presets.at[present].name;
    }
    short_text title = {"Presets"};
    if (ui_last_preset(ui)) {
        snprintf(title.text, sizeof title.text, "%.40s, changed",
                 ui->presets.at[ui_last_preset(ui) - 1].name.text);
    }
    return title;
}

static uint64_t fingerprint(const ui_window *ui, const ui_widget *widget)
{
    (void)widget;
    return ui_hash_text(0, ui_preset_title(ui).text);
}

static void draw(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    ui_draw_menu_button(ui, widget, cr, widget->rect, ui_preset_title(ui).text,
                        find_present(ui) < 0 ? UI_DIM_TEXT : UI_TEXT);
}

static void choose(ui_window *ui, const ui_widget *owner, const ui_menu *menu, uint32_t row)
{
    (void)owner, (void)menu;
    ui_set_all(ui, ui->presets.at[row].values);
    ui->gesture.change.preset = row + 1;
}

static void press(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    (void)pointer;
    ui_menu *menu = ui_menu_new(ui->presets.count, choose);
    if (!menu) {
        return;
    }
    for (unsigned i = 0; i < ui->presets.count; i++) {
        snprintf(menu->rows[i].name, sizeof menu->rows[i].name, "%s", ui->presets.at[i].name.text);
        menu->rows[i].remark = ui->presets.at[i].comment;
    }
    menu->marked = find_present(ui);
    ui_menu_open(ui, widget, menu, widget->rect, MENU_WIDTH);
}

const ui_widget_type ui_preset_menu = {
    draw, press, .help = "Factory settings, each with its use. Undo brings yours back.",
    .fingerprint = fingerprint};
