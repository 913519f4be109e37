// Curves' files as programs and people write them, and as they go wrong.
#include "plugins/bank/curve/curve.h"
#include "tests/unit/bank/listen.h"

static const char CLEAN[] = "Preamp: -6.5 dB\n"
                            "Filter 1: ON PK Fc 1250 Hz Gain -3.5 dB Q 1.41\n"
                            "Filter 2: ON LSC Fc 45.8 Hz Gain 4 dB Q 0.7\n"
                            "GraphicEQ: 20 -1.5; 1000 0; 12500 2.25\n";

static bank_curve first, second;
static char message[STATE_NOTE_BYTES];

static bool parse_bytes(bank_curve *curve, const char *bytes, size_t length, double rate)
{
    memset(curve, 0, sizeof *curve);
    FILE *errors = must(fmemopen(message, sizeof message, "w"));
    const bool parsed = curve_parse(curve, &(state_source){bytes, length}, rate, errors);
    fclose(errors);
    return parsed;
}

static bool parse(bank_curve *curve, const char *text)
{
    return parse_bytes(curve, text, strlen(text), 48000);
}

static void other_spellings_give_the_same_curve(void **state)
{
    (void)state;
    const char *const texts[] = {
        "\uFEFFPreamp: -6,5 dB\r\nFilter 1: ON PK Fc 1.250 Hz Gain -3,50 dB Q 1,410\r\n"
        "Filter 2: ON LSC Fc 45,800 Hz Gain +4,0 dB Q ,7\r\nGraphicEQ: 20 -1,5; 1000 0; 12500 "
        "2,25;",

        "Filter Settings file\n\nRoom EQ V5.31\nDated: 3 Mar 2025 10:12:01\n\nNotes:left, "
        "caf\xE9\n\n"
        "Equaliser: Generic\nAverage 1\nPreamp: -6.5 dB\n"
        "Filter  1: ON  Modal    Fc   1,250 Hz  Gain  -3.50 dB  Q  1.410  T60 target 300 ms\n"
        "Filter  2: ON  LSQ      Fc   45.80 Hz  Gain   4.00 dB  Q  0.700\n"
        "Filter  3: ON  None   \nFilter  4: OFF PK       Fc   99.00 Hz  Gain   9.00 dB  Q  1.000\n"
        "GraphicEQ: 20 -1.5; 1,000.0 0; 12.500,0 2.25",

        "# mine\rchannel: ALL\r  preamp:\u22123dB # half\rPreamp: -3.5\r"
        "filter:\ton\tpk\tfc 1.25kHz q 1.41 gain -35e-1dB\r"
        "Filter 2: ON LSC Fc\u00A045.8 Hz Gain 4 dB Q 0.7\rGraphicEQ:20 -1.5;1\u00A0000 0;12500 "
        "2.25\r\r",
    };
    assert_true(parse(&first, CLEAN));
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_true(parse(&second, texts[i]));
        assert_memory_equal(&first, &second, sizeof first);
    }
    for (size_t big_endian = 0; big_endian < 2; big_endian++) {
        char wide[2 * sizeof CLEAN + 2] = {0};
        wide[big_endian] = '\xFF', wide[!big_endian] = '\xFE';
        for (size_t i = 0; CLEAN[i]; i++) {
            wide[2 + 2 * i + big_endian] = CLEAN[i];
        }
        assert_true(parse_bytes(&second, wide, 2 * sizeof CLEAN, 48000));
        assert_memory_equal(&first, &second, sizeof first);
    }
}

