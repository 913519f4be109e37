// What a loaded curve sounds like, against the formulas of the Audio EQ Cookbook.
#include "tests/unit/bank/listen.h"

#include <complex.h>

enum {
    GRAPH_POINTS = 127 // As AutoEq writes
};

typedef struct {
    const char *type;
    double hz, gain_db, q;
} biquad;

static const biquad HEADPHONES[] = {{"LSC", 105, 5.5, 0.7},    {"PK", 180, -4.2, 0.6},
                                    {"PK", 2400, 5.1, 1.8},    {"PK", 5200, -3.5, 6},
                                    {"PK", 6900, 3.2, 6},      {"PK", 950, -1.3, 3.1},
                                    {"HSC", 10000, -3.3, 0.7}, {NULL}};
static const biquad ROOM[] = {{"PK", 23.5, -9, 30}, {"PK", 47.3, -6, 22}, {"PK", 52, 4, 1},
                              {"PK", 71.1, -12, 7}, {"PK", 143, -6, 11},  {NULL}};
static const biquad OTHERS[] = {{"HP", 30, 0, 0.5}, {"LP", 15000, 0, 1.2}, {"NO", 510, 0, 20},
                                {"AP", 2000, 0, 2}, {"BP", 1000, 0, 0.1},  {NULL}};
static const biquad CANCELLING[] = {{"PK", 300, 40, 0.5}, {"PK", 320, -41, 0.5}, {NULL}};

static double cookbook_db(const biquad *filter, double hz, double rate)
{
    const double a = pow(10, filter->gain_db / 40), angle = 2 * M_PI * filter->hz / rate;
    const double c = cos(angle), alpha = sin(angle) / (2 * filter->q), beta = 2 * sqrt(a) * alpha;
    const double side = filter->type[0] == 'L' ? 1 : -1;
    const double complex z = cexp(-2 * M_PI * hz / rate * (double complex)I);
    double complex top = 1, bottom = 1 + alpha - 2 * c * z + (1 - alpha) * z * z;
    if (strcmp(filter->type, "PK") == 0) {
        top = 1 + alpha * a - 2 * c * z + (1 - alpha * a) * z * z;
        bottom = 1 + alpha / a - 2 * c * z + (1 - alpha / a) * z * z;
    } else if (filter->type[1] == 'S') {
        const double less = side * (a - 1) * c, more = side * (a + 1) * c;
        top = a *
              (a + 1 - less + beta + 2 * side * (a - 1 - more) * z + (a + 1 - less - beta) * z * z);
        bottom =
            a + 1 + less + beta - 2 * side * (a - 1 + more) * z + (a + 1 + less - beta) * z * z;
    } else if (strcmp(filter->type, "BP") == 0) {
        top = alpha * (1 - z * z);
    } else if (strcmp(filter->type, "NO") == 0) {
        top = 1 - 2 * c * z + z * z;
    } else if (strcmp(filter->type, "AP") == 0) {
        top = bottom;
    } else {
        top = (1 - side * c) / 2 * (1 + side * z) * (1 + side * z);
    }
    return 20 * log10(cabs(top / bottom));
}

static double wanted_db(const biquad *filters, double hz, double rate)
{
    double db = -6;
    for (; filters->type; filters++) {
        db += cookbook_db(filters, hz, rate);
    }
    return db;
}

static double graph_hz(double point)
{
    return 20 * pow(1000, point / (GRAPH_POINTS - 1));
}

/// The same along straight lines between the points of a graph.
static double graph_db(const biquad *filters, double hz, double rate)
{
    const double point = log(hz / 20) / log(1000) * (GRAPH_POINTS - 1), part = point - floor(point);
    return (1 - part) * wanted_db(filters, graph_hz(floor(point)), rate) +
           part * wanted_db(filters, graph_hz(ceil(point)), rate);
}

static void load(rig *plugin, const char *text)
{
    const saved_state saved = {{text, strlen(text), 1}, ""};
    assert_false(state_store_restore(instance_state(plugin->plugin), &saved).failed);
}

