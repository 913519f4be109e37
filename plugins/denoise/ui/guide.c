#include "plugins/denoise/ui/guide.h"

#include "plugins/denoise/display.h"
#include "plugins/denoise/ports.h"

enum {
    HEADING_WIDTH = 236
};

static const float ENOUGH_SECONDS = 1;

static denoise_guidance while_learning(float seconds)
{
    if (!(seconds > 0)) {
        return (denoise_guidance){{"Waiting for sound"}, "Play a stretch of noise alone.", true};
    }
    denoise_guidance guidance = {.advice = "Keep going, while there is noise alone.",
                                 .is_urgent = true};
    if (seconds >= ENOUGH_SECONDS) {
        guidance.advice = "That is enough. Stop Learn before the voice or the music comes in.";
    }
    snprintf(guidance.heading.text, sizeof guidance.heading.text, "Learning the noise: %.1f s",
             fmin((double)seconds, 9999));
    return guidance;
}

static denoise_guidance while_removing(const ui_window *ui, bool has_profile)
{
    const float noise_db = roundf(ui->values[DENOISE_NOISE]);
    denoise_guidance guidance = {{"Waiting for sound"},
                                 "Listen to Removed, to check that it holds nothing but noise."};
    if (ui->values[DENOISE_MODE] == DENOISE_ADAPTIVE) {
        guidance.advice = has_profile ? "Adaptive is for speech. Learnt would use the noise that "
                                        "you have taught it."
                                      : "Adaptive is for speech. For music, choose Learnt.";
    }
    if (noise_db > DENOISE_SILENCE_DB) {
        snprintf(guidance.heading.text, sizeof guidance.heading.text, "Removing noise at %.20s",
                 ui_value_text(ui->controls[DENOISE_NOISE], noise_db).text);
    }
    return guidance;
}

denoise_guidance denoise_guide_text(const ui_window *ui)
{
    const denoise_display_data *display = (const denoise_display_data *)ui->frame->display;
    const bool has_profile = display->has_profile > 0;
    if (ui->values[DENOISE_LEARN] > 0 && display->ignores_learn > 0) {
        return (denoise_guidance){{"Using the saved noise"},
                                  "Learn was left on. Switch it off and on to learn another noise.",
                                  true};
    }
    if (ui->values[DENOISE_LEARN] > 0) {
        return while_learning(display->learnt_seconds);
    }
    if (ui->values[PLUGIN_ENABLED] <= 0) {
        return (denoise_guidance){{"Bypassed"}, "You hear the input, with its noise.", true};
    }
    if (!ui->display) {
        return (denoise_guidance){{"Waiting for sound"}, "The host has not run the plugin yet."};
    }
    if (ui->values[DENOISE_MODE] == DENOISE_LEARNT && !has_profile) {
        return (denoise_guidance){{"Nothing is removed yet"},
                                  "Hold Learn over a second of noise alone. For speech, "
                                  "Adaptive needs no learning.",
                                  true};
    }
    if (ui->values[DENOISE_LISTEN] > 0) {
        return (denoise_guidance){{"You hear what is removed"},
                                  "If that is more than noise, turn Reduction down or learn again.",
                                  true};
    }
    return while_removing(ui, has_profile);
}

static void draw(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    const denoise_guidance guidance = denoise_guide_text(ui);
    const ui_colour ink = guidance.is_urgent ? UI_AMBER : UI_TEXT;
    ui_fill_rounded(cr, widget->rect, UI_CORNER,
                    guidance.is_urgent ? ui_blend(UI_WELL, UI_AMBER, 0.16) : UI_PANEL);
    ui_rect room = ui_inset(widget->rect, 12, 0);
    ui_text(cr, ui_cut_left(&room, HEADING_WIDTH), (ui_font){15, ink, UI_LEFT, true}, "%s",
            guidance.heading.text);
    ui_text(cr, room, (ui_font){13, guidance.is_urgent ? UI_TEXT : UI_DIM_TEXT, UI_LEFT}, "%s",
            guidance.advice);
}

static uint64_t fingerprint(const ui_window *ui, const ui_widget *widget)
{
    (void)widget;
    const denoise_guidance guidance = denoise_guide_text(ui);
    return ui_hash_text(ui_hash_text(0, guidance.heading.text), guidance.advice);
}

const ui_widget_type denoise_guide = {draw, .fingerprint = fingerprint};