static void widths_and_corners_mean_what_they_do_in_equalizer_apo(void **state)
{
    (void)state;
    const char *const pairs[][2] = {
        {"Filter: ON PK Fc 100 Hz Gain 6 dB BW Oct 1",
         "Filter: ON PK Fc 100 Hz Gain 6 dB Q 1.4142"},
        {"Filter: ON HSC 12 dB Fc 900 Hz Gain 6 dB", "Filter: ON HSC Fc 900 Hz Gain 6 dB Q 0.7071"},
        {"Filter: ON LS Fc 100 Hz Gain 6 dB", "Filter: ON LSC 10.8 dB Fc 100 Hz Gain 6 dB"},
        {"Filter: ON LS 6dB Fc 100 Hz Gain 12 dB", "Filter: ON LSC 6dB Fc 199.53 Hz Gain 12 dB"},
        {"Filter: ON HS Fc 2000 Hz Gain -24 dB Q 0.7071",
         "Filter: ON HSC 12 dB Fc 1002.4 Hz Gain -24 dB"},
        {"Filter: ON HP Fc 80 Hz", "Filter: ON HPQ Fc 80 Hz Q 0.7071"},
        {"Filter: ON NO Fc 50 Hz", "Filter: ON NO Fc 50 Hz Q 30"},
        {"GraphicEQ: 100 0; 400 6\nGraphicEQ: 50 -1",
         "GraphicEQ: 1 -1; 100 -1; 200 2; 400 5; 900 5"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        assert_true(parse(&first, pairs[i][0]) && parse(&second, pairs[i][1]));
        for (size_t point = 0; point < BANK_RESPONSE_POINTS; point++) {
            assert_at_most(fabsf(first.design.display_db[point] - second.design.display_db[point]),
                           0.005);
        }
    }
}

static void what_is_not_understood_is_named(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"", "no Preamp, Filter or GraphicEQ"},
        {"Preamp: 0 dB\n\nInclude: other.txt", "line 3: of Equalizer APO's commands, only"},
        {"Channel: L", "\"Channel: L\""},
        {"Filter Settings file\nDelay: 5 ms", "line 2: of Equalizer"},
        {"Filter Settings file\nFilter 1 ON PK Fc 50 Hz", "line 2: expected a Preamp"},
        {"frequency,raw\n20,1.5", "line 1: expected a Preamp, Filter or GraphicEQ"},
        {"Filter: ON LP1 Fc 50 Hz", "expected Fc, Gain"},
        {"Filter: ON IIR Order 2", "the type must be"},
        {"Filter: PK Fc 50 Hz", "ON or OFF"},
        {"Filter: ON PK Fc 50 Hz Gain 3 dB", "no Q"},
        {"Filter: ON PK Fc 50 Hz Q 1", "no Gain"},
        {"Filter: ON PK Gain 1 dB Q 1", "no Fc"},
        {"Filter: ON HP Fc 50 Hz Gain 3 dB", "can have no Gain"},
        {"Filter: ON PK Fc 50 Hz Gain 3 dB Q 0", "from 0.001"},
        {"Filter: ON PK Fc 50 Hz Gain 3 dB Q 1 BW Oct 1", "more than one"},
        {"Filter: ON PK Fc 50 Hz Gain nan dB Q 1", "a gain must be"},
        {"Filter: ON PK Fc 5.0.0 Hz Gain 3 dB Q 1", "Fc must be"},
        {"Preamp: 3 dB more", "end of the line"},
        {"GraphicEQ: 20 1; 10 2", "must rise"},
        {"GraphicEQ: 20 1 30 2", "semicolon"},
        {"GraphicEQ: 20 1; 30", "expected a frequency"},
        {"Preamp: 40 dB\nFilter: ON PK Fc 51 Hz Gain 25 dB Q 200", "boosts by 65 dB at 51 Hz"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(parse(&first, cases[i][0]));
        if (!strstr(message, cases[i][1])) {
            fail_msg("%s gives: %s", cases[i][0], message);
        }
    }
    assert_false(parse_bytes(&first, "RIFF\0\0", 6, 48000));
    assert_non_null(strstr(message, "not text"));
}