/// As `Filter` lines, or as a graph.
static rig *rig_with(const biquad *filters, bool as_graph, double rate, const char *settings)
{
    char text[4096];
    FILE *stream = must(fmemopen(text, sizeof text, "w"));
    fputs(as_graph ? "GraphicEQ:" : "Preamp: -6 dB\n", stream);
    for (int i = 0; as_graph && i < GRAPH_POINTS; i++) {
        const double hz = graph_hz(i);
        fprintf(stream, " %.2f %.3f;", hz, wanted_db(filters, hz, rate));
    }
    for (const biquad *own = filters; own->type && !as_graph; own++) {
        fprintf(stream, "Filter: ON %s Fc %g Hz Gain %g dB Q %g\n", own->type, own->hz,
                own->gain_db, own->q);
    }
    fclose(stream);
    rig *plugin = rig_new("bank_mono", rate);
    rig_set(plugin, "meters=0");
    rig_set(plugin, settings);
    load(plugin, text);
    return plugin;
}

/// At each filter, and at a sweep of other frequencies. Frees the rig.
static double worst_error_db(rig *plugin, const biquad *filters, bool as_graph, double rate,
                             double from_hz, double seconds)
{
    audio response = ringing_response(plugin, rate, seconds);
    double worst_db = 0;
    const biquad *own = filters;
    for (int i = 0; i < 50; i++) {
        const double hz = own->type ? own++->hz : from_hz * pow(19500 / from_hz, (49 - i) / 42.0);
        const double db = (as_graph ? graph_db : wanted_db)(filters, hz, rate);
        if (hz >= from_hz && hz < 20000 && db > -40) {
            worst_db = fmax(worst_db, fabs(tone_response_db(&response, 0, hz) - db));
        }
    }
    print_message("%.3f dB\n", worst_db);
    audio_free(&response);
    rig_free(plugin);
    return worst_db;
}

static void filters_are_exact_at_zero(void **state)
{
    (void)state;
    const biquad *const files[] = {HEADPHONES, ROOM, OTHERS, CANCELLING};
    for (size_t i = 0; i < 2 * COUNT_OF(files); i++) {
        const double rate = i % 2 ? 192000 : 44100;
        rig *plugin = rig_with(files[i / 2], false, rate, "precision=3");
        assert_at_most(
            worst_error_db(plugin, files[i / 2], false, rate, 20, files[i / 2] == ROOM ? 3 : 1),
            0.01);
    }
}

static void a_headphone_curve_is_followed_at_every_precision(void **state)
{
    (void)state;
    const struct {
        const char *settings;
        double from_hz, graph_db, filters_db;
    } cases[] = {
        {"precision=0", 200, 0.03, 0.01},
        {"precision=1", 80, 0.03, 0.01},
        {"precision=2", 20, 0.03, 0.01},
        {"precision=3", 20, 0.2, 0.01},
        {"precision=1 dynamics=2 range=0", 80, 0.05, 0.05},
        {"precision=0 dynamics=2 range=0 resolution=6", 200, 0.05, 0.05},
        {"precision=2 dynamics=1 threshold=0 ratio=16 range=24 gain=24 resolution=12", 20, 0.05,
         0.05},
        {"precision=1 dynamics=2 range=0 resolution=24", 80, 0.15, 0.15},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const double rate = STUDIO_RATES[i % COUNT_OF(STUDIO_RATES)];
        for (int as_graph = 0; as_graph < 2; as_graph++) {
            rig *plugin = rig_with(HEADPHONES, as_graph, rate, cases[i].settings);
            assert_at_most(
                worst_error_db(plugin, HEADPHONES, as_graph, rate, cases[i].from_hz, 0.5),
                as_graph ? cases[i].graph_db : cases[i].filters_db);
        }
    }
}

