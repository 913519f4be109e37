#include "common/ui/memory.h"

#include <string.h>

typedef struct {
    uint64_t closing; ///< Counts from 1; 0 in a free place
    const ui_view *view;
    uint32_t instance;
    ui_side sides[2];
    uint32_t side;
    float options[UI_MAX_CONTROLS - UI_PAGE];
} closed_window;

// All windows of a process run on one thread. A place takes no memory until it is used.
static closed_window closed[UI_REMEMBERED_WINDOWS];
static uint64_t closings;

void ui_memory_keep(const ui_window *ui)
{
    if (!ui->frame->instance) {
        return;
    }
    closed_window *place = closed;
    for (closed_window *other = closed; other < closed + UI_REMEMBERED_WINDOWS; other++) {
        if (other->instance == ui->frame->instance) {
            place = other;
            break;
        }
        place = other->closing < place->closing ? other : place;
    }
    place->instance = ui->frame->instance;
    place->closing = ++closings;
    place->view = ui->view;
    place->side = ui->side;
    memcpy(place->sides, ui->sides, sizeof place->sides);
    memcpy(place->options, ui->values + UI_PAGE, sizeof place->options);
}

void ui_memory_restore(ui_window *ui, uint32_t instance)
{
    const bool is_fresh = ui->sides[0].change_count == 0 && !ui->sides[0].has_sound &&
                          !ui->sides[1].has_sound && !ui->gesture.dragged;
    for (closed_window *place = closed; place < closed + UI_REMEMBERED_WINDOWS; place++) {
        if (!is_fresh || place->instance != instance || place->view != ui->view) {
            continue;
        }
        ui->side = place->side;
        memcpy(ui->sides, place->sides, sizeof ui->sides);
        for (uint32_t option = UI_PAGE; option < UI_MAX_CONTROLS; option++) {
            ui_set(ui, option, place->options[option - UI_PAGE]);
        }
    }
}
