// What a window tells its user: the sound under the pointer, and words from outside.
#include "plugins/bank/ui/equaliser.h"
#include "plugins/resynth/ui/state.h"
#include "tests/support/check.h"
#include "tests/unit/ui/desk.h"

enum {
    RATE = 48000
};

static void play_tone(desk *self, float peak, double hz)
{
    audio in = audio_silence(2, RATE, RATE);
    audio_add_sine(&in, peak, hz);
    desk_play(self, &in);
    audio_free(&in);
}

static void the_pointer_reads_frequency_note_and_levels(void **state)
{
    (void)state;
    desk *self = desk_new("bank_stereo", 1);
    desk_set(self, "band_1000", -6);
    play_tone(self, 0.1F, 1000);
    play_tone(self, 0.1F, 1000);
    assert_string_equal(bank_readout_text(self->ui).text, "");
    ui_input_move(self->ui, desk_point_at(self, "band_1000"));
    assert_string_equal(bank_readout_text(self->ui).text,
                        "1 kHz · B5 +21 ct · In " UI_MINUS "20 dB · Out " UI_MINUS "26 dB");
    ui_input_leave(self->ui);
    assert_string_equal(bank_readout_text(self->ui).text, "");
    desk_free(self);
}

static void peak_hold_names_a_howl_after_it_has_gone(void **state)
{
    (void)state;
    desk *self = desk_new("bank_mono", 1);
    desk_click(self, desk_point_at(self, "Peak hold"));
    play_tone(self, 0.5F, display_point_hz(344));
    play_tone(self, 0, 0);
    play_tone(self, 0.1F, 300);
    assert_non_null(strstr(bank_readout_text(self->ui).text, "Highest peak 2.53 kHz · D#7"));
    desk_click(self, desk_point_at(self, "Peak hold"));
    desk_click(self, desk_point_at(self, "Peak hold"));
    assert_string_equal(bank_readout_text(self->ui).text, "");
    assert_int_equal(self->touches, 0);
    desk_free(self);
}

static void the_graph_says_where_a_choice_is_not_heard_as_it_reads(void **state)
{
    (void)state;
    desk *self = desk_new("bank_mono", 1);
    const bank_backdrop *backdrop = &((const bank_graph *)self->ui->state)->backdrop;
    desk_set(self, "dynamics", BANK_DYNAMICS_COMPRESS);
    desk_set(self, "resolution", 24);
    desk_wait(self, 1);
    assert_null(backdrop->remark);
    desk_set(self, "precision", BANK_ZERO);
    play_tone(self, 0.1F, 1000);
    desk_wait(self, 1);
    assert_int_equal(((const bank_display_data *)self->ui->display)->per_octave, 6);
    assert_string_equal(backdrop->remark, "At Zero, any finer resolution acts as 1/6 octave");
    desk_set(self, "relative_to", BANK_LASTING_PEAKS);
    play_tone(self, 0.1F, 1000);
    desk_wait(self, 1);
    assert_null(backdrop->remark);
    desk_set(self, "listen", 1);
    desk_wait(self, 1);
    assert_string_equal(backdrop->remark, "You hear only what is removed");
    desk_free(self);
}

static void the_splitters_meter_sees_every_output(void **state)
{
    (void)state;
    desk *self = desk_new("split_stereo", 1);
    play_tone(self, 1.2F, 4000);
    assert_between(self->ui->meter.highest, 1.15, 1.3);
    desk_free(self);
}

/// The mean height of the sung line at the newest end of the contour.
static double sung_y(desk *self)
{
    const ui_rect plot = resynth_state_of(self->ui)->contour.plot;
    desk_paint(self);
    const ui_image screen = ui_image_of(self->screen, 0, 0);
    double sum = 0, count = 0;
    for (int y = (int)plot.y; y < ui_bottom(plot); y++) {
        for (int x = (int)ui_right(plot) - 40; x < ui_right(plot); x++) {
            const uint32_t pixel = *ui_image_at(screen, x, y);
            const bool is_blue = (pixel >> 8 & 0xff) > (pixel >> 16 & 0xff) + 0x20;
            sum += is_blue ? y : 0;
            count += is_blue;
        }
    }
    return sum / count;
}

static void sing(desk *self, float peak, double note)
{
    audio in = audio_silence(2, RATE, RATE);
    audio_add_sine(&in, peak, 440 * exp2((note - 69) / 12));
    for (uint32_t at = 0; at < RATE; at += RATE / DISPLAY_FRAMES_PER_SECOND) {
        const audio part = audio_part(&in, at, RATE / DISPLAY_FRAMES_PER_SECOND);
        desk_play(self, &part);
    }
    audio_free(&in);
}

static void a_singer_sees_a_fifth_of_a_semitone_at_any_pitch(void **state)
{
    (void)state;
    desk *self = desk_new("resynth_mono", 1);
    for (int note = 45; note < 90; note += 17) {
        sing(self, 0.3F, note);
        const double in_tune_y = sung_y(self);
        sing(self, 0.3F, note - 0.2);
        assert_between(sung_y(self) - in_tune_y, 3.5, 5.5);
    }
    desk_free(self);
}

static void text_of_any_bytes_is_drawn_and_fits(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "Kopfh\xf6rer.txt",
        "\xe2\x80",
        "\xed\xa0\x80",
        "\xc0\xaf",
        "\xef\xbf\xbf",
        "\xf4\x90\x80\x80",
        "ÄÖÜ ヘッドホン and a name that is far too long for its place on the screen"};
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 100, 20);
    cairo_t *cr = cairo_create(surface);
    const ui_font font = {UI_NORMAL_TEXT, UI_TEXT};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_between(ui_text(cr, (ui_rect){0, 0, 100, 20}, font, "%s", texts[i]), 1, 100);
    }
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        char text[8] = "";
        for (size_t i = 0; i + 1 < sizeof text; i++) {
            text[i] = (char)(0x70 + random_next(&seed) % 0x90);
        }
        ui_text(cr, (ui_rect){0, 0, random_between(&seed, -5, 50), 20}, font, "%s", text);
    }
    assert_int_equal(cairo_status(cr), CAIRO_STATUS_SUCCESS);
    cairo_destroy(cr);
    cairo_surface_destroy(surface);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pointer_reads_frequency_note_and_levels),
        cmocka_unit_test(peak_hold_names_a_howl_after_it_has_gone),
        cmocka_unit_test(the_graph_says_where_a_choice_is_not_heard_as_it_reads),
        cmocka_unit_test(the_splitters_meter_sees_every_output),
        cmocka_unit_test(a_singer_sees_a_fifth_of_a_semitone_at_any_pitch),
        cmocka_unit_test(text_of_any_bytes_is_drawn_and_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