/// One tone is over the gate's threshold, and the other under it.
static void it_holds_in_open_and_shut_bands_at_once(void **state)
{
    (void)state;
    rig *plugin = rig_with(HEADPHONES, false, 48000, "dynamics=1 threshold=-40 ratio=16 range=50");
    audio in = audio_silence(1, 48000, 48000);
    audio_add_sine(&in, 0.1F, 5200);
    audio_add_sine(&in, 0.001F, 950);
    audio out = rig_render(plugin, &in, BLOCK_FRAMES);
    const audio steady = audio_part(&out, 24000, 24000);
    assert_between(tone_measure(&steady, 0, 5200).level_db - wanted_db(HEADPHONES, 5200, 48000),
                   -20.1, -19.9);
    assert_between(tone_measure(&steady, 0, 950).level_db - wanted_db(HEADPHONES, 950, 48000),
                   -110.1, -109.9);
    audio_free(&in);
    audio_free(&out);
    rig_free(plugin);
}

static void the_sliders_add_to_it_and_the_window_shows_both(void **state)
{
    (void)state;
    for (uint32_t precision = BANK_NORMAL; precision <= BANK_ZERO; precision++) {
        rig *plugin = rig_with(HEADPHONES, false, 48000, "gain=2");
        *rig_control(plugin, "precision") = (float)precision;
        scatter_sliders(plugin, 2, 12);
        audio response = ringing_response(plugin, 48000, 1);
        bank_display_data shown;
        instance_display(plugin->plugin, &shown);
        for (uint32_t third = 7; third < BANK_THIRDS; third++) {
            const double curve_db = wanted_db(HEADPHONES, third_hz(third), 48000);
            const double heard_db = tone_response_db(&response, 0, third_hz(third));
            assert_between(heard_db - curve_db - (double)*slider(plugin, third) - 2, -0.15, 0.15);
            assert_between((double)shown.response_db[8 + 8 * third] - heard_db, -0.02, 0.02);
            assert_between((double)shown.curve_db[8 + 8 * third] - curve_db, -0.01, 0.01);
        }
        audio_free(&response);
        rig_free(plugin);
    }
}

/// The change is settings, or else a curve.
static void check_change(const char *settings, const char *change, bool is_curve)
{
    const uint32_t frames = 1 << 15;
    rig *plugin = rig_with(HEADPHONES, false, 48000, settings);
    audio in = audio_silence(1, 2 * frames, 48000), out = audio_silence(1, in.frames, 48000);
    audio_add_sine(&in, 0.25F, 200);
    const audio parts[] = {audio_part(&in, 0, frames), audio_part(&in, frames, frames),
                           audio_part(&out, 0, frames), audio_part(&out, frames, frames)};
    rig_run(plugin, &parts[0], &parts[2], BLOCK_FRAMES);
    (is_curve ? load : rig_set)(plugin, change);
    rig_run(plugin, &parts[1], &parts[3], BLOCK_FRAMES);
    const audio around = audio_part(&out, frames * 3 / 4, frames);
    assert_at_most(tone_far_level_db(&around, 0, frames, 200, 2800), -90);

    const audio end = audio_part(&out, in.frames - 4800, 4800);
    assert_between(tone_measure(&end, 0, 200).level_db -
                       play_sine(plugin, 48000, 200, -12.04).level_db,
                   -0.02, 0.02);
    audio_free(&in);
    audio_free(&out);
    rig_free(plugin);
}

static void sliders_dynamics_and_the_curve_itself_change_without_a_click(void **state)
{
    (void)state;
    const char *const precisions[] = {"precision=0", "precision=1", "precision=3"};
    for (size_t i = 0; i < COUNT_OF(precisions); i++) {
        check_change(precisions[i], "band_200=24", false);
        check_change(precisions[i], "dynamics=2 range=3 attack=1 release=10 gain=6", false);
        check_change(precisions[i], "GraphicEQ: 100 9; 1000 -3", true);
        check_change(precisions[i], "", true);
    }
}