static void the_limits_are_those_that_the_messages_state(void **state)
{
    (void)state;
    const struct {
        const char *head, *item, *says;
        int most;
    } cases[] = {
        {"", "Filter: ON PK Fc 100 Hz Gain 0.1 dB Q 1\n", "most 100 filters", CURVE_MAX_FILTERS},
        {"", "GraphicEQ: 100 1\n", "most 16 GraphicEQ", CURVE_MAX_GRAPHS},
        {"GraphicEQ:", " 100 1;", "most 8192 points", CURVE_MAX_POINTS},
    };
    static char text[1 << 16];
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *end = stpcpy(text, cases[i].head);
        for (int n = 0; n < cases[i].most; n++) {
            end = stpcpy(end, cases[i].item);
        }
        assert_true(parse(&first, text));
        stpcpy(end, cases[i].item);
        assert_false(parse(&first, text));
        assert_non_null(strstr(message, cases[i].says));
    }
}

static void mutate(char *text, size_t room, uint64_t *seed)
{
    static const char *const pieces[] = {"0",
                                         "9",
                                         "99",
                                         ".",
                                         ",",
                                         "-",
                                         "e2",
                                         "e-2",
                                         "; 300 -150",
                                         " ",
                                         "\n",
                                         "\xFF",
                                         "\u00A0",
                                         "\nFilter: ON HS 99 dB Fc 23999 Hz Gain -60 dB",
                                         "\nFilter: ON LS 0.01 dB Fc 1 Hz Gain -100 dB",
                                         "\nFilter: ON NO Fc 30000 Hz BW Oct 0.001",
                                         "\nFilter: ON AP Fc 4000 Hz Q 1000"};
    const size_t length = strlen(text), at = random_next(seed) % (length + 1);
    const char *piece = pieces[random_next(seed) % COUNT_OF(pieces)];
    const size_t place = piece[0] == '\n' ? length : at,
                 removed = place < length && random_next(seed) % 2;
    char rest[1024];
    snprintf(rest, sizeof rest, "%s%s", piece, text + place + removed);
    snprintf(text + place, room - place, "%s", rest);
}

/// Poles inside the unit circle, as the terms are rounded.
static void assert_stable(const curve_design *design)
{
    for (uint32_t i = 0; i < design->section_count; i++) {
        const svf_terms terms = svf_terms_of(design->sections[i]);
        const double loss = (double)terms.at[SVF_LOSS];
        const double pull = (double)terms.at[SVF_DRIVE] * (double)terms.at[SVF_TUNING];
        assert_true(pull > 0 && pull < loss && loss < 2);
        assert_at_most(
            fabsf(terms.at[SVF_FROM_INPUT] + terms.at[SVF_FROM_A] + terms.at[SVF_FROM_B]), 1e12);
    }
}

static void any_text_is_refused_or_gives_a_stable_curve_that_is_saved_whole(void **state)
{
    (void)state;
    unsigned accepted = 0;
    for (uint64_t trial = 0, seed = 1; trial < 1000; trial++) {
        char text[1024], printed[2048];
        memcpy(text, CLEAN, sizeof CLEAN);
        for (uint64_t n = 0; n <= trial % 4; n++) {
            mutate(text, sizeof text, &seed);
        }
        const double rate = ODD_RATES[trial % COUNT_OF(ODD_RATES)];
        if (!parse_bytes(&first, text, strlen(text), rate)) {
            assert_true(strlen(message) > 10);
            continue;
        }
        accepted++;
        assert_stable(&first.design);
        FILE *stream = must(fmemopen(printed, sizeof printed, "w"));
        curve_print(&first, stream);
        fclose(stream);
        memset(&second.file, 0, sizeof second.file);
        assert_true(
            curve_file_parse(&second.file, &(state_source){printed, strlen(printed), 1}, stderr));
        assert_memory_equal(&first.file, &second.file, sizeof first.file);
    }
    assert_between(accepted, 100, 900);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_spellings_give_the_same_curve),
        cmocka_unit_test(widths_and_corners_mean_what_they_do_in_equalizer_apo),
        cmocka_unit_test(what_is_not_understood_is_named),
        cmocka_unit_test(the_limits_are_those_that_the_messages_state),
        cmocka_unit_test(any_text_is_refused_or_gives_a_stable_curve_that_is_saved_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