static void loading_the_same_curve_again_changes_nothing(void **state)
{
    (void)state;
    audio in = audio_silence(1, 9600, 48000), out[2];
    audio_add_noise(&in, 0.3F, 1);
    for (size_t again = 0; again < 2; again++) {
        rig *plugin = rig_new("bank_mono", 48000);
        load(plugin, "GraphicEQ: 100 3; 5000 -3");
        out[again] = rig_render(plugin, &in, BLOCK_FRAMES);
        if (again) {
            load(plugin, "GraphicEQ: 100 3; 5000 -3");
        }
        rig_run(plugin, &in, &out[again], BLOCK_FRAMES);
        rig_free(plugin);
    }
    assert_at_most(audio_error_db(&out[0], &out[1], 0), -300);
    audio_free(&in);
    audio_free(&out[0]);
    audio_free(&out[1]);
}

static void a_curve_makes_no_aliases(void **state)
{
    (void)state;
    for (uint32_t tier = 1; tier < 6; tier++) {
        rig *plugin = rig_with(tier % 2 ? HEADPHONES : ROOM, tier % 2, 48000, "precision=1");
        assert_at_most(play_sine(plugin, 48000, 20000 >> tier, 0).rest_db, -90);
        rig_free(plugin);
    }
}

static void channels_confines_the_bank_and_the_other_signal_nulls(void **state)
{
    (void)state;
    const float shares[][2] = {[BANK_MID] = {1, 1}, {1, -1}, {1, 0}, {0, 1}};
    for (uint32_t i = 0; i < 8; i++) {
        const bank_channels which = BANK_MID + i / 2, other = BANK_MID + (i / 2 ^ 1);
        const char *settings = i % 2 ? "precision=3" : "precision=0";
        audio parts = audio_silence(2, 9600, 48000), in = audio_silence(2, parts.frames, 48000);
        audio_add_noise(&parts, 0.3F, i);
        rig *plugins[] = {rig_new("bank_mono", 48000), rig_new("bank_stereo", 48000)};
        *rig_control(plugins[1], "channels") = (float)which;
        uint32_t latency = 0;
        for (size_t n = 0; n < 2; n++) {
            rig_set(plugins[n], "band_2000=9 dynamics=2 threshold=-40");
            latency = restart(plugins[n], settings);
        }
        for (uint32_t n = 0; n < 2 * in.frames; n++) {
            in.at[n % 2][n / 2] = shares[which][n % 2] * parts.at[0][n / 2] +
                                  shares[other][n % 2] * parts.at[1][n / 2];
        }
        audio wanted = rig_render(plugins[0], &parts, BLOCK_FRAMES);
        audio out = rig_render(plugins[1], &in, BLOCK_FRAMES);
        const float scale = which <= BANK_SIDE ? 0.5F : 1;
        for (uint32_t n = 0; n < in.frames; n++) {
            const float left = scale * out.at[0][n], right = scale * out.at[1][n];
            out.at[0][n] = shares[which][0] * left + shares[which][1] * right;
            out.at[1][n] = shares[other][0] * left + shares[other][1] * right;
        }
        const audio kept = {1, in.frames, 48000, {out.at[1]}},
                    given = {1, in.frames, 48000, {parts.at[1]}};
        assert_at_most(audio_error_db(&kept, &given, latency), -130);
        assert_at_most(audio_error_db(&out, &wanted, 0), -100);
        audio *const clips[] = {&parts, &in, &wanted, &out};
        for (size_t n = 0; n < COUNT_OF(clips); n++) {
            audio_free(clips[n]);
        }
        rig_free(plugins[0]);
        rig_free(plugins[1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(filters_are_exact_at_zero),
        cmocka_unit_test(a_headphone_curve_is_followed_at_every_precision),
        cmocka_unit_test(it_holds_in_open_and_shut_bands_at_once),
        cmocka_unit_test(the_sliders_add_to_it_and_the_window_shows_both),
        cmocka_unit_test(sliders_dynamics_and_the_curve_itself_change_without_a_click),
        cmocka_unit_test(loading_the_same_curve_again_changes_nothing),
        cmocka_unit_test(a_curve_makes_no_aliases),
        cmocka_unit_test(channels_confines_the_bank_and_the_other_signal_nulls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
